"""Reads labels from any path, choosing a reader for each file."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ucphrase_index._base.errors import InputError
from ucphrase_index._base.progress import Progress
from ucphrase_index._formats.labels.archives import Member, members_under
from ucphrase_index._formats.labels.columns import has_columns, read_conll, read_streusle
from ucphrase_index._formats.labels.inline import read_xml
from ucphrase_index._formats.labels.marks import Faults, Labelled
from ucphrase_index._formats.labels.standoff import read_brat, read_spans

_JSON = (".jsonl", ".ndjson", ".json")
_CONLL = (".conll", ".conll03", ".iob", ".iob2", ".bio", ".bioes")
_STREUSLE = (".tags", ".conllulex")
_MAYBE_CONLL = ("", ".txt", ".tsv", ".train", ".dev", ".test", ".testa", ".testb")
_BESIDE_BRAT = (".txt", ".xml")  # ScienceIE has each paper's XML too.
_FAULTS_SHOWN = 20
_MAX_FAULTY_SHARE = 0.2
_OFFSETS = "Offsets count characters from 0, and the end is exclusive."
_FORMATS = "brat (.ann beside .txt), CoNLL columns, JSONL with spans, or ACL RD-TEC XML"


def read_labels(
    paths: Sequence[Path], progress: Progress, encoding: str | None = None, senses: bool = False
) -> list[Labelled]:
    """Labels with bad offsets are reported and left out. `senses` chooses STREUSLE's layer."""
    reader = _Reader(progress, encoding, senses)
    documents = []
    for path in _with_annotations(paths):
        faulty, found = len(reader.faults.messages), reader.read(path)
        is_bare = faulty == len(reader.faults.messages) and not any(d.marks for d in found)
        if is_bare and path.suffix.lower() != ".ann":
            raise InputError(f"Found no labels in {path}. Give {_FORMATS}.")
        documents += found
    documents = [document for document in documents if document.text.strip()]
    faults, count = reader.faults.messages, sum(len(document.marks) for document in documents)
    for message in faults[:_FAULTS_SHOWN]:
        progress.note(message)
    named = ", ".join(map(str, paths[:3])) + (" and others" if paths[3:] else "")
    if len(faults) > _MAX_FAULTY_SHARE * (count + len(faults)):
        raise InputError(
            f"{len(faults):,} of the {count + len(faults):,} labels in {named} are faulty, the "
            f"first at {faults[0]} {_OFFSETS}"
        )
    if faults:
        progress.note(f"Left out the faulty labels: {len(faults):,} of {count + len(faults):,}.")
    if len(cutting := reader.faults.inside_words) > _MAX_FAULTY_SHARE * count:
        progress.note(
            f"{len(cutting):,} labels begin or end inside a word, the first at {cutting[0]}. "
            f"Check their offsets. {_OFFSETS}"
        )
    if not count:
        raise InputError(f"Found no labels in {named}. Give {_FORMATS}.")
    return documents


def _with_annotations(paths: Sequence[Path]) -> Iterable[Path]:
    """A brat document may be named by either of its files, or by both."""
    annotations = (path.with_suffix(".ann") if path.suffix == ".txt" else path for path in paths)
    return dict.fromkeys(
        ann if ann.exists() else path for path, ann in zip(paths, annotations, strict=True)
    )


class _Reader:
    def __init__(self, progress: Progress, encoding: str | None, senses: bool) -> None:
        self._progress, self._encoding, self._senses = progress, encoding, senses
        self.faults = Faults()

    def read(self, path: Path) -> list[Labelled]:
        files = members_under(path)
        if path.suffix.lower() == ".ann":
            beside = path.with_suffix(".TXT" if path.suffix.isupper() else ".txt")
            files += members_under(beside) if beside.is_file() else []
        texts = {file.stem: file for file in files if file.suffix == ".txt"}
        annotated = {file.stem for file in files if file.suffix == ".ann"}
        documents, others = [], []
        for file in files:
            if file.suffix == ".ann":
                documents.append(self._brat(file, texts.get(file.stem)))
            elif file.stem not in annotated or file.suffix not in _BESIDE_BRAT:
                found = self._alone(file, is_named=file.name == str(path))
                documents += found or []
                others += [file.name] if found is None else []
        if others and documents:
            self._progress.note(
                f"Left out the files that hold no labels ({len(others):,}), such as {others[0]}."
            )
        return documents

    def _brat(self, annotations: Member, text: Member | None) -> Labelled:
        if text is None:
            raise InputError(
                f"{annotations.name} has no text. Put {Path(annotations.stem).name}.txt beside it."
            )
        return read_brat(annotations.name, self._text(annotations), self._text(text), self.faults)

    def _alone(self, file: Member, is_named: bool) -> list[Labelled] | None:
        """None for a file of another kind."""
        name, suffix = file.name, file.suffix
        if not is_named and suffix not in (*_JSON, *_CONLL, *_STREUSLE, *_MAYBE_CONLL, ".xml"):
            return None
        content = self._text(file)
        if suffix in _STREUSLE:
            return list(read_streusle(name, content, self._senses))
        if suffix in _CONLL or (suffix not in (*_JSON, ".xml") and has_columns(content)):
            return read_conll(name, content)
        opening = content.lstrip()[:1] if is_named else ""
        if not is_named and suffix in (*_JSON, ".xml") and not re.search('"text"|<', content, re.I):
            return None
        if suffix == ".xml" or opening == "<":
            return read_xml(name, content, self.faults)
        if suffix in _JSON or opening in ("{", "["):
            return list(read_spans(name, content, self.faults))
        return None

    def _text(self, file: Member) -> str:
        return file.text(self._encoding, self._progress.note)
