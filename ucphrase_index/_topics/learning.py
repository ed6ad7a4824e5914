"""Learns a collection's terms from its sample: which to count, and which are topics."""

from collections.abc import Sequence, Set

import numpy as np

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._ranking.network import General
from ucphrase_index._topics.acronyms import KnownAcronyms
from ucphrase_index._topics.candidates import find_candidates
from ucphrase_index._topics.features import Evidence, gather_evidence
from ucphrase_index._topics.parameters import PARAMETERS, TopicParameters
from ucphrase_index._topics.sample import SampleFile
from ucphrase_index._topics.table import MAX_TERMS, Term
from ucphrase_index._topics.termhood import judge
from ucphrase_index._topics.verdicts import Verdict

# Filler is a frequent word whose log weight is this far below a topic's, such as "overview".
_FILLER_MARGIN = 0.6
_MIN_FILLER_DOCUMENTS = 20
# A noun in a smaller share of general text's passages is specific, and so is not filler.
_MAX_SPECIFIC_GENERAL_SHARE = 0.002
_MIN_ALONE_SHARE = 0.04  # It must also stand alone, as the "non" of "non-native" does not.
# A phrase is counted if it is tagged in this many documents, and in this share of those that use
# it.
_MIN_TAGGED_DOCUMENTS = 5
_MIN_TAGGED_SHARE = 0.03


def measure_candidates(
    samples: SampleFile,
    spellings: Spellings,
    general: General | None,
    known: KnownAcronyms,
    documents: int | None = None,
) -> Evidence | None:
    """Returns None if no two documents share a word.

    Give `documents`, the collection's size, if the sample is not random but holds all the relevant
    uses in a larger collection.
    """
    counted = samples.commonest(MAX_TERMS)
    if not (candidates := find_candidates(samples, counted, spellings, known)):
        return None
    return gather_evidence(samples, candidates, spellings, general, documents or counted.documents)


def terms_of(evidence: Evidence, parameters: TopicParameters = PARAMETERS) -> list[Term]:
    """Returns the terms to store, which have no broader topics or areas yet."""
    candidates, profile, classes = evidence.candidates, evidence.profile, evidence.classes
    judged, numbers = judge(evidence, parameters), np.arange(len(candidates))
    is_topic, is_word = judged.is_topic, evidence.features["is_phrase"] == 0
    tagged = np.array([candidate.tagged for candidate in candidates])
    credits = np.where(is_topic[classes.credits], classes.credits, numbers)
    is_specific = evidence.general_share < _MAX_SPECIFIC_GENERAL_SHARE
    is_specific &= profile.alone >= _MIN_ALONE_SHARE
    is_weak = judged.log_weight[classes.credits] < parameters.min_log_weight - _FILLER_MARGIN
    is_filler = is_word & (profile.documents >= _MIN_FILLER_DOCUMENTS)
    is_filler &= ~classes.is_whole | is_weak & ~is_specific
    is_counted = is_topic | ~is_filler & (classes.is_whole | is_word & (tagged > 0))
    is_counted |= ~is_word & (
        tagged >= np.maximum(_MIN_TAGGED_DOCUMENTS, _MIN_TAGGED_SHARE * profile.documents)
    )
    # Filler stays in the table, so that it is kept out of `phrases` and not counted in part.
    is_listed = is_counted | is_filler & (tagged > 0) | (credits != numbers)
    keys = [candidate.safe_keys or candidate.keys for candidate in candidates]
    columns = {
        "share": profile.documents / evidence.size,
        "weight": np.exp(judged.log_weight) * is_topic,
        "prior": judged.prior * is_topic,
        "is_minor": judged.verdict == Verdict.MINOR,
        "is_counted": is_counted,
        "documents": profile.documents.astype(int),
        "titles": (profile.titled * profile.documents).round().astype(int),
        "verdict": judged.verdict,
    }
    rows = zip(*(column[is_listed].tolist() for column in columns.values()), strict=True)
    terms = [
        Term(
            keys[n],
            credits=keys[credits[n]][0],
            acronym=candidates[n].acronym if candidates[n].acronym in keys[n] else "",
            **dict(zip(columns, row, strict=True)),
        )
        for n, row in zip(numbers[is_listed].tolist(), rows, strict=True)
    ]
    inflections = {keys[n][0] for n in np.flatnonzero(classes.is_inflection).tolist()}
    return _with_inflections_joined(terms, inflections)


def _with_inflections_joined(terms: Sequence[Term], inflections: Set[str]) -> list[Term]:
    """Merges each of the `inflections` into the topic that it credits, as a variant."""
    joined = {term.keys[0]: term for term in terms}
    for term in terms:
        if term.keys[0] in inflections and term.credits != term.keys[0]:
            topic = joined[term.credits]
            joined[term.credits] = topic._replace(keys=[*topic.keys, *term.keys])
            del joined[term.keys[0]]
    return list(joined.values())
