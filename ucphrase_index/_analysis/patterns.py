"""The regular expression that cuts text into words and punctuation.

For speed, one match may hold several plain words, separated by single spaces.
"""

import re

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.markup import PARAGRAPH

_APOSTROPHE = "['\u2019]"


def word_pattern(lexicon: Lexicon, letter: str, upper: str, lower: str, other: str) -> str:
    """Build the pattern from character classes.

    `letter` matches letters and digits, and `other` matches whatever is part of no word.
    """
    possessive = f"{_APOSTROPHE}[sS](?!{letter})"
    # What may stand between two runs of letters inside one word.
    joiners = [
        "[-_\u2010\u2011]",
        f"(?<={lower})\u2013(?={upper})",  # Navier-Stokes with an en dash
        f"(?!{possessive}){_APOSTROPHE}",
        rf"\.(?!{upper}{lower})",  # 3.5 and node.js, but not a full stop that lacks its space
        r"(?<=\d),(?=\d\d\d)",
        f"(?<={upper})[/&](?={upper})",  # TCP/IP, R&D
    ]
    endings = [rf"(?:\+\+|#)(?!{letter})"]  # C++, C#
    opening, abbreviations = "", []
    if lexicon.analyser.keeps_notation:
        stop_words = "|".join(map(re.escape, sorted(lexicon.stop_words)))
        no_stop_word = f"(?!(?i:{stop_words})(?!{letter}))"
        locant = r"(?:\d\d?[a-z]?|[NOSnos])['\u2032]?"
        locants = rf"{locant}(?:,{locant}){{1,7}}-(?={letter}{{3}})"
        # A word may open with chemical locants (2,4-dichlorophenol) or, after a space, a dot
        # (.NET).
        opening = rf"(?:{locants}|(?<![^\s(\"])\.(?={upper}|{lower}){no_stop_word})?"
        joiners = [
            rf"-{locants}",  # butane-2,3-diol
            *joiners,
            rf"(?<={lower}{{3}})\[[a-z](?:,[a-z]){{0,3}}\](?={lower}{{4}})",  # benzo[a]pyrene
            rf"\+[-/](?={upper}|{lower})",  # Na+/K+, Ca2+-dependent
        ]
        endings += [
            rf"(?<!\d\d\d)\+(?![+=(]|{lower}|\d|{upper}(?<!\d\+.))",  # CD4+
            rf"(?<=\d)(?<!\s\d)(?<!\s\d\d)[-\u2212](?= {no_stop_word}(?:{upper}|{lower}))",  # CD4-
            rf"(?<=s){_APOSTROPHE}(?= {no_stop_word}{letter})",  # Graves' disease
        ]
        abbreviations = lexicon.analyser.abbreviation_patterns(letter, upper, lower, no_stop_word)
    # Stop words that end in an apostrophe and are joined to the next word, like the French "l'".
    elided = sorted(re.escape(word[:-1]) for word in lexicon.stop_words if word.endswith("'"))
    choices = [
        *([f"(?i:{'|'.join(elided)}){_APOSTROPHE}(?={letter})"] if elided else []),
        f"{letter}++(?= )(?: {letter}++(?= ))*+",  # Plain words in a row, first for speed.
        rf"(?:(?:{upper}|{lower})\.){{2,8}}(?!{letter})",  # U.S., e.g.
        *abbreviations,
        rf"{opening}{letter}++(?:(?:{'|'.join(joiners)}){letter}++)*+(?:{'|'.join(endings)})?",
        possessive,
        rf"\n[ \t\r]*+\n|[\f{PARAGRAPH}]",
        other,
    ]
    # The lookahead skips spaces at once. Without it, every alternative would be tried at each.
    return f"(?! )({'|'.join(choices)})"
