"""Reads a list of terms: a library's thesaurus, or the targets of links."""

import re
from collections.abc import Iterator
from itertools import chain

from ucphrase_index._base.errors import InputError
from ucphrase_index._formats import skos
from ucphrase_index._formats.decoding import open_text
from ucphrase_index._formats.delimited import normalise_name
from ucphrase_index._formats.records import read_records
from ucphrase_index._formats.source import suffix_of

# Column names that help to find the header row of a table.
_COLUMNS = ("phrase", "term", "label", "heading", "subject", "descriptor", "prefLabel", "altLabel")
# Terms are read from every column whose name matches this, in lower case and without spaces.
_TERM_COLUMN = re.compile(
    "phrase|term|label|heading|subject|descriptor|keyword|synonym|variant|usedfor|^uf$|^name$"
)


def read_terms(path: str) -> list[str]:
    """Read all labels, preferred or not, from SKOS, a table, or a list with one on each line."""
    terms = list(_from_skos(path) if suffix_of(path) in skos.SUFFIXES else _from_table(path))
    if not terms:
        raise InputError(
            f"{path} holds no terms. Give SKOS (.ttl, .rdf), CSV with a column 'term', a .txt "
            "with one on each line, or JSONL with 'text' and 'links' that have a 'target'."
        )
    return terms


def forms_of(term: str) -> Iterator[str]:
    """Yield a thesaurus term and the forms that it may take in running text.

    "Mercury (Planet)" also gives "Mercury", "Art, Modern" gives "Modern Art", and "Libraries--
    Automation" gives each of its parts.
    """
    yield term
    for part in re.sub(r"\([^()]*\)", "", term).split("--"):
        yield part
        yield " ".join(reversed(part.split(",")))


def _from_table(path: str) -> Iterator[str]:
    if path.lower().endswith(".txt"):
        with open_text(path) as lines:
            yield from filter(None, map(str.strip, lines))
        return
    for number, record in enumerate(read_records([path], _COLUMNS)):
        if isinstance(links := record.values.get("links"), list) and "text" in record.values:
            targets = (link.get("target") for link in links if isinstance(link, dict))
            yield from (str(page).partition("#")[0].replace("_", " ") for page in targets if page)
            continue
        cells = [
            v for name, v in record.values.items() if _TERM_COLUMN.search(normalise_name(name))
        ]
        if not cells:  # No column name is recognised, so the header may be a row of terms too.
            cells = [*record.values.values(), *([] if number else record.values)]
        for cell in chain.from_iterable(c if isinstance(c, list) else [c] for c in cells):
            yield from filter(None, map(str.strip, re.split(r"[;|\n]", str(cell or ""))))


def _from_skos(path: str) -> Iterator[str]:
    with open_text(path) as file:
        text = file.read()
    for heading in skos.read_skos(path, text, None):
        yield from (heading.label, *heading.others)
