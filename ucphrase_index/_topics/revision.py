"""Revises stored terms by fresh evidence, so that little changes and no key is renamed.

A term is judged again only when its number of documents has changed markedly. A topic that is
judged again stays unless it falls well below the level at which a term becomes one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._topics.features import Evidence
from ucphrase_index._topics.learning import terms_of
from ucphrase_index._topics.parameters import PARAMETERS
from ucphrase_index._topics.table import MAX_TERMS, Term, Terms
from ucphrase_index._topics.verdicts import Verdict

_STAYING = replace(
    PARAMETERS,
    min_log_weight=PARAMETERS.min_log_weight - 0.4,
    max_enclosed=0.95,
    min_head=PARAMETERS.min_head / 2,
)
# A term is judged again once it has this many more documents, on top of one of the factors below.
_MIN_NEW_DOCUMENTS = 3
_TERM_GROWTH = 1.25
_TOPIC_GROWTH = 2.5  # Weighing a topic again would change its documents, so that waits longer.


def revised_terms(
    old: Terms, evidence: Evidence, spellings: Spellings, rejudge_all: bool = False
) -> list[Term]:
    """Returns the terms to store. `old` must have only terms that documents still use.

    Set `rejudge_all` if most of the collection is new, so that equal counts say nothing.
    """
    fresh = terms_of(evidence)
    if not len(old):
        return fresh
    staying = {term.keys[0]: term for term in terms_of(evidence, _STAYING) if term.weight}
    # A term that the evidence does not reach stays while there is room, as documents still use it.
    has_room = len(old) < MAX_TERMS
    revised = {t.keys[0]: t for t in old if (t.weight or has_room) and not rejudge_all}
    matched = set[str]()
    for term, numbers in zip(fresh, _numbers_in(old, fresh, spellings), strict=True):
        unknown = [key for key, number in zip(term.keys, numbers, strict=True) if number < 0]
        earlier = [old[number] for number in dict.fromkeys(numbers) if number >= 0]
        if earlier and not _inherits_key(term, earlier[0], spellings):
            earlier = earlier if earlier[0].documents else []
            term = term._replace(keys=unknown, acronym="") if earlier else term
            revised |= {other.keys[0]: other for other in earlier if other.keys[0] not in matched}
            earlier = []
        if not earlier:
            if term.keys and (rejudge_all or term.documents >= _MIN_NEW_DOCUMENTS):
                revised[term.keys[0]] = term
            continue
        # Joining two stored terms would rename one, so they stay apart.
        stored, *others = earlier
        revised |= {other.keys[0]: other for other in others if other.keys[0] not in matched}
        if stored.keys[0] in matched and stored.keys[0] != term.keys[0]:
            continue
        matched.add(stored.keys[0])
        acronym = stored.acronym or (
            term.acronym if term.acronym in (*stored.keys, *unknown) else ""
        )
        stored = stored._replace(keys=[*stored.keys, *unknown], acronym=acronym)
        if rejudge_all or _has_changed(stored, term):
            if stored.weight and not term.weight and term.keys[0] in staying:
                term = staying[term.keys[0]]._replace(is_minor=True, verdict=Verdict.MINOR)
            is_counted = term.is_counted or (stored.is_counted and not rejudge_all)
            broader = stored.broader if term.weight and not rejudge_all else ""
            stored = term._replace(
                keys=stored.keys, acronym=acronym, is_counted=is_counted, broader=broader
            )
        revised[stored.keys[0]] = stored
    return _with_sound_links(list(revised.values()))


def _numbers_in(old: Terms, terms: Sequence[Term], spellings: Spellings) -> Iterator[list[int]]:
    """Yields, for each of `terms`, the number in `old` of each of its keys, or a negative one."""
    numbers = iter(old.numbers([key for term in terms for key in term.keys], spellings).tolist())
    return (list(islice(numbers, len(term.keys))) for term in terms)


def _inherits_key(term: Term, stored: Term, spellings: Spellings) -> bool:
    """Whether all of the fresh `term`'s variants may be stored under the `stored` term's key.

    Where an acronym is the fresh key, its long form may be one that only some documents give away.
    An earlier release stored no document counts, and its keys count only if they are still made.
    """
    if not stored.documents and stored.keys[0] not in term.keys:
        return False
    is_short = spellings.signature(stored.keys[0]) == spellings.signature(term.acronym)
    return term.keys[0] != term.acronym or is_short or bool(stored.acronym)


def _has_changed(stored: Term, fresh: Term) -> bool:
    growth = _TOPIC_GROWTH if stored.weight else _TERM_GROWTH
    has_grown = fresh.documents >= growth * stored.documents + _MIN_NEW_DOCUMENTS
    return has_grown or 2 * fresh.documents <= stored.documents


def _with_sound_links(terms: Sequence[Term]) -> list[Term]:
    """Drops each link to a term that is no topic, and stops a topic from crediting another."""
    topics = {key for term in terms if term.weight for key in term.keys}
    return [
        term._replace(
            credits=term.credits if term.credits in topics and not term.weight else "",
            broader=term.broader if term.broader in topics else "",
        )
        for term in terms
    ]
