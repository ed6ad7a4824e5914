"""Learns an index's boilerplate from a sample of its documents, before any of them is tagged."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace

from ucphrase_index._base.errors import InputError
from ucphrase_index._catalog.settings import Settings
from ucphrase_index._catalog.snapshot import sample_share
from ucphrase_index._stores.base import Document, Pages, Selection, Store, View
from ucphrase_index._terms.repeats import learn_boilerplate
from ucphrase_index._text.boilerplate import Boilerplate
from ucphrase_index._text.fields import Text, texts_of
from ucphrase_index._text.lexicon import Lexicon

_SAMPLE = 10_000


def sample_boilerplate(
    store: Store,
    settings: Settings,
    lexicon: Lexicon,
    selection: Selection,
    total: int,
    paced: Callable[[Pages], Iterable[Sequence[Document]]],
) -> Boilerplate:
    """What the `total` selected documents have in common. `paced` limits the rate of reading."""
    if not settings.has_topics:
        return Boilerplate()
    sample = replace(selection, share=sample_share(total, _SAMPLE))
    with closing(store.scan(sample, View(settings.fields))) as scan:
        documents = readable(paced(scan), settings.fields)
        return learn_boilerplate(documents, lexicon, settings.recipe.curation)


def readable(pages: Iterable[Sequence[Document]], fields: Sequence[str]) -> Iterator[list[Text]]:
    """A document that is past a limit is left for the pass that reports it."""
    for page in pages:
        for document in page:
            with suppress(InputError):
                yield texts_of(document.source, fields)
