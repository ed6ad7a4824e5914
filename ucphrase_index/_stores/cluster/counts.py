"""Exact document counts from a cluster's aggregations."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ucphrase_index._base.dates import first_date
from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.parallel import batches
from ucphrase_index._stores.base import Dates, IndexInfo, Selection, Timeline, is_mapped_date
from ucphrase_index._stores.cluster import queries
from ucphrase_index._stores.cluster.connection import Connection
from ucphrase_index._stores.cluster.scan import search_all_shards

_MAX_BUCKETS = 60_000  # For one reply: under the default of `search.max_buckets`.
# The most buckets, summed over all shards, that one request may make a node hold.
_MAX_SHARD_BUCKETS = 400_000
_INTERVALS = {4: "year", 7: "month", 10: "day"}


class ClusterCounts:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def of(self, selection: Selection, path: str, phrases: Sequence[str]) -> dict[str, int]:
        found = self._phrase_buckets(selection, path, phrases, 10_000, {})
        return {phrase: bucket["doc_count"] for phrase, bucket in found.items()}

    def frequent(self, selection: Selection, path: str, min_docs: int) -> dict[str, int]:
        """A terms aggregation is exact only if no shard truncated its list.

        So the terms are split into ever more partitions until no list is truncated.
        """
        shards = self._search(selection, {})["_shards"]["total"]
        terms = {
            "field": path,
            "min_doc_count": min_docs,
            "size": min(_MAX_BUCKETS, _MAX_SHARD_BUCKETS // max(1, shards)),
            "shard_size": _MAX_SHARD_BUCKETS // shards if shards > 1 else _MAX_BUCKETS,
            "shard_min_doc_count": min_docs if shards == 1 else 0,
        }
        counts: dict[str, int] = {}
        waiting = [(0, 1)]
        while waiting:
            number, parts = waiting.pop()
            part = {"include": {"partition": number, "num_partitions": parts}} if parts > 1 else {}
            found = self._search(selection, {"a": {"terms": terms | part}})["aggregations"]["a"]
            if len(found["buckets"]) == terms["size"] or (
                shards > 1 and found["doc_count_error_upper_bound"]
            ):
                waiting += [(number + parts * n, 4 * parts) for n in range(4)]
            else:
                counts |= {bucket["key"]: bucket["doc_count"] for bucket in found["buckets"]}
        return counts

    def together(
        self, selection: Selection, path: str, phrases: Sequence[str]
    ) -> dict[tuple[str, str], int]:
        inner = {"b": {"terms": {"field": path, "include": phrases, "size": len(phrases)}}}
        found = self._phrase_buckets(
            selection, path, phrases, _MAX_BUCKETS // (len(phrases) + 1), inner
        )
        return {
            (phrase, other["key"]): other["doc_count"]
            for phrase, bucket in found.items()
            for other in bucket["b"]["buckets"]
            if phrase < other["key"]
        }

    def dates(self, selection: Selection, indices: Sequence[IndexInfo], field: str) -> Dates:
        kinds = {info.fields[field] for info in indices if field in info.fields}
        if is_mapped_date(indices, field):
            return Dates(field, in_nanoseconds="date_nanos" in kinds)
        fix = f"Reindex with '{field}' mapped as a date."
        if "text" in kinds or not kinds:
            if not any(f"{field}.keyword" in info.derived for info in indices):
                raise StoreError(f"The cluster cannot count by '{field}'. {fix}")
            field += ".keyword"
        values = {"a": {"terms": {"field": field, "size": _MAX_BUCKETS // 2}}}
        found = self._search(selection, values)["aggregations"]["a"]
        if found["sum_other_doc_count"]:
            raise StoreError(f"'{field}' has too many values to be read as dates. {fix}")
        days = {bucket["key"]: first_date([bucket["key"]]) for bucket in found["buckets"]}
        return Dates(field, spellings={value: day for value, day in days.items() if day})

    def timeline(self, selection: Selection, width: int) -> Timeline:
        assert selection.dates
        found, aggs = self._periods(selection, selection.dates, width)
        if "by_earliest" in aggs:
            found = self._search(selection, aggs)["aggregations"]
        return _timeline(found, selection.dates, width)

    def timelines(
        self, selection: Selection, width: int, path: str, phrases: Sequence[str]
    ) -> dict[str, Timeline]:
        dates = selection.dates
        assert dates
        overall, aggs = self._periods(selection, dates, width)
        buckets = len(aggs) * len(overall["periods"]["buckets"]) + 1
        found = self._phrase_buckets(selection, path, phrases, _MAX_BUCKETS // buckets, aggs)
        return {phrase: _timeline(bucket, dates, width) for phrase, bucket in found.items()}

    def _periods(
        self, selection: Selection, dates: Dates, width: int
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """Returns a date histogram, and the aggregations that count each document only once.

        A histogram counts every date of a document. So if any document has several dates, a slower
        `by_earliest` aggregation is added.
        """
        aggs = _by_period(dates, width)
        sizes = {
            "values": {"value_count": {"field": dates.field}},
            "documents": {"filter": {"exists": {"field": dates.field}}},
        }
        found = self._search(selection, aggs | sizes)["aggregations"]
        if found["values"]["value"] > found["documents"]["doc_count"]:
            aggs |= _by_earliest(dates, list(_timeline(found, dates, width).documents))
        return found, aggs

    def _phrase_buckets(
        self,
        selection: Selection,
        path: str,
        phrases: Sequence[str],
        size: int,
        inner: dict[str, Any],
    ) -> dict[str, Any]:
        """Returns each phrase's bucket with the `inner` aggregations, `size` phrases a request."""
        found: dict[str, Any] = {}
        for part in batches(phrases, max(1, size)):
            terms = {"terms": {"field": path, "include": part, "size": len(part)}, "aggs": inner}
            page = self._search(selection, {"a": terms}, {"terms": {path: part}})
            found |= {bucket["key"]: bucket for bucket in page["aggregations"]["a"]["buckets"]}
        return found

    def _search(self, selection: Selection, aggs: dict[str, Any], *filters: dict[str, Any]) -> Any:
        body = {"query": queries.selection_query(selection, *filters), "size": 0, "aggs": aggs}
        return search_all_shards(self._connection, queries.expression(selection.index), body)


def _by_period(dates: Dates, width: int) -> dict[str, Any]:
    if dates.spellings is not None:
        return {"periods": {"terms": {"field": dates.field, "size": _MAX_BUCKETS // 2}}}
    by_day = {"field": dates.field, "format": "strict_date"}
    periods = by_day | {"calendar_interval": _INTERVALS[width], "min_doc_count": 1}
    return {"periods": {"date_histogram": periods}, "first": {"min": by_day}}


def _by_earliest(dates: Dates, periods: Sequence[str]) -> dict[str, Any]:
    """Returns a `filters` aggregation that counts each document in its earliest date's period.

    `periods` lists, in order, every period that has a date. Some may lie past `dates.end`, since
    they come from a document's later dates.
    """
    starts = [f"{period}-01-01"[:10] for period in periods]
    starts = [start for start in starts if start < (dates.end or "~")]
    filters = {
        period: queries.dates_query(replace(dates, start=start, end=end))
        for period, start, end in zip(periods, starts, [*starts[1:], dates.end], strict=False)
    }
    return {"by_earliest": {"filters": {"filters": filters}}} if filters else {}


def _timeline(found: dict[str, Any], dates: Dates, width: int) -> Timeline:
    documents: Counter[str] = Counter()
    days = []
    for bucket in found["periods"]["buckets"]:
        day = (
            bucket["key_as_string"]
            if dates.spellings is None
            else dates.spellings.get(bucket["key"])
        )
        if day:
            documents[day[:width]] += bucket["doc_count"]
            days.append(day)
    if "by_earliest" in found:
        buckets = found["by_earliest"]["buckets"].items()
        documents = +Counter({period: bucket["doc_count"] for period, bucket in buckets})
    first = found["first"].get("value_as_string") if "first" in found else min(days, default=None)
    return Timeline(dict(sorted(documents.items())), first)
