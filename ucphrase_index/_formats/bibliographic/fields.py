"""The fields that every bibliographic record gets, whatever its format."""

import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from ucphrase_index._base.dates import to_iso_period

DATE = "date"
# The field that keeps a date which could not be parsed.
_UNPARSED_DATE = "date_as_written"


def build_record(
    others: Mapping[str, Any],
    *,
    id: str | None,
    title: str | None,
    abstract: str | None,
    dates: Iterable[str | None],
    authors: Iterable[str],
    subjects: Iterable[str],
) -> dict[str, Any]:
    """Build a record from the common bibliographic fields, followed by the format's `others`.

    The record's date is the first of `dates` that can be parsed.
    """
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
        common[_UNPARSED_DATE] = written[0]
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
    """Trim `text` and compose its accents (NFC).

    Catalogues often store an accent apart from its letter, and a search would then miss the word.
    """
    return unicodedata.normalize("NFC", text).strip()


def _distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_clean, values))))
