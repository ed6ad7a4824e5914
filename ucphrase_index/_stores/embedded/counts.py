"""Exact document counts from the embedded store's terms."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, groupby
from operator import itemgetter

from ucphrase_index._base.parallel import batches
from ucphrase_index._stores.base import Dates, IndexInfo, Selection, Timeline
from ucphrase_index._stores.embedded.database import Database, marks
from ucphrase_index._stores.embedded.queries import FIELD_IDS, Condition, selected

_FEW = 0.25  # Below this share of an index, looking each document up beats reading every term.
_LEADERS, _FEW_FOR_LEADERS, _LIKELY = 300, 0.25, 0.7
_COUNT, _BY_VALUE = "SELECT value, count(*) FROM", "terms INDEXED BY terms_by_value"


class EmbeddedCounts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._leaders = lru_cache(64)(self._find_leaders)

    def of(self, selection: Selection, path: str, phrases: Sequence[str]) -> dict[str, int]:
        counts: dict[str, int] = {}
        for part in batches(phrases, 500):
            terms = self._of(selection, path, f"value IN {marks(part)}", *part)
            counts |= dict(self._database.read(f"{_COUNT} {terms.sql} GROUP BY 1", *terms.values))
        return counts

    def _of(self, selection: Selection, path: str, test: str, *values: str) -> Condition:
        """The selection's terms that pass `test`. Only an index is read, and no document."""
        whole, condition = _whole(selection), selected(selection)
        found = Condition(f"{_BY_VALUE} WHERE {self._field(whole, path).sql} AND {test}", values)
        rows = f"+row IN (SELECT d.row FROM documents d WHERE {condition.sql})"
        return found if condition == whole else found.also(rows, *condition.values)

    def frequent(self, selection: Selection, path: str, least: int) -> dict[str, int]:
        condition, whole = selected(selection), _whole(selection)
        is_few = self.documents(condition) < _FEW * self.documents(whole)
        terms = _terms(self._field(whole, path), condition, is_few)
        return dict(self._database.read(f"{terms.sql} HAVING count(*) >= ?", *terms.values, least))

    def together(
        self, selection: Selection, path: str, phrases: Sequence[str]
    ) -> dict[tuple[str, str], int]:
        condition = selected(selection)
        select = f"SELECT t.row, t.value {_holding(phrases, '')} AND {condition.sql}"
        rows = sorted(self._database.read(select, path, *phrases, *condition.values))
        each = ([value for _, value in own] for _, own in groupby(rows, itemgetter(0)))
        return Counter(pair for values in each for pair in combinations(values, 2))

    def commonest(
        self, selection: Selection, condition: Condition, matched: int, path: str, size: int
    ) -> list[tuple[str, int]]:
        """The terms at `path` that most of the `matched` documents of `condition` hold."""
        whole = _whole(selection)
        field, documents = self._field(whole, path), self.documents(whole)
        if matched >= _FEW_FOR_LEADERS * documents and size < _LEADERS:
            leaders = self._leaders(field, self._database.version())
            if matched == documents or not leaders:
                return leaders[:size]
            # Only those that are likely to be among the commonest here too are counted at first.
            least = _LIKELY * leaders[: size + 1][-1][1] * matched / documents
            likely = [value for value, count in leaders[:-1] if count >= least]
            among = Condition(f"{field.sql} AND value IN {marks(likely)}", tuple(likely))
            found = self._top(_terms(among, condition, False), size)
            if len(found) == size and found[-1][1] > leaders[len(likely)][1]:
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
        dates, undated = selection.dates, replace(selection, dates=None)
        assert dates
        bounds = dates.start or "", dates.end or "~"
        days = self._of(undated, dates.field, "value >= ? AND value < ?", *bounds)
        rows = self._database.read(f"{_COUNT} {days.sql} GROUP BY 1", *days.values)
        periods = Counter[str]()
        for day, count in rows:
            periods[day[:width]] += count
        return Timeline(dict(periods), rows[0][0] if rows else None)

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
    if documents is None:
        return Condition(f"{_COUNT} terms WHERE {terms.sql} GROUP BY value", terms.values)
    rows = f"(SELECT d.row FROM documents d WHERE {documents.sql})"
    if is_few:
        source = f"{rows} r CROSS JOIN terms t ON t.row = r.row WHERE {terms.sql} GROUP BY +value"
    else:
        source = f"{_BY_VALUE} WHERE +row IN {rows} AND {terms.sql} GROUP BY value"
    return Condition(f"{_COUNT} {source}", (*documents.values, *terms.values))
