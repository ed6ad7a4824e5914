"""The fields that every bibliographic record gets, whatever its format."""

import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from ucphrase_index._base.dates import to_iso_period

DATE = "date"
_AS_WRITTEN = "date_as_written"


def described(
    others: Mapping[str, Any],
    *,
    id: str | None,
    title: str | None,
    abstract: str | None,
    dates: Iterable[str | None],
    authors: Iterable[str],
    subjects: Iterable[str],
) -> dict[str, Any]:
    """The common fields, and then the `others`. The first of `dates` that can be read is taken."""
    written = [date for date in dates if date]
    common = {
        "id": id,
        "title": _clean(title or ""),
        "abstract": _clean(abstract or ""),
        DATE: _first_period(written),
        "authors": _distinct(authors),
        "subjects": _distinct(subjects),
    }
    if written and not common[DATE]:
        common[_AS_WRITTEN] = written[0]
    kept = {name: value for name, value in common.items() if value is not None}
    return kept | {name: value for name, value in others.items() if name not in common}


def one_or_many(values: list[str]) -> str | list[str]:
    return values[0] if len(values) == 1 else values


def _first_period(dates: Iterable[str]) -> str | None:
    for date in dates:
        with suppress(ValueError):
            return to_iso_period(date)
    return None


def _clean(text: str) -> str:
    """Catalogues often store an accent apart from its letter, where no search would find it."""
    return unicodedata.normalize("NFC", text).strip()


def _distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_clean, values))))
