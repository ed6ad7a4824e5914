"""Reading what `enrich` made: search, the vocabulary, and status."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any

from ucphrase_index._errors import ModelError, StoreError, UsageError
from ucphrase_index._jobs import preflight
from ucphrase_index._jobs.settings import (
    DEFAULT_TARGET,
    Settings,
    default_vocabulary,
    read_settings,
)
from ucphrase_index._parallel import read_ahead
from ucphrase_index._progress import Progress
from ucphrase_index._results import Facet, Hit, IndexStatus, SearchResult
from ucphrase_index._stores.base import Search, Selection, Store

MAX_RESULTS = 10_000


def search(
    store: Store,
    index: str,
    text: str,
    keyphrases: Sequence[str],
    mentions: Sequence[str],
    size: int,
    facets: int,
) -> SearchResult:
    if not (0 <= size <= MAX_RESULTS and 0 <= facets <= MAX_RESULTS):
        raise UsageError(f"--size and --facets must be from 0 to {MAX_RESULTS:,}.")
    indices, settings = preflight.find_indices(store, index), read_settings(store, index)
    target = settings.target if settings else DEFAULT_TARGET
    if settings and settings.dest:
        index, indices = settings.dest, preflight.find_indices(store, settings.dest)
    selection = preflight.select(index, indices)
    texts = {
        path
        for info in indices
        for path, kind in info.fields.items()
        if kind.endswith("text") and path.partition(".")[0] != target
    }
    chosen, used = (
        _keys(store, selection, settings, phrases) for phrases in (keyphrases, mentions)
    )
    found = store.search(
        selection, Search(target, text, chosen, used, size, facets, tuple(sorted(texts)))
    )
    return SearchResult(
        total=found.total,
        hits=[Hit(index=d.ref.index_name, id=d.ref.id, source=d.source) for d in found.hits],
        facets=[Facet(phrase=phrase, count=count) for phrase, count in found.facets],
    )


def vocabulary(store: Store, index: str, top: int | None, min_docs: int) -> Iterator[Any]:
    if top is not None and top < 0:
        raise UsageError("--top must be 0 or more.")
    settings = read_settings(store, index)
    name = settings.vocabulary(index) if settings else default_vocabulary(index)
    if store.tables.size(name) is None:
        preflight.find_indices(store, index)
        raise StoreError(
            f"'{index}' has no vocabulary yet. Run `ucphrase-index enrich {index} --field FIELD`."
        )
    return islice(store.tables.rows(name, min_docs), top)


def status(store: Store, index: str, progress: Progress) -> IndexStatus:
    from ucphrase_index._jobs.destination import destination
    from ucphrase_index._jobs.plan import view_of

    indices, settings = preflight.find_indices(store, index), read_settings(store, index)
    selection = preflight.select(index, indices)
    counts = Counter(missing=store.count(selection))
    if settings:
        where = destination(store, index, indices, settings)
        progress.begin("Comparing", counts.pop("missing"))
        for page in read_ahead([store.scan(selection, view_of(settings, indices))]):
            for item in where.items(page):
                counts["current" if item.is_current else "stale" if item.stored else "missing"] += 1
                counts["unsupported"] += bool(item.stored and item.stored.get("unsupported"))
            progress.advance(len(page))
    return IndexStatus(
        documents=counts.total() - counts["unsupported"],
        **{name: counts[name] for name in ("current", "stale", "missing", "unsupported")},
        vocabulary=store.tables.size(settings.vocabulary(index)) if settings else None,
        settings={k: v for k, v in asdict(settings).items() if not k.startswith("past_")}
        if settings
        else None,
    )


def _keys(
    store: Store, selection: Selection, settings: Settings | None, phrases: Sequence[str]
) -> tuple[str, ...]:
    """Each phrase as it is if that is a key in the index, or else its key by the index's model."""
    known = store.phrase_counts(selection, settings.target if settings else DEFAULT_TARGET, phrases)
    if all(phrase in known for phrase in phrases):
        return tuple(phrases)
    from ucphrase_index._tagging.model import SHIPPED, Model
    from ucphrase_index._text.words import Splitter

    try:
        model = Model.load(settings.model if settings else SHIPPED)
    except ModelError:  # Searching should not need the machine that enriched.
        model = Model.load(SHIPPED)
    splitter = Splitter(model.lexicon)
    return tuple(phrase if phrase in known else splitter.key(phrase) for phrase in phrases)
