"""Reads labels from XML: ACL RD-TEC's terms, FrameNet's targets and SemCor's senses."""

import html
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.labels.labelled import (
    UNTYPED,
    Faults,
    Labelled,
    LabelledSpan,
    joined,
    offset_problem,
)

_SEMCOR_WORD = re.compile(r"<(?:wf|punc)([^>]*)>([^<]+)<")
# The sense key of a noun (1) or a verb (2), and the number of its WordNet lexicographer file.
_SEMCOR_SENSE = re.compile(r'lexsn="?([12]):(\d+)')


def read_xml(name: str, content: str, faults: Faults) -> list[Labelled]:
    if (
        "<contextfile" in content[:500]
    ):  # SemCor is not always well-formed XML, so it is not parsed.
        return _semcor(content)
    try:
        root = ElementTree.fromstring(content.lstrip().rstrip("\x1a"))
    except ElementTree.ParseError as error:
        problem = str(error).partition(":")[0]
        line = error.position[0] + content[: content.find("<")].count("\n")
        raise InputError(f"{name}, line {line}: malformed XML ({problem}). Mend it.") from None
    if root.tag.endswith("fullTextAnnotation"):
        return list(_framenet(name, content, root, faults))
    papers = root.findall(".//{*}Paper") or [root]
    return [
        joined(map(_terms, sentences), paper.get("acl-id", ""))
        for paper in papers
        if (sentences := paper.findall(".//{*}S"))
    ]


def _terms(sentence: Element) -> Labelled:
    """Return the text of an ACL RD-TEC sentence, with a span for each `<term>` in it."""
    text, spans = "", []
    # Each element is visited twice: first with None, and after its children with its start offset.
    stack: list[tuple[Element, int | None]] = [(sentence, None)]
    while stack:
        element, start = stack.pop()
        if start is None:
            stack += [(element, len(text)), *((child, None) for child in reversed(element))]
            text += element.text or ""
            continue
        if element.tag.rpartition("}")[2] == "term" and text[start:].strip():
            spans.append(LabelledSpan(start, len(text), element.get("class") or UNTYPED))
        if element is not sentence:
            text += element.tail or ""
    return Labelled(text, spans)


def _framenet(name: str, content: str, root: Element, faults: Faults) -> Iterator[Labelled]:
    for sentence in root.iterfind("{*}sentence"):
        text, spans = sentence.findtext("{*}text", ""), []
        for frame in sentence.iterfind("{*}annotationSet[@frameName]"):
            labels = frame.findall("{*}layer[@name='Target']/{*}label")
            edges = [label.get(edge, "") for label in labels for edge in ("start", "end")]
            if not (offsets := [int(edge) for edge in edges if edge.isdecimal()]):
                continue
            start, end = min(offsets), max(offsets) + 1
            if problem := offset_problem(text, [(start, end)]):
                place = max(0, content.find(f' ID="{frame.get("ID")}"'))
                faults.add(name, content.count("\n", 0, place) + 1, problem)
            else:
                spans.append(LabelledSpan(start, end, frame.attrib["frameName"]))
        if spans:  # A sentence with no target has not been annotated.
            yield Labelled(text, spans)


def _semcor(content: str) -> list[Labelled]:
    """Read SemCor's sentences. A span's type is the number of its WordNet lexicographer file."""
    if not re.search('lexsn="?1:', content):
        return []  # The file has no noun senses, so only its verbs were annotated.
    sentences = []
    for block in content.split("</s>"):
        words = []
        for attributes, written in _SEMCOR_WORD.findall(block):
            word = html.unescape(written).replace("_", " ")
            sense = _SEMCOR_SENSE.search(attributes)
            words.append(Labelled(word, [LabelledSpan(0, len(word), sense[2])] if sense else []))
        if words:
            sentences.append(joined(words))
    return sentences
