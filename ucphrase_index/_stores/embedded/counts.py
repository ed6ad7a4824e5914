"""Exact document counts from the embedded store's terms."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, groupby
from operator import itemgetter
from typing import Any

from ucphrase_index._base.parallel import batches
from ucphrase_index._stores.base import Dates, IndexInfo, Selection, Timeline
from ucphrase_index._stores.embedded.database import Database, placeholders
from ucphrase_index._stores.embedded.queries import FIELD_IDS, Condition, selected

# When less than this share of an index is selected, looking up each document's terms is faster
# than scanning all terms.
_MAX_LOOKUP_SHARE = 0.25
_CACHED_TOP_TERMS = 300  # How many of a facet's most frequent terms in the whole index are cached.
_MIN_SHARE_FOR_CACHE = 0.25  # The share of the index that a search must match to use that cache.
# A cached term is a candidate if its count is at least this share of the count needed to be listed.
_CANDIDATE_MARGIN = 0.7
_COUNT = "SELECT value, count(*) FROM"


class EmbeddedCounts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._overall_top = lru_cache(64)(self._find_overall_top)
        self._cached_read = lru_cache(64)(lambda query, _: database.read(query.sql, *query.values))

    def of(self, selection: Selection, path: str, phrases: Sequence[str]) -> dict[str, int]:
        counts: dict[str, int] = {}
        for part in batches(phrases, 500):
            terms = self._of(selection, path, f"value IN {placeholders(part)}", *part)
            counts |= dict(self._database.read(f"{_COUNT} {terms.sql} GROUP BY 1", *terms.values))
        return counts

    def _of(self, selection: Selection, path: str, test: str, *values: str) -> Condition:
        """Returns what follows FROM, for the selection's terms that pass the SQL `test`."""
        whole, condition = _whole(selection), selected(selection)
        found = Condition(f"postings WHERE {self._field(whole, path).sql} AND {test}", values)
        rows = f"+row IN (SELECT d.row FROM documents d WHERE {condition.sql})"
        return found if condition == whole else found.also(rows, *condition.values)

    def frequent(self, selection: Selection, path: str, min_docs: int) -> dict[str, int]:
        condition, whole = selected(selection), _whole(selection)
        is_few = self.documents(condition) < _MAX_LOOKUP_SHARE * self.documents(whole)
        terms = _terms(self._field(whole, path), condition, is_few)
        return dict(
            self._database.read(f"{terms.sql} HAVING count(*) >= ?", *terms.values, min_docs)
        )

    def together(
        self, selection: Selection, path: str, phrases: Sequence[str]
    ) -> dict[tuple[str, str], int]:
        condition = selected(selection)
        select = f"SELECT t.row, t.value {_from_terms(phrases)} AND {condition.sql}"
        rows = sorted(self._database.read(select, path, *phrases, *condition.values))
        each = ([value for _, value in group] for _, group in groupby(rows, itemgetter(0)))
        return Counter(pair for values in each for pair in combinations(values, 2))

    def top_terms(
        self, selection: Selection, condition: Condition, matched: int, path: str, size: int
    ) -> list[tuple[str, int]]:
        """Returns the `size` most frequent terms at `path` in the documents of `condition`.

        `matched` is the number of those documents.
        """
        whole = _whole(selection)
        field, documents = self._field(whole, path), self.documents(whole)
        if matched >= _MIN_SHARE_FOR_CACHE * documents and size < _CACHED_TOP_TERMS:
            overall = self._overall_top(field, self._database.version())
            if matched == documents or not overall:
                return overall[:size]
            # Count the likely candidates first. The result is exact if its last term beats the
            # whole-index count of the best term that was left out.
            min_count = _CANDIDATE_MARGIN * overall[: size + 1][-1][1] * matched / documents
            likely = [value for value, count in overall[:-1] if count >= min_count]
            among = Condition(f"{field.sql} AND value IN {placeholders(likely)}", tuple(likely))
            found = self._top(_terms(among, condition, False), size)
            if len(found) == size and found[-1][1] > overall[len(likely)][1]:
                return found
        return self._top(_terms(field, condition, matched < _MAX_LOOKUP_SHARE * documents), size)

    def _find_overall_top(self, field: Condition, _version: object) -> list[tuple[str, int]]:
        return self._top(_terms(field, None, False), _CACHED_TOP_TERMS)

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
        return int(self._read_once(Condition(count, condition.values))[0][0])

    def _read_once(self, query: Condition) -> list[Any]:
        """Reuses the result until the file is written to, as pages repeat the same counts."""
        return self._cached_read(query, self._database.version())

    def dates(self, selection: Selection, indices: Sequence[IndexInfo], field: str) -> Dates:
        return Dates(field)

    def timeline(self, selection: Selection, width: int) -> Timeline:
        dates, undated = selection.dates, replace(selection, dates=None)
        assert dates
        bounds = dates.start or "", dates.end or "~"
        days = self._of(undated, dates.field, "value >= ? AND value < ?", *bounds)
        rows = self._read_once(Condition(f"{_COUNT} {days.sql} GROUP BY 1", days.values))
        periods = Counter[str]()
        for day, count in rows:
            periods[day[:width]] += count
        return Timeline(dict(periods), rows[0][0] if rows else None)

    def timelines(
        self, selection: Selection, width: int, path: str, phrases: Sequence[str]
    ) -> dict[str, Timeline]:
        assert selection.dates
        dates, found = selection.dates, dict[str, Timeline]()
        # A document that has a term at `path` is enriched, so that need not be tested.
        others = replace(selection, dates=None, enriched=None)
        day = self._field(_whole(selection), dates.field)
        for part in batches(phrases, 500):
            terms = self._of(others, path, f"value IN {placeholders(part)}", *part)
            for phrase, period, count, first in self._database.read(
                f"""SELECT t.value, substr(day.value, 1, {width}), count(*), min(day.value)
                    FROM (SELECT row, value FROM {terms.sql}) t
                    CROSS JOIN terms day ON day.row = t.row AND day.{day.sql}
                    WHERE +day.value >= ? AND +day.value < ? GROUP BY 1, 2""",
                *(*terms.values, dates.start or "", dates.end or "~"),
            ):
                found.setdefault(phrase, Timeline({}, first)).documents[period] = count
        return found


def _from_terms(phrases: Sequence[str]) -> str:
    """Returns FROM and WHERE clauses whose parameters are a facet's path and `phrases`."""
    return f"""FROM postings t CROSS JOIN documents d ON d.row = t.row
        WHERE t.field_id IN {FIELD_IDS} AND t.value IN {placeholders(phrases)}"""


def _whole(selection: Selection) -> Condition:
    """Returns the condition for all documents of the selection's indices, with no filter."""
    return selected(Selection(selection.index, selection.within))


def _terms(terms: Condition, documents: Condition | None, is_few: bool) -> Condition:
    """Returns a statement that counts the documents that hold each term.

    A `+` before a column stops SQLite from using that column's index.
    """
    if documents is None:
        return Condition(f"{_COUNT} postings WHERE {terms.sql} GROUP BY value", terms.values)
    rows = f"(SELECT d.row FROM documents d WHERE {documents.sql})"
    if is_few:
        source = f"{rows} r CROSS JOIN terms t ON t.row = r.row WHERE {terms.sql} GROUP BY +value"
    else:
        source = f"postings WHERE +row IN {rows} AND {terms.sql} GROUP BY value"
    return Condition(f"{_COUNT} {source}", (*documents.values, *terms.values))
