"""Reads labels from any path, choosing a reader for each file."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ucphrase_index._base.errors import InputError
from ucphrase_index._base.progress import Progress
from ucphrase_index._formats.labels.archives import LabelFile, read_label_files
from ucphrase_index._formats.labels.columns import has_columns, read_conll, read_streusle
from ucphrase_index._formats.labels.inline import read_xml
from ucphrase_index._formats.labels.labelled import Faults, Labelled
from ucphrase_index._formats.labels.standoff import read_brat, read_spans

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_CONLL_SUFFIXES = (".conll", ".conll03", ".iob", ".iob2", ".bio", ".bioes")
_STREUSLE_SUFFIXES = (".tags", ".conllulex")
# A file with one of these suffixes is read as CoNLL if its first lines look like CoNLL.
_MAYBE_CONLL_SUFFIXES = ("", ".txt", ".tsv", ".train", ".dev", ".test", ".testa", ".testb")
# Files that belong to the .ann file of the same name: its text and, in ScienceIE, the paper's XML.
_BRAT_COMPANION_SUFFIXES = (".txt", ".xml")
# This many faulty labels are reported one by one. The others are only counted.
_MAX_FAULTS_SHOWN = 20
# Reading fails if a larger share of the labels is faulty, since all offsets are then suspect.
_MAX_FAULTY_SHARE = 0.2
_OFFSETS_HINT = "Offsets count characters from 0, and the end is exclusive."
_FORMATS_HINT = "brat (.ann beside .txt), CoNLL columns, JSONL with spans, or ACL RD-TEC XML"


def read_labels(
    paths: Sequence[Path], progress: Progress, encoding: str | None = None, senses: bool = False
) -> list[Labelled]:
    """Read the labelled documents under `paths`. Labels with bad offsets are reported and left out.

    With `senses`, STREUSLE files give supersenses in place of multi-word expressions.
    """
    reader = _LabelReader(progress, encoding, senses)
    documents = []
    for path in _with_annotations(paths):
        faulty, found = len(reader.faults.messages), reader.read(path)
        is_unlabelled = faulty == len(reader.faults.messages) and not any(d.spans for d in found)
        if is_unlabelled and path.suffix.lower() != ".ann":
            raise InputError(f"Found no labels in {path}. Give {_FORMATS_HINT}.")
        documents += found
    documents = [document for document in documents if document.text.strip()]
    faults, count = reader.faults.messages, sum(len(document.spans) for document in documents)
    for message in faults[:_MAX_FAULTS_SHOWN]:
        progress.note(message)
    named = ", ".join(map(str, paths[:3])) + (" and others" if paths[3:] else "")
    if len(faults) > _MAX_FAULTY_SHARE * (count + len(faults)):
        raise InputError(
            f"{len(faults):,} of the {count + len(faults):,} labels in {named} are faulty, the "
            f"first at {faults[0]} {_OFFSETS_HINT}"
        )
    if faults:
        progress.note(f"Left out the faulty labels: {len(faults):,} of {count + len(faults):,}.")
    if len(inside_words := reader.faults.inside_words) > _MAX_FAULTY_SHARE * count:
        progress.note(
            f"{len(inside_words):,} labels begin or end inside a word, the first at "
            f"{inside_words[0]}. Check their offsets. {_OFFSETS_HINT}"
        )
    if not count:
        raise InputError(f"Found no labels in {named}. Give {_FORMATS_HINT}.")
    return documents


def _with_annotations(paths: Sequence[Path]) -> Iterable[Path]:
    """Replace each .txt path by the brat .ann file beside it, if there is one, and drop repeats."""
    annotations = (path.with_suffix(".ann") if path.suffix == ".txt" else path for path in paths)
    return dict.fromkeys(
        ann if ann.exists() else path for path, ann in zip(paths, annotations, strict=True)
    )


class _LabelReader:
    def __init__(self, progress: Progress, encoding: str | None, senses: bool) -> None:
        self._progress, self._encoding, self._senses = progress, encoding, senses
        self.faults = Faults()

    def read(self, path: Path) -> list[Labelled]:
        files = read_label_files(path)
        if path.suffix.lower() == ".ann":
            beside = path.with_suffix(".TXT" if path.suffix.isupper() else ".txt")
            files += read_label_files(beside) if beside.is_file() else []
        texts = {file.stem: file for file in files if file.suffix == ".txt"}
        annotated = {file.stem for file in files if file.suffix == ".ann"}
        documents, others = [], []
        for file in files:
            if file.suffix == ".ann":
                documents.append(self._read_brat(file, texts.get(file.stem)))
            elif file.stem not in annotated or file.suffix not in _BRAT_COMPANION_SUFFIXES:
                found = self._read_standalone(file, is_named=file.name == str(path))
                documents += found or []
                others += [file.name] if found is None else []
        if others and documents:
            self._progress.note(
                f"Left out the files that hold no labels ({len(others):,}), such as {others[0]}."
            )
        return documents

    def _read_brat(self, annotations: LabelFile, text: LabelFile | None) -> Labelled:
        if text is None:
            raise InputError(
                f"{annotations.name} has no text. Put {Path(annotations.stem).name}.txt beside it."
            )
        return read_brat(annotations.name, self._text(annotations), self._text(text), self.faults)

    def _read_standalone(self, file: LabelFile, is_named: bool) -> list[Labelled] | None:
        """Read a file that holds both text and labels, or return None if it is in no such format.

        `is_named` says that the user named this very file, so it is tried whatever its suffix.
        """
        name, suffix = file.name, file.suffix
        if not is_named and suffix not in (
            *_JSON_SUFFIXES,
            *_CONLL_SUFFIXES,
            *_STREUSLE_SUFFIXES,
            *_MAYBE_CONLL_SUFFIXES,
            ".xml",
        ):
            return None
        content = self._text(file)
        if suffix in _STREUSLE_SUFFIXES:
            return list(read_streusle(name, content, self._senses))
        if suffix in _CONLL_SUFFIXES or (
            suffix not in (*_JSON_SUFFIXES, ".xml") and has_columns(content)
        ):
            return read_conll(name, content)
        opening = content.lstrip()[:1] if is_named else ""
        if (
            not is_named
            and suffix in (*_JSON_SUFFIXES, ".xml")
            and not re.search('"text"|<', content, re.I)
        ):
            return None
        if suffix == ".xml" or opening == "<":
            return read_xml(name, content, self.faults)
        if suffix in _JSON_SUFFIXES or opening in ("{", "["):
            return list(read_spans(name, content, self.faults))
        return None

    def _text(self, file: LabelFile) -> str:
        return file.text(self._encoding, self._progress.note)
