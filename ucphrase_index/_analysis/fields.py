"""Finds a document's strings by dotted path."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import xxhash

from ucphrase_index._base.errors import InputError

MAX_CHARACTERS = 16_000_000  # The most text that one document may have.
MAX_DEPTH = 100  # How deeply a document's objects and arrays may be nested.
# Field names that suggest a title, in several languages.
TITLE_NAME = re.compile(r"(?i)tit(?:le|el|re|olo|ulo)|headline|^(?:ti|name|heading|subject)$")
_MAX_TITLE_CHARACTERS = 400


class Text(NamedTuple):
    """One string of a document: the `item`th at the path `field`."""

    field: str
    item: int
    value: str


def values_at(source: Any, path: str, depth: int = 0) -> list[Any]:
    """The values at `path`, in order, through arrays and objects and keys that hold dots.

    A path that ends at an object takes all the values inside it.
    """
    is_flat = path and type(source) is dict and "." not in "".join(map(str, source))
    if is_flat and type(value := source.get(path)) is str:
        return [value]  # A top-level string is the usual case, so it is tried first.
    if depth > MAX_DEPTH:
        raise InputError(f"its values are nested more than {MAX_DEPTH} deep; flatten the field")
    if isinstance(source, list | tuple):
        return [value for item in source for value in values_at(item, path, depth + 1)]
    if not isinstance(source, Mapping):
        return [] if path or source is None else [source]
    found: list[Any] = []
    # Sorted, because a server may reorder an object's keys when it updates a document.
    for key in sorted(map(str, source)):
        if key == path and isinstance(source[key], str):
            found.append(source[key])
        elif not path or key == path or key.startswith(path + "."):
            found += values_at(source.get(key), "", depth + 1)
        elif path.startswith(key + "."):
            found += values_at(source[key], path[len(key) + 1 :], depth + 1)
    return found


def leaves(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Every value and object inside `value`, with its dotted path, in document order."""
    if value is None or depth > MAX_DEPTH:
        return
    if isinstance(value, list):
        for item in value:
            yield from leaves(item, path, depth + 1)
        return
    if path:
        yield path, value
    if isinstance(value, dict):
        for name, item in value.items():
            name = name.encode(errors="replace").decode()
            yield from leaves(item, f"{path}.{name}" if path else name, depth + 1)


def texts_of(source: Mapping[str, Any], fields: Sequence[str]) -> list[Text]:
    """The strings in a document's `fields`. Values of other types are left out."""
    texts = [
        Text(field, item, value)
        for field in fields
        for item, value in enumerate(v for v in values_at(source, field) if isinstance(v, str))
    ]
    if (size := characters(texts)) > MAX_CHARACTERS:
        raise InputError(
            f"it has {size:,} characters and the limit is {MAX_CHARACTERS:,}; "
            "split it into several documents"
        )
    return texts


def as_texts(*strings: str) -> list[Text]:
    """A document whose one field, `text`, holds these strings."""
    return [Text("text", item, value) for item, value in enumerate(strings)]


def title_among(texts: Sequence[Text]) -> Text | None:
    """The likely title, or None. Only each field's first string counts, and only if it is short.

    A field named like a title wins. Otherwise, if two or more fields have text, the shortest does.
    """
    firsts = [text for text in texts if not text.item]
    named = [text for text in firsts if TITLE_NAME.search(text.field)]
    shortest = sorted(firsts, key=lambda text: len(text.value))[: len(firsts) > 1]
    return next(
        (text for text in (*named, *shortest) if len(text.value) <= _MAX_TITLE_CHARACTERS), None
    )


def characters(texts: Sequence[Text]) -> int:
    return sum(len(text.value) for text in texts)


def text_hash(texts: Sequence[Text]) -> str:
    """A hash that changes when any string of a document changes or moves."""
    digest = xxhash.xxh3_64()
    for field, item, value in texts:
        digest.update(f"{field}\0{item}\0{len(value)}\0{value}".encode(errors="surrogatepass"))
    return digest.hexdigest()
