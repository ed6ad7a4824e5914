"""The text that the shipped model's teachers read, with whatever labels people gave it."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from scripts.shipped import corpora
from scripts.shipped.corpora import Sentence
from scripts.shipped.fields import FIELDS, open_records
from ucphrase_index._analysis.code import code_ranges
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.markup import OPAQUE, PARAGRAPH, to_prose
from ucphrase_index._analysis.words import Splitter, Words
from ucphrase_index._base.arrays import Ints
from ucphrase_index._base.parallel import batches

Field = Sequence[Sequence[str]]  # The strings of each of its documents.

UNKNOWN = -1
_COUNTED = 700_000  # Words of one field.
_NO_WORDS = Lexicon("en", frozenset(), frozenset())
_EXCERPT = 220  # Words. Many short excerpts hold more kinds of phrase than a few whole documents.
_SENTENCE = re.compile(r"(?<=[a-z]{4}[.!?]) (?=[A-Z])")
_PARAGRAPH = re.compile(rf"\n(?![a-z(])|{PARAGRAPH}")


@dataclass(frozen=True)
class Sample:
    """A batch of text with whatever labels its corpus has, one for each word, or `UNKNOWN`."""

    source: str
    words: Words
    document_of: Ints
    tags: Ints | None = None  # Bits of `Tag`.
    expression: Ints | None = None  # 1: continues a multi-word expression.
    link: Ints | None = None  # 1: begins a hyperlink; 2: continues one.


def paragraphs(raw: str) -> list[str]:
    """A text's prose, without its code."""
    prose = to_prose(raw, _NO_WORDS).text
    for start, end in reversed(list(code_ranges(prose))):
        prose = prose[:start] + prose[end:]
    parts = (" ".join(part.replace(OPAQUE, "X").split()) for part in _PARAGRAPH.split(prose))
    return [part for part in parts if part]


def excerpts(record: dict[str, Any]) -> list[list[str]]:
    """A document in runs of whole sentences. The first has the title."""
    found, size = [paragraphs(record["title"])], 0
    for paragraph in paragraphs(record["text"]):
        for sentence in _SENTENCE.split(paragraph):
            if size > _EXCERPT:
                found, size = [*found, []], 0
            found[-1].append(sentence)
            size += sentence.count(" ") + 1
    return [excerpt for excerpt in found if excerpt]


def field_excerpts(data: Path, field: str, words: int) -> list[list[str]]:
    """About so many words, spread over as many of the field's documents as can be."""
    chance, each, size = random.Random(0), [], 0
    for record in open_records(data, FIELDS[field][0]):
        each.append(own := excerpts(record))
        if (
            len(own) > 2
        ):  # A long document is read at random places, and a short one from its title.
            chance.shuffle(own)
        if (size := size + _size(own[:1])) > words:
            break
    found, size = [], 0
    for turn in range(max(map(len, each))):
        for own in each:
            if turn < len(own) and size < words:
                found.append(own[turn])
                size += _size(own[turn : turn + 1])
    return found


def whole_fields(data: Path) -> list[list[list[str]]]:
    """Far more of each field than the teachers read, for whatever is only counted."""
    return [field_excerpts(data, field, _COUNTED) for field in FIELDS]


def _size(documents: Sequence[Sequence[str]]) -> int:
    return sum(text.count(" ") + 1 for texts in documents for text in texts)


def samples(data: Path, splitter: Splitter) -> Iterator[Sample]:
    yield from _tagged("streusle", corpora.streusle(data), splitter)
    yield from _tagged("framenet", corpora.framenet(data), splitter)
    yield from _tagged("semcor", corpora.semcor(data)[::4], splitter)
    for field, (name, words) in FIELDS.items():
        if field == "encyclopaedia":
            linked = open_records(data, name)
            share = words / _size([[paragraph["text"]] for paragraph in linked])
            yield from _linked(linked[: round(share * len(linked))], splitter)
            continue
        for batch in batches(field_excerpts(data, field, words), 100):
            split = splitter.split([text for texts in batch for text in texts])
            owners = np.repeat(np.arange(len(batch)), list(map(len, batch)))
            yield Sample(field, split, np.repeat(owners, np.diff(split.bounds)))


def _tagged(source: str, documents: list[list[Sentence]], splitter: Splitter) -> Iterator[Sample]:
    for batch in batches([(n, s) for n, document in enumerate(documents) for s in document], 800):
        sentences = [sentence for _, sentence in batch]
        joins: list[Sequence[int]] = [s.continues or [UNKNOWN] * len(s.tokens) for s in sentences]
        yield Sample(
            source,
            splitter.from_tokens([sentence.tokens for sentence in sentences]),
            np.array([number for number, s in batch for _ in s.tokens]),
            np.array([int(tag) for sentence in sentences for tag in sentence.tags]),
            np.array([int(join) for sentence in joins for join in sentence]),
        )


def _linked(linked: Sequence[dict[str, Any]], splitter: Splitter) -> Iterator[Sample]:
    for batch in batches(linked, 150):
        words = splitter.split([paragraph["text"] for paragraph in batch])
        starts, _ = words.stored_offsets()
        link = np.zeros(len(words), np.int64)
        for paragraph, low, high in zip(batch, words.bounds, words.bounds[1:], strict=False):
            for anchor in paragraph["links"]:
                first, after = low + np.searchsorted(
                    starts[low:high], [anchor["start"], anchor["end"]]
                )
                link[first:after] = 2
                link[first : min(after, first + 1)] = 1
        owners = np.repeat(np.arange(len(batch)), np.diff(words.bounds))
        yield Sample("encyclopaedia", words, owners, link=link)
