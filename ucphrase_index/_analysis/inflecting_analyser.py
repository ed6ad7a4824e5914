"""The analyser of the shipped languages other than English, which inflects by tables of endings.

Chinese and Japanese use it too, with empty tables.
"""

from typing import TYPE_CHECKING

from ucphrase_index._analysis.agreement import Agreement, recased
from ucphrase_index._analysis.analyser import CACHE_SIZE, Analyser, WordTraits
from ucphrase_index._analysis.folding import AS_WRITTEN, fold_lightly
from ucphrase_index._analysis.word_lists import read_table
from ucphrase_index._base.memo import Memo

if TYPE_CHECKING:
    from ucphrase_index._analysis.lexicon import Lexicon

_LANGUAGES_WITH_CASES = ("de", "pl", "ru")


class InflectingAnalyser(Analyser):
    """Puts a phrase's noun, and the adjectives that agree with it, into their dictionary form."""

    version = 2
    # "Without" in each language.
    negations = frozenset(("ohne", "sans", "sin", "sem", "senza", "zonder", "bez", "без"))
    phrases_end_with_noun = False
    tokens_are_readable = False
    usage_is_in_ranker = True

    def __init__(self, lexicon: "Lexicon") -> None:
        super().__init__(lexicon)
        language = lexicon.language
        self.capitalises_nouns = language == "de"
        self.has_prepositional_compounds = lexicon.head_first
        self.has_cases = language in _LANGUAGES_WITH_CASES
        nouns = lexicon.nouns | read_table("de-endings") if language == "de" else lexicon.nouns
        self._agreement = Agreement(language, nouns, lexicon.adjectives, lexicon.stop_words)
        if self.has_cases:
            self.label = Memo(self._nominative, CACHE_SIZE).__getitem__

    def fold(self, word: str) -> str:
        return fold_lightly(word)

    def key(self, folded: str) -> str:
        """A name stays singular or plural as written, and only its grammatical case changes."""
        lexicon, stop_words = self.lexicon, self.lexicon.stop_words
        marked, words = folded.split(" "), folded.replace(AS_WRITTEN, "").split(" ")
        # The noun and its adjectives end at the first stop word.
        size = next((n for n in range(1, len(words)) if words[n] in stop_words), len(words))
        is_name = marked[:size] != words[:size]
        if lexicon.head_first:
            words[:size] = words[:size] if is_name else self._all_singular(words[:size])
        elif lexicon.nouns and (not is_name or self.has_cases):
            words = self._agreement.dictionary_form(words, keeps_number=is_name)
        key = " ".join(words)
        return key.replace(" 's", "'s").replace("' ", "'") if "'" in key else key

    def word_traits(self, folded: str, is_capitalised: bool) -> WordTraits:
        is_noun = is_capitalised and self.capitalises_nouns and self._agreement.noun(folded)
        return WordTraits(
            bool(is_noun and not self._agreement.adjective(folded)),
            self.singular(folded) != folded,
            "-" in folded,
        )

    def abbreviation_patterns(
        self, letter: str, upper: str, lower: str, no_stop_word: str
    ) -> list[str]:
        if self.lexicon.language != "es":
            return []
        return [  # The first and the second word of "EE. UU."
            rf"{upper}{{2}}\.(?= {upper}{{2}}(?!{letter}))",
            rf"(?<={upper}{{2}}\. ){upper}{{2}}(?!{letter})\.?",
        ]

    def _look_up_singular(self, word: str) -> str:
        return self._agreement.lemma(word)

    def _all_singular(self, words: list[str]) -> list[str]:
        """Make a noun and its adjectives singular. If one would stay plural, all of them do."""
        if (singulars := list(map(self.singular, words))) == words:
            return words
        plural_endings = "i" if self.lexicon.language == "it" else "sx"
        any_stays_plural = any(
            word[-1] in plural_endings and (word == singular or "-" in word)
            for word, singular in zip(words, singulars, strict=True)
        )
        return words if any_stays_plural or singulars[0] == words[0] else singulars

    def _nominative(self, written: str) -> str:
        """Put a phrase into the nominative, and keep its capitals and its number."""
        if not (words := written.split()):
            return ""
        forms = self._agreement.dictionary_form(list(map(fold_lightly, words)), keeps_number=True)
        return " ".join(
            word if form == fold_lightly(word) else recased(word, form)
            for word, form in zip(words, forms, strict=True)
        )
