"""Reads the concepts of a SKOS file. Only labels and links are kept, so a large one fits."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from xml.sax.saxutils import XMLFilterBase

from ucphrase_index._base.errors import InputError, reason
from ucphrase_index._base.languages import NAMES
from ucphrase_index._subjects.thesaurus import Heading

SUFFIXES = (".ttl", ".n3", ".nt", ".rdf", ".xml", ".owl", ".skos")
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
# For each predicate that gives a label, whether the label is the preferred one.
_IS_PREFERRED = {
    f"{space}{name}": name == "prefLabel"
    for space in (_SKOS, _SKOS_XL)
    for name in ("prefLabel", "altLabel", "hiddenLabel")
}
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
_NON_CONCEPT_TYPES = {
    f"{_SKOS}{name}" for name in ("ConceptScheme", "Collection", "OrderedCollection")
}
_XML_START = re.compile(r"\s*<(\?xml|!DOCTYPE|!--|(\w+:)?RDF\s)")
# An XML entity that abbreviates a namespace, as ontology editors write them. A file that declares
# any other kind of entity is refused.
_NAMESPACE_ENTITY = r"""<!ENTITY\s+[\w.-]+\s+["'](?:https?|urn):[^\s"'&%<]{1,200}["']\s*>"""

Label = tuple[str, str]  # A label's text and its language tag, which may be "".


def looks_like_skos(start: str) -> bool:
    return bool(
        _XML_START.match(start) or re.search(r"(?im)^\s*@?prefix\s+\w*:\s*<|skos/core#", start)
    )


def read_skos(path: str, text: str, language: str | None) -> Iterator[Heading]:
    """Yield a heading for each concept in `text`, which is Turtle or RDF/XML.

    Labels in `language` are chosen where a concept has any, and those in the other shipped
    languages become its translations. If `language` is None, all are its labels.
    """
    labels = _parse_labels(path, text)
    for uri in sorted(labels.preferred.keys() - labels.left_out):
        preferred, others = (
            labels.resolve(by_uri[uri]) for by_uri in (labels.preferred, labels.others)
        )
        translations = []
        if language:
            coded = ((_code(label), label[0]) for label in (*preferred, *others))
            translations = [pair for pair in coded if pair[0] in NAMES and pair[0] != language]
            preferred = (
                _in_language(preferred, language) or _in_language(preferred, "") or preferred[:1]
            )
            others = _in_language(others, language) + _in_language(others, "")
        if names := list(dict.fromkeys(name for name, _ in (*preferred, *others))):
            broader = sorted(labels.broader.get(uri, ()))
            yield Heading(names[0], uri if ":" in uri else "", names[1:], broader, translations)


def _in_language(labels: list[Label], language: str) -> list[Label]:
    return [label for label in labels if _code(label) == language]


def _code(label: Label) -> str:
    """A label's language without its region: "pt" for "pt-BR"."""
    return label[1].lower().partition("-")[0]


class _ConceptLabels:
    """Collects each concept's labels from RDF triples, in place of rdflib's triple store."""

    def __init__(self) -> None:
        self.preferred: dict[str, list[Any]] = defaultdict(list)
        self.others: dict[str, list[Any]] = defaultdict(list)
        self.broader: dict[str, set[str]] = defaultdict(set)
        self.left_out: set[str] = set()
        self._forms: dict[str, Label] = {}  # The text of each SKOS-XL label, by the label's URI.

    def add(self, triple: Any, *_: Any, **__: Any) -> None:
        subject, predicate, value = map(str, triple)
        label = " ".join(value.split()), getattr(triple[2], "language", None) or ""
        if predicate in _IS_PREFERRED:
            by_uri = self.preferred if _IS_PREFERRED[predicate] else self.others
            by_uri[subject].append(value if predicate.startswith(_SKOS_XL) else label)
        elif predicate == f"{_SKOS}broader":
            self.broader[subject].add(value)
        elif predicate == f"{_SKOS}narrower":
            self.broader[value].add(subject)
        elif predicate == f"{_SKOS_XL}literalForm":
            self._forms[subject] = label
        elif (predicate == _TYPE and value in _NON_CONCEPT_TYPES) or (
            predicate == _DEPRECATED and value in ("true", "1")
        ):
            self.left_out.add(subject)

    def resolve(self, labels: list[Any]) -> list[Label]:
        """Look up the SKOS-XL URIs among `labels`, and sort all by language and then by text."""
        found = (self._forms.get(item) if isinstance(item, str) else item for item in labels)
        return sorted((label for label in found if label and label[0]), key=lambda item: item[::-1])


def _parse_labels(path: str, text: str) -> _ConceptLabels:
    import rdflib

    logging.getLogger("rdflib").addHandler(logging.NullHandler())
    is_xml = bool(_XML_START.match(text))
    if is_xml and text.count("<!ENTITY") > len(re.findall(_NAMESPACE_ENTITY, text)):
        raise InputError(
            f"{path} declares XML entities, which are never expanded. Export it again as Turtle."
        )
    graph, labels = rdflib.Graph(), _ConceptLabels()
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
    """A SAX filter that hands rdflib each element's text in one piece.

    The XML parser splits text at every line and entity, and rdflib joins pieces in quadratic time.
    """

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
