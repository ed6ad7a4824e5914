"""Decides from the candidates' weights which are topics, and gives each topic a prior.

The constants were chosen on the collections that docs/benchmarks.md lists.
"""

from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats
from ucphrase_index._topics.eligibility import NAME_SHARE
from ucphrase_index._topics.termhood import MIN_LOG_WEIGHT, TermFeatures, TermScores

_MIN_CURATED_LOG_WEIGHT = MIN_LOG_WEIGHT + 0.5
# A term that is prominent in a larger share of the documents is too general to be a topic.
_MAX_WORD_SHARE = 0.3
_MAX_PHRASE_SHARE = 0.6
_ALWAYS_ALLOWED_DOCUMENTS = 20  # The two limits above never fall below this count.
# A term with a low weight is a minor topic if general text seldom uses it, as with "butter".
_MIN_MINOR_LOG_WEIGHT = MIN_LOG_WEIGHT - 0.55
_MAX_MINOR_GENERAL_SHARE = 0.004
_MAX_MINOR_SHARE = 0.1
_MINOR_PRIOR_FACTOR = 0.66
# A term above both of these limits is common. The commoner a term, the more often it is only
# mentioned in passing, so its prior is lowered and a word needs a higher weight.
_COMMON_SHARE = 0.01
_COMMON_DOCUMENTS = 15
_COMMON_WORD_PENALTY = 0.08
_WORD_PRIOR_EXPONENT = -0.15
_PHRASE_PRIOR_EXPONENT = -0.075


class Selected(NamedTuple):
    """The fields of `Term` with the same names, as arrays with an entry for each candidate."""

    weight: Floats
    prior: Floats
    is_minor: Bools


def select_topics(
    features: TermFeatures, scores: TermScores, is_kept: Bools, size: int
) -> Selected:
    """`size` is the number of documents, and `is_kept` marks the terms that curation asks for."""
    log_weight, is_word, strong = scores.log_weight, ~features.is_phrase, scores.strong_documents
    max_strong = np.maximum(
        np.where(is_word, _MAX_WORD_SHARE, _MAX_PHRASE_SHARE) * size, _ALWAYS_ALLOWED_DOCUMENTS
    )
    # Documents that are only titles mention nothing in passing, so no term counts as common.
    common_share = max(_COMMON_SHARE, _COMMON_DOCUMENTS / size) if scores.has_bodies else 1
    commonness = (features.share / common_share).clip(min=1)
    has_passed = features.is_eligible & (log_weight >= MIN_LOG_WEIGHT) & (strong <= max_strong)
    is_clear = log_weight >= MIN_LOG_WEIGHT + _COMMON_WORD_PENALTY * np.log(commonness) * is_word
    is_major = is_kept | has_passed & is_clear
    is_specific = features.is_eligible & (features.general_share < _MAX_MINOR_GENERAL_SHARE)
    is_near = (
        (log_weight >= _MIN_MINOR_LOG_WEIGHT)
        & (strong <= _MAX_MINOR_SHARE * size)
        & scores.titles_stand_out
    )
    is_minor = (has_passed | is_specific & is_near) & ~is_major
    log_weight = np.where(is_kept, log_weight.clip(min=_MIN_CURATED_LOG_WEIGHT), log_weight)
    weight = np.exp(log_weight) * (is_major | is_minor)
    decay = commonness ** np.where(is_word, _WORD_PRIOR_EXPONENT, _PHRASE_PRIOR_EXPONENT)
    # A minor topic that is a name, such as BERT, keeps its full prior.
    minor_factor = np.where(is_minor & (features.name < NAME_SHARE), _MINOR_PRIOR_FACTOR, 1)
    return Selected(weight, np.sqrt(weight) * decay * minor_factor, is_minor)
