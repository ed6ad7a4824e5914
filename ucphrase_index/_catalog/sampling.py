"""Learns an index's languages and boilerplate from a sample, before any document is tagged."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace

from ucphrase_index._analysis.fields import Text, texts_of
from ucphrase_index._base.errors import InputError
from ucphrase_index._catalog.settings import Settings
from ucphrase_index._catalog.snapshot import sample_share
from ucphrase_index._pipeline.languages import Languages
from ucphrase_index._stores.base import Document, Pages, Selection, Store, View
from ucphrase_index._topics.snapshot import Snapshot

_SAMPLE = 10_000


def survey(
    store: Store,
    settings: Settings,
    languages: Languages,
    selection: Selection,
    total: int,
    paced: Callable[[Pages], Iterable[Sequence[Document]]],
) -> Snapshot:
    """What the `total` selected documents have in common. `paced` limits the rate of reading."""
    if not settings.has_topics:
        return Snapshot()
    return languages.survey(sampled_texts(store, settings, selection, total, paced))


def sampled_texts(
    store: Store,
    settings: Settings,
    selection: Selection,
    total: int,
    paced: Callable[[Pages], Iterable[Sequence[Document]]],
) -> Iterator[list[Text]]:
    sample = replace(selection, share=sample_share(total, _SAMPLE))
    with closing(store.scan(sample, View(settings.fields))) as scan:
        yield from readable(paced(scan), settings.fields)


def readable(pages: Iterable[Sequence[Document]], fields: Sequence[str]) -> Iterator[list[Text]]:
    """A document that is past a limit is left for the pass that reports it."""
    for page in pages:
        for document in page:
            with suppress(InputError):
                yield texts_of(document.source, fields)
