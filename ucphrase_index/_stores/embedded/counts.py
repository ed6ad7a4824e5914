"""Exact document counts from the embedded store's terms."""

from collections.abc import Sequence
from functools import lru_cache

from ucphrase_index._base.parallel import batches
from ucphrase_index._stores.base import Dates, IndexInfo, Selection, Timeline
from ucphrase_index._stores.embedded.database import Database, marks
from ucphrase_index._stores.embedded.queries import FIELD_IDS, Condition, selected

_FEW = 0.25  # Below this share of an index, looking each document up beats reading every term.
_LEADERS, _FEW_FOR_LEADERS = 300, 0.05


class EmbeddedCounts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._leaders = lru_cache(64)(self._find_leaders)

    def of(self, selection: Selection, path: str, phrases: Sequence[str]) -> dict[str, int]:
        condition = selected(selection)
        counts: dict[str, int] = {}
        for part in batches(phrases, 500):
            select = f"SELECT t.value, count(*) {_holding(part, '')} AND {condition.sql} GROUP BY 1"
            counts |= dict(self._database.read(select, path, *part, *condition.values))
        return counts

    def frequent(self, selection: Selection, path: str, least: int) -> dict[str, int]:
        condition, whole = selected(selection), _whole(selection)
        is_few = self.documents(condition) < _FEW * self.documents(whole)
        terms = _terms(self._field(whole, path), condition, is_few)
        return dict(self._database.read(f"{terms.sql} HAVING count(*) >= ?", *terms.values, least))

    def commonest(
        self, selection: Selection, condition: Condition, matched: int, path: str, size: int
    ) -> list[tuple[str, int]]:
        """The terms at `path` that most of the `matched` documents of `condition` hold."""
        whole = _whole(selection)
        field, documents = self._field(whole, path), self.documents(whole)
        if matched >= _FEW_FOR_LEADERS * documents and size <= _LEADERS:
            version = tuple(self._database.read("SELECT id, seq FROM indices"))
            leaders = self._leaders(field, version)
            if matched == documents:
                return leaders[:size]
            among = Condition(f"{field.sql} AND value IN {marks(leaders)}", tuple(dict(leaders)))
            found = self._top(_terms(among, condition, False), size)
            # No other term is in more documents of the whole index than the last leader.
            if len(leaders) < _LEADERS or (len(found) == size and found[-1][1] > leaders[-1][1]):
                return found
        return self._top(_terms(field, condition, matched < _FEW * documents), size)

    def _find_leaders(self, field: Condition, _version: object) -> list[tuple[str, int]]:
        return self._top(_terms(field, None, False), _LEADERS)

    def _top(self, terms: Condition, size: int) -> list[tuple[str, int]]:
        return self._database.read(
            f"{terms.sql} ORDER BY 2 DESC, value LIMIT ?", *terms.values, size
        )

    def _field(self, whole: Condition, path: str) -> Condition:
        select = f"SELECT id FROM fields d WHERE path = ? AND {whole.sql}"
        ids = (str(id_) for (id_,) in self._database.read(select, path, *whole.values))
        return Condition(f"field_id IN ({', '.join(ids)})", ())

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
        self, selection: Selection, width: int, path: str, phrases: Sequence[str]
    ) -> dict[str, Timeline]:
        assert selection.dates
        condition = selected(selection)
        found: dict[str, Timeline] = {}
        dated = f"CROSS JOIN terms day ON day.row = t.row AND day.field_id IN {FIELD_IDS}"
        for part in batches(phrases, 500):
            for phrase, period, count, first in self._database.read(
                f"""SELECT t.value, substr(day.value, 1, {width}), count(*), min(day.value)
                    {_holding(part, dated)} AND {condition.sql} GROUP BY 1, 2""",
                *(selection.dates.field, path, *part, *condition.values),
            ):
                found.setdefault(phrase, Timeline({}, first)).documents[period] = count
        return found


def _holding(phrases: Sequence[str], join: str) -> str:
    return f"""FROM terms t CROSS JOIN documents d ON d.row = t.row {join}
        WHERE t.field_id IN {FIELD_IDS} AND t.value IN {marks(phrases)}"""


def _whole(selection: Selection) -> Condition:
    return selected(Selection(selection.index, selection.within))


def _terms(terms: Condition, documents: Condition | None, is_few: bool) -> Condition:
    """A statement that counts the documents that hold each term."""
    select = "SELECT value, count(*) FROM"
    if documents is None:
        return Condition(f"{select} terms WHERE {terms.sql} GROUP BY value", terms.values)
    rows = f"(SELECT d.row FROM documents d WHERE {documents.sql})"
    if is_few:
        source = f"{rows} r CROSS JOIN terms t ON t.row = r.row WHERE {terms.sql} GROUP BY +value"
    else:
        source = (
            f"terms INDEXED BY terms_by_value WHERE +row IN {rows} AND {terms.sql} GROUP BY value"
        )
    return Condition(f"{select} {source}", (*documents.values, *terms.values))
