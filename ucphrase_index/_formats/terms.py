"""Reads a list of terms: a library's thesaurus, or the targets of links."""

import logging
import re
from collections.abc import Iterator
from itertools import chain

from ucphrase_index._base.errors import InputError, reason
from ucphrase_index._formats.decoding import open_text
from ucphrase_index._formats.delimited import loosely
from ucphrase_index._formats.records import read_records
from ucphrase_index._formats.source import suffix_of

_RDF = {
    ".ttl": "turtle",
    ".n3": "turtle",
    ".nt": "turtle",
    ".rdf": "xml",
    ".xml": "xml",
    ".owl": "xml",
    ".skos": "",
}
_COLUMNS = ("phrase", "term", "label", "heading", "subject", "descriptor", "prefLabel", "altLabel")
_HOLDS_TERMS = re.compile(
    "phrase|term|label|heading|subject|descriptor|keyword|synonym|variant|usedfor|^uf$|^name$"
)


def read_terms(path: str) -> list[str]:
    """Every preferred and other label of a SKOS file, a table, or a list with one on each line."""
    suffix = suffix_of(path)
    terms = list(_from_skos(path, _RDF[suffix]) if suffix in _RDF else _from_table(path))
    if not terms:
        raise InputError(
            f"{path} holds no terms. Give SKOS (.ttl, .rdf), CSV with a column 'term', a .txt "
            "with one on each line, or JSONL with 'text' and 'links' that have a 'target'."
        )
    return terms


def forms_of(term: str) -> Iterator[str]:
    """Also without a qualifier, as in "Mercury (Planet)", and turned round, as in "Art, Modern"."""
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
        cells = [v for name, v in record.values.items() if _HOLDS_TERMS.search(loosely(name))]
        if not cells:  # No header that is known, so the first row may be terms too.
            cells = [*record.values.values(), *([] if number else record.values)]
        for cell in chain.from_iterable(c if isinstance(c, list) else [c] for c in cells):
            yield from filter(None, map(str.strip, re.split(r"[;|\n]", str(cell or ""))))


def _from_skos(path: str, syntax: str) -> Iterator[str]:
    import rdflib

    logging.getLogger("rdflib").addHandler(logging.NullHandler())
    with open_text(path) as file:
        text = file.read()
    is_xml = syntax == "xml" or (not syntax and re.match(r"\s*<(\?xml|rdf:)", text))
    graph = rdflib.Graph()
    try:
        graph.parse(
            data=re.sub(r"\A\s*<\?xml[^>]*>", "", text), format="xml" if is_xml else "turtle"
        )
    except Exception as error:
        raise InputError(
            f"{path} is not valid SKOS ({reason(error).removesuffix(' of <>:')}). Export it "
            "again as Turtle or RDF/XML."
        ) from None
    skos, long_form = rdflib.SKOS, rdflib.URIRef("http://www.w3.org/2008/05/skos-xl#literalForm")
    for predicate in (skos.prefLabel, skos.altLabel, skos.hiddenLabel, long_form):
        yield from map(str, graph.objects(None, predicate))
