"""A language's word lists, as a model stores them, and the phrase keys that follow from them."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import regex

RULES = 2  # The newest rules for words and keys. A model keeps those that it was made with.
AS_WRITTEN = "\u2060"  # Follows a folded word that is a name, and so has no singular.
_SINCE_RULES_2 = ("rules", "names", "content_pairs")

_MARKS = str.maketrans(
    {"\u2010": "-", "\u2011": "-", "\u2013": "-", "\u2019": "'", "\u02bc": "'", "\u0307": None}
)
_LETTER_HYPHEN = regex.compile(r"(?<=[\p{L}\p{M}])-(?=\p{L})")
_LOCANTS = regex.compile(r"\A(\p{L}(?:,\p{L})+) ")
_PLURAL_ACRONYM = regex.compile(r"(?<=\p{Lu}[\p{Lu}\d])s\Z")
_VOWELS = frozenset("aeiouy")
_REMEMBERED = 50_000


def fold(word: str) -> str:
    """One word as it stands in a key."""
    if word.isascii() and word.isalpha() and word[1:].islower():
        return word.lower()
    if word.isascii() and word.islower() and all(map(str.isalpha, parts := word.split("-"))):
        return " ".join(parts)
    word = _PLURAL_ACRONYM.sub("", unicodedata.normalize("NFKC", word))
    word = unicodedata.normalize("NFKC", word.casefold().translate(_MARKS))
    word = _LETTER_HYPHEN.sub(" ", word)
    return _LOCANTS.sub(r"\1-", word) if "," in word else word  # N,N-dimethyl keeps its hyphen.


def regular_singular(word: str) -> str:
    """The singular of an English word by spelling alone. Doubtful endings are left as they are."""
    if len(word) < 5 or word[-1] != "s" or not word.isalpha() or _VOWELS.isdisjoint(word):
        return word
    if word.endswith(("ss", "us", "is", "os", "as", "ics")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1]


@dataclass(frozen=True)
class Lexicon:
    """All that splitting and keys need to know about a language."""

    language: str
    scripts: frozenset[str]
    stop_words: frozenset[str]
    abbreviations: frozenset[str] = frozenset()
    linkers: frozenset[str] = frozenset()  # Stop words that may stand inside a phrase.
    compounds: frozenset[str] = frozenset()  # Pairs of words that are written with a hyphen.
    fixed_plurals: frozenset[str] = frozenset()  # Last two words of names: "united states".
    linked_phrases: frozenset[str] = frozenset()  # Known keys that hold a linker.
    singulars: dict[str, str] = field(default_factory=dict)  # Exceptions to the spelling rule.
    head_first: bool = False  # The noun precedes its modifiers, which agree with it.
    rules: int = 1
    names: frozenset[str] = frozenset()  # Words whose capital is their own, even in a heading.
    content_pairs: frozenset[str] = frozenset()  # A stop word is none in these: "vitamin a".

    def to_json(self) -> dict[str, Any]:
        names = [f.name for f in fields(self) if self.rules > 1 or f.name not in _SINCE_RULES_2]
        values = {name: getattr(self, name) for name in names}
        return {k: sorted(v) if isinstance(v, frozenset) else v for k, v in values.items()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Lexicon":
        values: dict[str, Any] = {
            k: frozenset(v) if isinstance(v, list) else v for k, v in data.items()
        }
        return cls(**values)

    def key(self, folded: str) -> str:
        """The key of a phrase, given its folded words joined by spaces."""
        if self.rules > 1:
            return self._english_key(folded)
        if "'" in folded:
            folded = (folded + " ").replace(" 's ", "'s ").replace("' ", "'").rstrip()
        if self.head_first:
            words = folded.split(" ")
            for position, word in enumerate(words):
                if position and (word in self.stop_words or "'" in word):
                    break
                words[position] = self.singular(word)
            return " ".join(words)
        return self._head_singular(folded)

    def key_of_words(self, folded: Iterable[str]) -> str:
        """The key of folded words among which there may be punctuation, which is left out."""
        kept = (word for word in folded if any(map(str.isalnum, word)) or word in self.linkers)
        return self.key(" ".join(kept))

    def acronym_key(self, acronym: str) -> str:
        return fold(acronym) if self.rules > 1 else self.key(fold(acronym))

    def singular(self, word: str) -> str:
        if (known := self._known_singulars.get(word)) is None:
            if len(self._known_singulars) > _REMEMBERED:
                self._known_singulars.clear()
            once = self._singular(word)
            known = once if once == word or self._singular(once) == once else word
            self._known_singulars[word] = known
        return known

    @cached_property
    def listed_plurals(self) -> dict[str, list[str]]:
        """By singular, the plurals that no spelling rule gives."""
        plurals: dict[str, list[str]] = {}
        for plural, singular in self.singulars.items():
            plurals.setdefault(singular, []).append(plural)
        return plurals

    @cached_property
    def _known_singulars(self) -> dict[str, str]:
        return {}

    def _singular(self, word: str) -> str:
        return self.singulars.get(word) or (
            regular_singular(word) if self.language == "en" else word
        )

    def _english_key(self, folded: str) -> str:
        if "'" in folded:
            folded = (folded + " ").replace(" 's ", "'s ").rstrip("' ")
        last = folded.rpartition(" ")[2]
        is_singular = last[-1:] != "s" and last not in self.singulars
        if is_singular and " of " not in folded and folded.isascii():  # Most are their own keys.
            return folded
        # The two nouns of "signs and symptoms" must agree.
        if " and " not in folded or " " in folded.rpartition(" and ")[2]:
            folded = self._head_singular(folded)
        return folded if folded.isascii() else folded.replace(AS_WRITTEN, "")

    def _head_singular(self, folded: str) -> str:
        if " of " in folded:
            head, _, tail = folded.partition(" of ")
            if " " not in tail.removeprefix("the "):
                return f"{self._last_singular(head)} of {tail}"
        return self._last_singular(folded)

    def _last_singular(self, folded: str) -> str:
        start, space, last = folded.rpartition(" ")
        if last[-1:] != "s" and last not in self.singulars:
            return folded
        singular = self.singular(last)
        if singular == last or f"{start.rpartition(' ')[2]} {last}" in self.fixed_plurals:
            return folded
        return start + space + singular
