"""Reads a library's thesaurus: SKOS, a table, or a list with a heading on each line."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ucphrase_index._analysis.fields import values_at
from ucphrase_index._base.errors import InputError
from ucphrase_index._formats import skos
from ucphrase_index._formats.decoding import lines_of, open_text
from ucphrase_index._formats.delimited import loosely
from ucphrase_index._formats.records import read_records
from ucphrase_index._formats.source import suffix_of
from ucphrase_index._subjects.thesaurus import Heading

_LONGEST = 1000
_WANTED = ("term", "label", "heading", "subject", "descriptor", "prefLabel", "altLabel", "uri")
_PREFERRED = re.compile(
    r"(skos:)?(pref(erred)?|main|authori[sz]ed)?"
    r"(subject|phrase|term|label|heading|descriptor|keyword|name|concept|topic|tag)+s?(@?[a-z]{2})?"
)
_OTHERS = re.compile(r".*(alt|hidden|synonym|variant|usedfor|entryterm|nonpreferred|alias).*|uf")
_IDS = ("uri", "iri", "url", "id", "identifier", "notation", "code")
_URI = re.compile(r"<?([A-Za-z][\w+.-]*:[^\s<>]+)>?")


def read_headings(path: str, language: str) -> list[Heading]:
    """Each heading once, spelt as the file has it."""
    merged: dict[tuple[str, str], list[str]] = {}
    for label, id_, others in _read(path, language):
        if len(label) > _LONGEST:
            raise InputError(
                f"{path}: '{label[:40]}…' is too long for a heading. Put each on its own line."
            )
        merged.setdefault((label, id_), []).extend(others)
    if not merged:
        raise InputError(
            f"{path} holds no headings. Give SKOS (.ttl, .rdf), a table with a column 'label', or "
            "a .txt with one on each line."
        )
    return [Heading(*heading, tuple(dict.fromkeys(own))) for heading, own in merged.items()]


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
    # In a list, a line such as "Subjects" is a heading.
    has_header = any(
        (len(row) > 1 or (suffix != ".txt" and not number))
        and (suffix != ".txt" or ("\t" in lines[number] and not number))
        and any(_PREFERRED.fullmatch(loosely(name)) for name in row)
        for number, row in enumerate(names)
    )
    if has_header or suffix in (".json", ".jsonl", ".ndjson"):
        return _from_table(path, language)
    return _from_list(path, lines, is_csv=suffix == ".csv")


def _from_list(path: str, lines: list[str], is_csv: bool) -> Iterator[Heading]:
    """A heading may have a URI beside it, as Annif writes them, and in a row of tabs its others."""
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
    ids: dict[str, str] = {}
    pointers = []
    for record in read_records([path], _WANTED):
        cells = {loosely(name): value for name, value in record.values.items()}
        if not (column := _label_column(cells, language)):
            raise InputError(f"{record.location}: no column holds the heading. Name one 'label'.")
        label = next(iter(_texts(cells[column])), "")
        others = [
            part.strip()
            for name in filter(_OTHERS.fullmatch, cells)
            for text in _texts(cells[name])
            for part in re.split(r"[;|\n]", text)
            if part.strip()
        ]
        id_ = next((own for name in _IDS for own in _texts(cells.get(name))), "").strip("<>")
        if preferred := _texts(cells.get("use")):  # The row is a reference, as in "Cars USE Autos".
            pointers.append((preferred[0], label))
        elif label:
            ids.setdefault(label, id_)
            yield Heading(label, id_, others)
    yield from (Heading(to, ids.get(to, ""), [label]) for to, label in pointers)


def _label_column(cells: Mapping[str, Any], language: str) -> str | None:
    names = list(filter(_PREFERRED.fullmatch, cells))
    return min(names, key=lambda own: ("pref" not in own, not own.endswith(language)), default=None)


def _texts(value: Any) -> list[str]:
    return [text for own in values_at(value, "") if (text := str(own).strip())]
