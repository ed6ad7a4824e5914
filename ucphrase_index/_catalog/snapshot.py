"""An index's snapshot, kept in its store for every worker: statistics, and terms beside them."""

from collections.abc import Sequence

from ucphrase_index._base import jsonio
from ucphrase_index._catalog.settings import Settings, state_key
from ucphrase_index._phrases.statistics import Statistics
from ucphrase_index._stores.base import Store
from ucphrase_index._topics.snapshot import FORMAT, Snapshot
from ucphrase_index._topics.table import MAX_TERMS

SAMPLE = 100_000
EVERY_TERM = "*"  # Among the pending keys: the terms were learnt again.
_CACHED = 16
_cache: dict[tuple[bytes | None, str], Snapshot] = {}  # A version follows from the content.


def read_snapshot(
    store: Store, index: str, settings: Settings, documents: int = 0
) -> Snapshot | None:
    """None if there is none for this recipe, or the index has outgrown it."""
    counted, terms = (_read(store, kind, index, settings) for kind in ("statistics", "terms"))
    if counted is None or terms is None:
        return None
    snapshot = Snapshot.from_bytes(terms, Statistics.from_bytes(counted))
    return None if documents and is_outgrown(snapshot, documents) else snapshot


def read_terms(store: Store, index: str, settings: Settings | None) -> Snapshot | None:
    """The snapshot without its statistics, which only ranking needs."""
    data = _read(store, "terms", index, settings) if settings else None
    return Snapshot.from_bytes(data) if data else None


def cached_terms(store: Store, index: str, settings: Settings | None) -> Snapshot | None:
    """For readers, which ask again with every request."""
    if not settings:
        return None
    version = store.state.version(state_key("terms", index)), settings.recipe.hash
    if (terms := _cache.get(version)) is None and (learnt := read_terms(store, index, settings)):
        if len(_cache) >= _CACHED:
            _cache.clear()
        terms = _cache[version] = learnt
    return terms


def terms_format(store: Store, index: str) -> int:
    """The format of the stored terms, whatever their recipe, or today's if there are none."""
    data = store.state.read(state_key("terms", index))
    return int(data.split(b"\n", 2)[1]) if data else FORMAT


def version_of(store: Store, index: str) -> tuple[bytes | None, ...]:
    """Changes when the snapshot does."""
    return tuple(store.state.version(state_key(kind, index)) for kind in ("statistics", "terms"))


def is_outgrown(snapshot: Snapshot, documents: int) -> bool:
    """The index has doubled since a full count, or `--watch` has added many terms.

    Terms in an earlier format are learnt again too, since their keys may carry words across.
    """
    if snapshot.format < FORMAT:
        return True
    terms = max(len(own.terms) for own in snapshot.parts)
    return min(documents, SAMPLE) > 2 * snapshot.documents or terms > 1.5 * MAX_TERMS


def write_snapshot(store: Store, index: str, settings: Settings, snapshot: Snapshot) -> None:
    assert snapshot.statistics
    write_terms(store, index, settings, snapshot, [EVERY_TERM])
    _write(store, "statistics", index, settings, snapshot.statistics.to_bytes())


def write_terms(
    store: Store, index: str, settings: Settings, snapshot: Snapshot, changed: Sequence[str]
) -> None:
    """The `changed` keys are first noted as pending, so that a run that is killed loses none."""
    old, new = _read(store, "terms", index, settings), snapshot.terms_to_bytes()
    if old is None:
        clear_pending(store, index)  # Every document is stale by its recipe.
    elif old != new:
        keys = sorted({*read_pending(store, index), *changed})
        store.state.write(state_key("pending", index), jsonio.dumps(keys))
    _write(store, "terms", index, settings, new)


def read_pending(store: Store, index: str) -> list[str]:
    """The terms that documents may use, and not have been enriched with."""
    return list(jsonio.loads(store.state.read(state_key("pending", index)) or b"[]"))


def clear_pending(store: Store, index: str, failed: bool = False) -> None:
    """If some documents `failed`, the next full pass is left to compare them all."""
    if failed:
        store.state.write(state_key("pending", index), jsonio.dumps([EVERY_TERM]))
    else:
        store.state.delete(state_key("pending", index))


def sample_share(documents: int, most: int = SAMPLE) -> float:
    """A random share is only about its size, so aim a little under the limit."""
    return 1.0 if documents <= most else 0.99 * most / documents


def _read(store: Store, kind: str, index: str, settings: Settings) -> bytes | None:
    recipe, _, body = (store.state.read(state_key(kind, index)) or b"").partition(b"\n")
    return body if recipe.decode() == settings.recipe.hash else None


def _write(store: Store, kind: str, index: str, settings: Settings, body: bytes) -> None:
    store.state.write(state_key(kind, index), f"{settings.recipe.hash}\n".encode() + body)
