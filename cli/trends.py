"""`trends`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ucphrase_index import (
    Trend,
)
from ucphrase_index.frontend import (
    StoreOptions,
    TrendOptions,
    given,
    plural,
)

from . import options
from .app import command
from .output import Format, say, show_rows
from .running import opened


@command("trends", examples=["papers --recent 2023..2024"])
def trends(
    index: options.IndexName,
    *,
    asked: TrendOptions,
    html: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help="Also write the report to this file, as a page that can be mailed."
        ),
    ] = None,
    form: options.Formatted = Format.TABLE,
    store: StoreOptions,
) -> None:
    """List the phrases whose share of documents has risen, against all earlier dates.

    Without --recent, --query, --type or --facet, it also refreshes the trends index that
    dashboards read.
    """
    with opened(index, store) as handle:
        report = handle.trend_report(**given(asked), html=html, refresh=True)
    if form is Format.TABLE:
        rows = list(map(_readable, report.trends))
        typed = ("type",) if "type" in report.columns else ()
        title = (
            f"{asked.direction.title()} in {report.recent}: {report.recent_docs:,} documents "
            f"against {report.earlier_docs:,} earlier"
        )
        show_rows(
            rows,
            ("phrase", *typed, "recent", "earlier", "change", "first_seen", "burst", "note"),
            form,
            title,
        )
    elif asked.query and form is Format.CSV:
        rows = [{**trend, "query": asked.query} for trend in report.trends]
        show_rows(rows, (*report.columns, "query"), form)
    else:
        show_rows(report.trends, report.columns, form)
    if asked.top and report.has_more:
        say(f"These are the top {asked.top:,}. A larger --top lists more.")
    if asked.top and not report.trends:
        say(
            f"No phrase is {asked.direction} by more than chance would explain. A longer --recent "
            "may show some."
        )
    if report.left_out:
        left_out = plural(report.left_out, "document was", "documents were")
        say(f"{left_out} left out: not enriched, or with no real date.")


def _readable(trend: Trend) -> dict[str, Any]:
    others = {"also": trend.get("also", []), "alongside": trend.get("alongside", [])}
    note = "; ".join(f"{word} {', '.join(labels[:3])}" for word, labels in others.items() if labels)
    return {
        "phrase": trend["label"],
        "type": trend.get("type"),
        "recent": f"{trend['recent_docs']:,} ({trend['recent_share']:.2%})",
        "earlier": f"{trend['earlier_docs']:,} ({trend['earlier_share']:.2%})",
        "change": trend["change"],
        "first_seen": trend["first_seen"],
        "burst": "..".join(dict.fromkeys(filter(None, (trend["burst_start"], trend["burst_end"])))),
        "note": "boilerplate" if trend["boilerplate"] else note,
    }
