"""A phrase's sentences in a few documents: examples to show, and the sign of boilerplate."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ucphrase_index._analysis.fields import values_at
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import ORIGIN
from ucphrase_index._stores.base import Search, Selection

_SAMPLED, _SHOWN, _AROUND = 8, 3, 160
_MOSTLY = 0.7
_BREAK = re.compile(r"[.!?](?=\s|$)|\n")


def sample(
    collection: Collection,
    selection: Selection,
    phrase: str,
    variants: Sequence[str],
    field: str,
) -> tuple[list[dict[str, str]], bool]:
    """Examples, and whether most of the documents have the phrase in the very same sentence."""
    selection = collection.filtered(selection, [(field, phrase)])
    by_hash = collection.indexed_path("text_hash")  # An arbitrary order, the same in every store.
    search = Search(collection.target, _SAMPLED, facets=0, by_keyword=by_hash)
    spellings = (r"\W+".join(map(re.escape, re.findall(r"\w+", v))) for v in (*variants, phrase))
    pattern = re.compile(rf"\b(?:{'|'.join(spellings)})", re.IGNORECASE)
    if field == "subjects":  # A heading need not be in the text, so a document's start is shown.
        pattern = re.compile(r"\w")
    examples = []
    for document in collection.store.search(selection, search).hits:
        origin = document.source.get(ORIGIN) or {
            "index": document.ref.index_name,
            "id": document.ref.id,
        }
        sentence = _sentence(document.source, collection.fields, pattern)
        examples.append({"index": origin["index"], "id": origin["id"], "text": sentence})
    # Numbers aside, as stamps hold dates and serial numbers. A bare heading is no sentence.
    wordings = Counter(tuple(re.findall(r"[^\W\d]+", e["text"].lower())) for e in examples)
    repeats = max(
        (n for words, n in wordings.items() if len(words) > len(phrase.split())), default=0
    )
    return examples[:_SHOWN], field != "subjects" and repeats >= max(3, _MOSTLY * len(examples))


def _sentence(source: Mapping[str, Any], fields: Sequence[str], pattern: re.Pattern[str]) -> str:
    for text in (value for field in fields for value in values_at(source, field)):
        if isinstance(text, str) and (match := pattern.search(text)):
            before = _BREAK.split(text[max(0, match.start() - _AROUND) : match.start()] + "x")[-1][
                :-1
            ]
            if len(before) == _AROUND:
                before = "\u2026 " + before.partition(" ")[2]
            after = text[match.end() : match.end() + _AROUND]
            end = stop.end() if (stop := _BREAK.search(after)) else len(after)
            return " ".join((before + match[0] + after[:end]).split())
    return ""
