"""Reads the sample of an index's text from which its languages and boilerplate are learnt."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace

from ucphrase_index._analysis.fields import Text, texts_of
from ucphrase_index._base.errors import InputError
from ucphrase_index._catalog.settings import Settings
from ucphrase_index._catalog.snapshot import sample_share
from ucphrase_index._stores.base import Document, Pages, Selection, Store, View

_MAX_SAMPLE_DOCUMENTS = 10_000


def sampled_texts(
    store: Store,
    settings: Settings,
    selection: Selection,
    total: int,
    paced: Callable[[Pages], Iterable[Sequence[Document]]],
) -> Iterator[list[Text]]:
    """Yields the texts of a sample of `selection`, which has `total` documents.

    `paced` limits the rate at which the sample is read.
    """
    sample = replace(selection, share=sample_share(total, _MAX_SAMPLE_DOCUMENTS))
    with closing(store.scan(sample, View(settings.fields))) as scan:
        yield from readable(paced(scan), settings.fields)


def readable(pages: Iterable[Sequence[Document]], fields: Sequence[str]) -> Iterator[list[Text]]:
    """Yields each document's texts. A document past a limit is skipped: a later pass reports it."""
    for page in pages:
        for document in page:
            with suppress(InputError):
                yield texts_of(document.source, fields)
