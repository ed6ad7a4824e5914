"""`search` and `status`."""

from collections.abc import Mapping
from dataclasses import asdict

from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.reading import SearchOptions
from ucphrase_index._base.results import SearchResult
from ucphrase_index._base.wording import for_command_line, plural, run_enrich

from . import options
from .app import command
from .output import Format, say, show_json, show_record, show_rows
from .running import opened


@command("search")
def search(
    index: options.IndexName,
    *,
    asked: SearchOptions,
    form: options.Formatted = Format.TABLE,
    store: StoreOptions,
) -> None:
    """Search, and count the keyphrases of the documents found."""
    from ucphrase_index._facade.searching import has_operators, search_with_types

    with opened(index, store) as handle:
        result, types = search_with_types(handle, asked)
    show_search(result, form, types)
    if has_operators(asked.query):
        say("Every word must match: OR, NOT, a minus and field: are read as plain text.")
    if asked.phrases and not result.total:
        say("--phrase filters on keyphrases. --mention finds every document that uses a phrase.")
    elif result.total and asked.facets and not result.facets:
        say(f"These documents have no keyphrases yet. {run_enrich(index, 'fields=FIELD')}")


@command("status")
def status(
    index: options.IndexName, *, form: options.Formatted = Format.TABLE, store: StoreOptions
) -> None:
    """Count the documents that are current, stale or not yet enriched."""
    with opened(index, store) as handle:
        record = asdict(handle.status())
    problems = record["problems"] = list(map(for_command_line, record["problems"]))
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
    from ucphrase_index._facade.searching import hit_row

    if form is Format.JSON:
        return show_json({k: v for k, v in asdict(result).items() if k != "types" or v})
    show_rows(
        map(hit_row, result.hits),
        ("id", "text", "keyphrases"),
        form,
        plural(result.total, "document"),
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
