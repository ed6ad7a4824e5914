"""Turns a user's query into the index's own terms, for boosting and filters."""

import threading
from functools import cache

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.segmenting import closed
from ucphrase_index._analysis.spelling import TOKEN
from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._base.results import QueryKey
from ucphrase_index._base.wording import run_enrich
from ucphrase_index._catalog.collection import Collection

MAX_CHARACTERS = 1000
_MAX_TERM_TOKENS = 10
_USUAL_TERM_TOKENS = 4
Offsets = tuple[int, int]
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
    known = [span for span, key in keys.items() if key in entries]
    counted = _counted_spans(collection, query, known)

    def described(span: Offsets, parts: list[QueryKey]) -> QueryKey:
        entry = entries[keys[span]]
        is_counted = counted.get(span) == entry["phrase"]
        # A document may have a phrase's words apart, so only single words are safe to require.
        words = [part["phrase"] for part in parts if part["is_counted"] and _is_word(part["text"])]
        return QueryKey(
            phrase=entry["phrase"],
            label=entry["label"],
            text=query[slice(*span)],
            start=span[0],
            end=span[1],
            doc_count=entry["doc_count"],
            topic_count=entry.get("topic_count", 0),
            is_counted=is_counted,
            parts=parts,
            filter_by=[entry["phrase"]] if is_counted and _is_word(query[slice(*span)]) else words,
        )

    chosen: list[Offsets] = []
    # A phrase of one document is too rare to take the place of the terms inside it.
    for span in sorted(known, key=lambda s: (entries[keys[s]]["doc_count"] < 2, s[0] - s[1], s[0])):
        if all(span[1] <= start or end <= span[0] for start, end in chosen):
            chosen.append(span)
    return [
        described(
            span,
            [described(s, []) for s in known if s != span and span[0] <= s[0] and s[1] <= span[1]],
        )
        for span in sorted(chosen)
    ]


def counted_keys(collection: Collection, query: str) -> list[str]:
    """The keys of all the counted terms that `query` spells, even inside longer ones.

    Only the snapshot is read, so this is much quicker than `query_keys`.
    """
    query = query[:MAX_CHARACTERS]
    spans = _candidate_spans(collection, query, _USUAL_TERM_TOKENS)
    return list(dict.fromkeys(_counted_spans(collection, query, spans).values()))


def _counted_spans(collection: Collection, query: str, spans: list[Offsets]) -> dict[Offsets, str]:
    """The key of each of `spans` that is a term whose every use `phrases` lists."""
    found, spelt = dict[Offsets, str](), [TOKEN.findall(query[a:b]) for a, b in spans]
    for splitter, spellings, terms, *_ in reversed(collection.key_lookups):
        if not len(terms):
            continue
        lexicon = splitter.lexicon
        fold = cache(lexicon.fold)
        texts = [" ".join(map(fold, words)) for words in spelt]
        # A plural is first looked up as a name, such as "windows", and then by its singular.
        written, keyed = (
            terms.numbers(t, spellings) for t in (texts, list(map(lexicon.key, texts)))
        )
        for span, text, number in zip(
            spans, texts, np.where(written >= 0, written, keyed), strict=True
        ):
            is_stop_word = text in lexicon.stop_words and not query[slice(*span)].isupper()
            if number >= 0 and terms.columns["is_counted"][number] and not is_stop_word:
                found[span] = closed(terms.keys[number])
    return dict(sorted(found.items()))


def _is_word(text: str) -> bool:
    return len(TOKEN.findall(text)) == 1


def _candidate_spans(
    collection: Collection, query: str, longest: int = _MAX_TERM_TOKENS
) -> list[Offsets]:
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
        for _, end in run[position : position + longest]
    ]
