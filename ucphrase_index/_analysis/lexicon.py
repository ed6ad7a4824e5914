"""A language's word lists, as a model stores them, and the analyser that applies them."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from ucphrase_index._analysis import segmenting
from ucphrase_index._analysis.analyser import Analyser
from ucphrase_index._analysis.english_analyser import EnglishAnalyser
from ucphrase_index._analysis.generic_analyser import GenericAnalyser
from ucphrase_index._analysis.inflecting_analyser import InflectingAnalyser

# A stored lexicon names its analyser by a number, under "rules". With no number it is generic.
_ANALYSERS: dict[int, type[Analyser]] = {
    1: GenericAnalyser,
    2: EnglishAnalyser,
    3: InflectingAnalyser,
}
# The fields that each analyser's lexicon leaves out of its file. A model's id is a hash of its
# files, so storing one of these would change the id.
_UNSTORED_FIELDS = {
    GenericAnalyser: ("rules", "names", "content_pairs", "nouns", "adjectives"),
    EnglishAnalyser: ("nouns", "adjectives"),
    InflectingAnalyser: (),
}


@dataclass(frozen=True)
class Lexicon:
    """The word lists with which text in one language is split into words and given keys."""

    language: str
    scripts: frozenset[str]  # The Unicode scripts that the model reads, such as "Latin".
    stop_words: frozenset[str]
    abbreviations: frozenset[str] = frozenset()  # A full stop after one ends no sentence.
    linkers: frozenset[str] = frozenset()  # Stop words that may stand inside a phrase.
    compounds: frozenset[str] = frozenset()  # Pairs of words that are written with a hyphen.
    fixed_plurals: frozenset[str] = frozenset()  # Word pairs that stay plural: "united states".
    linked_phrases: frozenset[str] = frozenset()  # Known keys that hold a linker.
    singulars: dict[str, str] = field(default_factory=dict)  # By plural, where it is irregular.
    head_first: bool = False  # The noun precedes its modifiers, which agree with it.
    analyser_class: type[Analyser] = GenericAnalyser
    names: frozenset[str] = frozenset()  # Words that are names even in a title-case heading.
    # Word pairs in which a stop word is a content word, such as "vitamin a".
    content_pairs: frozenset[str] = frozenset()
    # Inflection rules by word ending, in the format of `endings.py`.
    nouns: dict[str, str] = field(default_factory=dict)
    adjectives: dict[str, str] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {}
        for name, value in self.__getstate__().items():
            if name == "analyser_class":
                data["rules"] = next(n for n, analyser in _ANALYSERS.items() if analyser is value)
            else:
                data[name] = sorted(value) if isinstance(value, frozenset) else value
        unstored = _UNSTORED_FIELDS[self.analyser_class]
        return {name: value for name, value in data.items() if name not in unstored}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Lexicon":
        values: dict[str, Any] = {
            k: frozenset(v) if isinstance(v, list) else v for k, v in data.items()
        }
        analyser_class = _ANALYSERS[values.pop("rules", 1)]
        return cls(**values, analyser_class=analyser_class)

    def __getstate__(self) -> dict[str, Any]:
        """Pickle only the fields, and not the analyser with its caches."""
        return {f.name: getattr(self, f.name) for f in fields(self)}

    @cached_property
    def analyser(self) -> Analyser:
        return self.analyser_class(self)

    @cached_property
    def fold(self) -> Callable[[str], str]:
        """Short for `analyser.fold`, which normalises one word."""
        return self.analyser.fold

    @cached_property
    def key(self) -> Callable[[str], str]:
        """Short for `analyser.key`, which gives the key of folded words joined by spaces."""
        return self.analyser.key

    @cached_property
    def singular(self) -> Callable[[str], str]:
        """Short for `analyser.singular`, which gives the singular of a folded word."""
        return self.analyser.singular

    @property
    def is_unspaced(self) -> bool:
        """Whether the language is written without spaces between its words."""
        return self.language in segmenting.LANGUAGES

    @cached_property
    def listed_plurals(self) -> dict[str, list[str]]:
        """The irregular plurals of each singular."""
        plurals: dict[str, list[str]] = {}
        for plural, singular in self.singulars.items():
            plurals.setdefault(singular, []).append(plural)
        return plurals


def analysis_version() -> int:
    """A number that starts at 1, and rises whenever the version of any analyser does."""
    return 1 + sum(analyser.version - 1 for analyser in _ANALYSERS.values())
