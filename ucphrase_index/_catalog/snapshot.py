"""The corpus statistics that an index is ranked with, kept in its store for every worker."""

from ucphrase_index._catalog.settings import Settings, state_key
from ucphrase_index._phrases.statistics import Statistics
from ucphrase_index._stores.base import Store

SAMPLE = 100_000


def read_snapshot(
    store: Store, index: str, settings: Settings, documents: int = 0
) -> Statistics | None:
    """None if there is none for this recipe, or the index has doubled since a full count."""
    data = store.state.read(state_key("statistics", index)) or b""
    recipe, _, body = data.partition(b"\n")
    if recipe.decode() != settings.recipe.hash:
        return None
    statistics = Statistics.from_bytes(body)
    return None if is_outgrown(statistics, documents) else statistics


def is_outgrown(statistics: Statistics, documents: int) -> bool:
    return min(documents, SAMPLE) > 2 * statistics.documents


def write_snapshot(store: Store, index: str, settings: Settings, statistics: Statistics) -> None:
    data = f"{settings.recipe.hash}\n".encode() + statistics.to_bytes()
    store.state.write(state_key("statistics", index), data)


def sample_share(documents: int) -> float:
    """A random share is only about its size, so aim a little under the limit."""
    return 1.0 if documents <= SAMPLE else 0.99 * SAMPLE / documents
