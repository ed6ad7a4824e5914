"""Names each area by the few topics that best cover its documents."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, count

import numpy as np

from ucphrase_index._analysis.segmenting import closed
from ucphrase_index._base.arrays import Bools, Ints
from ucphrase_index._topics.areas import LearntArea
from ucphrase_index._topics.table import Terms
from ucphrase_index._topics.uses import TopicMentions

KEY_SEPARATOR, AND_MORE = ", ", "etc."
_MAX_LABEL_TOPICS = 3
_SPARE_NAMES = 5  # These stand in for topics that curation hides, or that no key may hold.
_MIN_RELATIVE_FIT = 0.25  # A name fits its area at least this well, beside the area's best.
_ENOUGH_F1 = 0.75  # A label that describes its area's documents this well needs no more topics.
_NON_TOPIC_PRIOR = 0.3  # A term that is no topic names an area only for want of a better one.
_MAX_PRIOR = 1.2  # A topic's prior favours it up to here, so that a rare name gains nothing.


def describe_areas(
    members: Ints, areas: int, mentions: TopicMentions, terms: Terms
) -> list[tuple[list[str], int]]:
    """Returns the `names` and the `label_size` of each area. No two labels share a topic.

    `members` has each document's best area, or -1.
    """
    is_phrase = np.array([" " in key for key in terms.keys], bool)
    mentions = mentions.select(mentions.is_prominent | is_phrase[mentions.term])
    is_inside = members[mentions.document] >= 0
    both = np.zeros((areas, len(terms)))
    np.add.at(both, (members[mentions.document][is_inside], mentions.term[is_inside]), 1)
    sizes = np.bincount(members + 1, minlength=areas + 1)[1:]
    f1 = 2 * both / (sizes[:, None] + both.sum(0)).clip(min=1)
    f1 *= np.where(
        terms.columns["weight"] > 0, terms.columns["prior"].clip(max=_MAX_PRIOR), _NON_TOPIC_PRIOR
    )
    f1[np.arange(areas)[:, None] != f1.argmax(0)] = 0  # A topic names only the area it fits best.
    return [
        _names(
            np.argsort(-row, kind="stable")[: (row > _MIN_RELATIVE_FIT * row.max()).sum()].tolist(),
            members == area,
            mentions,
            terms,
        )
        for area, row in enumerate(f1)
    ]


def _names(
    ranked: Sequence[int], is_member: Bools, mentions: TopicMentions, terms: Terms
) -> tuple[list[str], int]:
    """Takes the best topics that repeat no word, until they cover the area well enough."""
    names, words, size = list[str](), set[str](), 0
    is_covered, is_enough = np.zeros(len(is_member), bool), False
    for number in ranked:
        key = terms.keys[number]
        # The first five letters stand in for a stem, so "translate" repeats "translation".
        if not words.isdisjoint(stems := {word[:5] for word in key.split()}):
            continue
        names.append(key)
        words |= stems
        if not is_enough and size < _MAX_LABEL_TOPICS:
            size += 1
            is_covered[mentions.document[mentions.term == number]] = True
            f1 = 2 * (is_covered & is_member).sum() / (is_covered.sum() + is_member.sum())
            is_enough = f1 >= _ENOUGH_F1
    return names[: size + _SPARE_NAMES], size


def new_key(
    area: LearntArea, terms: Terms, is_public: Callable[[str], bool], taken: Collection[str]
) -> str:
    """A key that is not `taken`, made of those of the area's names that public text has.

    Every document of the area stores the key. So it must not hold a word, such as a project's code
    name, that only some other document of the collection could have given away.
    """
    # A broader topic stands in for a name that is not public.
    chosen = (next(filter(is_public, terms.lineages.get(name, [name])), "") for name in area.names)
    public = [closed(name) for name in dict.fromkeys(chosen) if name]
    least = max(2, min(area.label_size, len(public)))  # With its comma, it is no topic's key.
    keys: Iterator[str] = chain(
        (KEY_SEPARATOR.join(public[:size]) for size in range(least, len(public) + 1)),
        (KEY_SEPARATOR.join([name, AND_MORE]) for name in public[:1]),
        (f"area {number}" for number in count(1)),
    )
    return next(key for key in keys if key not in taken)
