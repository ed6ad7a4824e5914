"""The analyser for a language with no shipped model, which needs only stop words and singulars."""

from typing import TYPE_CHECKING

from ucphrase_index._analysis.analyser import Analyser

if TYPE_CHECKING:
    from ucphrase_index._analysis.lexicon import Lexicon


class GenericAnalyser(Analyser):
    """Makes head nouns singular, and knows nothing of names, notation or a text's layout."""

    version = 2
    keeps_notation = False
    reads_layout = False
    keeps_names = False
    refines_spans = False
    supports_learnt_ranker = False
    int8_by_default = False

    def __init__(self, lexicon: "Lexicon") -> None:
        super().__init__(lexicon)
        # Where the noun comes first, training teaches the tagger spans such as "base de données",
        # so its scores for them need no confirmation.
        self.confirms_linked_spans = not lexicon.head_first

    def key(self, folded: str) -> str:
        if "'" in folded:
            folded = (folded + " ").replace(" 's ", "'s ").replace("' ", "'").rstrip()
        if not self.lexicon.head_first:
            return self._with_singular_head(folded)
        # The noun and its adjectives come first, and end at a stop word: "bases de données".
        words = folded.split(" ")
        for position, word in enumerate(words):
            if position and (word in self.lexicon.stop_words or "'" in word):
                break
            words[position] = self.singular(word)
        return " ".join(words)

    def acronym_key(self, acronym: str) -> str:
        """An acronym is made singular like any other word."""
        return self.key(self.fold(acronym))
