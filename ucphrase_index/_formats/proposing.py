"""Proposes which of some records' fields hold their text, and which their date."""

import re
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from ucphrase_index._analysis.fields import TITLE_NAME, leaves
from ucphrase_index._base.dates import (
    AmbiguousDateError,
    from_date_parts,
    is_real_date,
    to_iso_date,
)
from ucphrase_index._base.results import is_enrichment
from ucphrase_index._formats.source import Record

_MOST_FIELDS, _PROSE_WORDS = 3, 8
_BIBLIOGRAPHIC = ("title", "abstract", "contents", "text")
_PROSE_NAME = re.compile(r"(?i)abstract|summary|description|body|text|content|message|^ab$")
_OTHER_NAME = re.compile(
    r"(?i)author|affiliat|address|referenc|citation|cited|fund|rights|licen[cs]e|keyword|"
    r"subject.|headings|descriptor|publisher|journal|source|editor|url|link"
)
_DATE_NAME = re.compile(r"(?i)date|year|publi|issued|created|posted|time|^py$|jahr|ann[eé]e|fecha")
_LATER_NAME = re.compile(r"(?i)updat|modif|access|added|index|retriev|deposit|closed|birth")


def text_fields(records: Sequence[Record]) -> list[str]:
    """The title first, if there is one."""
    texts = {k: own for k, v in _values(records).items() if (own := _strings(v))}
    if all(record.is_bibliographic for record in records):
        return [name for name in _BIBLIOGRAPHIC if name in texts]
    worded = {path: own for path, own in texts.items() if _is_wording(own, len(records))}
    titles = [
        path for path in worded if TITLE_NAME.search(_last(path)) and not _OTHER_NAME.search(path)
    ]
    title = min(titles, key=lambda path: (_last(path).lower() != "title", len(path)), default=None)
    chosen, seen = [title] if title else [], {tuple(worded[title])} if title else set()
    for path in sorted(worded, key=lambda own: -sum(map(len, worded[own]))):
        is_named = bool(_PROSE_NAME.search(_last(path)))
        is_prose = _words(worded[path]) >= _PROSE_WORDS and not _OTHER_NAME.search(path)
        if (is_named or is_prose) and tuple(worded[path]) not in seen:
            chosen.append(path)
            seen.add(tuple(worded[path]))
    longest = sorted(worded, key=lambda path: -_words(worded[path]))[:1]
    return chosen[:_MOST_FIELDS] or longest


def date_field(records: Sequence[Record]) -> str | None:
    """A top-level field that mostly holds dates. When a work came out beats when it was touched."""
    columns: dict[str, list[Any]] = defaultdict(list)
    for record in records:
        for name, value in record.values.items():
            value = from_date_parts(value) or value
            if isinstance(value, str | int) and str(value).strip():
                columns[name].append(value)
    if all(record.is_bibliographic for record in records):
        return "date" if "date" in columns else None
    dated = [
        name
        for name, values in columns.items()
        # A number may be anything, unless its field's name says that it is a year or a time.
        if _DATE_NAME.search(name) or not any(str(value).isdigit() for value in values)
        if sum(map(_is_date, values)) >= 0.7 * len(values) >= 0.2 * len(records)
    ]

    def doubt(name: str) -> tuple[bool, bool, bool, int]:
        is_vague = not re.search(r"(?i)publi|issued|^date$|^year$", name)
        distinct = len(set(columns[name]))
        return bool(_LATER_NAME.search(name)), is_vague, not _DATE_NAME.search(name), -distinct

    return min(dated, key=doubt, default=None)


def _values(records: Sequence[Record]) -> Mapping[str, list[Any]]:
    found: dict[str, list[Any]] = defaultdict(list)
    for record in records:
        for path, value in leaves({k: v for k, v in record.values.items() if not is_enrichment(v)}):
            found[path].append(value)
    return found


def _strings(values: Sequence[Any]) -> list[str]:
    return [value for value in values if isinstance(value, str) and value.strip()]


def _is_wording(texts: Sequence[str], records: int) -> bool:
    """Not a code, a category or an address, and in enough of the records to matter."""
    sample = "".join(text[:500] for text in texts)
    is_varied = len(set(texts)) > 0.3 * len(texts)
    has_letters = sum(map(str.isalpha, sample)) > 0.5 * len(sample)
    return len(texts) >= 0.1 * records and is_varied and has_letters and _words(texts) > 1.5


def _words(texts: Sequence[str]) -> float:
    return statistics.mean(len(text[:2000].split()) for text in texts)


def _last(path: str) -> str:
    return path.rpartition(".")[2]


def _is_date(value: Any) -> bool:
    try:
        return is_real_date(day := to_iso_date(value)) and day >= "1000"
    except AmbiguousDateError:
        return True
    except ValueError:
        return False
