"""Renders the Jinja templates to HTML. Every value is escaped."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

import jinja2

from ucphrase_index._base.options.reading import MAX_TRENDS, TrendOptions
from ucphrase_index._base.results import Trend
from ucphrase_index._base.wording import plural
from ucphrase_index._trends.report import Report
from ucphrase_index._web.explorer.charts import sparkline
from ucphrase_index._web.explorer.formatting import readable


def render(template: str, curates: bool = False, **values: Any) -> bytes:
    """With `curates`, each topic and area has a link to correct it."""
    return _environment(curates).get_template(template).render(values).encode(errors="replace")


def static(name: str) -> str:
    return (files("ucphrase_index._web.explorer") / "static" / name).read_text(encoding="utf-8")


def mailable(
    index: str, options: TrendOptions, report: Report, listed: Mapping[str, Sequence[Trend]]
) -> bytes:
    """Returns the trends report as one HTML file, with no scripts and no links."""
    values: dict[str, Any] = {"options": options, "report": report, "listed": listed}
    return render("report.html", index=index, style=static("explorer.css"), **values)


def url(path: str, *pairs: tuple[str, Any], **more: Any) -> str:
    """Returns a relative URL, which works behind a proxy's prefix. Empty parameters are dropped."""
    query = urlencode([pair for pair in (*pairs, *more.items()) if pair[1]], errors="replace")
    return f"./{path}?{query}" if query else f"./{path}"


def _percent(share: float) -> str:
    if not share:
        return "0%"
    if share < 1e-4:
        return "<0.01%"
    return f"{share:.1%}" if share >= 0.01 else f"{share:.2%}"


@cache
def _environment(curates: bool) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ucphrase_index._web.explorer"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"url": url, "sparkline": sparkline, "max_trends": MAX_TRENDS}
    environment.globals["curates"] = curates
    environment.filters |= {
        "number": "{:,}".format,
        "percent": _percent,
        "plural": plural,
        "readable": readable,
    }
    environment.tests["web_address"] = re.compile(r"https?://\S+").fullmatch
    return environment
