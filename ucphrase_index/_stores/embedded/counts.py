"""Exact document counts from the embedded store's terms."""

from collections.abc import Sequence

from ucphrase_index._parallel import batches
from ucphrase_index._stores.base import Dates, IndexInfo, Selection, Timeline
from ucphrase_index._stores.embedded.database import Database, marks
from ucphrase_index._stores.embedded.queries import FIELD_IDS, Condition, selected

_FEW = 0.25  # Below this share of an index, looking each document up beats reading every term.


class EmbeddedCounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, selection: Selection, target: str, phrases: Sequence[str]) -> dict[str, int]:
        condition = selected(selection)
        counts: dict[str, int] = {}
        for part in batches(phrases, 500):
            select = f"SELECT t.value, count(*) {_holding(part, '')} AND {condition.sql} GROUP BY 1"
            counts |= dict(
                self._database.read(select, f"{target}.phrases", *part, *condition.values)
            )
        return counts

    def frequent(self, selection: Selection, target: str, least: int) -> dict[str, int]:
        terms = self.terms(selection, selected(selection), f"{target}.phrases")
        return dict(self._database.read(f"{terms.sql} HAVING count(*) >= ?", *terms.values, least))

    def terms(self, selection: Selection, condition: Condition, path: str) -> Condition:
        """A statement that counts the terms at `path` of the documents that meet `condition`."""
        whole = selected(Selection(selection.index, selection.within))
        select = "SELECT value, count(*) FROM"
        ids = [
            str(id_)
            for (id_,) in self._database.read(
                f"SELECT id FROM fields d WHERE path = ? AND {whole.sql}", path, *whole.values
            )
        ]
        own = f"field_id IN ({', '.join(ids)})"
        if condition == whole:
            return Condition(f"{select} terms WHERE {own} GROUP BY value", ())
        rows = f"(SELECT d.row FROM documents d WHERE {condition.sql})"
        if self.documents(condition) < _FEW * self.documents(whole):
            source = f"{rows} r CROSS JOIN terms t ON t.row = r.row WHERE {own} GROUP BY +value"
        else:
            source = (
                f"terms INDEXED BY terms_by_value WHERE {own} AND +row IN {rows} GROUP BY value"
            )
        return Condition(f"{select} {source}", condition.values)

    def documents(self, condition: Condition) -> int:
        count = f"SELECT count(*) FROM documents d WHERE {condition.sql}"
        return int(self._database.read(count, *condition.values)[0][0])

    def dates(self, selection: Selection, indices: Sequence[IndexInfo], field: str) -> Dates:
        return Dates(field)

    def timeline(self, selection: Selection, width: int) -> Timeline:
        assert selection.dates
        condition = selected(selection)
        rows = self._database.read(
            f"""SELECT substr(value, 1, {width}), count(*), min(value)
                FROM terms t CROSS JOIN documents d ON d.row = t.row
                WHERE field_id IN {FIELD_IDS} AND {condition.sql} GROUP BY 1""",
            *(selection.dates.field, *condition.values),
        )
        return Timeline({period: count for period, count, _ in rows}, rows[0][2] if rows else None)

    def timelines(
        self, selection: Selection, width: int, target: str, phrases: Sequence[str]
    ) -> dict[str, Timeline]:
        assert selection.dates
        condition = selected(selection)
        found: dict[str, Timeline] = {}
        dated = f"CROSS JOIN terms day ON day.row = t.row AND day.field_id IN {FIELD_IDS}"
        for part in batches(phrases, 500):
            for phrase, period, count, first in self._database.read(
                f"""SELECT t.value, substr(day.value, 1, {width}), count(*), min(day.value)
                    {_holding(part, dated)} AND {condition.sql} GROUP BY 1, 2""",
                *(selection.dates.field, f"{target}.phrases", *part, *condition.values),
            ):
                found.setdefault(phrase, Timeline({}, first)).documents[period] = count
        return found


def _holding(phrases: Sequence[str], join: str) -> str:
    return f"""FROM terms t CROSS JOIN documents d ON d.row = t.row {join}
        WHERE t.field_id IN {FIELD_IDS} AND t.value IN {marks(phrases)}"""
