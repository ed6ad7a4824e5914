"""SQL conditions for a selection."""

import re
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

from ucphrase_index._analysis.searching import parts_of, searched_words
from ucphrase_index._base.errors import UsageError
from ucphrase_index._stores.base import OPERATORS, Clause, Mentioning, Selection, choices_of
from ucphrase_index._stores.embedded import full_text
from ucphrase_index._stores.embedded.database import placeholders
from ucphrase_index._stores.embedded.full_text import BITS

FIELD_IDS = "(SELECT id FROM fields WHERE path = ?)"


class Condition(NamedTuple):
    """A WHERE clause over `documents AS d`."""

    sql: str
    values: tuple[Any, ...]

    def also(self, sql: str, *values: Any) -> "Condition":
        return Condition(f"{self.sql} AND {sql}", (*self.values, *values))

    def having(self, path: str, test: str, *values: Any) -> "Condition":
        terms = f"terms WHERE row = d.row AND field_id IN {FIELD_IDS} AND {test}"
        return self.also(f"EXISTS (SELECT * FROM {terms})", path, *values)

    def matching(self, *choice: Clause) -> "Condition":
        """Adds the test that any of the clauses matches. An excluded clause is passed alone."""
        found = list(map(_rows_matching, choice))
        rows = " UNION ".join(match.sql for match in found)
        test = "NOT IN" if choice[0].is_excluded else "IN"
        return self.also(f"d.row {test} ({rows})", *(v for match in found for v in match.values))


def selected(selection: Selection) -> Condition:
    ids = (
        "(SELECT id FROM indices WHERE name "
        f"{'= ?' if len(selection.within) == 1 else 'IN ' + placeholders(selection.within)})"
    )
    condition = Condition(
        f"d.index_id {'=' if len(selection.within) == 1 else 'IN'} {ids}", selection.within
    )
    for query in filter(None, (selection.query, selection.scope)):
        condition = reduce(Condition.matching, _as_written(query), condition)
    if selection.excluding:
        inside = reduce(Condition.matching, _as_written(selection.excluding), Condition("1", ()))
        condition = condition.also(f"NOT ({inside.sql})", *inside.values)
    excluded = [[clause] for clause in selection.clauses if clause.is_excluded]
    for choice in choices_of(selection.clauses) + excluded:
        condition = condition.matching(*choice)
    if selection.ranking and not selection.clauses:
        found = matches(selection.ranking.clauses_of(selection.ranking.text))
        condition = condition.also(
            f"d.row IN (SELECT rowid >> {BITS} FROM {found.sql})", *found.values
        )
    holding = f"d.row IN (SELECT row FROM postings WHERE field_id IN {FIELD_IDS} AND value = ?)"
    for path, key in selection.having:
        condition = (
            condition.having(path, "1") if key is None else condition.also(holding, path, key)
        )
    if selection.ids:
        condition = condition.also(f"d.id IN {placeholders(selection.ids)}", *selection.ids)
    if dates := selection.dates:
        between, bounds = "value >= ? AND value < ?", (dates.start or "", dates.end or "~")
        if selection.having:  # A facet filter leaves few documents, so look up each one's date.
            condition = condition.having(dates.field, between, *bounds)
        else:
            dated = f"SELECT row FROM postings WHERE field_id IN {FIELD_IDS} AND {between}"
            condition = condition.also(f"d.row IN ({dated})", dates.field, *bounds)
    if selection.enriched:
        condition = condition.having(f"{selection.enriched}.text_hash", "1")
    if mentioning := selection.mentioning:
        condition = _mentioning(condition, mentioning)
    number, parts = selection.part
    return condition.also("d.row % ? = ?", parts, number) if parts > 1 else condition


def _mentioning(condition: Condition, mentioning: Mentioning) -> Condition:
    each = (
        " AND ".join(f'"{word[: max(3, len(word) - 1)]}"*' for word in words if len(word) > 2)
        or " OR ".join(f'"{word}" OR "{word}s"' for word in words[:1])
        for words in map(searched_words, mentioning.keys)
    )
    in_text = " OR ".join(f"({words})" for words in each if words) or '""'
    keys = placeholders(mentioning.keys)
    in_facet = f"postings WHERE field_id IN {FIELD_IDS} AND value IN {keys}"
    rows = f"SELECT rowid >> {BITS} FROM words(?) UNION SELECT row FROM {in_facet}"
    return condition.also(f"d.row IN ({rows})", in_text, mentioning.facet, *mentioning.keys)


def _rows_matching(clause: Clause) -> Condition:
    """Returns a SELECT of the rows of the documents that match."""
    found = matches([clause])
    rows = f"SELECT rowid >> {BITS} FROM {found.sql}"
    if not clause.signed:
        return Condition(rows, found.values)
    path, word = clause.signed
    has_word = "instr(' ' || value || ' ', ?)"
    keyed = f"SELECT row FROM postings WHERE field_id IN {FIELD_IDS} AND {has_word}"
    return Condition(
        f"SELECT * FROM ({rows} INTERSECT {keyed})", (*found.values, path, f" {word} ")
    )


def matches(clauses: Sequence[Clause]) -> Condition:
    """Returns what follows FROM, for the full-text rows that match any of the clauses."""
    expression = " OR ".join(map(full_text.expression, clauses))
    if not all(clause.fields for clause in clauses):
        return Condition("words(?)", (expression,))
    paths = {path for clause in clauses for path in clause.fields}
    fields = f"(SELECT id FROM fields WHERE path IN {placeholders(paths)})"
    return Condition(f"words(?) WHERE rowid & {2**BITS - 1} IN {fields}", (expression, *paths))


def _as_written(query: str) -> list[Clause]:
    """Parses a job's `query` or `scope`, whose words match in any field without inflection."""
    unquoted = re.sub('"[^"]*"', "", query)
    if unquoted.lstrip().startswith("{") or OPERATORS.search(unquoted):
        raise UsageError(
            "The embedded store's `query` and `scope` take words and quoted phrases. "
            "Fields, operators and JSON need a cluster (`url`)."
        )
    parts = ((part, searched_words(part.text)) for part in parts_of(query))
    clauses = [Clause("", tuple(zip(words)), part.is_prefix) for part, words in parts if words]
    return clauses or [Clause("", (("",),))]
