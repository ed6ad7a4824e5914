"""Turns what a person typed into clauses, for the fields and the language of one collection."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from ucphrase_index._analysis.searching import QueryPart, inflections, parts_of, searched_words
from ucphrase_index._base.errors import UsageError
from ucphrase_index._stores.base import Clause

if TYPE_CHECKING:
    from ucphrase_index._catalog.collection import Collection

_MAX_SPELLINGS = 500  # Of a phrase, by all the combinations of its words' forms.
_SIGNED_NAME = re.compile(r"\b[a-z]+\d*(?:\+\+|#)(?![\w#+])")  # Such as C++ or F#.
_MAX_QUERY_WORDS = 100
_MAX_ALTERNATIVES = 40  # With more, and the ranking's own clauses, a server may refuse the query.
_ANY_FIELD = "*"
_MATCH_NONE = Clause("\u2063", (("\u2063\u2063",),))  # No word is made of invisible separators.
# The rest of a cluster's query string syntax: groups, ranges, fuzziness, boosts and wildcards.
_SYNTAX = re.compile(r"^\s*\{|[()\[\]~^<>]|&&|\|\||(?<!\S)[+!/]\w|[*?]\w")


def clauses_of(collection: "Collection", query: str) -> tuple[Clause, ...]:
    """Parses a query. A clause that names no field searches the tagged fields."""
    clauses = tuple(_clauses(collection, parts_of(query)))
    if sum(len(clause.words) for clause in clauses) > _MAX_QUERY_WORDS:
        raise UsageError(f"A search may have {_MAX_QUERY_WORDS} words. Use fewer.")
    if not clauses and query.strip(" *"):  # A query of only punctuation finds nothing.
        return (_MATCH_NONE,)
    return clauses


def has_cluster_syntax(collection: "Collection", query: str) -> bool:
    """Whether the query uses more than words, phrases, prefixes, operators and field names."""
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
    return [
        part.field
        for part in parts_of(query)
        if part.field and not _fields_named(collection, part.field)
    ]


def searched_fields(collection: "Collection") -> tuple[str, ...]:
    """The fields that are searched when a query names none: the tagged ones."""
    texts = collection.text_fields
    return tuple(_within(collection.fields, texts)) or texts


def any_word_clauses(collection: "Collection", text: str) -> tuple[Clause, ...]:
    """A clause for each word of `text`, which is read as plain words with no syntax."""
    fields = searched_fields(collection)
    return tuple(
        Clause(forms[0], (forms,), fields=fields, is_alternative=True)
        for forms in _inflected(collection, text)
    ) or (_MATCH_NONE,)


def alternatives_of(collection: "Collection", text: str) -> tuple[Clause, ...]:
    """The words of `text` as word search reads them, joined by OR. A very long text has none."""
    words = [
        word
        for typed in text.split()
        for word in (
            [typed] if len(searched_words(typed)) == 1 else searched_words(typed)  # Keeps "C++".
        )
    ]
    if len(set(words)) > _MAX_ALTERNATIVES:
        return ()
    parts = (QueryPart(None, word, False, True, False) for word in dict.fromkeys(words))
    return tuple(_clauses(collection, parts))


def _clauses(collection: "Collection", parts: Iterable[QueryPart]) -> Iterator[Clause]:
    for field, text, is_prefix, is_alternative, is_excluded in parts:
        if not (fields := _fields_named(collection, field)):
            text, fields = f"{field}:{text}" if field else text, searched_fields(collection)
        if not (forms := _inflected(collection, text)):
            continue
        if is_prefix:
            forms[-1] = forms[-1][:1]
        for place in range(len(forms)):  # A phrase's last words keep the most forms.
            if math.prod(map(len, forms)) > _MAX_SPELLINGS:
                forms[place] = forms[place][:1]
        plain = tuple(
            path
            for path in fields
            if {info.fields.get(path, "text") for info in collection.indices} == {"text"}
        )
        allowed = plain and collection.store.allows_patterns(collection.selection, plain[0])
        name = _SIGNED_NAME.search(text.lower())
        is_tagged = collection.settings and set(fields) <= set(searched_fields(collection))
        signed = (collection.path(), name[0]) if name and is_tagged else None
        logic = is_alternative, is_excluded
        yield Clause(
            text, tuple(forms), is_prefix, fields, plain if allowed else (), *logic, signed
        )


def _inflected(collection: "Collection", text: str) -> list[tuple[str, ...]]:
    """The forms of each word of `text`, in all of the index's languages."""
    written = {
        searched_words(w)[0]: w for w in re.findall(r"[^\W\d_]+", text.lower()) if searched_words(w)
    }
    return [inflections(w, collection.lexicons, written.get(w, "")) for w in searched_words(text)]


def _fields_named(collection: "Collection", field: str | None) -> tuple[str, ...]:
    if not field:
        return ()
    if field == _ANY_FIELD:
        return collection.text_fields
    kinds = {k: v for info in collection.indices for k, v in info.fields.items() if v != "object"}
    user_paths = (path for path in kinds if path.partition(".")[0] != collection.target)
    return tuple(_within([field], sorted(user_paths)))


def _within(names: Sequence[str], paths: Sequence[str]) -> Iterator[str]:
    """Yields the `paths` that are among `names` or inside one, as `author.name` is in `author`."""
    starts = tuple(map(_as_typed, names))
    return (path for path in paths if _as_typed(path).startswith(starts))


def _as_typed(path: str) -> str:
    """A query has an underscore for each space in a field's name."""
    return f"{path.casefold().replace(' ', '_')}."
