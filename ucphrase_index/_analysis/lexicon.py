"""A language's word lists, as a model stores them, and the phrase keys that follow from them."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import regex

from ucphrase_index._analysis import segmenting
from ucphrase_index._analysis.agreement import Agreement, recased
from ucphrase_index._base.memo import Memo

# The newest rules for words and keys. A model keeps those that it was made with.
RULES, INFLECTING = 2, 3  # For English, and for a language that has tables of endings.
AS_WRITTEN = "\u2060"  # Follows a folded word that is a name, and so has no singular.
_SINCE_RULES = {"rules": 2, "names": 2, "content_pairs": 2, "nouns": 3, "adjectives": 3}
_WITH_CASES = ("de", "pl", "ru")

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


def fold_lightly(word: str) -> str:
    """Outside English a key keeps its hyphens, and letters such as the German sharp s."""
    if word.isascii() and word.islower():
        return word
    word = _PLURAL_ACRONYM.sub("", unicodedata.normalize("NFKC", word))
    return (
        word.lower().translate(_MARKS).replace("\u0451", "\u0435")
    )  # Russian's dots are optional.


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
    nouns: dict[str, str] = field(default_factory=dict)  # These two are tables of `endings`.
    adjectives: dict[str, str] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        names = [f.name for f in fields(self) if self.rules >= _SINCE_RULES.get(f.name, 1)]
        values = {name: getattr(self, name) for name in names}
        return {k: sorted(v) if isinstance(v, frozenset) else v for k, v in values.items()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Lexicon":
        values: dict[str, Any] = {
            k: frozenset(v) if isinstance(v, list) else v for k, v in data.items()
        }
        return cls(**values)

    def __getstate__(self) -> dict[str, Any]:
        """Without what it has remembered."""
        return {f.name: getattr(self, f.name) for f in fields(self)}

    @property
    def is_unspaced(self) -> bool:
        return self.language in segmenting.LANGUAGES

    @property
    def capitalises_nouns(self) -> bool:
        return self.rules == INFLECTING and self.language == "de"

    @property
    def has_cases(self) -> bool:
        return self.rules == INFLECTING and self.language in _WITH_CASES

    @cached_property
    def agreement(self) -> Agreement:
        return Agreement(self.language, self.nouns, self.adjectives, self.stop_words)

    def fold(self, word: str) -> str:
        return fold_lightly(word) if self.rules == INFLECTING else fold(word)

    def key(self, folded: str) -> str:
        """The key of a phrase, given its folded words joined by spaces."""
        if self.rules == RULES:
            return self._english_key(folded)
        if self.rules == INFLECTING:
            return self._inflected_key(folded)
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
        return self.fold(acronym) if self.rules > 1 else self.key(fold(acronym))

    @cached_property
    def label(self) -> Callable[[str], str] | None:
        """From a phrase as it is written to the nominative, in a language that has cases."""
        return Memo(self._nominative, _REMEMBERED).__getitem__ if self.has_cases else None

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
        if self.rules == INFLECTING:
            return self.agreement.base(word)
        return self.singulars.get(word) or (
            regular_singular(word) if self.language == "en" else word
        )

    def _inflected_key(self, folded: str) -> str:
        """A name keeps its number, and in a language that has no cases its whole form."""
        marked, words = folded.split(" "), folded.replace(AS_WRITTEN, "").split(" ")
        size = next((n for n in range(1, len(words)) if words[n] in self.stop_words), len(words))
        is_name = marked[:size] != words[:size]
        if self.head_first:
            words[:size] = words[:size] if is_name else self._all_singular(words[:size])
        elif self.nouns and (not is_name or self.has_cases):
            words = self.agreement.cited(words, keeps_number=is_name)
        key = " ".join(words)
        return key.replace(" 's", "'s").replace("' ", "'") if "'" in key else key

    def _all_singular(self, words: list[str]) -> list[str]:
        """They have one number, so if one of them may be left in the plural, they all are."""
        if (singulars := list(map(self.singular, words))) == words:
            return words
        looks_plural = "i" if self.language == "it" else "sx"
        is_left = any(
            word[-1] in looks_plural and (word == own or "-" in word)
            for word, own in zip(words, singulars, strict=True)
        )
        return words if is_left or singulars[0] == words[0] else singulars

    def _nominative(self, written: str) -> str:
        words = written.split()
        cited = self.agreement.cited(list(map(fold_lightly, words)), True) if words else []
        pairs = zip(words, cited, strict=True)
        return " ".join(w if own == fold_lightly(w) else recased(w, own) for w, own in pairs)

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
