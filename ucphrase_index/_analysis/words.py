"""Splits strings into words and sentences, with exact offsets, as flat arrays for a whole batch."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import regex

from ucphrase_index._analysis import segmenting
from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.folding import AS_WRITTEN
from ucphrase_index._analysis.layout import line_openings
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.markup import OPAQUE, Prose, to_prose
from ucphrase_index._analysis.patterns import word_pattern
from ucphrase_index._analysis.wordtable import UNSPACED, WordTable
from ucphrase_index._base.arrays import Bools, Ints
from ucphrase_index._base.parallel import batches

_LETTER = rf"[[\p{{L}}\p{{Nd}}\p{{M}}\u00b2\u00b3\u00b9\u2080-\u2089]--[{UNSPACED}]]"
# A full word table is replaced, so memory stays bounded. Its limit is the number of characters in
# the largest recent batch, kept between these two, since small batches gain little from more.
_MIN_SPELLINGS, _MAX_SPELLINGS = 15_000, 80_000
_CAPACITY_DECAY = 0.98  # With each batch, so that one large batch is forgotten.
MAX_ACRONYM_LETTERS = 5  # A longer word in capitals is more likely emphasis than an acronym.
_PIECE_CHARACTERS = 100_000  # About how much text is split at a time.
_WORD_END = re.compile(r"\S(?=\s)")
# Latin letters and common punctuation. Text of only these is split with the faster pattern.
_WESTERN = "".join(map(chr, (*range(0x180), *range(0x2000, 0x2070), ord(OPAQUE))))
_NOT_WESTERN = re.compile(f"[^{re.escape(_WESTERN)}]")


@dataclass(frozen=True, slots=True)
class Words:
    """The words and punctuation marks of several strings. Most arrays have one entry per word."""

    table: WordTable
    prose: Sequence[Prose]
    bounds: Ints  # Where each string's words begin, and where the last one's end.
    written: Ints  # Each word's number in `table`, as the text spells it.
    read: Ints  # Like `written`, but headings and first words are lowered. Taggers see these.
    flags: Ints  # The flags in `table` of each word of `read`.
    starts: Ints  # Character offsets into the word's string of `prose`.
    ends: Ints
    opens: Bools  # Whether the word begins a sentence.

    def __len__(self) -> int:
        return len(self.written)

    def has(self, flags: int) -> Bools:
        """Whether each word has any of `flags`."""
        found: Bools = (self.flags & flags) != 0
        return found

    def sentences(self) -> Ints:
        """Where each sentence begins, and where the last one ends."""
        return np.append(np.flatnonzero(self.opens), len(self))

    def folded(self) -> list[str]:
        return list(map(self.table.folded.__getitem__, self.written.tolist()))

    def with_names(self, places: Ints) -> "Words":
        """A copy in which the words at `places` are names, so they keep capitals and plurals."""
        if not len(places):
            return self
        written, read, flags = self.written.copy(), self.read.copy(), self.flags.copy()
        written[places] = read[places] = list(map(self.table.as_written, written[places].tolist()))
        flags[places] = self.table.flags[read[places]]
        return replace(self, written=written, read=read, flags=flags)

    def stored_offsets(self) -> tuple[Ints, Ints]:
        """Each word's start and end in the stored string."""
        starts, ends = self.starts.copy(), self.ends.copy()
        for position, prose in enumerate(self.prose):
            if prose.starts is not None and prose.ends is not None:
                string = slice(self.bounds[position], self.bounds[position + 1])
                starts[string] = prose.starts[starts[string]]
                ends[string] = prose.ends[ends[string] - 1]
        return starts, ends


class Splitter:
    """Splits text into words and sentences, by one lexicon. Not thread-safe."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.table, self._capacity = WordTable(lexicon), _MIN_SPELLINGS
        # `re` is several times as fast as `regex` but has no Unicode classes, so those are written
        # out for the Western characters.
        letters, upper, lower = map(_western_class, (_LETTER, r"\p{Lu}", r"\p{Ll}"))
        self._western = re.compile(word_pattern(lexicon, letters, upper, lower, r"\S"))

    @cached_property
    def _unicode(self) -> regex.Pattern[str]:
        """The pattern for any script. It is slow to compile, and many collections never need it."""
        other = rf"{segmenting.RUN}|\S" if self.lexicon.is_unspaced else rf"[{UNSPACED}]+|\S"
        pattern = word_pattern(self.lexicon, _LETTER, r"\p{Lu}", r"\p{Ll}", other)
        # `-f` turns off full case folding, which would triple the time to compile.
        return regex.compile(f"(?V1-f){pattern}")

    def key(self, phrase: str) -> str:
        """The key of a phrase as someone typed it."""
        return self.lexicon.analyser.key_of_words(map(self.lexicon.fold, self._typed_words(phrase)))

    def readings(self, phrase: str) -> tuple[str, ...]:
        """The keys that a typed phrase may stand for, the likeliest first.

        Out of context, "Rolling Stones" may be a name, or a plural in a title-case heading.
        """
        words, fold = self._typed_words(phrase), self.lexicon.fold
        key = self.lexicon.analyser.key_of_words(map(fold, words))
        name = self.lexicon.analyser.key_of_words(
            fold(word) + (AS_WRITTEN if word[-1].isalpha() and word[0].isalnum() else "")
            for word in words
        )
        if not self.lexicon.analyser.keeps_names or name == key:
            return (key,)
        last = words[-1]
        is_acronym = last.isupper() and len(last) <= MAX_ACRONYM_LETTERS
        is_acronym &= len(words) == 1 or not phrase.isupper()
        is_name = last.istitle() and fold(last) in self.lexicon.names
        return (name,) if is_acronym or is_name else (key, name)

    def _typed_words(self, phrase: str) -> list[str]:
        text = unicodedata.normalize("NFKC", to_prose(phrase, self.lexicon).text)
        return _words_in(self._parts(text, self._unicode)[1::2])

    def split(self, texts: Sequence[str]) -> Words:
        recent = int(_CAPACITY_DECAY * self._capacity)
        self._capacity = max(_MIN_SPELLINGS, recent, sum(map(len, texts)))
        if len(self.table) > min(self._capacity, _MAX_SPELLINGS):
            self.table = WordTable(self.lexicon)
        prose = [to_prose(text, self.lexicon) for text in texts]
        pieces = [
            (number, *piece) for number, item in enumerate(prose) for piece in _pieces(item.text)
        ]
        parts = batches(pieces, len(pieces), _PIECE_CHARACTERS, lambda piece: len(piece[2]))
        columns = zip([np.zeros(0, np.int32)] * 4, *map(self._cut, parts), strict=True)
        return self._sentences(prose, *map(np.concatenate, columns))

    def _cut(self, pieces: Sequence[tuple[int, int, str]]) -> tuple[Ints, ...]:
        """Find the words in pieces of text, each given as (string number, offset, text).

        Returns four arrays: each word's string number, number in the table, start and end. The
        pattern matches a run of plain words at once, since cutting that at its spaces is far
        faster.
        """
        parts: list[str] = []  # Alternates between the gap before a match and the match.
        for _, _, text in pieces:
            piece_parts = self._parts(text, self._western if _is_western(text) else self._unicode)
            piece_parts[0] = parts.pop() + piece_parts[0] if parts else piece_parts[0]
            parts += piece_parts
        if not (matches := parts[1::2]):
            return (np.zeros(0, np.int32),) * 4
        edges = np.fromiter(map(len, parts), np.int32, len(parts) - 1).cumsum()
        words = _words_in(matches)
        lengths = np.fromiter(map(len, words), np.int32, len(words))
        # Find where each word and each match would begin if all were joined by spaces. Then shift
        # the words to their matches' real offsets.
        sizes = edges[1::2] - edges[::2] + 1
        starts, opening = np.cumsum(lengths + 1) - lengths - 1, np.cumsum(sizes) - sizes
        counts = np.diff(np.searchsorted(starts, opening), append=len(words))
        starts += np.repeat(edges[::2] - opening, counts)
        strings, offsets, widths = np.array([(n, at, len(text)) for n, at, text in pieces]).T
        counts = np.diff(np.searchsorted(starts, np.cumsum(widths)), prepend=0)
        starts += np.repeat(offsets - np.cumsum(widths) + widths, counts)
        columns = np.repeat(strings, counts), self.table.numbers(words), starts, starts + lengths
        return tuple(column.astype(np.int32) for column in columns)

    def _parts(self, text: str, pattern: Any) -> list[str]:
        """Split a text into gaps and matches, alternating, with a gap first and last."""
        parts: list[str] = pattern.split(text)
        if not self.lexicon.is_unspaced:
            return parts
        cut, language = parts[:1], self.lexicon.language
        for match, gap in zip(parts[1::2], parts[2::2], strict=True):
            for word in (
                segmenting.segments(match, language) if segmenting.IS_RUN(match) else [match]
            ):
                cut += word, ""
            cut[-1] = gap
        return cut

    def from_tokens(self, sentences: Sequence[Sequence[str]]) -> Words:
        """Build `Words` from a corpus that is already tokenised, with one word for each token."""
        counts = [len(sentence) for sentence in sentences]
        written = self.table.numbers([token for sentence in sentences for token in sentence])
        widths = [np.array([len(token) + 1 for token in s], np.int32) for s in sentences]
        ends = np.concatenate([width.cumsum() - 1 for width in widths])
        bounds = np.cumsum([0, *counts])
        opens = np.zeros(len(written), bool)
        opens[bounds[:-1]] = True
        prose = [Prose(" ".join(sentence)) for sentence in sentences]
        return _cased_words(
            self.table, prose, bounds, written, ends + 1 - np.concatenate(widths), ends, opens
        )

    def _sentences(
        self, prose: list[Prose], string_of: Ints, written: Ints, starts: Ints, ends: Ints
    ) -> Words:
        """Mark where sentences begin, and drop the full stops of abbreviations and initials."""
        flags = self.table.flags[written]
        before, after = np.roll(flags, 1), np.roll(flags, -1)
        is_initial = (before & kind.INITIAL != 0) & (np.roll(flags, 2) & kind.TITLE != 0)
        inner_period = (
            (flags & kind.PERIOD != 0)
            & (starts == np.roll(ends, 1))
            & (string_of == np.roll(string_of, -1))
            & (starts < np.roll(starts, -1))
            & (after & (kind.CONTENT | kind.NUMBER) != 0)
            & ((before & kind.ABBREVIATION != 0) | is_initial & (np.roll(starts, 2) < starts))
        )
        keep = ~inner_period
        written, starts, ends, string_of, flags = (
            array[keep] for array in (written, starts, ends, string_of, flags)
        )
        terminal = flags & kind.TERMINAL != 0
        opens = np.roll(terminal, 1) & ~terminal | (np.diff(string_of, prepend=-1) != 0)
        bounds = np.searchsorted(string_of, np.arange(len(prose) + 1))
        for number, item in enumerate(prose if self.lexicon.analyser.reads_layout else ()):
            if "\n" in item.text:
                low, high = bounds[number : number + 2]
                lines = low + np.searchsorted(starts[low:high], line_openings(item.text))
                opens[lines[lines < high]] = True
        return _cased_words(self.table, prose, bounds, written, starts, ends, opens)


def broken_at(words: Words, part: Bools) -> Words:
    """A copy of `words` with a new sentence wherever a run of True in `part` begins or ends."""
    opens = words.opens | np.diff(part, prepend=False)
    if np.array_equal(opens, words.opens):
        return words
    columns = words.bounds, words.written, words.starts, words.ends
    return _cased_words(words.table, list(words.prose), *columns, opens)


def _cased_words(
    table: WordTable,
    prose: list[Prose],
    bounds: Ints,
    written: Ints,
    starts: Ints,
    ends: Ints,
    opens: Bools,
) -> Words:
    """Build `Words`, lowering the capitals that only show a heading or a sentence's start."""
    flags = table.flags[written]
    sentence = np.cumsum(opens, dtype=np.int32) - 1

    openings = np.flatnonzero(opens)

    def count(wanted: int) -> Any:
        return np.add.reduceat(flags & wanted == wanted, openings, dtype=np.int32)

    content = count(kind.CONTENT) - count(kind.CONTENT | kind.FIGURE)  # "2-Pack" has no case.
    all_capitals = (count(kind.HAS_LOWER) == 0) & (count(kind.CAPITAL) > 1)
    heading = count(kind.CONTENT | kind.CAPITAL) > 0.85 * content
    # A sentence with a full stop and a lower-case content word is no heading, however many
    # capitals it has: it lists names.
    if table.lexicon.analyser.keeps_names:
        heading &= (count(kind.CONTENT | kind.CAPITAL) == content) | (count(kind.PERIOD) == 0)
    is_title = flags & (kind.TITLE | kind.KNOWN_NAME) == kind.TITLE
    lower = all_capitals[sentence] | is_title & (opens | heading[sentence])
    read = np.where(lower, table.lowered[written], written)
    flags = table.flags[read]
    words = Words(table, prose, bounds, written, read, flags, starts, ends, opens)
    return words.with_names(_paired_stop_words(words)) if table.lexicon.content_pairs else words


def _paired_stop_words(words: Words) -> Ints:
    """The positions of stop words that are part of a term: "hepatitis A", "Down syndrome"."""
    table, pairs, found = words.table, words.table.lexicon.content_pairs, []
    flags, joins = table.flags[words.written], ~np.append(words.opens, True)
    places = np.flatnonzero(flags & kind.PAIRED)
    # A single letter pairs with the word before it, and any other stop word with the next.
    is_letter = words.ends[places] - words.starts[places] == 1
    left = places - is_letter
    is_possible = joins[left + 1] & (~is_letter | (flags[places] & kind.CAPITAL != 0))
    places, left = places[is_possible], left[is_possible]
    columns = places, words.written[left], words.written[left + 1]
    for place, first, second in zip(*(column.tolist() for column in columns), strict=True):
        if f"{table.folded[first]} {table.singles[second]}" in pairs:
            found.append(place)
    return np.array(found, np.int64)


def _words_in(matches: list[str]) -> list[str]:
    """Split the pattern's matches into words. A blank line is one word, even if it holds spaces."""
    if "\n" not in (joined := " ".join(matches)):
        return joined.split(" ") if matches else []
    return [
        word for match in matches for word in ((match,) if match[0] == "\n" else match.split(" "))
    ]


def _is_western(text: str) -> bool:
    return text.isascii() or not _NOT_WESTERN.search(text)


def _western_class(pattern: str) -> str:
    """The Western characters that match `pattern`, as a class of ranges, which compiles fast."""
    codes = np.unique([ord(character) for character in regex.findall(pattern, _WESTERN, regex.V1)])
    runs = np.split(codes, np.flatnonzero(np.diff(codes) > 1) + 1)
    return f"[{''.join(f'{chr(run[0])}-{chr(run[-1])}' for run in runs)}]"


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Cut a long text at word ends, and yield each piece with its offset."""
    start = 0
    while len(text) - start > _PIECE_CHARACTERS and (
        cut := _WORD_END.search(text, start + _PIECE_CHARACTERS)
    ):
        yield start, text[start : cut.end()]
        start = cut.end()
    yield start, text[start:]
