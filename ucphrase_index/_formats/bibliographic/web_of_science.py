"""The fields of Web of Science, which its tables name by tag and its workbooks in full."""

from collections.abc import Collection, Mapping
from typing import Any

from ucphrase_index._formats.bibliographic.fields import described

_IN_FULL = {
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


def are_its_columns(names: Collection[str]) -> bool:
    return all(tag in names or _IN_FULL[tag] in names for tag in ("PT", "AU", "TI"))


def with_common_fields(cells: Mapping[str, str], others: Mapping[str, Any]) -> dict[str, Any]:
    def cell(tag: str) -> str:
        return (cells.get(tag) or cells.get(_IN_FULL[tag]) or "").strip()

    year = cell("PY")
    return described(
        others,
        id=cell("UT") or None,
        title=cell("TI"),
        abstract=cell("AB"),
        dates=[year and cell("PD") and f"{year} {cell('PD')}", year, cell("EA")],
        authors=(cell("AF") or cell("AU")).split(";"),
        subjects=(cell("DE") or cell("ID")).split(";"),
    )
