"""What is found in a batch of documents before the collection's statistics are applied."""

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
    """The spans that are stored for highlighting, with one row for each."""

    text: Ints  # The span's string, counted across all the documents of the batch.
    start: Ints
    end: Ints
    key: Ints
    score: Floats


class Acronym(NamedTuple):
    """An acronym that a document defines."""

    document: int
    key: int  # The position of its long form in `Analysis.keys`.
    spelling: str


class Hints(NamedTuple):
    """Keys that are no keyphrase candidates, but may become terms if many documents use them."""

    document: Ints = np.zeros(0, int)
    key: Ints = np.zeros(0, int)


@dataclass
class Analysis:
    """A batch's candidates, spans and tokens, held as arrays so that later steps are vectorised."""

    documents: Sequence[Sequence[Text]]
    keys: Texts  # The batch's distinct keys. The `key` columns hold positions in this array.
    candidates: Candidates
    marked: Marked
    acronyms: list[Acronym]
    unsupported: Bools  # Whether each document is largely in a script that the model cannot read.
    tokens: list[Tokens] | None = None  # None if the recipe looks for no terms.
    hints: Hints = field(default_factory=Hints)
    typed_spans: list[list[dict[str, Any]]] | None = None  # None without a type model.
    _hashes: Ints | None = None
    _signatures: Ints | None = None

    def __len__(self) -> int:
        return len(self.documents)

    def hashes(self) -> Ints:
        """The hash of each key."""
        if self._hashes is None:
            self._hashes = hashes_of(self.keys.tolist())
        return self._hashes

    def with_keys(self, keys: Texts, hashes: Ints) -> "Analysis":
        return replace(self, keys=keys, _hashes=hashes, _signatures=None)

    def signatures(self, spellings: Spellings) -> Ints:
        """For each key, a hash that its variant spellings share."""
        if self._signatures is None:
            self._signatures = hashes_of(spellings.signatures(self.keys.tolist()))
        return self._signatures

    def spans(self) -> list[list[dict[str, Any]]]:
        """Each document's spans, in the form in which they are stored."""
        texts, marked = [text for document in self.documents for text in document], self.marked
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
        """The slice of rows of each document, given a sorted column of document numbers."""
        edges = np.searchsorted(document, np.arange(len(self) + 1)).tolist()
        return list(map(slice, edges, edges[1:]))
