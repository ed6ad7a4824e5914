"""An index's snapshot, kept in its store for every worker: statistics, and terms beside them."""

from collections.abc import Iterable, Sequence

from ucphrase_index._base import jsonio
from ucphrase_index._catalog.settings import Settings, state_key
from ucphrase_index._phrases.statistics import Statistics
from ucphrase_index._stores.base import Store
from ucphrase_index._topics.snapshot import FORMAT, Snapshot
from ucphrase_index._topics.table import MAX_TERMS

MAX_SAMPLE_DOCUMENTS = 100_000
KINDS = ("statistics", "terms")  # The two parts that a snapshot is stored in.
EVERY_TERM = "*"  # As a pending key, this means that any term may have changed.
_MAX_CACHED_SNAPSHOTS = 16
# Keyed by the stored terms' version, which is a hash of their content, and the recipe's hash.
_cache: dict[tuple[bytes | None, str], Snapshot] = {}


def read_snapshot(store: Store, index: str, settings: Settings) -> Snapshot | None:
    """Returns None if no snapshot is stored for this recipe."""
    counted, terms = (_read(store, kind, index, settings) for kind in KINDS)
    if counted is None or terms is None:
        return None
    return Snapshot.from_bytes(terms, Statistics.from_bytes(counted))


def read_any_terms(store: Store, index: str) -> Snapshot | None:
    """The stored terms whatever their recipe, for a new recipe to take its keys from."""
    data = store.state.read(state_key("terms", index))
    return Snapshot.from_bytes(data.partition(b"\n")[2]) if data else None


def read_terms(store: Store, index: str, settings: Settings | None) -> Snapshot | None:
    """The snapshot without its statistics, which only ranking needs."""
    data = _read(store, "terms", index, settings) if settings else None
    return Snapshot.from_bytes(data) if data else None


def cached_terms(store: Store, index: str, settings: Settings | None) -> Snapshot | None:
    """`read_terms` with a cache, for callers that need the terms on every request."""
    if not settings:
        return None
    version = store.state.version(state_key("terms", index)), settings.recipe.hash
    if (terms := _cache.get(version)) is None and (learnt := read_terms(store, index, settings)):
        if len(_cache) >= _MAX_CACHED_SNAPSHOTS:
            _cache.clear()
        terms = _cache[version] = learnt
    return terms


def terms_format(store: Store, index: str) -> int:
    """The format of the stored terms, whatever their recipe, or today's if there are none."""
    data = store.state.read(state_key("terms", index))
    return int(data.split(b"\n", 2)[1]) if data else FORMAT


def version_of(store: Store, index: str) -> tuple[bytes | None, ...]:
    """Returns a value that changes whenever the stored snapshot does."""
    return tuple(store.state.version(state_key(kind, index)) for kind in KINDS)


def is_overgrown(snapshot: Snapshot) -> bool:
    """Whether so many terms have been added one by one that the rarest should be dropped."""
    return max(len(part.terms) for part in snapshot.parts) > 1.5 * MAX_TERMS


def write_snapshot(store: Store, index: str, settings: Settings, snapshot: Snapshot) -> None:
    assert snapshot.statistics
    write_terms(store, index, settings, snapshot, [EVERY_TERM])
    _write(store, "statistics", index, settings, snapshot.statistics.to_bytes())


def write_terms(
    store: Store, index: str, settings: Settings, snapshot: Snapshot, changed: Sequence[str]
) -> None:
    """Stores the terms, after noting the `changed` keys as pending in case the run is killed."""
    old, new = _read(store, "terms", index, settings), snapshot.terms_to_bytes()
    if old is None:
        clear_pending(store, index)  # The recipe is new, so every document is stale anyway.
    elif old != new:
        add_pending(store, index, changed)
    _write(store, "terms", index, settings, new)


def read_pending(store: Store, index: str) -> list[str]:
    """Returns the keys of changed terms whose documents have not yet been enriched again."""
    return list(jsonio.loads(store.state.read(state_key("pending", index)) or b"[]"))


def add_pending(store: Store, index: str, keys: Iterable[str]) -> None:
    pending = sorted({*read_pending(store, index), *keys})
    store.state.write(state_key("pending", index), jsonio.dumps(pending))


def clear_pending(store: Store, index: str, failed: bool = False) -> None:
    """Empties the pending keys. If a write `failed`, the next full pass checks every document."""
    if failed:
        store.state.write(state_key("pending", index), jsonio.dumps([EVERY_TERM]))
    else:
        store.state.delete(state_key("pending", index))


def sample_share(documents: int, max_documents: int = MAX_SAMPLE_DOCUMENTS) -> float:
    """Returns the share of `documents` to sample. Sizes vary by chance, so it aims 1% low."""
    return 1.0 if documents <= max_documents else 0.99 * max_documents / documents


def _read(store: Store, kind: str, index: str, settings: Settings) -> bytes | None:
    recipe, _, body = (store.state.read(state_key(kind, index)) or b"").partition(b"\n")
    return body if recipe.decode() == settings.recipe.hash else None


def _write(store: Store, kind: str, index: str, settings: Settings, body: bytes) -> None:
    store.state.write(state_key(kind, index), f"{settings.recipe.hash}\n".encode() + body)
