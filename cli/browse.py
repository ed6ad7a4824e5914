"""`search` and `status`."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Any

import typer

from ucphrase_index._base.results import Hit, SearchResult, is_enrichment
from ucphrase_index._stores.base import OPERATORS

from . import options
from .app import command
from .output import Format, say, show_json, show_record, show_rows
from .running import metered

_EXCERPT = 90


@command("search")
def search(
    index: options.IndexName,
    words: Annotated[
        str, typer.Argument(metavar="[QUERY]", help='Words, "quoted phrases" and prefix*.')
    ] = "",
    *,
    phrase: Annotated[
        list[str] | None, typer.Option(help="Only documents with this keyphrase.")
    ] = None,
    mention: Annotated[
        list[str] | None, typer.Option(help="Only documents that use this phrase.")
    ] = None,
    type_: Annotated[
        list[str] | None,
        typer.Option(
            "--type",
            metavar="TYPE[=PHRASE]",
            help="Only documents with a phrase of this type; as TYPE=PHRASE, with that phrase.",
        ),
    ] = None,
    size: Annotated[int, typer.Option(help="Hits to show.")] = 10,
    facets: Annotated[
        int, typer.Option(help="Keyphrases to count, and phrases of each type.")
    ] = 10,
    form: options.Formatted = Format.TABLE,
    where: options.StoreOptions,
) -> None:
    """Search, and count the keyphrases of the documents found."""
    from ucphrase_index._catalog.search import search
    from ucphrase_index._catalog.settings import read_settings

    with where.open() as store:
        result = search(store, index, words, phrase or (), mention or (), size, facets, type_ or ())
        settings = read_settings(store, index) if result.types else None
    show_search(result, form, settings.type_slugs if settings else None)
    if OPERATORS.search(words):
        say("Every word must match: OR, NOT, a minus and field: are read as plain text.")
    if phrase and not result.total:
        say("--phrase filters on keyphrases. --mention finds every document that uses a phrase.")
    elif result.total and facets and not result.facets:
        say(
            "These documents have no keyphrases yet. Run: "
            f"ucphrase-index enrich {index} --field FIELD"
        )


@command("status")
def status(
    index: options.IndexName, *, form: options.Formatted = Format.TABLE, where: options.StoreOptions
) -> None:
    """Count the documents that are current, stale or not yet enriched."""
    from ucphrase_index._catalog.status import status

    with where.open() as store, metered() as progress:
        record = asdict(status(store, index, progress))
    problems = record["problems"]
    if form is not Format.JSON:
        record |= record.pop("settings") or {}
        del record["problems"]
        if not record.get("scope"):
            del record["out_of_scope"]
    show_record(record, form)
    for problem in problems:
        say(problem)
    if (record["stale"] or record["missing"]) and not problems:
        first = "" if record.get("settings") or record.get("fields") else " --field FIELD"
        say(f"To bring it up to date, run: ucphrase-index enrich {index}{first}")
        if not first:
            say("It names any document that it cannot write, with the reason.")


def show_search(result: SearchResult, form: Format, types: Mapping[str, str] | None = None) -> None:
    if form is Format.JSON:
        return show_json({k: v for k, v in asdict(result).items() if k != "types" or v})
    show_rows(
        map(_hit_row, result.hits),
        ("id", "text", "keyphrases"),
        form,
        f"{result.total:,} documents",
    )
    if form is Format.TABLE and result.facets:
        show_rows(map(asdict, result.facets), ("phrase", "count"), form, "Keyphrases")
    for slug, facets in result.types.items():
        if form is Format.TABLE and facets:
            show_rows(
                map(asdict, facets),
                ("phrase", "count"),
                form,
                f"Type: {(types or {}).get(slug, slug)}",
            )
    return None


def _hit_row(hit: Hit) -> dict[str, Any]:
    from ucphrase_index._text.fields import values_at

    enriched = filter(is_enrichment, hit.source.values())
    enrichment: dict[str, Any] = next(enriched, {})
    paths = [span["field"] for span in enrichment.get("spans", [])[:1]] or ["title", "text"]
    text = " ".join(
        str(next((v for path in paths for v in values_at(hit.source, path)), "")).split()
    )
    excerpt = text if len(text) <= _EXCERPT else text[: _EXCERPT - 1] + "…"
    return {"id": hit.id, "text": excerpt, "keyphrases": enrichment.get("keyphrases", [])[:3]}
