"""Turns typed mentions into the spans and facets that a document stores."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ucphrase_index._analysis.fields import Text
from ucphrase_index._analysis.words import Words
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._phrases.type_names import type_slug
from ucphrase_index._phrases.typed_decoding import TypedMention


def typed_spans(
    documents: Sequence[Sequence[Text]],
    words: Words,
    found: Sequence[TypedMention],
    names: Sequence[str],
    curation: Curation | None = None,
) -> list[list[dict[str, Any]]]:
    """The typed spans of each document. `words` holds the strings of all documents, in order."""
    spans: list[list[dict[str, Any]]] = [[] for _ in documents]
    texts = [
        (document_spans, text)
        for document_spans, document in zip(spans, documents, strict=True)
        for text in document
    ]
    starts, ends = (offsets.tolist() for offsets in words.stored_offsets())
    string_numbers = np.searchsorted(words.bounds, [span.first for span in found], "right") - 1
    folded = words.folded()
    for (first, after, type_number, score), string_number in zip(
        found, string_numbers.tolist(), strict=True
    ):
        document_spans, text = texts[string_number]
        key = words.table.lexicon.analyser.key_of_words(folded[first:after])
        if phrase := curation.resolve(key) if curation else key:
            start, end = starts[first], ends[after - 1]
            place = {"field": text.field, "item": text.item, "start": start, "end": end}
            about = {"phrase": phrase, "score": round(score, 3), "type": names[type_number]}
            document_spans.append({**place, "text": text.value[start:end], **about})
    return spans


def facets(spans: Sequence[dict[str, Any]], names: Sequence[str]) -> dict[str, list[str]]:
    """The keys of each type. Empty types are listed too, so a partial update clears old keys."""
    phrases: dict[str, dict[str, None]] = {name: {} for name in names}
    for span in spans:
        phrases[span["type"]][span["phrase"]] = None
    return {type_slug(name): list(keys) for name, keys in phrases.items()}
