"""Reads a library's thesaurus: SKOS, a table, or a list with a heading on each line."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ucphrase_index._analysis.fields import values_at
from ucphrase_index._base.errors import InputError
from ucphrase_index._base.languages import NAMES
from ucphrase_index._formats import skos
from ucphrase_index._formats.decoding import lines_of, open_text
from ucphrase_index._formats.delimited import normalise_name
from ucphrase_index._formats.records import read_records
from ucphrase_index._formats.source import suffix_of
from ucphrase_index._subjects.thesaurus import Heading

# A longer heading is refused, since it is probably many headings on one line.
_MAX_HEADING_CHARACTERS = 1000
# Column names that help to find the header row of a table.
_COLUMNS = ("term", "label", "heading", "subject", "descriptor", "prefLabel", "altLabel", "uri")
# The name of a column of preferred labels, in lower case and without spaces: "preflabel@en".
_PREFERRED_COLUMN = re.compile(
    r"(skos:)?(pref(erred)?|main|authori[sz]ed)?"
    r"(subject|phrase|term|label|heading|descriptor|keyword|name|concept|topic|tag)+s?(@?[a-z]{2})?"
)
# The name of a column of alternative labels. "UF" is a thesaurus's "used for".
_SYNONYM_COLUMN = re.compile(
    r".*(alt|hidden|synonym|variant|usedfor|entryterm|nonpreferred|alias).*|uf"
)
# The name of a column of broader headings. "BT" is a thesaurus's "broader term".
_BROADER_COLUMN = re.compile(r"(skos:)?(broader|parent)(term|concept|id|uri|label)?s?|bt")
# A shipped language's code at the end of a column's name, as in "label_de" or "altLabel@fr".
_LANGUAGE_OF_COLUMN = re.compile(rf"(?:@|labels?|terms?|names?|synonyms?)({'|'.join(NAMES)})$")
# A heading's id comes from the first of these columns that has a value.
_ID_COLUMNS = ("uri", "iri", "url", "id", "identifier", "notation", "code")
_URI = re.compile(r"<?([A-Za-z][\w+.-]*:[^\s<>]+)>?")


def read_headings(path: str, language: str) -> list[Heading]:
    """Read a thesaurus, keeping each label's spelling. A repeated heading's synonyms are merged."""
    merged: dict[tuple[str, str], list[Heading]] = {}
    for heading in _read(path, language):
        if len(heading.label) > _MAX_HEADING_CHARACTERS:
            raise InputError(
                f"{path}: '{heading.label[:40]}…' is too long for a heading. Put each on its own "
                "line."
            )
        merged.setdefault((heading.label, heading.id), []).append(heading)
    if not merged:
        raise InputError(
            f"{path} holds no headings. Give SKOS (.ttl, .rdf), a table with a column 'label', or "
            "a .txt with one on each line."
        )
    return [
        Heading(
            *name,
            tuple(dict.fromkeys(label for row in rows for label in row.others)),
            tuple(dict.fromkeys(link for row in rows for link in row.broader)),
            tuple(dict.fromkeys(pair for row in rows for pair in row.translations)),
        )
        for name, rows in merged.items()
    ]


def _read(path: str, language: str) -> Iterable[Heading]:
    suffix = suffix_of(path)
    if suffix in (".xlsx", ".xlsm"):
        return _from_table(path, language)
    with open_text(path) as file:
        text = file.read()
    if re.match(r"\s*[{\[]", text) and re.search(r'"@(context|graph|id)"', text[:5000]):
        raise InputError(f"{path} is JSON-LD, which is not read. Export it as Turtle or RDF/XML.")
    if suffix in skos.SUFFIXES or skos.looks_like_skos(text[:5000]):
        return skos.read_skos(path, text, language)
    lines = [line for line in lines_of(text) if line.strip()]
    names = (re.split(r"[\t,;|]", line.replace('"', "")) for line in lines[:5])
    # A lone "Subjects" on a .txt file's first line is a heading, not the name of a column.
    has_header = any(
        (len(row) > 1 or (suffix != ".txt" and not number))
        and (suffix != ".txt" or ("\t" in lines[number] and not number))
        and any(_PREFERRED_COLUMN.fullmatch(normalise_name(name)) for name in row)
        for number, row in enumerate(names)
    )
    if has_header or suffix in (".json", ".jsonl", ".ndjson"):
        return _from_table(path, language)
    return _from_list(path, lines, is_csv=suffix == ".csv")


def _from_list(path: str, lines: list[str], is_csv: bool) -> Iterator[Heading]:
    """Read a heading from each line. A URI may stand beside it, as in Annif's vocabularies."""
    for line in lines:
        cells = line.split("\t")
        if is_csv and (line.lstrip().startswith('"') or re.search(r",(?! )|://", line)):
            cells = next(csv.reader([line], skipinitialspace=True))
        cells = [cell for cell in map(str.strip, cells) if cell]
        uris = {cell: uri[1] for cell in cells if len(cells) > 1 and (uri := _URI.fullmatch(cell))}
        if len(cells) > 1 and not uris:
            raise InputError(
                f"{path} has several columns and no names for them. Add a first row that calls "
                "them label, altLabel and uri."
            )
        if labels := [cell for cell in cells if cell not in uris]:
            yield Heading(labels[0], next(iter(uris.values()), ""))


def _from_table(path: str, language: str) -> Iterator[Heading]:
    """Read a heading from each row of a table or JSON file that has named columns."""
    ids: dict[str, str] = {}
    references = []
    for record in read_records([path], _COLUMNS):
        cells = {normalise_name(name): value for name, value in record.values.items()}
        if not (column := _label_column(cells, language)):
            raise InputError(f"{record.location}: no column holds the heading. Name one 'label'.")
        label = next(iter(_texts(cells[column])), "")
        others, translations = list[str](), list[tuple[str, str]]()
        for name in cells:
            is_synonym = _SYNONYM_COLUMN.fullmatch(name)
            if is_synonym or _PREFERRED_COLUMN.fullmatch(name):
                labels = _parts(cells[name]) if is_synonym else _texts(cells[name])
                code = (_LANGUAGE_OF_COLUMN.findall(name) or [language])[0]
                others += labels if is_synonym and code == language else ()
                translations += [(code, text) for text in labels if code != language]
        broader = [
            link.strip("<>")
            for n in filter(_BROADER_COLUMN.fullmatch, cells)
            for link in _parts(cells[n])
        ]
        id_ = next((text for name in _ID_COLUMNS for text in _texts(cells.get(name))), "").strip(
            "<>"
        )
        if preferred := _texts(cells.get("use")):  # The row is a reference, as in "Cars USE Autos".
            references.append((preferred[0], label))
        elif label:
            ids.setdefault(label, id_)
            yield Heading(label, id_, others, broader, translations)
    yield from (Heading(to, ids.get(to, ""), [label]) for to, label in references)


def _label_column(cells: Mapping[str, Any], language: str) -> str | None:
    """Choose the column of headings: first one named "preferred", then one in `language`."""
    names = list(filter(_PREFERRED_COLUMN.fullmatch, cells))
    return min(
        names, key=lambda name: ("pref" not in name, not name.endswith(language)), default=None
    )


def _parts(value: Any) -> list[str]:
    """Return the values in a cell that may list several, with semicolons or bars between them."""
    parts = (part.strip() for text in _texts(value) for part in re.split(r"[;|\n]", text))
    return list(filter(None, parts))


def _texts(value: Any) -> list[str]:
    """Return the non-blank strings in a cell, which may hold one value or a list."""
    return [text for item in values_at(value, "") if (text := str(item).strip())]
