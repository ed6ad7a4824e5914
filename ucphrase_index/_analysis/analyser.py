"""The base class of the analysers, which decide what a word is and which key a phrase gets.

A model's lexicon holds word lists, and names the analyser that applies them:

- `EnglishAnalyser` for the shipped English model and the models trained from it;
- `InflectingAnalyser` for the other shipped languages;
- `GenericAnalyser` for any other model.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from ucphrase_index._analysis.folding import fold, regular_singular
from ucphrase_index._base.memo import Memo

if TYPE_CHECKING:
    from ucphrase_index._analysis.lexicon import Lexicon

CACHE_SIZE = 50_000  # Singulars or labels that one analyser keeps in memory.


class WordTraits(NamedTuple):
    """What a language's inflection tables say about a content word."""

    keeps_capital: bool = False  # It has a capital anywhere in a sentence, like a German noun.
    is_inflected: bool = False  # It is not in its dictionary form.
    is_hyphenated: bool = False


_NO_TRAITS = WordTraits()


class Analyser(ABC):
    """Turns words into phrase keys. Its attributes tell the later steps how to treat the text."""

    # Raise an analyser's version whenever you change a word or a key that it gives. The version is
    # part of the recipe, so `enrich` then rewrites the documents that have the old keys.
    version: ClassVar[int]

    # Splitting text into words.
    keeps_notation = True  # "CD4+" and "2,4-dichlorophenol" are single words.
    reads_layout = True  # Headings, list items, quoted mail and citations are recognised.
    keeps_names = True  # A name such as "Bill Gates" is not made singular.
    uses_english_lists = False  # Eponyms and plural names are looked up in `word_lists`.
    has_cases = False  # Nouns change by grammatical case, as in German, Polish and Russian.
    capitalises_nouns = False  # Every noun has a capital, as in German.

    # Choosing phrases among the spans that a tagger has scored.
    refines_spans = True  # Doubtful spans and chance pairs such as "cats and dogs" are dropped.
    confirms_linked_spans = True  # A span such as "bag of words" must be known or repeated.
    has_prepositional_compounds = False  # Compounds are built like the French "sac à dos".
    # Words that join a phrase whose parts are then no mentions, as in "head and neck cancer".
    conjunctions: frozenset[str] = frozenset()
    # Words that may stand inside a name, as "of" does in "the Ministry of Trade and Industry".
    name_prepositions: frozenset[str] = frozenset()
    # Words after which a noun is no keyphrase, such as the French "sans".
    negations: frozenset[str] = frozenset()
    # Compounds such as "open-source" that a phrase must hold whole even if they are written apart.
    unhyphenated_compounds: frozenset[str] = frozenset()

    # Learning a collection's terms.
    separates_plural_names = False  # The name "Windows" is another term than "window".
    phrases_end_with_noun = True  # A phrase whose last word is no noun cannot be a topic.
    tokens_are_readable = True  # A word's normalised token can be shown as its key.
    usage_is_in_ranker = False  # General word usage comes from the ranker, not `models/usage`.

    # Running and training a model.
    supports_learnt_ranker = True  # Words are hashed for the ranking network.
    int8_by_default = True  # With `--precision auto`, the fast tagger runs in 8-bit integers.
    extends_lexicon = False  # Training from the model adds the new corpus's words to its lexicon.

    # Puts a written phrase into the nominative. None in a language without grammatical cases.
    label: Callable[[str], str] | None = None

    def __init__(self, lexicon: "Lexicon") -> None:
        self.lexicon = lexicon
        # Gives a folded word's singular. It is called for most words, so results are cached.
        self.singular: Callable[[str], str] = Memo(self._stable_singular, CACHE_SIZE).__getitem__

    def fold(self, word: str) -> str:
        """Normalise one word's case and punctuation, as it will appear in a key."""
        return fold(word)

    @abstractmethod
    def key(self, folded: str) -> str:
        """The key of a phrase, given its folded words joined by spaces."""

    def key_of_words(self, folded: Iterable[str]) -> str:
        """The key of a sequence of folded words. Punctuation among them is left out."""
        linkers = self.lexicon.linkers
        kept = (word for word in folded if any(map(str.isalnum, word)) or word in linkers)
        return self.key(" ".join(kept))

    def acronym_key(self, acronym: str) -> str:
        """The key of an acronym as a text writes it: "LLMs" gives "llm", and "AIDS" "aids"."""
        return self.fold(acronym)

    def is_plural_name(self, key: str) -> bool:
        """Whether a key is a one-word name that must not be merged with its apparent singular."""
        return False

    def word_traits(self, folded: str, is_capitalised: bool) -> WordTraits:
        """What the language's inflection tables add to a content word's spelling."""
        return _NO_TRAITS

    def abbreviation_patterns(
        self, letter: str, upper: str, lower: str, no_stop_word: str
    ) -> list[str]:
        """Regular expressions for abbreviations whose full stop is part of the word.

        The first three arguments are character classes. `no_stop_word` is a lookahead that fails
        in front of a stop word.
        """
        return []

    def _stable_singular(self, word: str) -> str:
        """Keep the word if its singular has a singular too, so that the key of a key is itself."""
        singular = self._look_up_singular(word)
        is_stable = singular == word or self._look_up_singular(singular) == singular
        return singular if is_stable else word

    def _look_up_singular(self, word: str) -> str:
        return self.lexicon.singulars.get(word) or (
            regular_singular(word) if self.lexicon.language == "en" else word
        )

    def _with_singular_head(self, folded: str) -> str:
        """Make the head noun singular: the word before "of" in "points of view", else the last."""
        if " of " in folded:
            head, _, tail = folded.partition(" of ")
            if " " not in tail.removeprefix("the "):
                return f"{self._with_singular_last_word(head)} of {tail}"
        return self._with_singular_last_word(folded)

    def _with_singular_last_word(self, folded: str) -> str:
        start, space, last = folded.rpartition(" ")
        if last[-1:] != "s" and last not in self.lexicon.singulars:
            return folded
        singular = self.singular(last)
        if singular == last or f"{start.rpartition(' ')[2]} {last}" in self.lexicon.fixed_plurals:
            return folded
        return start + space + singular
