"""Cuts a listing of documents into the slices that workers are given."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Any

from ucphrase_index._base.parallel import read_ahead
from ucphrase_index._stores.base import Document, Pages, Ref, Store, View, with_sources

# A listed document's `Ref`, date and unindexed facets, in a plain tuple, which pickles fastest.
Listed = tuple[Any, ...]

MOST_DOCUMENTS = 480
_FIRST, _GROWTH, _CHARACTERS = 20, 5, 600_000


class Slicer:
    """A listing does not show how long documents are, so slices start small and follow the work."""

    def __init__(self, most: int = MOST_DOCUMENTS) -> None:
        self._most, self._size = most, min(most, _FIRST)

    def of(self, pages: Iterable[Sequence[Document]]) -> Iterator[list[Listed]]:
        with closing(read_ahead([pages])) as ahead:
            listed = ((*d.ref, d.date, d.unindexed) for page in ahead for d in page)
            while documents := list(islice(listed, self._size)):
                yield documents

    def saw(self, documents: int, characters: int) -> None:
        fitting = _CHARACTERS * documents // max(1, characters)
        self._size = max(1, min(self._most, _GROWTH * self._size, fitting or self._size // 2))


def without(pages: Pages, identities: set[tuple[Any, ...]]) -> Pages:
    with closing(pages):
        for page in pages:
            yield [document for document in page if document.ref[:3] not in identities]


def read(store: Store, listed: Sequence[Listed], view: View) -> list[Document]:
    """The newest version of each that is still there."""
    documents = [Document(Ref._make(ref), {}, date, unindexed) for *ref, date, unindexed in listed]
    return with_sources(store, documents, view)
