"""Reads labels from files that have one word on each line: CoNLL and STREUSLE."""

import re
from collections.abc import Iterator, Sequence

from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.decoding import lines_of
from ucphrase_index._formats.labels.labelled import UNTYPED, Labelled, LabelledSpan, joined

# A tag such as O, B or I-Task. The groups are the word's position in its span, and the type.
_TAG = re.compile(r"O|([BIESLU])(?:[-_](.+))?")
_DOCUMENT_MARKERS = ("-DOCSTART-", "# newdoc")
_TREEBANK_ESCAPES = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}"}

Row = tuple[int, list[str]]  # A line's number and its columns.


def has_columns(content: str) -> bool:
    """Whether most of the first lines of `content` end in a CoNLL tag, such as O or B-Task."""
    rows = [row for _, rows in _sentences(content[:2000]) for _, row in rows]
    return 2 * sum(len(row) > 1 and bool(_TAG.fullmatch(row[-1])) for row in rows) > len(rows)


def read_conll(name: str, content: str) -> list[Labelled]:
    """Read CoNLL as documents or, if the file does not mark documents, as sentences.

    The word is in the first column, or in the second if words are numbered. The tag is in the last.
    """
    documents: list[list[Labelled]] = []
    has_documents = False
    for starts_document, rows in _sentences(content):
        if rows[0][1][0].lower() in ("token", "word") and not _TAG.fullmatch(rows[0][1][-1]):
            rows = rows[1:]  # Skip a row of column names.
        is_numbered = all(len(row) > 2 and row[0] == str(n) for n, (_, row) in enumerate(rows, 1))
        tags = []
        for line, row in rows:
            if len(row) < 2 or not (tag := _TAG.fullmatch(row[-1])):
                raise InputError(
                    f"{name}, line {line}: expected a word and, last, a tag such as O, B-Task or "
                    f"I-Task, but found {' '.join(row)[:60]!r}."
                )
            tags.append((tag[1] or "O", tag[2] or UNTYPED))
        has_documents |= starts_document
        if starts_document or not has_documents:
            documents.append([])
        documents[-1].append(_labelled([row[is_numbered] for _, row in rows], tags))
    if len(documents) == 1:  # A lone marker at the top does not divide the file into documents.
        return documents[0]
    return [joined(sentences) for sentences in documents]


def read_streusle(name: str, content: str, senses: bool) -> Iterator[Labelled]:
    """Read STREUSLE's multi-word expressions or, with `senses`, its supersenses.

    The span of an expression with a gap, such as "pick it up", includes the gap.
    """
    for _, rows in _sentences(content):
        words, tags, sense = [], [], None
        for line, row in rows:
            if len(row) < 5:
                raise InputError(f"{name}, line {line}: STREUSLE has 9 or 19 columns on a line.")
            if not row[0].isdigit():
                continue  # An id such as 3-4 or 8.1 marks a contraction or an empty node.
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
    """Yield, for each sentence, whether it starts a document and its rows without comments."""
    starts_document, rows = False, list[Row]()
    for number, line in enumerate([*lines_of(content), ""], 1):
        line = line.strip(" \t\x1a\ufeff")
        if line and not line.startswith(_DOCUMENT_MARKERS):
            if rows or line[0] != "#" or ("=" not in line and _TAG.fullmatch(line.split()[-1])):
                rows.append((number, re.split(r" *\t *" if "\t" in line else " +", line)))
            continue
        if rows:
            yield starts_document, rows
            starts_document, rows = False, []
        starts_document |= bool(line)


def _labelled(words: Sequence[str], tags: Sequence[tuple[str, str]]) -> Labelled:
    """Join `words` into a text, with a span for each run of `tags`.

    IOB1, IOB2, BIOES and BILOU all work, because a tag that continues no span starts a new one.
    """
    words = [_TREEBANK_ESCAPES.get(word, word) for word in words]
    spans: list[LabelledSpan] = []
    start, is_open = 0, False
    for word, (position, kind) in zip(words, tags, strict=True):
        end = start + len(word)
        if position in "IEL" and is_open and spans[-1].type == kind:
            spans[-1] = spans[-1]._replace(end=end)
        elif position != "O":
            spans.append(LabelledSpan(start, end, kind))
        start, is_open = end + 1, position in "BI"
    return Labelled(" ".join(words), spans)
