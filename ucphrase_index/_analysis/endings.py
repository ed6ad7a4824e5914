"""A language's inflections, as rules that are found by a word's ending.

The longest listed ending decides, so a compound or a new word inflects like the words that it
rhymes with.
"""

from collections.abc import Mapping
from typing import NamedTuple

START = "^"  # Stands before a word, so that an ending can be the whole of it.
_LONGEST = 24


class Inflected(NamedTuple):
    kind: str  # What the table says of the word, such as its gender.
    forms: tuple[str, ...]  # In the order that the table has. One that it lacks is empty.


def rule_for(word: str, inflected: Inflected) -> str:
    """As it is stored: the kind, the ending to cut off, and then the ending of each form."""
    stem = word
    for form in filter(None, inflected.forms):
        while not form.startswith(stem):
            stem = stem[:-1]
    endings = (form[len(stem) :] if form else "!" for form in inflected.forms)
    return "|".join((inflected.kind, word[len(stem) :], *endings))


def inflect(word: str, endings: Mapping[str, str]) -> Inflected | None:
    """`endings` gives each one's rule, or an empty string where no rule holds."""
    marked = START + word
    for start in range(max(0, len(marked) - _LONGEST), len(marked)):
        if (rule := endings.get(marked[start:])) is None:
            continue
        if not rule:
            return None
        kind, cut, *added = rule.split("|")
        stem = word[: len(word) - len(cut)]
        forms = tuple("" if own == "!" else stem + own for own in added)
        return Inflected(kind, forms) if forms[0] else None
    return None
