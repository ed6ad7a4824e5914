"""Sums the documents' evidence, so that any number of tallies can be added up.

A collection has dozens of uses for each document, so the texts stay in one buffer of bytes.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from ucphrase_index._base.arrays import Ints, runs

# The columns of `Tally.sums`. Logits are in hundredths, which add up alike in any order, and
# `TAGGED` counts the occurrences that have one.
DOCUMENTS, SET_ASIDE, OCCURRENCES, TAGGED, LOGITS, AS_TOPIC = COLUMNS = range(6)
UNDATED = 99_999_999
CUT_BYTES = 32

_ROWS_AT_ONCE = 4096
_EVIDENCE = re.compile(r"(?:-?\d++;-?\d++(?:\.\d++)?+(?:;[^|\n]*+)?+\|)*+", re.ASCII)
# A row's hash is the sum of its bytes, each multiplied by the factor for its position.
_HASH_FACTORS = np.array([xxhash.xxh3_64_intdigest(b"", n) for n in range(4096)], np.uint64)
_NEWLINE, _SEMICOLON, _BAR, _SPACE = b"\n;| "


class Use(NamedTuple):
    """What the vocabulary needs of one document's enrichment."""

    phrases: Sequence[str]
    evidence: str
    date: str | None = None
    facets: Mapping[str, Sequence[str]] | None = None  # Each type's keys, by its slug.
    topics: Sequence[str] = ()
    area: str = ""  # The document's first.


class Tally(NamedTuple):
    """A row for each spelling of each phrase.

    A row's text is two lines. The first is the phrase, with its types' slugs after a tab. The
    second is what `evidence` says of its spelling and its acronym. A phrase's uses as a topic are
    in rows of their own, with the documents' area after the tab.
    """

    text: NDArray[np.uint8]
    sizes: Ints
    hashes: Ints
    sums: Ints
    first_seen: Ints  # A date as a number, such as 20261231.

    @classmethod
    def of(cls, uses: Sequence[Use]) -> "Tally":
        uses = [use for use in uses if _is_well_formed(use)]
        topics = [f"{topic}\t{use.area}" for use in uses for topic in use.topics]
        lines = _bytes("\n".join([*chain.from_iterable(map(_typed, uses)), *topics, ""]))
        entries = _bytes("|".join([*(use.evidence for use in uses), *["0;0"] * len(topics), ""]))
        sums, tails, ends = _parse_evidence(entries)
        used = len(sums) - len(topics)
        sums[used:] = np.arange(len(COLUMNS)) == AS_TOPIC
        first_seen = np.full(len(sums), UNDATED, np.int32)
        days = [int(use.date.replace("-", "")) if use.date else UNDATED for use in uses]
        first_seen[:used] = np.repeat(days, np.array([len(use.phrases) for use in uses], int))
        # A row's text is its phrase's line, then its evidence entry's tail: the spelling and
        # acronym.
        edges = np.append(0, np.flatnonzero(lines == _NEWLINE) + 1)
        starts = np.column_stack([edges[:-1], len(lines) + tails]).ravel()
        sizes = np.column_stack([np.diff(edges), ends + 1 - tails])
        text = np.append(lines, np.where(entries == _BAR, _NEWLINE, entries))
        text, sizes = text[runs(starts, sizes.ravel())], sizes.sum(1)
        positions = runs(np.zeros_like(sizes), sizes) % len(_HASH_FACTORS)
        hashes = np.add.reduceat(_HASH_FACTORS[positions] * text, np.cumsum(sizes) - sizes)
        return cls(text, sizes, hashes, sums, first_seen).summed()

    @classmethod
    def total(cls, tallies: Sequence["Tally"]) -> "Tally":
        return cls._make(map(np.concatenate, zip(*tallies, strict=True))).summed()

    def summed(self) -> "Tally":
        order = np.argsort(self.hashes)
        is_first = np.ones(len(order), bool)
        is_first[1:] = np.diff(self.hashes[order]) != 0
        starts = np.flatnonzero(is_first)
        return self.select(order[starts])._replace(
            sums=np.add.reduceat(self.sums.take(order, 0), starts),
            first_seen=np.minimum.reduceat(self.first_seen[order], starts),
        )

    def select(self, rows: Ints) -> "Tally":
        """Returns the given rows. They are copied in chunks, as each byte's index takes 8 bytes."""
        starts, parts = self._starts, np.array_split(rows, 1 + len(rows) // _ROWS_AT_ONCE)
        text = np.concatenate(
            [self.text[runs(starts[chunk], self.sizes[chunk])] for chunk in parts]
        )
        return Tally._make([text, *(column.take(rows, 0) for column in self[1:])])

    def lines(self) -> tuple[list[str], list[str]]:
        """Returns the rows' first lines (phrases) and their second lines (spellings)."""
        lines = self.text.tobytes().decode(errors="surrogatepass").split("\n")
        return lines[:-1:2], lines[1::2]

    def prefixes(self) -> NDArray[np.bytes_]:
        """Returns `CUT_BYTES` bytes from each row's start, which sort as the phrases do."""
        padded = np.append(self.text, np.zeros(CUT_BYTES, np.uint8))
        everywhere = np.ndarray(len(self.text), f"S{CUT_BYTES}", padded, strides=(1,))
        return np.asarray(everywhere[self._starts])

    def cut(self, cuts: Sequence[bytes]) -> Iterator["Tally"]:
        """Splits the tally into ranges of phrases, at the sorted prefixes `cuts`."""
        part = np.searchsorted(np.array(cuts, f"S{CUT_BYTES}"), self.prefixes(), "right")
        whole = self.select(order := np.argsort(part.astype(np.uint16), kind="stable"))
        offsets = np.append(whole._starts, len(whole.text))
        for low, high in pairwise(np.searchsorted(part[order], range(len(cuts) + 2))):
            text = whole.text[offsets[low] : offsets[high]]
            yield Tally._make([text, *(column[low:high] for column in whole[1:])])

    @property
    def _starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes


def _is_well_formed(use: Use) -> bool:
    """Whether the evidence parses and fits the phrases, which someone may have edited."""
    written = "".join((*use.phrases, *use.topics, use.area))
    is_paired = use.evidence.count("|") + 1 == len(use.phrases)
    is_plain = "\n" not in written and "\t" not in written
    return is_paired and is_plain and bool(_EVIDENCE.fullmatch(f"{use.evidence}|"))


def _typed(use: Use) -> Sequence[str]:
    if not use.facets:
        return use.phrases
    typed: dict[str, str] = {}
    for slug, keys in use.facets.items():
        for key in keys:
            typed[key] = f"{typed.get(key, key)}\t{slug}"
    return list(map(typed.get, use.phrases, use.phrases))


def _parse_evidence(entries: NDArray[np.uint8]) -> tuple[Ints, Ints, Ints]:
    """Returns each entry's row of sums, the offset of its tail, and that of its closing `|`."""
    marks = np.flatnonzero((entries == _SEMICOLON) | (entries == _BAR))
    closing = np.flatnonzero(entries[marks] == _BAR)
    opening, ends = np.append(0, closing + 1)[:-1], marks[closing]
    after_count, after_logit = marks[opening], marks[opening + 1]
    numbers = entries.copy()
    numbers[marks] = numbers[runs(after_logit, ends - after_logit)] = _SPACE
    uses, logits = np.fromstring(numbers.tobytes(), sep=" ").reshape(-1, 2).T
    tagged = uses * (after_logit - after_count > len(";0"))
    columns = 1, uses < 0, np.abs(uses).clip(min=1), tagged, tagged * np.round(100 * logits), 0
    sums = np.column_stack(np.broadcast_arrays(*columns)).astype(np.int64)
    return sums, np.minimum(after_logit + 1, ends), ends


def _bytes(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode(errors="surrogatepass"), np.uint8)
