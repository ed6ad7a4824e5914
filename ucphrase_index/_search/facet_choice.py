"""Chooses the facet values that best divide the good hits of one search.

The commonest values under a query mostly repeat it. So values are picked one at a time, each for
the first hits that it covers and earlier picks do not.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import log, sqrt
from typing import Any, NamedTuple

from ucphrase_index._analysis.searching import searched_words
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._search.query_keys import counted_keys
from ucphrase_index._search.ranking import first_enrichments
from ucphrase_index._stores.base import Selection
from ucphrase_index._topics.verdicts import Verdict

_HITS = 100
_UNRANKED_HITS = 400  # Under a filter alone, this sample stands for all the documents.
_RANK_EXPONENT = 0.7  # A hit's weight falls as this power of its place.
_COVERED_WEIGHT = 0.5  # A hit keeps this much of its weight after each pick that covers it.
# Among many hits, a value on over half of the first ones divides them poorly.
_MAX_HIT_SHARE = 0.5
_MANY_HITS = 20
_MAX_TOTAL_SHARE = 0.9
_OFFERED_VERDICTS = (Verdict.IN_PASSING, Verdict.RARE)  # Of the terms that are no topics.
_MAX_PHRASE_SHARE = 0.05  # A commoner term that is no topic is an everyday word.


class ChosenValue(NamedTuple):
    field: str
    key: str
    documents: int  # Among all the documents found.


def chosen_values(
    collection: Collection,
    selection: Selection,
    text: str,
    facet: str | None,
    size: int,
    total: int,
) -> list[ChosenValue]:
    """The values for `selection`, which finds `total` documents for `text`, the best first.

    They are of `facet`, or else topics. Under a query, other phrases may stand among the topics.
    """
    has_order = bool(selection.ranking or selection.clauses)
    facet = facet or (None if has_order else "topics")
    names = [facet] if facet else ["topics", "phrases", "keyphrases"]
    hits = [
        hit
        for hit, _ in first_enrichments(
            collection, selection, _HITS if has_order else _UNRANKED_HITS, names
        )
    ]
    weights = [(place + 1) ** (-_RANK_EXPONENT * has_order) for place in range(len(hits))]
    places, rarity = _candidates(collection, hits, facet)
    most = _MAX_HIT_SHARE if len(hits) >= _MANY_HITS else _MAX_TOTAL_SHARE
    least = 2 if len(hits) >= _MANY_HITS else 1
    repeats = _repeats(collection, text)
    places = {
        key: found
        for key, found in sorted(places.items())
        if least <= len(found) <= most * len(hits) and key not in repeats
    }
    picks: list[str] = []
    while places and len(picks) < size:
        picks.append(max(places, key=lambda k: rarity[k] * sum(weights[n] for n in places[k])))
        for place in places.pop(picks[-1]):
            weights[place] *= _COVERED_WEIGHT
    return list(_counted(collection, selection, picks, facet, total))


def _candidates(
    collection: Collection, hits: Sequence[Mapping[str, Any]], facet: str | None
) -> tuple[dict[str, list[int]], dict[str, float]]:
    """The places of the hits that have each value, and a factor that favours rare values."""
    places, others = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
    for place, hit in enumerate(hits):
        for key in hit.get(facet or "topics", ()):
            places[key].append(place)
        for key in () if facet else hit.get("phrases", ()):
            others[key].append(place)
    keyphrases = {key for hit in hits for key in hit.get("keyphrases", ())}
    others = defaultdict(list, {k: v for k, v in others.items() if len(v) > 1 or k in keyphrases})
    keys, shares, refused = [*places, *others], dict[str, float](), set[str]()
    for lookup in collection.key_lookups:
        terms = lookup.learnt.terms
        for key, number in zip(keys, terms.numbers(keys, lookup.spellings).tolist(), strict=True):
            if lookup.rules.is_hidden(key):
                refused.add(key)
            elif number >= 0:
                share, verdict = (terms.columns[name][number] for name in ("share", "verdict"))
                shares[key] = float(share)
                if verdict not in _OFFERED_VERDICTS or share > _MAX_PHRASE_SHARE:
                    refused.add(key)
    found = {key: value for key, value in others.items() if key not in refused} | places
    return found, {key: sqrt(log(1 + 1 / max(shares.get(key, 0), 1e-3))) for key in found}


def _repeats(collection: Collection, text: str) -> set[str]:
    """The keys that say no more than the query does."""
    size = len(searched_words(text))
    return (
        {collection.key(text), *(counted_keys(collection, text) if size < 3 else ())}
        if size
        else set()
    )


def _counted(
    collection: Collection, selection: Selection, keys: list[str], facet: str | None, total: int
) -> Iterator[ChosenValue]:
    counts, target = collection.store.counts, collection.target
    topics = {} if facet else counts.of(collection.selection, f"{target}.topics", keys)
    fields = {key: facet or ("topics" if key in topics else "phrases") for key in keys}
    documents: dict[str, int] = {}
    for field in set(fields.values()):
        documents |= counts.of(
            selection, f"{target}.{field}", [k for k in keys if fields[k] == field]
        )
    for key in keys:
        if 0 < documents.get(key, 0) <= _MAX_TOTAL_SHARE * total:
            yield ChosenValue(fields[key], key, documents[key])
