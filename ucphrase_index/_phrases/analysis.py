"""All that can be said of a batch of documents before the collection's statistics are known."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._analysis.fields import Text
from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._base.arrays import Bools, Floats, Ints, Texts
from ucphrase_index._phrases.candidates import Candidates
from ucphrase_index._phrases.statistics import hashes_of
from ucphrase_index._phrases.tokens import Tokens


class Marked(NamedTuple):
    """The spans that are marked in the text."""

    text: Ints  # A position among the strings of all the documents.
    start: Ints
    end: Ints
    key: Ints
    score: Floats


class Acronym(NamedTuple):
    document: int
    key: int  # That of its long form.
    spelling: str


class Hints(NamedTuple):
    """No keyphrase candidates here, but terms if the whole collection bears them out."""

    document: Ints = np.zeros(0, int)
    key: Ints = np.zeros(0, int)


@dataclass
class Analysis:
    """It is in columns, so that no step has work in Python for each use of a phrase."""

    documents: Sequence[Sequence[Text]]
    keys: Texts
    candidates: Candidates
    marked: Marked
    acronyms: list[Acronym]
    unsupported: Bools
    tokens: list[Tokens] | None = None  # None if the recipe looks for no terms.
    hints: Hints = field(default_factory=Hints)
    typed_spans: list[list[dict[str, Any]]] | None = None  # None without a type model.
    _hashes: Ints | None = None
    _signatures: Ints | None = None

    def __len__(self) -> int:
        return len(self.documents)

    def hashes(self) -> Ints:
        """Of the keys."""
        if self._hashes is None:
            self._hashes = hashes_of(self.keys.tolist())
        return self._hashes

    def with_keys(self, keys: Texts, hashes: Ints) -> "Analysis":
        return replace(self, keys=keys, _hashes=hashes, _signatures=None)

    def signatures(self, spellings: Spellings) -> Ints:
        """A hash for each key, which its variants share."""
        if self._signatures is None:
            self._signatures = hashes_of(spellings.signatures(self.keys.tolist()))
        return self._signatures

    def spans(self) -> list[list[dict[str, Any]]]:
        """Each document's, as it stores them."""
        texts, marked = [text for own in self.documents for text in own], self.marked
        columns = marked.start, marked.end, self.keys[marked.key], marked.score
        spans = [
            {
                "field": name,
                "item": item,
                "start": start,
                "end": end,
                "text": value[start:end],
                "phrase": phrase,
                "score": score,
            }
            for (name, item, value), start, end, phrase, score in zip(
                map(texts.__getitem__, marked.text.tolist()),
                *(column.tolist() for column in columns),
                strict=True,
            )
        ]
        edges = np.searchsorted(marked.text, np.cumsum([0, *map(len, self.documents)]))
        return [spans[low:high] for low, high in pairwise(edges.tolist())]

    def parts(self, document: Ints) -> list[slice]:
        """Each document's rows, in a column that is sorted by document."""
        edges = np.searchsorted(document, np.arange(len(self) + 1)).tolist()
        return list(map(slice, edges, edges[1:]))
