"""Turns a user's query into the index's own terms, for boosting and filters."""

import threading

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.spelling import TOKEN
from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._base.results import QueryKey
from ucphrase_index._base.wording import run_enrich
from ucphrase_index._catalog.collection import Collection

MAX_CHARACTERS = 1000
_MAX_TERM_TOKENS = 10
_SPLITTING = threading.Lock()  # A splitter is shared, and is not thread-safe.


def query_keys(collection: Collection, query: str) -> list[QueryKey]:
    """The vocabulary's entries that `query` spells, from left to right. The longest ones win."""
    if len(query) > MAX_CHARACTERS:
        raise UsageError(f"A query may have {MAX_CHARACTERS:,} characters. Tag a longer text.")
    keys = {
        span: collection.key(query[slice(*span)]) for span in _candidate_spans(collection, query)
    }
    entries = collection.entries(list(set(filter(None, keys.values()))))
    if not entries and collection.store.tables.size(collection.vocabulary) is None:
        fix = run_enrich(collection.index, "" if collection.settings else "fields=FIELD")
        raise StoreError(f"'{collection.index}' has no vocabulary yet. {fix}")
    found: list[QueryKey] = []
    # A phrase of one document is too rare to take the place of the terms inside it.
    for start, end in sorted(
        (span for span, key in keys.items() if key in entries),
        key=lambda span: (entries[keys[span]]["doc_count"] < 2, span[0] - span[1], span[0]),
    ):
        if all(end <= other["start"] or other["end"] <= start for other in found):
            entry = entries[keys[start, end]]
            found.append(
                QueryKey(
                    phrase=entry["phrase"],
                    label=entry["label"],
                    text=query[start:end],
                    start=start,
                    end=end,
                    doc_count=entry["doc_count"],
                    topic_count=entry.get("topic_count", 0),
                )
            )
    return sorted(found, key=lambda key: key["start"])


def _candidate_spans(collection: Collection, query: str) -> list[tuple[int, int]]:
    """Returns the offsets of each n-gram that crosses no punctuation between words."""
    with _SPLITTING:
        words = collection.splitter_for(query).split([query])
    runs: list[list[tuple[int, int]]] = [[]]
    for start, end, flags in zip(
        *(a.tolist() for a in (*words.stored_offsets(), words.flags)), strict=True
    ):
        if flags & (kind.CONTENT | kind.STOP | kind.NUMBER):
            runs[-1] += [token.span() for token in TOKEN.finditer(query, start, end)]
        else:
            runs.append([])
    return [
        (start, end)
        for run in runs
        for position, (start, _) in enumerate(run)
        for _, end in run[position : position + _MAX_TERM_TOKENS]
    ]
