"""`search`, `query`, `suggest`, `keys` and `status`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Annotated, Any

import typer

from ucphrase_index import (
    Hit,
    SearchResult,
    UsageError,
)
from ucphrase_index.frontend import (
    SearchOptions,
    StoreOptions,
    given,
    in_tree_order,
    language_counts,
    plural,
    values_at,
)

from . import options
from .app import command
from .output import Format, as_said, say, show_json, show_record, show_rows
from .running import opened, say_if_cjk_is_missing

_BOILERPLATE_ROWS, _EXCERPT_CHARACTERS = 15, 90


@command("search", examples=['papers "solar power" --phrase "energy storage"'])
def search(
    index: options.IndexName,
    *,
    asked: SearchOptions,
    form: options.Formatted = Format.TABLE,
    store: StoreOptions,
) -> None:
    """Search, and count the areas and topics of the documents found."""
    with opened(index, store) as handle:
        result, warnings = handle.search(**given(asked)), handle.search_warnings(**given(asked))
    show_search(result, form)
    for warning in warnings:
        say(warning)
    if result.did_you_mean:
        say(f"Did you mean: {result.did_you_mean}")
    elif asked.phrases and not result.total:
        say(f"--phrase filters on {result.facet}. --mention finds the documents that use it.")
    elif (
        result.total
        and asked.facets
        and not result.facets
        and any(h.enrichment for h in result.hits)
        and asked.order == "best"
        and (asked.query or asked.phrases or asked.mentions or asked.areas)
    ):
        say("No value divides these documents. --order count lists the commonest.")
    elif result.total and asked.facets and not result.facets and result.facet != "keyphrases":
        say(f"These documents have no {result.facet}. --facet keyphrases counts their keyphrases.")
    elif result.total and asked.facets and not result.facets:
        enrich = f'`Index("{index}").enrich(fields=FIELD)`'
        say(f"These documents have no keyphrases yet. Run {enrich}.")


@command("query", examples=['papers "cheap solar panels"'])
def query_body(
    index: options.IndexName,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What a user typed.")],
    *,
    restriction: Annotated[
        str | None,
        typer.Option(
            "--filter",
            metavar="QUERY",
            help="Your own filter, as JSON or a query string. Only documents that pass it count.",
        ),
    ] = None,
    form: options.Formatted = Format.JSON,
    store: StoreOptions,
) -> None:
    """Print a body for the cluster's _search that ranks well for a user's words."""
    if form is not Format.JSON:
        raise UsageError("A request's body is JSON. Leave out --format.")
    with opened(index, store) as handle:
        show_json(handle.query(text, filter=restriction))


@command("suggest", examples=["papers sol"])
def suggest(
    index: options.IndexName,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What a user has typed so far.")],
    *,
    size: Annotated[int, typer.Option(metavar="N", help="How many completions to list.")] = 10,
    form: options.Formatted = Format.TABLE,
    store: StoreOptions,
) -> None:
    """Complete what a user is typing, from the collection's own phrases."""
    with opened(index, store) as handle:
        show_rows(handle.suggest(text, size=size), ("phrase", "label", "doc_count"), form)


@command("keys")
def keys(
    index: options.IndexName,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="What a user typed.")],
    *,
    form: options.Formatted = Format.TABLE,
    store: StoreOptions,
) -> None:
    """List the index's own terms in a query, to boost or filter by."""
    with opened(index, store) as handle:
        found = handle.keys(query)
    show_rows(
        found,
        ("text", "phrase", "label", "doc_count", "topic_count", "is_counted", "filter_by"),
        form,
    )


@command("status")
def status(
    index: options.IndexName, *, form: options.Formatted = Format.TABLE, store: StoreOptions
) -> None:
    """Count the documents that are current, stale or not yet enriched, and show boilerplate."""
    with opened(index, store) as handle:
        record = asdict(handle.status())
    problems = record["problems"] = list(map(as_said, record["problems"]))
    boilerplate, languages = record["boilerplate"], record["languages"]
    if form is not Format.JSON:
        record["boilerplate"] = len(boilerplate) if record["topics"] is not None else None
        record["languages"] = language_counts(record["languages"]) or None
        record |= record.pop("settings") or {}
        del record["problems"]
        if not record.get("scope"):
            del record["out_of_scope"]
    show_record(record, form)
    if form is Format.TABLE and boilerplate:
        _show_boilerplate(boilerplate)
    for problem in problems:
        say(problem)
    if {"zh", "ja"} & languages.keys():
        say_if_cjk_is_missing()
    if (record["stale"] or record["missing"]) and not problems:
        first = "" if record.get("settings") or record.get("fields") else " --field FIELD"
        say(f"To bring it up to date, run: ucphrase-index enrich {index}{first}")
        if not first:
            say("It names any document that it cannot write, with the reason.")


def _show_boilerplate(rows: Sequence[Mapping[str, Any]]) -> None:
    shown = (
        {"documents": f"{row['share']:.1%}", "text": row["text"]}
        for row in rows[:_BOILERPLATE_ROWS]
    )
    show_rows(shown, ("documents", "text"), Format.TABLE, "Set aside as boilerplate")
    more = f"--format json lists all {len(rows):,}. " * (len(rows) > _BOILERPLATE_ROWS)
    say(f"{more}Code and logs are set aside too. Curation can overrule it: see docs/curation.md.")


def show_search(result: SearchResult, form: Format) -> None:
    if form is Format.JSON:
        record = asdict(result)
        del record["type_names"]
        return show_json({k: v for k, v in record.items() if k != "types" or v})
    show_rows(
        map(_hit_row, result.hits),
        tuple(dict.fromkeys(("id", "text", "keyphrases", "topics", result.facet)))
        if form is Format.CSV
        else ("id", "text", result.facet),
        form,
        plural(result.total, "document"),
    )
    if form is Format.TABLE and result.areas:
        areas = ({"area": result.area_labels[a.phrase], "count": a.count} for a in result.areas)
        show_rows(areas, ("area", "count"), form, "Areas")
    if form is Format.TABLE and result.facets and result.facet != "areas":
        counts = {value.phrase: value.count for value in result.facets}
        tree = (
            {"phrase": "  " * depth + key, "count": counts[key]}
            for key, depth in in_tree_order(counts, result.broader)
        )
        show_rows(tree, ("phrase", "count"), form, result.facet.title())
    for slug, facets in result.types.items():
        if form is Format.TABLE and facets:
            show_rows(
                map(asdict, facets),
                ("phrase", "count"),
                form,
                f"Type: {result.type_names.get(slug, slug)}",
            )
    return None


def _hit_row(hit: Hit) -> dict[str, Any]:
    """A table's row for a hit: its id, the start of its text, and its best facet values."""
    paths = [span["field"] for span in hit.enrichment.get("spans", [])[:1]] or ["title", "text"]
    values = (value for path in paths for value in values_at(hit.source, path))
    text = " ".join(str(next(filter(None, values), "")).split())
    if len(text) > _EXCERPT_CHARACTERS:
        text = text[: _EXCERPT_CHARACTERS - 1] + "…"
    best = {name: hit.enrichment.get(name, [])[:3] for name in SearchOptions.facet.choices}
    return {"id": hit.id, "text": text, **best}
