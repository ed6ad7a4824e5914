"""SQL conditions for a selection and a search."""

import re
from typing import Any, NamedTuple

from ucphrase_index._base.errors import UsageError
from ucphrase_index._stores.base import OPERATORS, Mentioning, Search, Selection
from ucphrase_index._stores.embedded.database import marks

FIELD_IDS = "(SELECT id FROM fields WHERE path = ?)"
_TERM = re.compile(r'"([^"]*)"|([^\s"]+)')


class Condition(NamedTuple):
    """A WHERE clause over `documents AS d`."""

    sql: str
    values: tuple[Any, ...]

    def also(self, sql: str, *values: Any) -> "Condition":
        return Condition(f"{self.sql} AND {sql}", (*self.values, *values))

    def having(self, path: str, test: str, *values: Any) -> "Condition":
        terms = f"terms WHERE row = d.row AND field_id IN {FIELD_IDS} AND {test}"
        return self.also(f"EXISTS (SELECT * FROM {terms})", path, *values)

    def matching(self, text: str) -> "Condition":
        return self.also("d.row IN (SELECT rowid FROM texts(?))", match_expression(text))


def selected(selection: Selection) -> Condition:
    ids = (
        "(SELECT id FROM indices WHERE name "
        f"{'= ?' if len(selection.within) == 1 else 'IN ' + marks(selection.within)})"
    )
    condition = Condition(
        f"d.index_id {'=' if len(selection.within) == 1 else 'IN'} {ids}", selection.within
    )
    for query in filter(None, (selection.query, selection.scope)):
        unquoted = re.sub('"[^"]*"', "", query)
        if unquoted.lstrip().startswith("{") or OPERATORS.search(unquoted):
            raise UsageError(
                "The embedded store's `query` and `scope` take words and quoted phrases. "
                "Fields, operators and JSON need a cluster (`url`)."
            )
        condition = condition.matching(query)
    if dates := selection.dates:
        between = "value >= ? AND value < ?"
        condition = condition.having(dates.field, between, dates.start or "", dates.end or "~")
    if selection.enriched:
        condition = condition.having(f"{selection.enriched}.text_hash", "1")
    if mentioning := selection.mentioning:
        condition = _mentioning(condition, mentioning)
    number, parts = selection.part
    return condition.also("d.row % ? = ?", parts, number) if parts > 1 else condition


def _mentioning(condition: Condition, mentioning: Mentioning) -> Condition:
    each = (
        " AND ".join(f'"{stem}"*' if stem else f'("{w}" OR "{w}s")' for w, stem in words)
        for words in mentioning.stems()
    )
    in_text = " OR ".join(f"({words})" for words in each) or '""'
    in_facet = f"terms WHERE field_id IN {FIELD_IDS} AND value IN {marks(mentioning.keys)}"
    rows = f"SELECT rowid FROM texts(?) UNION SELECT row FROM {in_facet}"
    return condition.also(f"d.row IN ({rows})", in_text, mentioning.facet, *mentioning.keys)


def filtered(selection: Selection, search: Search) -> Condition:
    """All of a search but its text."""
    condition = selected(selection)
    holding = f"d.row IN (SELECT row FROM terms WHERE field_id IN {FIELD_IDS} AND value = ?)"
    for path, key in search.filters():
        condition = condition.also(holding, path, key)
    for name, typed in search.typed:
        path = f"{search.target}.types.{name}"
        is_any = typed is None
        condition = condition.having(path, "1") if is_any else condition.also(holding, path, typed)
    return condition


def match_expression(text: str) -> str:
    """Words, "quoted phrases" and prefix* terms, all required. Nothing else is syntax."""
    terms = [
        f'"{phrase or word}"' + "*" * word.endswith("*")
        for phrase, word in _TERM.findall(text.replace("\0", " "))
        if any(map(str.isalnum, phrase or word))
    ]
    return " ".join(terms) or '""'
