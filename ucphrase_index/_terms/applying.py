"""Applies a collection's terms to tagged documents: one key for all variants, and every use."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._phrases import tokens
from ucphrase_index._phrases.analysis import Analysis, Usage
from ucphrase_index._terms.matching import Matches, find_matches
from ucphrase_index._terms.table import Terms
from ucphrase_index._terms.topics import choose_topics
from ucphrase_index._terms.uses import Uses, uses_of
from ucphrase_index._text.spelling import Spellings


class Found(NamedTuple):
    """What one document has of the collection's terms."""

    topics: list[str]
    # By key: how many uses it has, negated if all of them are set aside, and a spelling.
    uses: dict[str, tuple[int, str]]


def join_variants(analyses: Sequence[Analysis], terms: Terms, spellings: Spellings) -> None:
    """Give each variant its term's key, and take filler out of the keyphrase candidates."""
    typed = (span["phrase"] for analysis in analyses for span in analysis.typed_spans or ())
    keys = list({*typed, *(key for analysis in analyses for key in analysis.frequencies)})
    numbers = terms.numbers(keys, spellings)
    known = np.flatnonzero(numbers >= 0)
    renamed, filler = {}, set()
    columns = known, numbers[known], terms.columns["is_counted"][numbers[known]]
    for position, number, is_counted in zip(*(c.tolist() for c in columns), strict=True):
        if not is_counted:
            filler.add(keys[position])
        elif terms.keys[number] != keys[position]:
            renamed[keys[position]] = terms.keys[number]
    for analysis in analyses:
        dropped = filler.intersection(analysis.nouns)
        for key in dropped if len(dropped) < len(analysis.frequencies) else ():
            if key not in analysis.phrases and key not in analysis.wanted:
                del analysis.nouns[key], analysis.frequencies[key]
        if analysis.typed_spans or not renamed.keys().isdisjoint(analysis.frequencies):
            _rename(analysis, renamed)


def _rename(analysis: Analysis, renamed: Mapping[str, str]) -> None:
    frequencies: dict[str, float] = {}
    for key, weight in analysis.frequencies.items():
        new = renamed.get(key, key)
        frequencies[new] = frequencies.get(new, 0) + weight
    analysis.frequencies = frequencies
    analysis.phrases, analysis.nouns = (
        _merged(own, renamed) for own in (analysis.phrases, analysis.nouns)
    )
    analysis.acronyms = {renamed.get(key, key): short for key, short in analysis.acronyms.items()}
    analysis.wanted = [renamed.get(key, key) for key in analysis.wanted]
    for span in (*analysis.spans, *(analysis.typed_spans or ())):
        span["phrase"] = renamed.get(span["phrase"], span["phrase"])


def _merged(usages: Mapping[str, Usage], renamed: Mapping[str, str]) -> dict[str, Usage]:
    merged: dict[str, Usage] = {}
    for key, usage in usages.items():
        if (first := merged.setdefault(renamed.get(key, key), usage)) is not usage:
            first.count += usage.count
            first.logit_sum += usage.logit_sum
    return merged


def find_terms(
    analyses: Sequence[Analysis], terms: Terms, spellings: Spellings, most: int
) -> list[Found]:
    """Each document's uses of the terms that are counted, and up to `most` topics."""
    documents = [analysis.tokens or tokens.Tokens("", b"") for analysis in analyses]
    rows, owner = tokens.joined([document.rows for document in documents])
    matches = find_matches(terms.forms, rows)
    if redefined := _redefined(analyses, terms, spellings):
        pairs = owner[matches.first] * len(terms) + matches.term
        kept = (matches.first != matches.last) | ~np.isin(pairs, redefined)
        matches = Matches(*(column[kept] for column in matches))
    uses = uses_of(matches, rows, owner)
    found = [Found(topics, {}) for topics in choose_topics(uses, terms, len(documents), most)]
    owners, numbers, counts, starts, ends = _counted(uses, terms, rows)
    edges = np.searchsorted(owners, np.arange(len(documents) + 1)).tolist()
    keys, places = list(map(terms.keys.__getitem__, numbers)), list(map(slice, starts, ends))
    for document, own, part in zip(documents, found, map(slice, edges, edges[1:]), strict=True):
        written = map(document.text.__getitem__, places[part])
        own.uses.update(zip(keys[part], zip(counts[part], written, strict=True), strict=True))
    return found


def _counted(uses: Uses, terms: Terms, rows: Any) -> list[list[int]]:
    """In the order of the text, which does not depend on how the terms are numbered."""
    kept = np.flatnonzero(terms.columns["is_counted"][uses.term])
    kept = kept[np.lexsort((uses.last[kept], uses.first[kept]))]
    last = rows[uses.last[kept]]
    counts = np.where(uses.prose, uses.everywhere, -uses.everywhere)
    columns = uses.document[kept], uses.term[kept], counts[kept]
    offsets = rows["start"][uses.first[kept]], last["start"] + last["length"]
    return [column.tolist() for column in (*columns, *offsets)]


def _redefined(analyses: Sequence[Analysis], terms: Terms, spellings: Spellings) -> list[int]:
    """Each document and term, as one number, where it gives the term's acronym another meaning."""
    defined = [
        (document, key, spellings.lexicon.acronym_key(short))
        for document, analysis in enumerate(analyses)
        for key, short in analysis.acronyms.items()
    ]
    longs = terms.numbers([key for _, key, _ in defined], spellings).tolist()
    shorts = terms.numbers([short for _, _, short in defined], spellings).tolist()
    return [
        document * len(terms) + short
        for (document, _, key), long, short in zip(defined, longs, shorts, strict=True)
        if short >= 0 and short != long and terms.keys[short] != key
    ]
