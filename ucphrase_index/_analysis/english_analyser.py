"""The analyser of the shipped English model, and of the models that are trained from it."""

import re
from typing import TYPE_CHECKING

from ucphrase_index._analysis.analyser import Analyser
from ucphrase_index._analysis.folding import AS_WRITTEN

if TYPE_CHECKING:
    from ucphrase_index._analysis.lexicon import Lexicon


class EnglishAnalyser(Analyser):
    """Makes a phrase's head noun singular, unless it is a name such as "Windows"."""

    version = 2
    conjunctions = frozenset(("and", "&"))
    name_prepositions = frozenset(("of", "for"))
    uses_english_lists = True
    separates_plural_names = True
    extends_lexicon = True

    def __init__(self, lexicon: "Lexicon") -> None:
        super().__init__(lexicon)
        # English writers often leave out a compound's hyphen, as in "open source".
        self.unhyphenated_compounds = lexicon.compounds

    def key(self, folded: str) -> str:
        if "'" in folded:
            folded = (folded + " ").replace(" 's ", "'s ").rstrip("' ")
        last = folded.rpartition(" ")[2]
        is_singular = last[-1:] != "s" and last not in self.lexicon.singulars
        if is_singular and " of " not in folded and folded.isascii():
            return folded  # Most phrases need no change.
        # "signs and symptoms" stays plural, since "signs and symptom" would not agree.
        if " and " not in folded or " " in folded.rpartition(" and ")[2]:
            folded = self._with_singular_head(folded)
        return folded if folded.isascii() else folded.replace(AS_WRITTEN, "")

    def is_plural_name(self, key: str) -> bool:
        """Keys of common nouns are singular, so a one-word key that is still plural is a name."""
        return key[-1:] == "s" and key.isalpha() and self.singular(key) != key

    def abbreviation_patterns(
        self, letter: str, upper: str, lower: str, no_stop_word: str
    ) -> list[str]:
        dotted = "|".join(sorted(re.escape(w) for w in self.lexicon.stop_words if w.endswith(".")))
        return [
            rf"(?<![.'\u2019])(?:{upper}|{lower})\.(?= (?={lower}{{4}}){no_stop_word})",  # E. coli
            rf"(?<={letter} )vs?\.(?= {letter})",  # Roe v. Wade
            rf"(?i:{dotted})(?=[,;)]| (?!{upper}{lower}))",  # Fig. 3, sp. nov.
        ]
