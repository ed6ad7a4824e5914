"""Guesses from sample records which fields hold their text, and which holds their date."""

import re
import statistics
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from typing import Any

from ucphrase_index._analysis.fields import TITLE_NAME, leaves
from ucphrase_index._base.dates import (
    AmbiguousDateError,
    from_date_parts,
    is_real_date,
    to_iso_date,
)
from ucphrase_index._base.results import is_enrichment
from ucphrase_index._formats.bibliographic import dspace
from ucphrase_index._formats.source import Record

# No more text fields than this are proposed.
_MAX_TEXT_FIELDS = 3
# A field counts as prose if its values have at least this many words on average.
_MIN_PROSE_WORDS = 8
# The text fields of a bibliographic record, in the order in which they are proposed.
_BIBLIOGRAPHIC_TEXT_FIELDS = ("title", "abstract", "contents", "text")
# Names of fields that usually hold a document's text.
_PROSE_NAME = re.compile(r"(?i)abstract|summary|description|body|text|content|message|^ab$")
# Names of fields that may hold many words, but not the document's text.
_METADATA_NAME = re.compile(
    r"(?i)author|affiliat|address|referenc|citation|cited|fund|rights|licen[cs]e|keyword|"
    r"subject.|headings|descriptor|publisher|journal|source|editor|url|link|provenance|sponsor|"
    r"(?:index|controlled|mesh|subject|thesaurus)[\W_]*terms"
)
# What separates the items of a list of index terms, and also the clauses of prose.
_SEPARATOR = re.compile(r"[;|]|, |\.\s")
# A field is a list of terms if it has fewer words than this between separators, on average.
_MIN_CLAUSE_WORDS = 4
# Names of fields that usually hold a date.
_DATE_NAME = re.compile(r"(?i)date|year|publi|issued|created|posted|time|^py$|jahr|ann[eé]e|fecha")
# Names of dates that do not say when the document was published.
_SECONDARY_DATE_NAME = re.compile(
    r"(?i)updat|modif|access|added|index|retriev|deposit|closed|birth"
)


def text_fields(records: Sequence[Record]) -> list[str]:
    """Return the paths of the fields that seem to hold text, with the title first."""
    texts = {k: strings for k, v in _values_by_path(records).items() if (strings := _strings(v))}
    if all(record.is_bibliographic for record in records):
        return [name for name in _BIBLIOGRAPHIC_TEXT_FIELDS if name in texts]
    candidates = {
        path: strings for path, strings in texts.items() if _is_free_text(strings, len(records))
    }
    titles = [
        path
        for path in candidates
        if TITLE_NAME.search(_leaf_name(path)) and not _METADATA_NAME.search(path)
    ]
    title = min(
        titles, key=lambda path: (_leaf_name(path).lower() != "title", len(path)), default=None
    )
    chosen, seen = [title] if title else [], {tuple(candidates[title])} if title else set()
    for path in sorted(candidates, key=lambda path: -sum(map(len, candidates[path]))):
        if _is_prose(path, candidates[path]) and tuple(candidates[path]) not in seen:
            if path != title and any(other.startswith(f"{path}.") for other in texts):
                continue  # The path "dc.description" would take in "dc.description.provenance".
            chosen.append(path)
            seen.add(tuple(candidates[path]))
    longest = sorted(candidates, key=lambda path: -_mean_words(candidates[path]))[:1]
    return chosen[:_MAX_TEXT_FIELDS] or longest


def date_field(records: Sequence[Record]) -> str | None:
    """Return a top-level field that mostly holds dates, or None.

    A date of publication is preferred to one of modification or access.
    """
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
        if not _is_gathered(name, columns)
        # A bare number counts as a date only if its field is named like one, such as "year".
        if _DATE_NAME.search(name) or not any(str(value).isdigit() for value in values)
        if sum(map(_is_date, values)) >= 0.7 * len(values) >= 0.2 * len(records)
    ]

    def sort_key(name: str) -> tuple[bool, bool, bool, int]:
        is_vague = not re.search(r"(?i)publi|issued|^date$|^year$", name)
        distinct = len(set(columns[name]))
        return (
            bool(_SECONDARY_DATE_NAME.search(name)),
            is_vague,
            not _DATE_NAME.search(name),
            -distinct,
        )

    return min(dated, key=sort_key, default=None)


def _values_by_path(records: Sequence[Record]) -> Mapping[str, list[Any]]:
    found: dict[str, list[Any]] = defaultdict(list)
    for record in records:
        for path, value in leaves({k: v for k, v in record.values.items() if not is_enrichment(v)}):
            found[path].append(value)
    # A column for one language, such as "dc.title[en]", is also gathered under "dc.title".
    return {path: values for path, values in found.items() if not _is_gathered(path, found)}


def _is_gathered(column: str, names: Container[str]) -> bool:
    field = dspace.field_of(column)
    return field != column and (field in names or field + dspace.UNQUALIFIED in names)


def _strings(values: Sequence[Any]) -> list[str]:
    return [value for value in values if isinstance(value, str) and value.strip()]


def _is_prose(path: str, texts: Sequence[str]) -> bool:
    """Whether a field holds a document's text, by its name or else by its sentences."""
    name = _leaf_name(path)
    if _PROSE_NAME.search(name):
        return not re.search(r"(?i)fund|rights|licen[cs]e", name)  # Scopus has "Funding Texts".
    clauses = [
        clause for text in texts for clause in _SEPARATOR.split(text[:2000]) if clause.strip()
    ]
    is_list = not clauses or _mean_words(clauses) < _MIN_CLAUSE_WORDS
    return (
        _mean_words(texts) >= _MIN_PROSE_WORDS and not is_list and not _METADATA_NAME.search(path)
    )


def _is_free_text(texts: Sequence[str], records: int) -> bool:
    """Whether a field's `texts` are varied runs of words, and not codes, categories or URLs.

    The field must also be filled in at least a tenth of the `records`.
    """
    sample = "".join(text[:500] for text in texts)
    is_varied = len(set(texts)) > 0.3 * len(texts)
    has_letters = sum(map(str.isalpha, sample)) > 0.5 * len(sample)
    return len(texts) >= 0.1 * records and is_varied and has_letters and _mean_words(texts) > 1.5


def _mean_words(texts: Sequence[str]) -> float:
    return statistics.mean(len(text[:2000].split()) for text in texts)


def _leaf_name(path: str) -> str:
    return path.removesuffix(dspace.UNQUALIFIED).rpartition(".")[2]


def _is_date(value: Any) -> bool:
    try:
        return is_real_date(day := to_iso_date(value)) and day >= "1000"
    except AmbiguousDateError:
        return True
    except ValueError:
        return False
