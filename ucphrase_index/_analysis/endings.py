"""Inflects a word by a table of rules, each listed under a word ending.

The longest listed ending decides, so a compound or an unknown word inflects like the known words
that end as it does.
"""

from collections.abc import Mapping
from typing import NamedTuple

START = "^"  # Marks the start of a word, so that a listed ending can match a whole word only.
_MAX_ENDING_LETTERS = 24


class Inflected(NamedTuple):
    kind: str  # The word's class in the table, such as its gender.
    forms: tuple[str, ...]  # In the table's order, with an empty string for a form that it lacks.


def rule_for(word: str, inflected: Inflected) -> str:
    """Encode a rule as `kind|ending to cut|ending of each form...`, with `!` for a missing form."""
    stem = word
    for form in filter(None, inflected.forms):
        while not form.startswith(stem):
            stem = stem[:-1]
    endings = (form[len(stem) :] if form else "!" for form in inflected.forms)
    return "|".join((inflected.kind, word[len(stem) :], *endings))


def inflect(word: str, endings: Mapping[str, str]) -> Inflected | None:
    """A word's forms, or None. `endings` maps an ending to its rule, or to "" if it has none."""
    marked = START + word
    for start in range(max(0, len(marked) - _MAX_ENDING_LETTERS), len(marked)):
        if (rule := endings.get(marked[start:])) is None:
            continue
        if not rule:
            return None
        kind, cut, *added = rule.split("|")
        stem = word[: len(word) - len(cut)]
        forms = tuple("" if ending == "!" else stem + ending for ending in added)
        return Inflected(kind, forms) if forms[0] else None
    return None
