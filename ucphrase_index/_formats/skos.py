"""Reads the concepts of a SKOS file. Only their labels are kept, so a large one fits in memory."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from xml.sax.saxutils import XMLFilterBase

from ucphrase_index._base.errors import InputError, reason
from ucphrase_index._subjects.thesaurus import Heading

SUFFIXES = (".ttl", ".n3", ".nt", ".rdf", ".xml", ".owl", ".skos")
_SKOS, _XL = "http://www.w3.org/2004/02/skos/core#", "http://www.w3.org/2008/05/skos-xl#"
_LABELS = {
    f"{space}{name}": name == "prefLabel"
    for space in (_SKOS, _XL)
    for name in ("prefLabel", "altLabel", "hiddenLabel")
}
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
_NO_CONCEPTS = {f"{_SKOS}{name}" for name in ("ConceptScheme", "Collection", "OrderedCollection")}
_XML = re.compile(r"\s*<(\?xml|!DOCTYPE|!--|(\w+:)?RDF\s)")
# Ontology editors shorten namespaces in this way. No other entity is expanded.
_NAMESPACE = r"""<!ENTITY\s+[\w.-]+\s+["'](?:https?|urn):[^\s"'&%<]{1,200}["']\s*>"""

Label = tuple[str, str]  # Its text, and its language or nothing.


def looks_like_skos(start: str) -> bool:
    return bool(_XML.match(start) or re.search(r"(?im)^\s*@?prefix\s+\w*:\s*<|skos/core#", start))


def read_skos(path: str, text: str, language: str | None) -> Iterator[Heading]:
    """In `language`, where a concept has that. With none, every label is taken."""
    labels = _parsed(path, text)
    for uri in sorted(labels.preferred.keys() - labels.left_out):
        preferred, others = (labels.of(own[uri]) for own in (labels.preferred, labels.others))
        if language:
            preferred = _in(preferred, language) or _in(preferred, "") or preferred[:1]
            others = _in(others, language) + _in(others, "")
        if names := list(dict.fromkeys(name for name, _ in (*preferred, *others))):
            yield Heading(names[0], uri if ":" in uri else "", names[1:])


def _in(labels: list[Label], language: str) -> list[Label]:
    return [label for label in labels if label[1].lower().partition("-")[0] == language]


class _Labels:
    def __init__(self) -> None:
        self.preferred: dict[str, list[Any]] = defaultdict(list)
        self.others: dict[str, list[Any]] = defaultdict(list)
        self.left_out: set[str] = set()
        self._forms: dict[str, Label] = {}  # In SKOS-XL a label has a URI, and a form.

    def add(self, triple: Any, *_: Any, **__: Any) -> None:
        subject, predicate, value = map(str, triple)
        label = value.strip(), getattr(triple[2], "language", None) or ""
        if predicate in _LABELS:
            own = self.preferred if _LABELS[predicate] else self.others
            own[subject].append(value if predicate.startswith(_XL) else label)
        elif predicate == f"{_XL}literalForm":
            self._forms[subject] = label
        elif (predicate == _TYPE and value in _NO_CONCEPTS) or (
            predicate == _DEPRECATED and value in ("true", "1")
        ):
            self.left_out.add(subject)

    def of(self, labels: list[Any]) -> list[Label]:
        found = (self._forms.get(own) if isinstance(own, str) else own for own in labels)
        return sorted((label for label in found if label and label[0]), key=lambda own: own[::-1])


def _parsed(path: str, text: str) -> _Labels:
    import rdflib

    logging.getLogger("rdflib").addHandler(logging.NullHandler())
    is_xml = bool(_XML.match(text))
    if is_xml and text.count("<!ENTITY") > len(re.findall(_NAMESPACE, text)):
        raise InputError(
            f"{path} declares XML entities, which are never expanded. Export it again as Turtle."
        )
    graph, labels = rdflib.Graph(), _Labels()
    graph.store.add = labels.add  # type: ignore[method-assign]
    try:
        if is_xml:
            _parse_xml(re.sub(r"\A\s*<\?xml[^>]*>", "", text), graph)
        else:
            graph.parse(data=text, format="turtle")
    except Exception as error:
        raise InputError(
            f"{path} is not valid SKOS ({reason(error).removesuffix(' of <>:')}). Export it "
            "again as Turtle or RDF/XML."
        ) from None
    return labels


def _parse_xml(text: str, graph: Any) -> None:
    from rdflib.parser import StringInputSource
    from rdflib.plugins.parsers.rdfxml import create_parser

    source = StringInputSource(text)
    source.setPublicId("")
    parser, joiner = create_parser(source, graph), _TextJoiner()
    joiner.setContentHandler(parser.getContentHandler())
    parser.setContentHandler(joiner)
    parser.parse(source)


class _TextJoiner(XMLFilterBase):
    """Passes an element's text on whole. rdflib copies all of it again for each line and entity."""

    def __init__(self) -> None:
        super().__init__()
        self._parts: list[str] = []

    def characters(self, content: str) -> None:
        self._parts.append(content)

    def startElementNS(self, *element: Any) -> None:
        self._flush()
        super().startElementNS(*element)

    def endElementNS(self, *element: Any) -> None:
        self._flush()
        super().endElementNS(*element)

    def _flush(self) -> None:
        if self._parts:
            super().characters("".join(self._parts))
            self._parts.clear()
