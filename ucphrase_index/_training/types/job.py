"""Gathers the labels of a main task and its auxiliary tasks, and trains a type model on them."""

import os
import random
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import xxhash

from ucphrase_index._base.errors import InputError, UsageError
from ucphrase_index._base.parallel import batches, text_batches
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import TypeTrainingReport
from ucphrase_index._catalog.sample import check_seed
from ucphrase_index._engine.enricher import Enricher, Recipe
from ucphrase_index._formats.labels.marks import UNTYPED, Labelled, Mark
from ucphrase_index._formats.labels.reading import read_labels
from ucphrase_index._models.phrase_model import SHIPPED, Model, locate
from ucphrase_index._models.type_model import LAYOUT
from ucphrase_index._phrases import type_names as names
from ucphrase_index._taggers.registry import Hardware
from ucphrase_index._text.fields import Text
from ucphrase_index._text.words import Splitter

OWN_PHRASES = "phrases"
_TASKS = {  # Each one's name, and what else people call it.
    "chunking": "chunks?|chunking",
    "framenet": "framenet|frames?",
    "hyperlinks": "(hyper)?links?",
    "multiword": "multiwords?|mwes?",
    "supersense": "supersenses?",
    OWN_PHRASES: "phrases?|attention",
}
_HELD_SHARE, _MOST_HELD = 0.1, 200_000  # Of the documents; in characters.
_AUXILIARY_CHARACTERS, _OWN_CHARACTERS = 4_000_000, 400_000

Sampler = Callable[[str, int], Sequence[Sequence[str]]]  # So many documents of an index.


def parse_auxiliary(given: str) -> tuple[str, str]:
    task, _, source = given.partition("=")
    if not source:
        raise UsageError(f"--aux takes TASK=PATH, such as chunking=train.txt; not '{given}'.")
    return task, source


def train_types(
    files: Sequence[Path],
    out: Path,
    *,
    dev: Path | None,
    auxiliary: Sequence[tuple[str, str]],
    sample: Sampler,
    model: str | os.PathLike[str] | None,
    encoder: str | None,
    epochs: int | None,
    seed: int,
    encoding: str | None,
    hardware: Hardware,
    progress: Progress,
) -> TypeTrainingReport:
    started = time.monotonic()
    check_seed(seed)
    if not files:
        raise UsageError("Name a file or folder of labels.")
    if epochs is not None and epochs < 1:
        raise UsageError("--epochs must be 1 or more.")
    sources: dict[str, list[str]] = {}
    for task, source in auxiliary:
        sources.setdefault(_task_name(task), []).append(source)
    LAYOUT.check_destination(out)
    phrase_model = Model.load(locate(model) if model else SHIPPED)

    progress.begin("Reading labels", None)
    documents = read_labels(files, progress, encoding)
    if dev:
        held = read_labels([dev], progress, encoding)
        taught = _without(documents, held)
        if shared := len(documents) - len(taught):
            progress.note(f"{shared:,} documents are in --dev too, and are not trained on.")
    else:
        held = _held_out(documents)
        taught = _without(documents, held)
    if not held or not any(document.marks for document in taught):
        raise InputError(
            "Too few documents: training needs some with labels to learn from, and others to "
            "tell when to stop. Add documents; a few hundred make a useful model."
        )
    types = names.checked(mark.type for document in taught for mark in document.marks)
    held = names.respelt(held, types, progress)
    counts = Counter(mark.type for document in documents for mark in document.marks)
    bare = sum(not document.marks for document in documents)
    progress.note(
        f"Labels in {len(documents):,} documents: {', '.join(f'{k} {counts[k]:,}' for k in types)}."
        + f" Documents with none: {bare:,}." * bool(bare)
    )
    indices, tasks = sources.pop(OWN_PHRASES, []), {}
    for task, paths in sources.items():
        read = read_labels(list(map(Path, paths)), progress, encoding, senses=task == "supersense")
        tasks[task] = _some(read, _AUXILIARY_CHARACTERS, seed)
    own = [Labelled(text, []) for i in indices for texts in sample(i, 1000) for text in texts]

    progress.begin("Loading the encoder", None)
    from ucphrase_index._training.types.trainer import Labels, open_encoder, train_type_model

    checkpoint, is_lstm = open_encoder(encoder)
    if indices:
        own = _some(own, _OWN_CHARACTERS, seed)
        tasks[OWN_PHRASES] = _with_phrases(own, phrase_model, hardware, progress)
    report = train_type_model(
        Labels(types, taught, held, tasks),
        Splitter(phrase_model.lexicon),
        out,
        checkpoint=checkpoint,
        is_lstm=is_lstm,
        epochs=epochs,
        seed=seed,
        device=hardware.devices[0],
        progress=progress,
    )
    return replace(report, seconds=round(time.monotonic() - started, 1))


def _task_name(given: str) -> str:
    for name, spellings in _TASKS.items():
        if re.fullmatch(spellings, re.sub("[-_ ]", "", given.lower())):
            return name
    raise UsageError(f"--aux has no task '{given}'. Use one of {', '.join(_TASKS)}.")


def _held_out(documents: Sequence[Labelled]) -> list[Labelled]:
    """The same ones for any seed and any order of files, so that runs can be compared."""
    marked = {document.identity: document for document in documents if document.marks}
    if len(marked) < 2:
        return []
    order = sorted(
        {document.identity: document for document in documents}.values(),
        key=lambda document: xxhash.xxh3_64_intdigest(document.identity.encode(errors="replace")),
    )
    held = _first(order[: max(1, round(_HELD_SHARE * len(order)))], _MOST_HELD)
    if not any(document.marks for document in held):
        held.append(next(document for document in order if document.marks))
    return held


def _without(documents: Sequence[Labelled], others: Sequence[Labelled]) -> list[Labelled]:
    identities = {document.identity for document in others}
    return [document for document in documents if document.identity not in identities]


def _some(documents: Sequence[Labelled], characters: int, seed: int) -> list[Labelled]:
    return _first(random.Random(seed).sample(documents, len(documents)), characters)


def _first(documents: Sequence[Labelled], characters: int) -> list[Labelled]:
    return next(batches(documents, len(documents), characters, lambda d: len(d.text)), [])


def _with_phrases(
    documents: Sequence[Labelled], model: Model, hardware: Hardware, progress: Progress
) -> list[Labelled]:
    """The documents, labelled with the attention tagger's spans."""
    enricher = Enricher(model, Recipe(model.id, "attention", ("text",)), hardware)
    progress.begin("Labelling with the attention tagger", len(documents), "texts")
    labelled = []
    for batch in text_batches(documents, lambda document: len(document.text)):
        analyses = enricher.analyse([[Text("text", 0, document.text)] for document in batch])
        for document, analysis in zip(batch, analyses, strict=True):
            marks = [Mark(span["start"], span["end"], UNTYPED) for span in analysis.spans]
            labelled.append(Labelled(document.text, marks))
        progress.advance(len(batch))
    if not any(document.marks for document in labelled):
        raise InputError(f"--aux {OWN_PHRASES} found no phrase in the index. Check --field.")
    return labelled
