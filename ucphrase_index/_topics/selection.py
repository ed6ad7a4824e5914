"""Turns the candidates' weights into topics: which are any, and how readily a document gets each.

The constants were chosen on the collections that docs/benchmarks.md lists.
"""

from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats
from ucphrase_index._topics.eligibility import NAME_SHARE
from ucphrase_index._topics.termhood import BAR, Signs, Standing

_KEPT = BAR + 0.5
# A topic of more of the documents than this tells nothing about any of them.
_MOST_FOR_WORD, _MOST_FOR_PHRASE, _ALWAYS_ALLOWED = 0.3, 0.6, 20
# A term below the bar is a minor topic if general text seldom uses it, as with "butter".
_MINOR, _SPECIFIC, _MOST_FOR_MINOR, _MINOR_PULL = BAR - 0.55, 0.004, 0.1, 0.66
# The commoner a term is past both of these, the more often it is only mentioned...
_COMMON_SHARE, _COMMON_DOCUMENTS = 0.01, 15
_COMMON_BAR, _WORD_FADING, _PHRASE_FADING = 0.08, -0.15, -0.075  # ...and the more it must show.


class Selected(NamedTuple):
    """Each has an entry for each candidate, and means what it does in a `Term`."""

    weight: Floats
    pull: Floats
    is_minor: Bools


def select_topics(signs: Signs, standing: Standing, is_kept: Bools, size: int) -> Selected:
    """For a collection of `size` documents."""
    log_weight, is_word, strong = standing.log_weight, ~signs.is_phrase, standing.strong_documents
    most = np.maximum(np.where(is_word, _MOST_FOR_WORD, _MOST_FOR_PHRASE) * size, _ALWAYS_ALLOWED)
    # A title alone says nothing in passing.
    common_share = max(_COMMON_SHARE, _COMMON_DOCUMENTS / size) if standing.has_bodies else 1
    commonness = (signs.share / common_share).clip(min=1)
    has_passed = signs.is_eligible & (log_weight >= BAR) & (strong <= most)
    is_clear = log_weight >= BAR + _COMMON_BAR * np.log(commonness) * is_word
    is_major = is_kept | has_passed & is_clear
    is_specific = signs.is_eligible & (signs.general_share < _SPECIFIC)
    is_near = (log_weight >= _MINOR) & (strong <= _MOST_FOR_MINOR * size) & standing.titles_tell
    is_minor = (has_passed | is_specific & is_near) & ~is_major
    log_weight = np.where(is_kept, log_weight.clip(min=_KEPT), log_weight)
    weight = np.exp(log_weight) * (is_major | is_minor)
    fading = commonness ** np.where(is_word, _WORD_FADING, _PHRASE_FADING)
    # A name such as BERT is often said in passing too, but not in a title.
    restraint = np.where(is_minor & (signs.name < NAME_SHARE), _MINOR_PULL, 1)
    return Selected(weight, np.sqrt(weight) * fading * restraint, is_minor)
