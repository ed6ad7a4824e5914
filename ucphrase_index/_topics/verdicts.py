"""Why a term is a topic or is not, as it is stored and as it is explained to the owner."""

from enum import IntEnum


class Verdict(IntEnum):
    """The numbers are stored, so they never change."""

    TOPIC = 0
    MINOR = 1
    IN_PASSING = 2
    JUNK = 3
    EVERYWHERE = 4
    FRAGMENT = 5
    NOT_A_NOUN = 6
    RELATIVE = 7
    RARE = 8
    CODE = 9
    AMBIGUOUS = 10


REASONS = {
    Verdict.TOPIC: "the documents that use it often have it in their title, or repeat it",
    Verdict.MINOR: "it is specific to the field, though often mentioned in passing, so a document "
    "gets it only by having it in its title or using it three times",
    Verdict.IN_PASSING: "documents mostly mention it in passing, or every field uses it",
    Verdict.JUNK: "it is used like a unit, a label, a first name, a modifier or filler",
    Verdict.EVERYWHERE: "nearly every document is about it, so it would divide nothing",
    Verdict.FRAGMENT: "it nearly always stands inside a longer term",
    Verdict.NOT_A_NOUN: "it is seldom a whole noun or noun phrase",
    Verdict.RELATIVE: "its uses count towards a commoner word with the same stem",
    Verdict.RARE: "too few documents used it when it was last judged",
    Verdict.CODE: "it is a date, a code or one of a numbered series",
    Verdict.AMBIGUOUS: "it is an acronym that documents define in several ways",
}
