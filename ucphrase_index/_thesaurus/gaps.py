"""The phrases that a library's own thesaurus lacks."""

import heapq
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from ucphrase_index._errors import InputError, reason
from ucphrase_index._files.decoding import open_text
from ucphrase_index._files.delimited import loosely
from ucphrase_index._files.records import read_records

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
    suffix = Path(path.lower().removesuffix(".gz")).suffix
    terms = list(_from_skos(path, _RDF[suffix]) if suffix in _RDF else _from_table(path))
    if not terms:
        raise InputError(
            f"{path} holds no terms. Give SKOS (.ttl, .rdf), or CSV with a column 'term'."
        )
    return terms


def missing(
    entries: Iterable[Mapping[str, Any]],
    terms: Iterable[str],
    key_of: Callable[[str], str],
    rising: Mapping[str, float],
    top: int | None,
) -> list[dict[str, Any]]:
    """Rising phrases first, in up to half of the list, and then those in the most documents."""
    known = {key_of(form) for term in terms for form in _forms(term)}
    lacking = [
        {**entry, "rising": rising.get(entry["phrase"])}
        for entry in entries
        if entry["phrase"] not in known and (entry["quality"] or entry["phrase"] in rising)
    ]
    order = {phrase: rank for rank, phrase in enumerate(rising)}
    size = len(lacking) if top is None else top
    risen = sorted((e for e in lacking if e["rising"]), key=lambda e: order[e["phrase"]])[
        : -(-size // 2)
    ]
    rest = (entry for entry in lacking if not entry["rising"] or entry not in risen)
    return risen + heapq.nsmallest(
        size - len(risen), rest, lambda e: (-e["doc_count"], e["phrase"])
    )


def _forms(term: str) -> Iterator[str]:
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
