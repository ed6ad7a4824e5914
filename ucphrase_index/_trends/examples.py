"""Samples the sentences that use a phrase, to show as examples and to detect boilerplate."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ucphrase_index._analysis.fields import values_at
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import ORIGIN
from ucphrase_index._stores.base import Search, Selection

ASSIGNED_FIELDS = ("subjects", "areas")  # A document need not have these values in its text.
_SAMPLE_SIZE = 8  # Documents read for each phrase.
_MAX_EXAMPLES = 3
_CONTEXT_CHARS = 160  # The most text that an example shows on each side of the phrase.
# A phrase is boilerplate if this share of the sampled documents use it in the same sentence.
_MIN_BOILERPLATE_SHARE = 0.7
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|\n")


def sample(
    collection: Collection,
    selection: Selection,
    phrase: str,
    variants: Sequence[str],
    field: str,
) -> tuple[list[dict[str, str]], bool]:
    """Returns examples, and whether most sampled documents use the phrase in the same sentence."""
    selection = collection.filtered(selection, [(field, phrase)])
    by_hash = collection.indexed_path("text_hash")  # An arbitrary order, the same in every store.
    paths = *collection.fields, ORIGIN
    search = Search(collection.target, _SAMPLE_SIZE, facets=0, by_keyword=by_hash, paths=paths)
    spellings = (r"\W+".join(map(re.escape, re.findall(r"\w+", v))) for v in (*variants, phrase))
    pattern = re.compile(rf"\b(?:{'|'.join(spellings)})", re.IGNORECASE)
    if field in ASSIGNED_FIELDS:  # Show the start of each document.
        pattern = re.compile(r"\w")
    examples = []
    for document in collection.store.search(selection, search).hits:
        origin = document.source.get(ORIGIN) or {
            "index": document.ref.index_name,
            "id": document.ref.id,
        }
        sentence = _sentence(document.source, collection.fields, pattern)
        examples.append({"index": origin["index"], "id": origin["id"], "text": sentence})
    # Sentences are compared without digits, as boilerplate holds dates and serial numbers. A
    # sentence that is only the phrase, such as a section heading, does not count.
    wordings = Counter(tuple(re.findall(r"[^\W\d]+", e["text"].lower())) for e in examples)
    repeats = max(
        (n for words, n in wordings.items() if len(words) > len(phrase.split())), default=0
    )
    return examples[:_MAX_EXAMPLES], field not in ASSIGNED_FIELDS and repeats >= max(
        3, _MIN_BOILERPLATE_SHARE * len(examples)
    )


def _sentence(source: Mapping[str, Any], fields: Sequence[str], pattern: re.Pattern[str]) -> str:
    for text in (value for field in fields for value in values_at(source, field)):
        if isinstance(text, str) and (match := pattern.search(text)):
            context = text[max(0, match.start() - _CONTEXT_CHARS) : match.start()]
            # The "x" stands for the phrase, so that the cut is not taken for the end of the text.
            before = _SENTENCE_END.split(context + "x")[-1][:-1]
            if len(before) == _CONTEXT_CHARS:
                before = "\u2026 " + before.partition(" ")[2]
            after = text[match.end() : match.end() + _CONTEXT_CHARS]
            end = stop.end() if (stop := _SENTENCE_END.search(after)) else len(after)
            return " ".join((before + match[0] + after[:end]).split())
    return ""
