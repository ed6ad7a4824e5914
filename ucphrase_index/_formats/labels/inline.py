"""Labels in XML: ACL RD-TEC's terms, FrameNet's targets and SemCor's senses."""

import html
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.labels.marks import (
    UNTYPED,
    Faults,
    Labelled,
    Mark,
    joined,
    offset_problem,
)

_SEMCOR_WORD = re.compile(r"<(?:wf|punc)([^>]*)>([^<]+)<")
_SEMCOR_SENSE = re.compile(r'lexsn="?([12]):(\d+)')  # Of a noun or a verb.


def read_xml(name: str, content: str, faults: Faults) -> list[Labelled]:
    if "<contextfile" in content[:500]:  # Some of SemCor's files are not well formed.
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
    text, marks = "", []
    waiting: list[tuple[Element, int | None]] = [(sentence, None)]  # With its start, once entered.
    while waiting:
        element, start = waiting.pop()
        if start is None:
            waiting += [(element, len(text)), *((child, None) for child in reversed(element))]
            text += element.text or ""
            continue
        if element.tag.rpartition("}")[2] == "term" and text[start:].strip():
            marks.append(Mark(start, len(text), element.get("class") or UNTYPED))
        if element is not sentence:
            text += element.tail or ""
    return Labelled(text, marks)


def _framenet(name: str, content: str, root: Element, faults: Faults) -> Iterator[Labelled]:
    for sentence in root.iterfind("{*}sentence"):
        text, marks = sentence.findtext("{*}text", ""), []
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
                marks.append(Mark(start, end, frame.attrib["frameName"]))
        if marks:  # A sentence with no target has not been annotated.
            yield Labelled(text, marks)


def _semcor(content: str) -> list[Labelled]:
    """A super-sense is known by the number of its lexicographer's file."""
    if not re.search('lexsn="?1:', content):
        return []  # Only this file's verbs were annotated.
    sentences = []
    for block in content.split("</s>"):
        words = []
        for attributes, written in _SEMCOR_WORD.findall(block):
            word = html.unescape(written).replace("_", " ")
            sense = _SEMCOR_SENSE.search(attributes)
            words.append(Labelled(word, [Mark(0, len(word), sense[2])] if sense else []))
        if words:
            sentences.append(joined(words))
    return sentences
