"""Says why a term is a topic or is not, and which curation rule would change that."""

import json
from typing import Any

import numpy as np

from ucphrase_index._analysis.segmenting import closed
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.results import Explanation
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.key_lookup import KeyLookup
from ucphrase_index._topics.table import Term
from ucphrase_index._topics.verdicts import REASONS, Verdict

_MIN_TITLES = 2


def explain(collection: Collection, typed: str) -> Explanation:
    collection.require_enriched()
    collection.facet("topics")
    if typed.lower() in collection.area_labels:
        raise UsageError(f"'{typed}' is an area. Give one of its topics, or any other term.")
    if not (key := collection.keys([typed])[0].strip()):
        raise UsageError("Give a word or a phrase to explain.")
    lookup, term = collection.key_lookups[0], None
    for candidate in collection.key_lookups:
        terms, spelt = candidate.learnt.terms, candidate.splitter.readings(typed)
        if numbers := [n for n in terms.numbers([key, *spelt], candidate.spellings) if n >= 0]:
            lookup, term = candidate, terms[numbers[0]]
            key = closed(lookup.rules.stored_key(term.keys[0]))
            break
    entry = collection.entries([key]).get(key) or _counted(collection, key)
    return _explanation(collection, lookup, key, term, entry)


def _counted(collection: Collection, key: str) -> dict[str, Any]:
    """The counts of a phrase that may be too rare for the vocabulary."""
    counts, selection, target = collection.store.counts, collection.selection, collection.target
    return {
        name: counts.of(selection, f"{target}.{field}", [key]).get(key, 0)
        for name, field in (("doc_count", "phrases"), ("topic_count", "topics"))
    }


def turned_down(collection: Collection, top: int) -> list[Explanation]:
    """The terms that are no topics, by the number of titles that had them when they were judged."""
    collection.require_enriched()
    collection.facet("topics")
    found: list[tuple[KeyLookup, Term]] = []
    for lookup in collection.key_lookups:
        terms, wanted = lookup.learnt.terms, lookup.rules.curation.wanted
        is_listed = (terms.columns["weight"] == 0) & (terms.columns["titles"] >= _MIN_TITLES)
        is_listed &= terms.columns["credits"] == np.arange(len(terms))
        for term in map(terms.__getitem__, np.flatnonzero(is_listed).tolist()):
            key = lookup.rules.stored_key(term.keys[0])
            found += [] if key in wanted or lookup.rules.is_hidden(key) else [(lookup, term)]
    found = sorted(found, key=lambda pair: (-pair[1].titles, pair[1].keys[0]))[:top]
    keys = [closed(term.keys[0]) for lookup, term in found]
    entries = collection.entries(keys)
    return [
        _explanation(collection, lookup, key, term, entries.get(key, {}))
        for (lookup, term), key in zip(found, keys, strict=True)
    ]


def _explanation(
    collection: Collection, lookup: KeyLookup, key: str, term: Term | None, entry: dict[str, Any]
) -> Explanation:
    curation, topic_count = lookup.rules.curation, entry.get("topic_count", 0)
    learnt_key = term.keys[0] if term else key
    quoted = json.dumps(key, ensure_ascii=False)
    rule = f"hide: [{quoted}]" if topic_count else f"keep: [{quoted}]"
    if not curation.resolve(key) or lookup.rules.is_hidden(lookup.rules.stored_key(learnt_key)):
        action = "hides" if curation.resolve(key) and curation.hide else "blocks"
        reason, rule = f"a curation rule {action} it", "Remove that rule."
    elif key in curation.keep:
        reason = "a curation rule keeps it"
    elif key in curation.merge.values():
        reason = "a curation rule merges other phrases into it"
    elif term is None:
        reason = (
            "it is not among the collection's terms: few or no documents have it as a noun phrase"
        )
    elif term.credits != learnt_key:
        reason = f"its uses count towards the topic '{closed(term.credits)}'"
    elif term.weight and not topic_count:
        reason = "it could be one, but no document dwells on it enough"
    else:
        reason = REASONS[Verdict(term.verdict)]
    return Explanation(
        phrase=key,
        label=entry.get("label", key),
        is_topic=bool(topic_count),
        reason=f"{reason[0].upper()}{reason[1:]}.",
        rule=rule,
        topic_count=topic_count,
        doc_count=max(
            entry.get("doc_count", 0), term.documents if term and not term.is_counted else 0
        ),
        titles=term.titles if term else 0,
        area=entry.get("area"),
        broader=entry.get("broader"),
    )
