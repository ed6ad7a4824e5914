"""Measures how a collection uses each candidate, by matching them all against its sample."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._base.parallel import batches, map_on_threads
from ucphrase_index._base.spill import Spill
from ucphrase_index._phrases import tokens
from ucphrase_index._topics.matching import Lookup, TermMatches, find_matches
from ucphrase_index._topics.sample import SampleFile
from ucphrase_index._topics.uses import Uses, uses_of

_TOKENS_AT_ONCE = 40_000
_NEAR_TOKENS = 3
_MAX_UNIT_LETTERS = 3  # So short a word is a unit even after a name: "Pixel 64 GB".


class UsageProfile(NamedTuple):
    """Usage statistics, with an entry for each candidate. Text that is set aside is ignored."""

    documents: Floats
    uses: Floats
    # These are shares of the candidate's documents.
    titled: Floats  # The candidate is in the title.
    alone: Floats  # At least once, it is a whole marked span, or a word outside any span.
    head: Floats  # At least once, it stands alone or ends a marked span.
    with_relative: Floats  # The document also uses the candidate's relative with the same stem.
    # These are shares of the candidate's uses.
    noun: Floats
    name: Floats  # It has a capital that its place does not explain.
    after_number: Floats  # As "inch" is. A name's own number does not count: "iPhone 7 case".
    before_number: Floats  # As in "Fig. 3".
    before_unit: Floats  # A unit or a figure follows it, as "in." follows "Andersen 36".
    near_number: Floats
    before_name: Floats  # As a first name is.
    after_name: Floats  # As a surname is, or "Inc".
    lateness: Floats  # The mean place of the uses, from 0 at a document's start to 1 at its end.


class UsesFile(Spill[tuple[Ints, Uses]]):
    """A spill file of the sample's uses of the candidates, in parts, and their `profile`.

    Each part comes with its documents' hashes, so that a subsample can be drawn that does not
    depend on the documents' order.
    """

    def __init__(self, samples: SampleFile, forms: Lookup, relative: Ints) -> None:
        """`relative` has the number of each candidate's commonest relative with the same stem."""
        super().__init__()
        self.tokens = samples.tokens
        documents = (rows for sample in samples for rows in sample.documents)
        parts = batches(documents, 2000, _TOKENS_AT_ONCE * tokens.ROW.itemsize, len)
        sums = np.zeros((len(UsageProfile._fields), len(relative)))
        for hashes, uses, more in map_on_threads(partial(_measure, forms, relative), parts):
            self.append((hashes, uses))
            sums += more
        by_document, by_use = sums[2:6] / sums[0].clip(min=1), sums[6:] / sums[1].clip(min=1)
        self.profile = UsageProfile._make([*sums[:2], *by_document, *by_use])


def _measure(
    forms: Lookup, relative: Ints, documents: Sequence[bytes]
) -> tuple[Ints, Uses, Floats]:
    """Returns the documents' hashes, their uses, and a row of sums for each profile field."""
    rows, owner = tokens.joined(documents)
    hashes = np.fromiter(map(xxhash.xxh3_64_intdigest, documents), np.uint64, len(documents))
    matches, size = find_matches(forms, rows), len(relative)
    uses = uses_of(matches, rows, owner)
    is_prose = rows["flags"][matches.first] & tokens.SET_ASIDE == 0
    matches = TermMatches._make(column[is_prose] for column in matches)
    pairs = owner[matches.first].astype(np.int64) * size + matches.term
    is_head = rows["flags"][matches.last] & tokens.ENDS_UNIT != 0
    is_alone = is_head & (rows["flags"][matches.first] & tokens.BEGINS_UNIT != 0)
    used = uses.prose > 0
    has_relative = used & (relative[uses.term] != uses.term)
    known = uses.document.astype(np.int64) * size
    has_relative[has_relative] = np.isin((known + relative[uses.term])[has_relative], pairs)
    by_document = (
        uses.term[uses.in_title > 0],
        np.unique(pairs[is_alone]) % size,
        np.unique(pairs[is_head]) % size,
        uses.term[has_relative],
    )
    sums = [
        np.bincount(terms, minlength=size)
        for terms in (uses.term[used], matches.term, *by_document)
    ]
    sums += [np.bincount(matches.term, column, size) for column in _contexts(matches, rows, owner)]
    return hashes, uses, np.array(sums, float)


def _contexts(matches: TermMatches, rows: NDArray[Any], owner: Ints) -> list[Any]:
    """For each match, the columns that `UsageProfile` averages over uses."""
    _, first, last = matches
    flags = np.append(rows["flags"], [tokens.OPENS] * (_NEAR_TOKENS + 1))
    is_number, is_name = flags & tokens.NUMBER != 0, flags & tokens.NAME != 0
    continues: Bools = flags & tokens.OPENS == 0
    is_mark = np.append(rows["hash"] == 0, [False] * (_NEAR_TOKENS + 1))
    document = owner[first]
    start, end = np.searchsorted(owner, document), np.searchsorted(owner, document, "right")
    numbers = np.append(0, np.cumsum(is_number))
    before = numbers[first] - numbers[np.maximum(start, first - _NEAR_TOKENS)]
    after = numbers[np.minimum(end, last + 1 + _NEAR_TOKENS)] - numbers[last + 1]
    is_short = np.append(rows["length"] <= _MAX_UNIT_LETTERS, False)
    # A stop word is a unit only if it has a full stop, as "in." has.
    is_abbreviated = (flags[last + 1] & tokens.STOP == 0) | is_mark[last + 2] | ~continues[last + 2]
    is_unit = is_short[last + 1] & ~is_mark[last + 1] & is_abbreviated
    follows_name = is_name[first - 2] & continues[first - 1] & ~is_short[first]
    return [
        flags[last] & tokens.NOUN != 0,
        is_name[first],
        is_number[first - 1] & continues[first] & ~follows_name,
        (is_number[last + 1] & (last + 1 < end))
        | (is_mark[last + 1] & is_number[last + 2] & (last + 2 < end)),
        is_unit & (last + 1 < end),
        before + after > 0,
        is_name[last + 1] & continues[last + 1],
        is_name[first - 1] & continues[first],
        # Sixty-fourths add up exactly, so that the sum does not depend on the documents' order.
        (64 * (first - start) // (end - start)) / 64,
    ]
