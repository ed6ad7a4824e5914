"""Cuts a listing of an index's documents into slices. One task reads and writes one slice."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Any

from ucphrase_index._base.parallel import read_ahead
from ucphrase_index._stores.base import Document, Pages, Ref, Store, View, with_sources

# The fields of a document's `Ref`, then its date and its unindexed facets. A plain tuple pickles
# faster than a `Document`.
ListedDocument = tuple[Any, ...]

MAX_SLICE_DOCUMENTS = 480
_FIRST_SLICE_DOCUMENTS = 20
_MAX_GROWTH = 5  # A slice has at most this many times the documents of the one before.
_TARGET_CHARACTERS = 600_000


class Slicer:
    """A listing does not say how long the documents are, so slices start small and then adapt."""

    def __init__(self, max_documents: int = MAX_SLICE_DOCUMENTS) -> None:
        self._max_documents = max_documents
        self._size = min(max_documents, _FIRST_SLICE_DOCUMENTS)

    def split(self, pages: Iterable[Sequence[Document]]) -> Iterator[list[ListedDocument]]:
        with closing(read_ahead([pages])) as ahead:
            listed = ((*d.ref, d.date, d.unindexed) for page in ahead for d in page)
            while documents := list(islice(listed, self._size)):
                yield documents

    def adapt(self, documents: int, characters: int) -> None:
        """Size the next slices by a finished one, which had this much text."""
        fitting = _TARGET_CHARACTERS * documents // max(1, characters) or self._size // 2
        self._size = max(1, min(self._max_documents, _MAX_GROWTH * self._size, fitting))


def without_documents(pages: Pages, identities: set[tuple[Any, ...]]) -> Pages:
    with closing(pages):
        for page in pages:
            yield [document for document in page if document.ref.identity not in identities]


def read_slice(store: Store, listed: Sequence[ListedDocument], view: View) -> list[Document]:
    """The newest version of each listed document that has not been deleted since."""
    documents = [Document(Ref._make(ref), {}, date, unindexed) for *ref, date, unindexed in listed]
    return with_sources(store, documents, view)
