"""Request bodies for a selection, a view and a search."""

from dataclasses import replace
from typing import Any

from ucphrase_index._analysis.fields import values_at
from ucphrase_index._base import jsonio
from ucphrase_index._base.dates import first_date
from ucphrase_index._base.errors import UsageError
from ucphrase_index._stores.base import (
    OWN_PREFIX,
    Dates,
    Document,
    Mentioning,
    Ranking,
    Ref,
    Search,
    Selection,
    View,
)
from ucphrase_index._stores.bookkeeping import enriched_query, indexed_as
from ucphrase_index._stores.cluster.clauses import clause_queries

_TIE_BREAKER = 0.3
NANOSECOND_DAYS = "1970-01-01", "2262-01-01"  # The dates that a date_nanos field can hold.


def expression(index: str) -> str:
    """Excludes this package's indices from a pattern, as they may come and go during a scan."""
    return f"{index},-{OWN_PREFIX}*" if "*" in index and not index.startswith(OWN_PREFIX) else index


def selection_query(selection: Selection, *more: dict[str, Any]) -> dict[str, Any]:
    filters: list[dict[str, Any]] = [{"terms": {"_index": selection.within}}, *more]
    filters += [_user_query(query) for query in (selection.query, selection.scope) if query]
    filters += clause_queries(selection.clauses)
    if selection.ranking and not selection.clauses:
        filters.append(_any_word(selection.ranking))
    filters += [_having(path, value) for path, value in selection.having]
    if selection.ids:
        filters.append({"ids": {"values": selection.ids}})
    if selection.since:
        field, seconds = selection.since
        filters.append({"range": {field: {"gte": int(1000 * seconds), "format": "epoch_millis"}}})
    if selection.dates:
        filters.append(dates_query(selection.dates))
    if selection.excluding:
        filters.append({"bool": {"must_not": _user_query(selection.excluding)}})
    if selection.enriched:
        filters.append(enriched_query(selection.enriched))
    if selection.mentioning:
        filters.append(_mentioning(selection.mentioning))
    return {"bool": {"filter": filters}}


def viewed_query(selection: Selection, view: View, *more: dict[str, Any]) -> dict[str, Any]:
    """Returns the selection's query, with a named `exists` clause for each of the view's facets.

    A hit's `matched_queries` then lists the facets in which the hit has a term.
    """
    query = selection_query(selection, *more)
    if view.facets:
        query["bool"]["should"] = [
            {"exists": {"field": indexed_as(path), "_name": path}} for path in view.facets
        ]
    return query


def scan_body(selection: Selection, view: View) -> dict[str, Any]:
    body = {"query": viewed_query(selection, view), **view_body(view)}
    number, parts = selection.part
    if parts > 1:
        body["slice"] = {"id": number, "max": parts}
    return body


def source_filter(view: View) -> dict[str, Any] | bool:
    if view.is_listing:
        return False
    includes = [*view.paths, *filter(None, [view.date_field])]
    return {"includes": includes, "excludes": view.without} if view.paths else True


def view_body(view: View) -> dict[str, Any]:
    body: dict[str, Any] = {"_source": source_filter(view), "seq_no_primary_term": True}
    if view.date_is_mapped:  # The server reads the date by its mapping's format.
        body["docvalue_fields"] = [{"field": view.date_field, "format": "strict_date"}]
    return body


def to_document(hit: dict[str, Any], view: View) -> Document:
    ref = Ref(
        hit["_index"], hit["_id"], hit.get("_routing"), hit.get("_seq_no"), hit.get("_primary_term")
    )
    source, date = hit.get("_source") or {}, None
    if view.date_is_mapped:
        date = min(hit.get("fields", {}).get(view.date_field, ()), default=None)
    elif view.date_field and source:
        date = first_date(values_at(source, view.date_field))
    unindexed = frozenset(view.facets).difference(hit.get("matched_queries", ()))
    return Document(ref, source, date, unindexed)


def search_body(selection: Selection, search: Search) -> dict[str, Any]:
    query = selection_query(replace(selection, clauses=(), ranking=None))
    if not selection.ranking:
        query["bool"]["must"] = clause_queries(selection.clauses)
    elif selection.clauses:
        ranking = ranked_query(selection.ranking)["bool"]
        query["bool"]["filter"] += clause_queries(selection.clauses)
        query["bool"]["should"] = ranking["must"] + ranking["should"]
    else:
        query["bool"] |= ranked_query(selection.ranking)["bool"]
    body = {"query": query, "size": search.size, "from": search.offset, "track_total_hits": True}
    if search.paths:
        body |= {"_source": search.paths, "track_total_hits": False}
    if search.by_keyword:
        body["sort"] = [{search.by_keyword: {"unmapped_type": "keyword"}}]
    if dates := search.by_date:
        order = "desc" if search.newest_first else "asc"
        body["sort"] = [{dates.field: {"order": order, "mode": "min", "unmapped_type": "date"}}]
    if search.facets:
        sizes = {"size": search.facets, "shard_size": 20 * search.facets + 1000}
        paths = {f"type{n}": f"types.{name}" for n, name in enumerate(search.type_facets)}
        body["aggs"] = {
            name: {"terms": {"field": f"{search.target}.{path}", **sizes}}
            for name, path in ({"facets": search.facet_field} | paths).items()
        }
    return body


def ranked_query(ranking: Ranking, restriction: str | None = None) -> dict[str, Any]:
    """Finds what `multi_match` finds for the text, within the user's query `restriction`."""
    should: list[dict[str, Any]] = [
        {"constant_score": {"filter": {"term": {path: key}}, "boost": weight}}
        for path, key, weight in ranking.boosts
    ]
    if weight := ranking.content_weight:
        should.insert(0, _any_word(ranking._replace(text=ranking.content), weight))
    query = {"must": [_any_word(ranking, round(1 - weight, 4))], "should": should}
    return {"bool": query | ({"filter": [_user_query(restriction)]} if restriction else {})}


def _any_word(ranking: Ranking, boost: float = 1) -> dict[str, Any]:
    options = {"fields": list(ranking.fields), "tie_breaker": _TIE_BREAKER, "boost": boost}
    return {"multi_match": {"query": ranking.text, **options, "lenient": True}}


def _mentioning(mentioning: Mentioning) -> dict[str, Any]:
    """Matches each word of a key either as the field's analyser reads it, or by its stem."""
    key_queries = (
        " + ".join(f"({word} | {stem}*)" if stem else f"({word} | {word}s)" for word, stem in words)
        for words in mentioning.stems()
    )
    words = {"query": " | ".join(f"({key})" for key in key_queries), "fields": mentioning.fields}
    ways = [
        {"simple_query_string": words | {"lenient": True}},
        {"terms": {mentioning.facet: mentioning.keys}},
    ]
    return {"bool": {"should": ways}}


def _having(path: str, key: str | None) -> dict[str, Any]:
    return {"exists": {"field": path}} if key is None else {"term": {path: key}}


def dates_query(dates: Dates) -> dict[str, Any]:
    """Returns a date filter that judges a document with several dates by its earliest."""
    query = {"filter": _any_date_in(dates)}
    if dates.start:
        query["must_not"] = _any_date_in(replace(dates, start=None, end=dates.start))
    return {"bool": query}


def _any_date_in(dates: Dates) -> dict[str, Any]:
    if dates.spellings is not None:
        start, end = dates.start or "", dates.end or "~"
        return {
            "terms": {dates.field: [v for v, day in dates.spellings.items() if start <= day < end]}
        }
    bounds = {name: day for name, day in (("gte", dates.start), ("lt", dates.end)) if day}
    if dates.in_nanoseconds:
        first, last = NANOSECOND_DAYS
        bounds = {name: min(max(day, first), last) for name, day in bounds.items()}
    if not bounds:
        return {"exists": {"field": dates.field}}
    return {"range": {dates.field: bounds | {"format": "strict_date"}}}


def _user_query(query: str) -> dict[str, Any]:
    if not query.lstrip().startswith("{"):
        return {"query_string": {"query": query, "default_operator": "and"}}
    try:
        parsed = jsonio.loads(query)
    except ValueError as error:
        raise UsageError(f"A query begins with {{ but is not valid JSON: {error}.") from None
    found: dict[str, Any] = parsed.get("query", parsed)
    return found
