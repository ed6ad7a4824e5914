"""Turns what a page shows into HTML. Every value is escaped."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

import jinja2

from ucphrase_index._base.results import Trend
from ucphrase_index._phrases.type_names import type_slug
from ucphrase_index._trends.report import Report


def render(template: str, **values: Any) -> bytes:
    return _environment().get_template(template).render(values).encode(errors="replace")


def static(name: str) -> str:
    return (files("ucphrase_index._web.explorer") / "static" / name).read_text(encoding="utf-8")


def mailable(
    index: str, query: str | None, report: Report, listed: Mapping[str, Sequence[Trend]]
) -> bytes:
    """One file, with no script and no link to anything."""
    return render(
        "report.html",
        index=index,
        text=query,
        report=report,
        listed=listed,
        style=static("explorer.css"),
    )


def _url(path: str, **parameters: Any) -> str:
    """Relative, so that the pages work behind a proxy's prefix."""
    query = urlencode({k: v for k, v in parameters.items() if v}, doseq=True, errors="replace")
    return f"./{path}?{query}" if query else f"./{path}"


def _percent(share: float) -> str:
    return (
        "0%"
        if not share
        else "<0.01%"
        if share < 1e-4
        else f"{share:.{1 if share >= 0.01 else 2}%}"
    )


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ucphrase_index._web.explorer"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["url"] = _url
    environment.filters |= {"number": "{:,}".format, "percent": _percent, "slug": type_slug}
    return environment
