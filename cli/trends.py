"""`trends`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.results import Trend

from . import options
from .app import command
from .output import Format, say, show_rows


@command("trends")
def trends(
    index: options.IndexName,
    *,
    recent: Annotated[
        str | None, typer.Option(help="2023, or 2023-01..2023-06. Default: the latest period.")
    ] = None,
    top: Annotated[int, typer.Option(help="How many phrases.")] = 20,
    fading: Annotated[bool, typer.Option("--fading", help="List fading phrases instead.")] = False,
    query: options.Query = None,
    type_: options.TypeName = None,
    least: Annotated[
        int, typer.Option("--least-docs", help="The fewest documents that make a trend.")
    ] = 5,
    unit: Annotated[
        str | None,
        typer.Option(help="The series' step: year, month or day. Default: by the dates."),
    ] = None,
    date_field: options.DateField = None,
    html: Annotated[Path | None, typer.Option(help="Also write a page that can be mailed.")] = None,
    form: options.Formatted = Format.TABLE,
    where: options.StoreOptions,
) -> None:
    """List the phrases whose share of documents has risen, against all earlier dates.

    Without --recent, --query or --type, it also refreshes the trends index that dashboards read.
    """
    from ucphrase_index._catalog.collection import Collection
    from ucphrase_index._catalog.settings import trends_table
    from ucphrase_index._trends.report import DIRECTIONS, Question, find_trends, publish
    from ucphrase_index._trends.table import TABLE_ROWS

    direction = DIRECTIONS[fading]
    question = Question(recent, query, top, least, unit, (direction,), type_)
    with where.open() as store:
        collection = Collection.open(store, index, date_field)
        publishes = not (query or type_) and (
            not recent or store.tables.size(trends_table(index)) is None
        )
        question = replace(question, directions=DIRECTIONS) if html or publishes else question
        report = find_trends(collection, replace(question, top=max(top, TABLE_ROWS * publishes)))
        if publishes:
            try:
                publish(collection, report.trends)
            except StoreError as error:  # A reader may not be allowed to.
                say(f"The trends index was not refreshed. {error}")
    listed = {d: [t for t in report.trends if t["direction"] == d][:top] for d in DIRECTIONS}
    if html:
        from ucphrase_index._web.explorer.rendering import mailable

        html.write_bytes(mailable(index, query, report, listed))
    if form is Format.TABLE:
        rows = list(map(_readable, listed[direction]))
        typed = ("type",) if "type" in report.columns else ()
        title = (
            f"{direction.title()} in {report.recent}: {report.recent_docs:,} documents against "
            f"{report.earlier_docs:,} earlier"
        )
        show_rows(
            rows,
            ("phrase", *typed, "recent", "earlier", "ratio", "first_seen", "burst", "note"),
            form,
            title,
        )
    else:
        show_rows(listed[direction], report.columns, form)
    if top and not listed[direction]:
        say(
            f"No phrase is {direction} by more than chance would explain. A longer --recent "
            "may show some."
        )
    if report.left_out:
        say(f"{report.left_out:,} documents were left out: not enriched, or with no real date.")


def _readable(trend: Trend) -> dict[str, Any]:
    return {
        "phrase": trend["label"],
        "type": trend.get("type"),
        "recent": f"{trend['recent_docs']:,} ({trend['recent_share']:.2%})",
        "earlier": f"{trend['earlier_docs']:,} ({trend['earlier_share']:.2%})",
        "ratio": trend["ratio"],
        "first_seen": trend["first_seen"],
        "burst": "..".join(dict.fromkeys(filter(None, (trend["burst_start"], trend["burst_end"])))),
        "note": "boilerplate" if trend["boilerplate"] else "",
    }
