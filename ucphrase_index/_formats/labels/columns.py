"""Labels with a word on each line: CoNLL's columns, and STREUSLE's."""

import re
from collections.abc import Iterator, Sequence

from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.decoding import lines_of
from ucphrase_index._formats.labels.marks import UNTYPED, Labelled, Mark, joined

_TAG = re.compile(r"O|([BIESLU])(?:[-_](.+))?")
_DOCUMENT = ("-DOCSTART-", "# newdoc")
_ESCAPED = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}"}

Row = tuple[int, list[str]]  # A line's number and its columns.


def has_columns(content: str) -> bool:
    """Whether a file of unknown kind begins mostly as CoNLL does."""
    rows = [row for _, rows in _sentences(content[:2000]) for _, row in rows]
    return 2 * sum(len(row) > 1 and bool(_TAG.fullmatch(row[-1])) for row in rows) > len(rows)


def read_conll(name: str, content: str) -> list[Labelled]:
    """The word is in the first column, or the second if words are numbered; the tag is last."""
    documents: list[list[Labelled]] = []
    has_documents = False
    for opens, rows in _sentences(content):
        if rows[0][1][0].lower() in ("token", "word") and not _TAG.fullmatch(rows[0][1][-1]):
            rows = rows[1:]  # A header.
        is_numbered = all(len(row) > 2 and row[0] == str(n) for n, (_, row) in enumerate(rows, 1))
        tags = []
        for line, row in rows:
            if len(row) < 2 or not (tag := _TAG.fullmatch(row[-1])):
                raise InputError(
                    f"{name}, line {line}: expected a word and, last, a tag such as O, B-Task or "
                    f"I-Task, but found {' '.join(row)[:60]!r}."
                )
            tags.append((tag[1] or "O", tag[2] or UNTYPED))
        has_documents |= opens
        if opens or not has_documents:
            documents.append([])
        documents[-1].append(_labelled([row[is_numbered] for _, row in rows], tags))
    if len(documents) == 1:  # One marker at the top tells nothing of where documents end.
        return documents[0]
    return [joined(sentences) for sentences in documents]


def read_streusle(name: str, content: str, senses: bool) -> Iterator[Labelled]:
    """Multi-word expressions, or super-senses. An expression with a gap covers the gap."""
    for _, rows in _sentences(content):
        words, tags, sense = [], [], None
        for line, row in rows:
            if len(row) < 5:
                raise InputError(f"{name}, line {line}: STREUSLE has 9 or 19 columns on a line.")
            if not row[0].isdigit():
                continue  # A contraction or an empty node.
            is_old = len(row) < 19
            position, _, label = row[4 if is_old else 18].partition("-")
            words.append(row[1])
            if not senses:
                tags.append((position if position in ("O", "B") else "I", UNTYPED))
            elif sense and position in ("Ī", "I_"):
                tags.append(("I", sense))
            else:
                sense = label if is_old else label.partition("-")[2]
                tags.append(("B" if sense else "O", sense))
        yield _labelled(words, tags)


def _sentences(content: str) -> Iterator[tuple[bool, list[Row]]]:
    """Each sentence's rows, less the comments before it, and whether it begins a document."""
    opens, rows = False, list[Row]()
    for number, line in enumerate([*lines_of(content), ""], 1):
        line = line.strip(" \t\x1a\ufeff")
        if line and not line.startswith(_DOCUMENT):
            if rows or line[0] != "#" or ("=" not in line and _TAG.fullmatch(line.split()[-1])):
                rows.append((number, re.split(r" *\t *" if "\t" in line else " +", line)))
            continue
        if rows:
            yield opens, rows
            opens, rows = False, []
        opens |= bool(line)


def _labelled(words: Sequence[str], tags: Sequence[tuple[str, str]]) -> Labelled:
    """Reads IOB1, IOB2, BIOES and BILOU alike: a tag that continues nothing begins a label."""
    words = [_ESCAPED.get(word, word) for word in words]
    marks: list[Mark] = []
    start, is_open = 0, False
    for word, (position, kind) in zip(words, tags, strict=True):
        end = start + len(word)
        if position in "IEL" and is_open and marks[-1].type == kind:
            marks[-1] = marks[-1]._replace(end=end)
        elif position != "O":
            marks.append(Mark(start, end, kind))
        start, is_open = end + 1, position in "BI"
    return Labelled(" ".join(words), marks)
