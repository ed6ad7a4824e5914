"""Readers for the openly licensed corpora, the only ones that the shipped model may see."""

import gzip
import json
import re
import tarfile
from collections.abc import Iterator
from enum import IntFlag
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree


class Tag(IntFlag):
    """Coarse parts of speech. Several at once mean that the corpus does not say which."""

    NOUN = 1
    NAME = 2
    MODIFIER = 4  # An adjective, or a participle that stands before its noun.
    VERB = 8
    ADVERB = 16
    NUMBER = 32
    OTHER = 64


ANY = Tag(127)
_PENN = {"NNP": Tag.NAME, "NP": Tag.NAME, "NN": Tag.NOUN, "JJ": Tag.MODIFIER, "V": Tag.VERB}
_PENN |= {"RB": Tag.ADVERB, "CD": Tag.NUMBER, "FW": ANY}
_AUXILIARIES = frozenset("am is are was were be been being has have had having 's 've 'd".split())


class Sentence(NamedTuple):
    tokens: list[str]
    tags: list[Tag]
    continues: list[bool] | None  # The word belongs to the same expression as the one before.


def records(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def streusle(data: Path) -> list[list[Sentence]]:
    with gzip.open(data / "streusle/streusle-3.0.tags.gz", "rt", encoding="utf-8") as file:
        blocks = [block.splitlines() for block in file.read().strip().split("\n\n")]
    tables = [[line.split("\t") for line in block] for block in blocks]
    return [
        [_sentence([(row[1], row[3]) for row in rows], [row[4][0] in "Īī" for row in rows])]
        for rows in tables
    ]


def framenet(data: Path) -> list[list[Sentence]]:
    documents = []
    for root in _xml_files(data / "framenet/fulltext-1.7.tar.gz"):
        sentences = []
        for element in ElementTree.fromstring(root).iterfind("{*}sentence"):
            text = element.findtext("{*}text", "")
            labels = element.findall(".//{*}layer[@name='PENN']/{*}label")
            places = sorted(
                (int(x.attrib["start"]), int(x.attrib["end"]), x.attrib["name"]) for x in labels
            )
            pairs = [(text[start : end + 1], tag) for start, end, tag in places]
            if pairs := [(token, tag) for token, tag in pairs if token]:
                sentences.append(_sentence(pairs, None))
        documents.append(sentences)
    return [sentences for sentences in documents if sentences]


def semcor(data: Path) -> list[list[Sentence]]:
    """The two parts in which people checked every content word."""
    documents = []
    for part in ("brown1", "brown2"):
        for content in _xml_files(data / f"semcor/{part}.tar.gz"):
            blocks = re.findall(r"<s .*?</s>", content.decode(), re.DOTALL)
            documents.append([s for s in map(_semcor_sentence, blocks) if s.tokens])
    return [sentences for sentences in documents if sentences]


def _semcor_sentence(block: str) -> Sentence:
    pairs: list[tuple[str, str | Tag]] = []
    continues = []
    for tag, text in re.findall(r'<(?:wf[^>]*? pos="([^"]*)"[^>]*|punc)>([^<]+)<', block):
        parts = [part for part in text.replace("&amp;", "&").split("_") if part]
        for position, part in enumerate(parts):
            known: str | Tag = tag
            if len(parts) > 1:
                if tag.startswith("NN") and part[0].isupper():
                    known = Tag.NAME if tag.startswith("NNP") else Tag.NAME | Tag.MODIFIER
                elif tag.startswith("NN") and len(parts) == 2:
                    known = Tag.NOUN if position else Tag.NOUN | Tag.MODIFIER
                elif position or not tag.startswith("V"):
                    known = ANY
            pairs.append((part, known))
            continues.append(position > 0)
    return _sentence(pairs, continues)


def _sentence(pairs: list[tuple[str, Any]], continues: list[bool] | None) -> Sentence:
    tokens = [{"``": '"', "''": '"'}.get(token, token) for token, _ in pairs]
    tags = [tag if isinstance(tag, Tag) else coarse(tag.upper()) for _, tag in pairs]
    for i in range(1, len(pairs) - 1):
        before, tag = str(pairs[i - 1][1]).upper(), str(pairs[i][1]).upper()
        if tags[i] != Tag.VERB or not tags[i + 1] & (Tag.NOUN | Tag.MODIFIER):
            continue
        after_article = tokens[i - 1].lower() in ("a", "an", "the") or before in (
            "JJ",
            "PP$",
            "PRP$",
        )
        governed = before == "IN" or (before[:1] == "V" and tokens[i - 1] not in _AUXILIARIES)
        is_past = tag.endswith("N")
        if (after_article and tokens[i].endswith(("ing", "ed"))) or (
            is_past and (after_article or governed)
        ):
            tags[i] = Tag.MODIFIER
    return Sentence(tokens, tags, continues)


def coarse(tag: str) -> Tag:
    return next((coarse for prefix, coarse in _PENN.items() if tag.startswith(prefix)), Tag.OTHER)


def _xml_files(path: Path) -> Iterator[bytes]:
    with tarfile.open(path) as archive:
        for member in sorted(archive, key=lambda member: member.name):
            if not member.name.endswith(".xsl") and (file := archive.extractfile(member)):
                yield file.read()
