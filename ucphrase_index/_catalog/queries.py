"""Turns what a person typed into clauses, for the fields and the language of one collection."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ucphrase_index._analysis.searching import inflections, parts_of, searched_words
from ucphrase_index._base.errors import UsageError
from ucphrase_index._stores.base import Clause

if TYPE_CHECKING:
    from ucphrase_index._catalog.collection import Collection

_INFLECTED, _MOST_WORDS = 3, 100  # The last so many words of a phrase; and of a whole query.
_ANY_FIELD = "*"
# The rest of a cluster's query string syntax: groups, ranges, fuzziness, boosts and wildcards.
_SYNTAX = re.compile(r"^\s*\{|[()\[\]~^<>]|&&|\|\||(?<!\S)[+!/]\w|[*?]\w")


def clauses_of(collection: "Collection", query: str) -> tuple[Clause, ...]:
    """A word or a phrase is looked for in the tagged fields, unless it names another."""
    clauses = tuple(_clauses(collection, query))
    if sum(len(clause.words) for clause in clauses) > _MOST_WORDS:
        raise UsageError(f"A search may have {_MOST_WORDS} words. Use fewer.")
    # Signs alone find nothing, as they would in any search engine.
    return clauses or (Clause("\u2063", (("\u2063\u2063",),)),) * bool(query.strip(" *"))


def has_cluster_syntax(collection: "Collection", query: str) -> bool:
    """Whether it needs more than words, phrases, prefixes, operators and the names of fields."""
    plain = re.sub(r"(?<![^\s-])\*:", "", re.sub('"[^"]*"', "x", query))
    return bool(_SYNTAX.search(plain) or _unknown_fields(collection, query))


def caveat_of(collection: "Collection", query: str) -> str | None:
    """A sentence on whatever in a search looks like syntax, but is read as plain words."""
    if unknown := _unknown_fields(collection, query):
        return f"There is no field '{unknown[0]}', so that is read as a word."
    unquoted = re.sub('"[^"]*"', "", query)
    if "(" in unquoted and re.search(r"\b(?:OR|AND|NOT)\b", unquoted):
        return "Brackets are not read. OR joins the two words beside it, and NOT takes one word."
    return None


def _unknown_fields(collection: "Collection", query: str) -> list[str]:
    return [own.field for own in parts_of(query) if own.field and not _named(collection, own.field)]


def _clauses(collection: "Collection", query: str) -> Iterator[Clause]:
    texts = collection.text_fields
    for field, text, is_prefix, *logic in parts_of(query):
        if not (fields := _named(collection, field)):
            text = f"{field}:{text}" if field else text
            fields = tuple(_within(collection.fields, texts)) or texts
        if not (words := searched_words(text)):
            continue
        lexicon, fixed = collection.splitter.lexicon, len(words) - _INFLECTED
        forms = tuple(
            (word,)
            if n < fixed or (is_prefix and n == len(words) - 1)
            else inflections(word, lexicon)
            for n, word in enumerate(words)
        )
        plain = tuple(
            path
            for path in fields
            if {info.fields.get(path, "text") for info in collection.indices} == {"text"}
        )
        allowed = plain and collection.store.allows_patterns(collection.selection, plain[0])
        yield Clause(text, forms, is_prefix, fields, plain if allowed else (), *logic)


def _named(collection: "Collection", field: str | None) -> tuple[str, ...]:
    if not field:
        return ()
    if field == _ANY_FIELD:
        return collection.text_fields
    kinds = {k: v for info in collection.indices for k, v in info.fields.items() if v != "object"}
    own = (path for path in kinds if path.partition(".")[0] != collection.target)
    return tuple(_within([field], sorted(own)))


def _within(names: Sequence[str], paths: Sequence[str]) -> Iterator[str]:
    """The `paths` that are one of `names`, or inside one."""
    starts = tuple(map(_as_typed, names))
    return (path for path in paths if _as_typed(path).startswith(starts))


def _as_typed(path: str) -> str:
    """A query has an underscore for each space in a field's name."""
    return f"{path.casefold().replace(' ', '_')}."
