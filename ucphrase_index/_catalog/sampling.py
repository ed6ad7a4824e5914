"""Reads the sample of an index's text from which its languages and boilerplate are learnt."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace

from ucphrase_index._analysis.fields import Text, texts_of
from ucphrase_index._base.errors import InputError
from ucphrase_index._catalog.settings import Settings
from ucphrase_index._catalog.snapshot import sample_share
from ucphrase_index._stores.base import Document, Pages, Selection, Store, View

_SAMPLE = 10_000


def sampled_texts(
    store: Store,
    settings: Settings,
    selection: Selection,
    total: int,
    paced: Callable[[Pages], Iterable[Sequence[Document]]],
) -> Iterator[list[Text]]:
    """`total` documents are selected. `paced` limits the rate at which the sample is read."""
    sample = replace(selection, share=sample_share(total, _SAMPLE))
    with closing(store.scan(sample, View(settings.fields))) as scan:
        yield from readable(paced(scan), settings.fields)


def readable(pages: Iterable[Sequence[Document]], fields: Sequence[str]) -> Iterator[list[Text]]:
    """Each document's texts. One that is past a limit is skipped, since a later pass reports it."""
    for page in pages:
        for document in page:
            with suppress(InputError):
                yield texts_of(document.source, fields)
