"""The features of a heading that come from beyond its matches: the collection and the hierarchy."""

import numpy as np

from ucphrase_index._base.arrays import Floats, Ints, runs
from ucphrase_index._subjects.thesaurus import Thesaurus
from ucphrase_index._topics.table import COLUMNS, Terms
from ucphrase_index._topics.verdicts import Verdict

_MIN_FILLER_SHARE = 0.05  # Of the documents, for a term that they only mention to be filler.
_COMMON_SHARE = 0.02  # A term in a larger share of the documents begins to count as common.


def collection_features(terms: Terms, numbers: Ints, sizes: Ints) -> dict[str, Floats]:
    """What the collection has shown about each match's words, whose term is in `numbers`.

    All are zero for a match that is no term, and so for every match outside a collection.
    """
    is_term = numbers >= 0
    rows = np.zeros(len(numbers), COLUMNS)
    rows[is_term] = terms.columns[numbers[is_term]]

    def judged(*verdicts: Verdict) -> Floats:
        return np.asarray(is_term & np.isin(rows["verdict"], verdicts), float)

    common = np.log1p(rows["share"] / _COMMON_SHARE)
    title_share = rows["titles"] / (rows["documents"] + 3)
    return {
        "common": common,
        "common_word": common * (sizes == 1),
        "often_in_titles": np.sqrt(title_share),
        "common_in_titles": common * title_share,
        "is_topic": judged(Verdict.TOPIC, Verdict.EVERYWHERE),
        "is_filler": judged(Verdict.IN_PASSING, Verdict.JUNK),
        "is_no_noun": judged(Verdict.NOT_A_NOUN),
        "is_common_filler": judged(Verdict.IN_PASSING, Verdict.JUNK, Verdict.NOT_A_NOUN)
        * (rows["share"] > _MIN_FILLER_SHARE),
        "is_fragment": judged(Verdict.FRAGMENT),
    }


def link_features(thesaurus: Thesaurus, pairs: Ints, strength: Floats) -> dict[str, Floats]:
    """How strongly each pair's document matches the heading's broader, narrower and sister ones."""
    document, heading = np.divmod(pairs, len(thesaurus))
    rows, parents = broader_of(thesaurus, heading)
    above = document[rows] * len(thesaurus) + parents
    known, group = np.unique(np.append(pairs, above), return_inverse=True)
    itself, parent = group[: len(pairs)], group[len(pairs) :]
    matched = np.bincount(itself, strength, len(known))
    below = np.bincount(parent, strength[rows], len(known))
    return {
        "broader_matched": np.log1p(np.bincount(rows, matched[parent], len(pairs))),
        "narrower_matched": np.log1p(below[itself]),
        "sister_matched": np.log1p(
            np.bincount(rows, below[parent] - strength[rows], len(pairs)).clip(min=0)
        ),
    }


def broader_of(thesaurus: Thesaurus, headings: Ints) -> tuple[Ints, Ints]:
    """Returns two columns: a position in `headings`, and a broader heading of the one there."""
    narrower, broader = thesaurus.links.T
    lows, highs = (np.searchsorted(narrower, headings, side) for side in ("left", "right"))
    return np.repeat(np.arange(len(headings)), highs - lows), broader[runs(lows, highs - lows)]
