"""Gathers the labels of a main task and its auxiliary tasks, and trains a type model on them."""

import random
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import xxhash

from ucphrase_index._analysis.fields import as_texts
from ucphrase_index._analysis.words import Splitter
from ucphrase_index._base.errors import InputError, UsageError
from ucphrase_index._base.extras import require
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._base.options.training import TypeTrainOptions
from ucphrase_index._base.parallel import batches
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import TypeTrainingReport
from ucphrase_index._formats.labels.labelled import UNTYPED, Labelled, LabelledSpan
from ucphrase_index._formats.labels.reading import read_labels
from ucphrase_index._formats.labels.type_names import respelt
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._models.type_model import LAYOUT
from ucphrase_index._phrases import type_names as names
from ucphrase_index._pipeline.enricher import Enricher
from ucphrase_index._pipeline.recipe import Recipe
from ucphrase_index._training.types.unlabelled import read_unlabelled

OWN_PHRASES = "phrases"
_TASKS = {  # Each auxiliary task's name, and a pattern for the spellings that are accepted.
    "chunking": "chunks?|chunking",
    "framenet": "framenet|frames?",
    "hyperlinks": "(hyper)?links?",
    "multiword": "multiwords?|mwes?",
    "supersense": "supersenses?",
    OWN_PHRASES: "phrases?|attention",
}
_HELD_OUT_SHARE = 0.1
_MAX_HELD_OUT_CHARACTERS = 200_000
_MAX_AUXILIARY_CHARACTERS = 4_000_000  # For each auxiliary task.
_MAX_INDEX_CHARACTERS = 400_000  # For the text that is sampled from indices.

# Takes an index's name and a count, and returns that many documents' strings.
Sampler = Callable[[str, int], Sequence[Sequence[str]]]


def train_types(
    files: Sequence[Path],
    auxiliary: Sequence[tuple[str, str]],
    sample: Sampler,
    options: TypeTrainOptions,
    progress: Progress,
) -> TypeTrainingReport:
    """`auxiliary` pairs a task with a path, or for `OWN_PHRASES` with an index to `sample`."""
    started, device = time.monotonic(), DeviceOptions(device=options.device)
    require("torch", "Training")
    if not files:
        raise UsageError("Name a file or folder of labels.")
    sources: dict[str, list[str]] = {}
    for task, source in auxiliary:
        sources.setdefault(_task_name(task), []).append(source)
    LAYOUT.check_destination(out := Path(options.out))
    phrase_model = Model.named(options.model)

    progress.begin("Reading labels", None)
    documents = read_labels(files, progress, options.encoding)
    if options.dev:
        held = read_labels([Path(options.dev)], progress, options.encoding)
        training = _without(documents, held)
        if shared := len(documents) - len(training):
            progress.note(f"{shared:,} documents are in `dev` too, and are not trained on.")
    else:
        held = _held_out(documents)
        training = _without(documents, held)
    if not held or not any(document.spans for document in training):
        raise InputError(
            "Too few documents: training needs some with labels to learn from, and others to "
            "tell when to stop. Add documents; a few hundred make a useful model."
        )
    types = names.checked(mark.type for document in training for mark in document.spans)
    held = respelt(held, types, progress)
    counts = Counter(mark.type for document in documents for mark in document.spans)
    bare = sum(not document.spans for document in documents)
    progress.note(
        f"Labels in {len(documents):,} documents: {', '.join(f'{k} {counts[k]:,}' for k in types)}."
        + (f" Documents with none: {bare:,}." if bare else "")
    )
    indices, tasks = sources.pop(OWN_PHRASES, []), {}
    for task, paths in sources.items():
        read = read_labels(
            list(map(Path, paths)), progress, options.encoding, senses=task == "supersense"
        )
        tasks[task] = _some(read, _MAX_AUXILIARY_CHARACTERS, options.seed)
    index_texts = [
        Labelled(text, []) for i in indices for texts in sample(i, 1000) for text in texts
    ]
    unlabelled = (
        read_unlabelled(options.unlabelled, options, progress) if options.unlabelled else []
    )

    progress.begin("Loading the encoder", None)
    from ucphrase_index._training.types.trainer import TypeLabels, open_encoder, train_type_model

    checkpoint, is_lstm = open_encoder(options.encoder)
    if indices:
        index_texts = _some(index_texts, _MAX_INDEX_CHARACTERS, options.seed)
        tasks[OWN_PHRASES] = _with_phrases(index_texts, phrase_model, device, progress)
    labels = TypeLabels(types, training, held, tasks, unlabelled)
    splitter = Splitter(phrase_model.lexicon)
    model, figures = train_type_model(labels, splitter, checkpoint, is_lstm, options, progress)
    LAYOUT.write(out, model.manifest, model.files)
    seconds = round(time.monotonic() - started, 1)
    return TypeTrainingReport(
        model=str(out), model_id=model.id, types=types, seconds=seconds, **figures
    )


def _task_name(given: str) -> str:
    for name, spellings in _TASKS.items():
        if re.fullmatch(spellings, re.sub("[-_ ]", "", given.lower())):
            return name
    raise UsageError(f"`aux` has no task '{given}'. Use one of {', '.join(_TASKS)}.")


def _held_out(documents: Sequence[Labelled]) -> list[Labelled]:
    """Picks held-out documents by hash, so that neither the seed nor the files' order matters."""
    marked = {document.identity: document for document in documents if document.spans}
    if len(marked) < 2:
        return []
    order = sorted(
        {document.identity: document for document in documents}.values(),
        key=lambda document: xxhash.xxh3_64_intdigest(document.identity.encode(errors="replace")),
    )
    held = _first(order[: max(1, round(_HELD_OUT_SHARE * len(order)))], _MAX_HELD_OUT_CHARACTERS)
    if not any(document.spans for document in held):
        held.append(next(document for document in order if document.spans))
    return held


def _without(documents: Sequence[Labelled], others: Sequence[Labelled]) -> list[Labelled]:
    identities = {document.identity for document in others}
    return [document for document in documents if document.identity not in identities]


def _some(documents: Sequence[Labelled], characters: int, seed: int) -> list[Labelled]:
    return _first(random.Random(seed).sample(documents, len(documents)), characters)


def _first(documents: Sequence[Labelled], characters: int) -> list[Labelled]:
    return next(batches(documents, len(documents), characters, lambda d: len(d.text)), [])


def _with_phrases(
    documents: Sequence[Labelled], model: Model, device: DeviceOptions, progress: Progress
) -> list[Labelled]:
    """The documents, labelled with the attention tagger's spans."""
    recipe = Recipe(model=model.id, tagger="attention", fields=("text",))
    enriched = Enricher(model, recipe, device).enrich_all(as_texts(d.text) for d in documents)
    progress.begin("Labelling with the attention tagger", len(documents), "texts")
    labelled = []
    for document, enrichment in zip(documents, enriched, strict=True):
        marks = [LabelledSpan(span["start"], span["end"], UNTYPED) for span in enrichment["spans"]]
        labelled.append(Labelled(document.text, marks))
        progress.advance(1)
    if not any(document.spans for document in labelled):
        raise InputError(
            f"The `aux` task {OWN_PHRASES} found no phrase in the index. Check `fields`."
        )
    return labelled
