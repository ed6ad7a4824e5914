"""Normalises single words for use in keys: case, Unicode forms, hyphens and English plurals."""

import unicodedata

import regex

# Appended to a folded word that is a name, such as "windows", so that it is not made singular.
AS_WRITTEN = "\u2060"

# Maps typographic hyphens and apostrophes to ASCII, and drops the dot that lowering "İ" leaves.
_PLAIN_PUNCTUATION = str.maketrans(
    {"\u2010": "-", "\u2011": "-", "\u2013": "-", "\u2019": "'", "\u02bc": "'", "\u0307": None}
)
_HYPHEN_BETWEEN_LETTERS = regex.compile(r"(?<=[\p{L}\p{M}])-(?=\p{L})")
_CHEMICAL_LOCANTS = regex.compile(r"\A(\p{L}(?:,\p{L})+) ")  # The "n,n" of "N,N-dimethyl".
_ACRONYM_PLURAL = regex.compile(r"(?<=\p{Lu}[\p{Lu}\d])s\Z")  # The "s" of "LLMs".
_VOWELS = frozenset("aeiouy")


def fold(word: str) -> str:
    """Case-fold a word and turn hyphens between letters into spaces: "X-Ray" gives "x ray"."""
    if word.isascii() and word.isalpha() and word[1:].islower():
        return word.lower()
    if word.isascii() and word.islower() and all(map(str.isalpha, parts := word.split("-"))):
        return " ".join(parts)
    word = _ACRONYM_PLURAL.sub("", unicodedata.normalize("NFKC", word))
    word = unicodedata.normalize("NFKC", word.casefold().translate(_PLAIN_PUNCTUATION))
    word = _HYPHEN_BETWEEN_LETTERS.sub(" ", word)
    # A chemical name such as "N,N-dimethyl" gets its hyphen back.
    return _CHEMICAL_LOCANTS.sub(r"\1-", word) if "," in word else word


def fold_lightly(word: str) -> str:
    """Lower-case a word, but keep its hyphens and letters such as the German sharp s."""
    if word.isascii() and word.islower():
        return word
    word = _ACRONYM_PLURAL.sub("", unicodedata.normalize("NFKC", word))
    # Russian writers often leave the dots off the letter yo, so keys never have them.
    return word.lower().translate(_PLAIN_PUNCTUATION).replace("\u0451", "\u0435")


def regular_singular(word: str) -> str:
    """The singular of an English word by spelling alone. Doubtful endings are left as they are."""
    if len(word) < 5 or word[-1] != "s" or not word.isalpha() or _VOWELS.isdisjoint(word):
        return word
    if word.endswith(("ss", "us", "is", "os", "as", "ics")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1]
