"""Finds every place where documents spell one of many terms."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ucphrase_index._base.arrays import Ints, places_in
from ucphrase_index._phrases import tokens
from ucphrase_index._phrases.statistics import hashes_of

UNKNOWN = -2
_PREFIX = -1  # Stands for a term's number where the tokens only begin some form.
_HASH_MULTIPLIER = 0x9E3779B97F4A7C15


class TermMatches(NamedTuple):
    """A row for each match: the term's number, and the rows of its first and last token."""

    term: Ints
    first: Ints
    last: Ints


class Lookup(NamedTuple):
    """A map from hashes to term numbers. `find` gives `UNKNOWN` for a missing hash."""

    hashes: Ints  # Sorted.
    terms: Ints

    @classmethod
    def of(cls, terms: Mapping[int, int]) -> "Lookup":
        hashes = np.fromiter(terms, np.uint64, len(terms))
        order = np.argsort(hashes)
        return cls(hashes[order], np.fromiter(terms.values(), np.int32, len(terms))[order])

    def to_dict(self) -> dict[int, int]:
        return dict(zip(self.hashes.tolist(), self.terms.tolist(), strict=True))

    def find(self, hashes: Ints) -> Ints:
        if not len(self.hashes):
            return np.full(len(hashes), UNKNOWN)
        places = places_in(self.hashes, hashes)
        return np.where(self.hashes[places] == hashes, self.terms[places], UNKNOWN)


def with_forms(known: Lookup, forms: Sequence[Sequence[str]], terms: Sequence[int]) -> Lookup:
    """Returns `known` with more forms added. `forms[i]` holds tokens that spell `terms[i]`."""
    sizes = np.fromiter(map(len, forms), np.int64, len(forms))
    hashes, numbers = hashes_of([token for form in forms for token in form]), np.array(terms, int)
    starts, states = np.cumsum(sizes) - sizes, np.zeros(len(forms), np.uint64)
    beginnings: dict[int, int] = {}
    for reach in range(sizes.max(initial=0)):
        live = np.flatnonzero(sizes > reach)
        states[live] = states[live] * np.uint64(_HASH_MULTIPLIER) + hashes[starts[live] + reach]
        beginnings |= dict.fromkeys(states[sizes > reach + 1].tolist(), _PREFIX)
    whole = zip(states[sizes > 0].tolist(), numbers[sizes > 0].tolist(), strict=True)
    return Lookup.of(beginnings | known.to_dict() | dict(whole))


def find_matches(forms: Lookup, rows: NDArray[Any]) -> TermMatches:
    """Finds all matches, even overlapping ones.

    None crosses punctuation or starts at a stop word.
    """
    hashes, flags = np.append(rows["hash"], np.uint64(0)), np.append(rows["flags"], 0)
    continues = (hashes != 0) & (flags & tokens.OPENS == 0)
    first = np.flatnonzero((hashes != 0) & (flags & tokens.STOP == 0))
    states, reach = hashes[first], 0
    found: list[tuple[Ints, Ints, Ints]] = [(first[:0], first[:0], first[:0])]
    while len(first):
        terms = forms.find(states)
        found.append((terms[terms >= 0], first[terms >= 0], first[terms >= 0] + reach))
        reach += 1
        is_alive = (terms != UNKNOWN) & continues[first + reach]
        first = first[is_alive]
        states = states[is_alive] * np.uint64(_HASH_MULTIPLIER) + hashes[first + reach]
    return TermMatches(*map(np.concatenate, zip(*found, strict=True)))
