"""The regular expression that cuts text into words and punctuation.

One match may hold several words, with a space between each two.
"""

import re

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.markup import PARAGRAPH

_APOSTROPHE = "['\u2019]"


def word_pattern(lexicon: Lexicon, letter: str, upper: str, lower: str, other: str) -> str:
    """The arguments are classes of characters. `letter` holds the digits too."""
    possessive = f"{_APOSTROPHE}[sS](?!{letter})"
    joints = [
        "[-_\u2010\u2011]",
        f"(?<={lower})\u2013(?={upper})",  # Navier-Stokes with an en dash
        f"(?!{possessive}){_APOSTROPHE}",
        rf"\.(?!{upper}{lower})",  # 3.5 and node.js, but not a full stop that lacks its space
        r"(?<=\d),(?=\d\d\d)",
        f"(?<={upper})[/&](?={upper})",  # TCP/IP, R&D
    ]
    endings = [rf"(?:\+\+|#)(?!{letter})"]
    opening, abbreviations = "", []
    if lexicon.analyser.keeps_notation:
        stop_words = "|".join(map(re.escape, sorted(lexicon.stop_words)))
        no_stop_word = f"(?!(?i:{stop_words})(?!{letter}))"
        locant = r"(?:\d\d?[a-z]?|[NOSnos])['\u2032]?"
        locants = rf"{locant}(?:,{locant}){{1,7}}-(?={letter}{{3}})"
        # 2,4-dichlorophenol, and the .NET that stands after a space
        opening = rf"(?:{locants}|(?<![^\s(\"])\.(?={upper}|{lower}){no_stop_word})?"
        joints = [
            rf"-{locants}",  # butane-2,3-diol
            *joints,
            rf"(?<={lower}{{3}})\[[a-z](?:,[a-z]){{0,3}}\](?={lower}{{4}})",  # benzo[a]pyrene
            rf"\+[-/](?={upper}|{lower})",  # Na+/K+, Ca2+-dependent
        ]
        endings += [
            rf"(?<!\d\d\d)\+(?![+=(]|{lower}|\d|{upper}(?<!\d\+.))",  # CD4+
            rf"(?<=\d)(?<!\s\d)(?<!\s\d\d)[-\u2212](?= {no_stop_word}(?:{upper}|{lower}))",  # CD4-
            rf"(?<=s){_APOSTROPHE}(?= {no_stop_word}{letter})",  # Graves' disease
        ]
        abbreviations = lexicon.analyser.abbreviation_patterns(letter, upper, lower, no_stop_word)
    elided = sorted(re.escape(word[:-1]) for word in lexicon.stop_words if word.endswith("'"))
    choices = [
        *([f"(?i:{'|'.join(elided)}){_APOSTROPHE}(?={letter})"] if elided else []),
        f"{letter}++(?= )(?: {letter}++(?= ))*+",  # Plain words in a row, first for speed.
        rf"(?:(?:{upper}|{lower})\.){{2,8}}(?!{letter})",  # U.S., e.g.
        *abbreviations,
        rf"{opening}{letter}++(?:(?:{'|'.join(joints)}){letter}++)*+(?:{'|'.join(endings)})?",
        possessive,
        rf"\n[ \t\r]*+\n|[\f{PARAGRAPH}]",
        other,
    ]
    # Every choice is tried at each space, unless this passes over them.
    return f"(?! )({'|'.join(choices)})"
