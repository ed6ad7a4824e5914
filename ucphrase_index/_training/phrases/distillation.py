"""Distils the fast tagger from an attention tagger over the user's own text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Floats, sigmoid
from ucphrase_index._base.progress import Progress
from ucphrase_index._models import phrase_model as files
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._phrases.spans import MAX_WORDS, Scores, candidates, decode
from ucphrase_index._tagging.attention import AttentionTagger
from ucphrase_index._tagging.fast import FastTagger, fast_parts
from ucphrase_index._tagging.subwords import Subwords
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._tagging.torch.student import Student
from ucphrase_index._tagging.wordforms import WordForms
from ucphrase_index._training.phrases.corpus import TextBatch
from ucphrase_index._training.phrases.student import (
    SoftLabels,
    reduce_embeddings,
    student_file,
    task_probabilities,
    train_student,
)

_PULL = 0.3  # How far the teacher moves the shipped model's logits, for each unit of its own.
_SHARPNESS = 2.0  # The teacher's logits are timid, because its negatives hold true phrases.
_NEVER = -8.0


def distil(
    corpus: Sequence[TextBatch],
    teacher: AttentionTagger,
    start: Model | Checkpoint,
    device: torch.device,
    seed: int,
    progress: Progress,
) -> tuple[dict[str, bytes], float]:
    """The fast tagger's files, and its agreement with the teacher on held-out text.

    It starts from a model's fast tagger, or afresh from an encoder's embeddings.
    """
    progress.begin(
        "Labelling with the attention tagger", sum(len(p.words) for p in corpus), "words"
    )
    labelled = []
    for text_batch in corpus:
        labelled.append((text_batch.words, teacher.score(text_batch.words)))
        progress.advance(len(text_batch.words))
    held = max(1, len(labelled) // 10)
    taught = labelled[held:] or labelled

    embeddings: dict[str, Any]
    if isinstance(start, Model):
        forms, weights = fast_parts(start)
        embeddings = {k: v for k, v in start.arrays(files.FAST).items() if k not in weights}
        student, tokenizer = Student.from_weights(weights), start.files[files.TOKENIZER]
        shipped = FastTagger(forms, weights)
        soft_labels = [_adapted(words, scores, shipped, student, forms) for words, scores in taught]
        epochs, rate = 2, 5e-4
    else:
        embeddings, tokenizer = (
            reduce_embeddings(start),
            files.packed(start.tokenizer_json.encode()),
        )
        forms = WordForms(Subwords(start.tokenizer_json), *embeddings.values())
        with torch.random.fork_rng([]):
            torch.manual_seed(seed)
            student = Student(forms.width)
        soft_labels = _fresh(taught)
        epochs, rate = 12, 3e-3
    train_student(
        student.to(device),
        forms,
        soft_labels,
        epochs=epochs,
        rate=rate,
        seed=seed,
        progress=progress,
    )

    tagger = FastTagger(forms, {k: v.cpu().numpy() for k, v in student.state_dict().items()})
    pairs = [(_marked(tagger.score(words)), _marked(scores)) for words, scores in labelled[:held]]
    agreement = (
        2 * sum(len(a & b) for a, b in pairs) / max(1, sum(len(a) + len(b) for a, b in pairs))
    )
    return {files.FAST: student_file(student, embeddings), files.TOKENIZER: tokenizer}, round(
        agreement, 3
    )


def spread(scores: Scores, values: Floats, words: Words, default: float) -> Floats:
    """`values`, one for each of the teacher's candidates, over the student's wider set."""
    first, after = candidates(words, linked=True)
    result = np.full(len(first), default, np.float32)
    result[np.searchsorted(first * MAX_WORDS + after, scores.first * MAX_WORDS + scores.after)] = (
        values
    )
    return result


def _adapted(
    words: Words, taught: Scores, shipped: FastTagger, student: Student, forms: WordForms
) -> SoftLabels:
    """The shipped model's own scores, which hold its syntax, moved towards the teacher's."""
    own = shipped.score(words)
    pull = _PULL * spread(taught, taught.phrase.clip(-2, 2), words, 0)
    spans = sigmoid(np.column_stack([own.phrase, own.whole]) + pull[:, None])
    return SoftLabels(
        words,
        own.first,
        own.after,
        spans,
        sigmoid(own.noun),
        task_probabilities(student, forms, words),
        None if own.name is None else sigmoid(own.name),
    )


def _fresh(taught: Sequence[tuple[Words, Scores]]) -> list[SoftLabels]:
    soft_labels = []
    for words, scores in taught:
        phrase = _SHARPNESS * scores.phrase
        whole = np.where(
            decode(scores.first, scores.after, scores.whole), phrase, np.minimum(phrase, -2)
        )
        spans = sigmoid(
            np.column_stack([spread(scores, v, words, _NEVER) for v in (phrase, whole)])
        )
        soft_labels.append(
            SoftLabels(words, *candidates(words, linked=True), spans, sigmoid(2 * scores.noun))
        )
    return soft_labels


def _marked(scores: Scores) -> set[tuple[int, int]]:
    chosen = decode(scores.first, scores.after, scores.whole)
    return set(zip(scores.first[chosen].tolist(), scores.after[chosen].tolist(), strict=True))
