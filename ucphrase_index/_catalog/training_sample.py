"""Draws a seeded sample of an index's text, small enough to train on."""

import heapq
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import xxhash

from ucphrase_index._analysis.fields import texts_of
from ucphrase_index._base.errors import InputError, UsageError
from ucphrase_index._base.progress import Progress
from ucphrase_index._catalog import preflight
from ucphrase_index._catalog.settings import read_settings
from ucphrase_index._stores.base import Store, View

_MAX_SAMPLE_CHARACTERS = 6_000_000
_MAX_DOCUMENT_CHARACTERS = 100_000


class Sampled(NamedTuple):
    texts: list[str]
    keywords: list[str]
    subjects: Sequence[str] = ()


def sample_documents(
    store: Store,
    index: str,
    fields: Sequence[str] | None,
    query: str | None,
    max_docs: int,
    seed: int,
    progress: Progress,
    keywords: str | None = None,
    subjects: str | None = None,
) -> list[Sampled]:
    """Returns a shuffled sample. Documents that have `keywords` or `subjects` come first."""
    indices = preflight.find_indices(store, index)
    past = read_settings(store, index)
    if not fields and past:
        fields = [name for name in past.fields if name not in (keywords, subjects)]
    if not fields:
        raise UsageError("Name the text to train on with `fields`.")
    preflight.check_readable(store, index, indices)
    fields = preflight.text_fields(store, index, indices, fields)
    labels: dict[str, tuple[str, ...]] = {}
    for option, name in (("keywords", keywords), ("subjects", subjects)):
        labels[option] = preflight.text_fields(store, index, indices, filter(None, [name]), option)
        if not set(labels[option]).isdisjoint(fields):
            raise UsageError(
                f"'{name}' cannot be among `fields` and be `{option}` too. Name the others."
            )
    view = View((*fields, *labels["keywords"], *labels["subjects"]))

    selection = replace(preflight.select(index, indices, query), scope=past.scope if past else None)
    total = store.count(selection)
    share = min(1.0, max(50_000, 2 * max_docs) / max(1, total))
    progress.begin("Sampling", round(total * share))
    # Keeping the lowest seeded hashes gives the same sample from any store, read in any order.
    kept: list[tuple[bool, int, Sampled]] = []
    size = shortened = 0
    for page in store.scan(replace(selection, share=share, seed=seed), view):
        for document in page:
            try:
                texts = [text.value for text in texts_of(document.source, fields)]
                given, headings = (
                    [text.value for text in texts_of(document.source, label_fields)]
                    for label_fields in labels.values()
                )
            except InputError:
                continue
            if any(texts):
                excerpt = _excerpt(texts)
                shortened += excerpt != texts
                size += sum(map(len, excerpt))
                order = -xxhash.xxh3_64_intdigest(document.ref.id.encode(), seed)
                sampled = Sampled(excerpt, _items(given, ","), _items(headings, ";"))
                heapq.heappush(kept, (bool(sampled.keywords or sampled.subjects), order, sampled))
            while len(kept) > max_docs or size > _MAX_SAMPLE_CHARACTERS:
                size -= sum(map(len, heapq.heappop(kept)[2].texts))
        progress.advance(len(page))
    if shortened:
        progress.note(
            f"Training reads the first {_MAX_DOCUMENT_CHARACTERS:,} characters of {shortened:,} "
            "long documents."
        )
    if len(kept) < min(max_docs, total) and size > 0.9 * _MAX_SAMPLE_CHARACTERS:
        progress.note(
            f"Training reads {len(kept):,} documents, as many as fit in "
            f"{_MAX_SAMPLE_CHARACTERS:,} characters."
        )
    return [document for *_, document in sorted(kept, reverse=True)]


def _items(values: list[str], default_separator: str) -> list[str]:
    """Splits a lone string at semicolons, bars and newlines, or else at `default_separator`."""
    if len(values) == 1:
        values = re.split(
            r"[;|\n]" if re.search(r"[;|\n]", values[0]) else default_separator, values[0]
        )
    return [value.strip() for value in values if value.strip()]


def _excerpt(texts: list[str]) -> list[str]:
    excerpt, room = [], _MAX_DOCUMENT_CHARACTERS
    for text in texts:
        if room > 0:
            excerpt.append(text[:room])
            room -= len(text)
    return excerpt
