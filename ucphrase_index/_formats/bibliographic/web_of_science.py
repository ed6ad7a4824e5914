"""Maps Web of Science's fields to the common ones. Its exports name them by tag or in full."""

from collections.abc import Collection, Mapping
from typing import Any

from ucphrase_index._formats.bibliographic.fields import build_record

# The column name that an Excel export has for each two-letter tag.
_FULL_NAMES = {
    "PT": "Publication Type",
    "UT": "UT (Unique WOS ID)",
    "TI": "Article Title",
    "AB": "Abstract",
    "AU": "Authors",
    "AF": "Author Full Names",
    "PY": "Publication Year",
    "PD": "Publication Date",
    "EA": "Early Access Date",
    "DE": "Author Keywords",
    "ID": "Keywords Plus",
}


def is_export_header(names: Collection[str]) -> bool:
    """Whether a table with these column `names` is an export of Web of Science."""
    return all(tag in names or _FULL_NAMES[tag] in names for tag in ("PT", "AU", "TI"))


def with_common_fields(cells: Mapping[str, str], others: Mapping[str, Any]) -> dict[str, Any]:
    """Build a record from the common fields found in `cells`, followed by `others`."""

    def cell(tag: str) -> str:
        return (cells.get(tag) or cells.get(_FULL_NAMES[tag]) or "").strip()

    year = cell("PY")
    return build_record(
        others,
        id=cell("UT") or None,
        title=cell("TI"),
        abstract=cell("AB"),
        dates=[year and cell("PD") and f"{year} {cell('PD')}", year, cell("EA")],
        authors=(cell("AF") or cell("AU")).split(";"),
        subjects=(cell("DE") or cell("ID")).split(";"),
    )
