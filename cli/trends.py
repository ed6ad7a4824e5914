"""`trends`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.reading import TrendOptions
from ucphrase_index._base.results import Trend
from ucphrase_index._base.wording import plural

from . import options
from .app import command
from .output import Format, say, show_rows
from .running import opened


@command("trends")
def trends(
    index: options.IndexName,
    *,
    asked: TrendOptions,
    html: Annotated[
        Path | None,
        typer.Option(help="Also write the report to this file, as a page that can be mailed."),
    ] = None,
    form: options.Formatted = Format.TABLE,
    store: StoreOptions,
) -> None:
    """List the phrases whose share of documents has risen, against all earlier dates.

    Without --recent, --query, --type or --facet, it also refreshes the trends index that
    dashboards read.
    """
    from ucphrase_index._facade.trends import trend_report

    with opened(index, store) as handle:
        (report, is_cut), direction = trend_report(handle, asked, html), asked.direction
    if form is Format.TABLE:
        rows = list(map(_readable, report.trends))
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
    elif asked.query and form is Format.CSV:
        rows = [{**trend, "query": asked.query} for trend in report.trends]
        show_rows(rows, (*report.columns, "query"), form)
    else:
        show_rows(report.trends, report.columns, form)
    if asked.top and is_cut:
        say(f"These are the top {asked.top:,}. A larger --top lists more.")
    if asked.top and not report.trends:
        say(
            f"No phrase is {direction} by more than chance would explain. A longer --recent "
            "may show some."
        )
    if report.left_out:
        left_out = plural(report.left_out, "document was", "documents were")
        say(f"{left_out} left out: not enriched, or with no real date.")


def _readable(trend: Trend) -> dict[str, Any]:
    twins = ", ".join(trend.get("twins", [])[:3])
    return {
        "phrase": trend["label"],
        "type": trend.get("type"),
        "recent": f"{trend['recent_docs']:,} ({trend['recent_share']:.2%})",
        "earlier": f"{trend['earlier_docs']:,} ({trend['earlier_share']:.2%})",
        "ratio": trend["ratio"],
        "first_seen": trend["first_seen"],
        "burst": "..".join(dict.fromkeys(filter(None, (trend["burst_start"], trend["burst_end"])))),
        "note": "boilerplate" if trend["boilerplate"] else f"also {twins}" * bool(twins),
    }
