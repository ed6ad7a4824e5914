"""Numbers each distinct spelling, so that all later work on a word is an array look-up.

The constants here are the bit flags of a word. Other modules import them as `kind`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import regex

from ucphrase_index._analysis.folding import AS_WRITTEN
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.markup import PARAGRAPH
from ucphrase_index._base.arrays import Ints, with_room

MAX_WORD_LENGTH = 80  # A longer word is cut short, and is in no phrase.
# The scripts that are written without spaces, for use inside a character class.
UNSPACED = "".join(
    rf"\p{{{script}}}" for script in "Han Hiragana Katakana Thai Lao Khmer Myanmar Tibetan".split()
)

CONTENT = 1  # May begin or end a phrase.
STOP = 2  # A stop word.
LINKER = 4  # A stop word that may stand inside a phrase, such as "of".
NUMBER = 8
FOREIGN = 16  # In a script that the model does not read.
TERMINAL = 32  # Ends a sentence.
PERIOD = 64
ABBREVIATION = 128  # A full stop after it ends no sentence.
INITIAL = 256  # A single capital letter.
CAPITAL = 512  # Begins with a capital.
TITLE = 1024  # Has capitals only at the start of its parts.
HAS_LOWER = 2048  # Is not all in capitals.
ACRONYM = 4096  # Has two or more capitals, and not only at the start of its parts.
OPENING = 8192  # An opening parenthesis.
HYPHENATED = 16384
KNOWN_NAME = 32768  # Keeps its capital at a sentence's start: a listed name or a German noun.
PAIRED = 65536  # A stop word that is a content word in a listed pair, like the "a" of "vitamin a".
PLURAL = 131072  # Differs from its key: it is a plural, or is inflected for case.
FIGURE = 262144  # Begins with a digit: a number, or a word such as "25-pack".

_TERMINALS = frozenset(".!?\u2026\u3002\uff01\uff1f\u0964\u061f\f\u2022" + PARAGRAPH)
_LETTER = regex.compile(r"\p{L}")
_GREEK = regex.compile(r"\p{Greek}")


class WordTable(dict[str, int]):
    """Maps a spelling to its number, adding new ones on first sight."""

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__()
        self.lexicon = lexicon
        self.spellings: list[str] = []
        self.folded: list[str] = []
        self.singles: list[str] = []  # Each word's key when it stands alone.
        # For each spelling, the number of the first spelling that has the same key.
        self.family: Ints = np.zeros(1024, np.int32)
        self._families: dict[str, int] = {}
        self.flags: Ints = np.zeros(1024, np.int32)
        self.lowered: Ints = np.zeros(1024, np.int32)  # The number of the lower-case spelling.
        # Where taggers cache what they compute for each spelling.
        self.derived: dict[object, Any] = {}
        self._as_written: dict[int, int] = {}
        self._paired = {word for pair in lexicon.content_pairs for word in pair.split()}
        known = "".join(rf"\p{{{script}}}" for script in sorted(lexicon.scripts))
        unread = "" if lexicon.is_unspaced else UNSPACED
        self._other_script = regex.compile(rf"(?V1)[[\p{{L}}--[{known}\p{{Common}}]]{unread}]")

    def numbers(self, spellings: Sequence[str]) -> Ints:
        return np.fromiter(map(self.__getitem__, spellings), np.int32, len(spellings))

    def as_written(self, number: int) -> int:
        """The number of a spelling when it is read as a name, and so is no stop word or plural."""
        if (known := self._as_written.get(number)) is None:
            word, flags = self.spellings[number], int(self.flags[number])
            folded = self.folded[number] + (AS_WRITTEN if flags & PLURAL else "")
            known = self._add(word + AS_WRITTEN, word, folded)
            self.flags[known] = flags & ~(STOP | LINKER | PAIRED | PLURAL) | CONTENT
            self.lowered[known] = self._as_written[number] = self._as_written[known] = known
        return known

    def __missing__(self, spelling: str) -> int:
        word = spelling if len(spelling) <= MAX_WORD_LENGTH else spelling[:MAX_WORD_LENGTH] + "~"
        number = self._add(spelling, word, folded := self.lexicon.fold(word))
        flags = self._flags(word, folded)
        if flags & CONTENT and folded[-1] != "'" and self.singles[number] != folded:
            flags |= PLURAL
        if flags & CONTENT:
            traits = self.lexicon.analyser.word_traits(folded, bool(flags & TITLE))
            flags |= KNOWN_NAME * traits.keeps_capital | PLURAL * traits.is_inflected
            flags |= HYPHENATED * traits.is_hyphenated
        self.flags[number] = flags | FIGURE * word[0].isdigit()
        lowered = self._without_emphasis(word) if flags & CAPITAL else number
        self.lowered[number] = lowered
        return number

    def _without_emphasis(self, word: str) -> int:
        """The number of a word in lower case. A German noun in capitals keeps the first one."""
        if self.lexicon.analyser.capitalises_nouns and word.isupper() and word != word.title():
            noun = self[word.title()]
            if self.flags[noun] & KNOWN_NAME:
                return noun
        return self[word.lower()]

    def _add(self, spelling: str, word: str, folded: str) -> int:
        number = self[spelling] = len(self.spellings)
        self.spellings.append(word)
        self.folded.append(folded)
        self.singles.append(key := self.lexicon.key(folded))
        if number == len(self.flags):
            arrays = (self.flags, self.lowered, self.family)
            self.flags, self.lowered, self.family = (with_room(a, number + 1) for a in arrays)
        self.family[number] = self._families.setdefault(key, number)
        return number

    def _flags(self, word: str, folded: str) -> int:
        if word in _TERMINALS or word[0] == "\n":
            return TERMINAL | (PERIOD if word == "." else 0)
        if not word.isascii() and self._is_foreign(word, folded):
            return FOREIGN
        if len(word) > MAX_WORD_LENGTH:
            return 0
        if not word.isalpha() and not _LETTER.search(word):
            if word in self.lexicon.linkers:
                return STOP | LINKER
            return NUMBER if word[0].isdigit() else OPENING if word == "(" else 0
        flags = 0 if word.isupper() else HAS_LOWER
        if word[0].isupper():
            flags |= CAPITAL | (INITIAL if len(word) == 1 else 0)
            if all(part.istitle() or part.islower() for part in word.split("-")):
                flags |= TITLE | (KNOWN_NAME if folded in self.lexicon.names else 0)
        # Each half of the Spanish "EE. UU." has two capitals, but is no acronym.
        is_doubled_initial = len(word) == 3 and word[-1] == "." and self.lexicon.head_first
        if not flags & TITLE and not is_doubled_initial and sum(map(str.isupper, word)) >= 2:
            flags |= ACRONYM
        if " " in folded:
            flags |= HYPHENATED
        if word in self.lexicon.abbreviations:
            flags |= ABBREVIATION
        # "US", "IT" and "WHO" are acronyms, not stop words. In a sentence that is all in capitals,
        # the splitter reads the lower-case spelling instead.
        if folded in self.lexicon.stop_words and not (flags & ACRONYM and len(word) <= 3):
            flags |= PAIRED if folded in self._paired else 0
            return flags | STOP | (LINKER if folded in self.lexicon.linkers else 0)
        return flags | CONTENT

    def _is_foreign(self, word: str, folded: str) -> bool:
        """Whether a word has letters of a script that the model does not read."""
        others = self._other_script.findall(folded)
        if len(others) <= 2 and all(map(_GREEK.match, others)):
            # One or two Greek letters are notation, as in "β cells", unless two make a whole word.
            return len(others) == 2 == len(word)
        return True
