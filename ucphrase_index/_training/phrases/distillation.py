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

_TEACHER_WEIGHT = 0.3  # The teacher's logits are scaled by this and added to the shipped model's.
# Scales up the teacher's logits, which are small as its negatives include true phrases.
_SHARPNESS = 2.0
_UNSCORED_LOGIT = -8.0  # For a span that is not among the teacher's candidates.


def distil(
    corpus: Sequence[TextBatch],
    teacher: AttentionTagger,
    start: Model | Checkpoint,
    device: torch.device,
    seed: int,
    progress: Progress,
) -> tuple[dict[str, bytes], float]:
    """The fast tagger's files, and its agreement with the teacher on held-out text.

    The student starts from a model's fast tagger, or afresh from an encoder's embeddings.
    """
    progress.begin(
        "Labelling with the attention tagger", sum(len(p.words) for p in corpus), "words"
    )
    labelled = []
    for text_batch in corpus:
        labelled.append((text_batch.words, teacher.score(text_batch.words)))
        progress.advance(len(text_batch.words))
    held = max(1, len(labelled) // 10)
    training = labelled[held:] or labelled

    embeddings: dict[str, Any]
    if isinstance(start, Model):
        forms, weights = fast_parts(start)
        embeddings = {k: v for k, v in start.arrays(files.FAST).items() if k not in weights}
        student, tokenizer = Student.from_weights(weights), start.files[files.TOKENIZER]
        shipped = FastTagger(forms, weights)
        soft_labels = [
            _adapted(words, scores, shipped, student, forms) for words, scores in training
        ]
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
        soft_labels = _fresh(training)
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
    """Maps `values` from the teacher's candidates onto the student's, which are a superset."""
    first, after = candidates(words, linked=True)
    result = np.full(len(first), default, np.float32)
    result[np.searchsorted(first * MAX_WORDS + after, scores.first * MAX_WORDS + scores.after)] = (
        values
    )
    return result


def _adapted(
    words: Words, teacher_scores: Scores, shipped: FastTagger, student: Student, forms: WordForms
) -> SoftLabels:
    """Returns the shipped tagger's scores, which encode syntax, shifted towards the teacher's."""
    base = shipped.score(words)
    shift = _TEACHER_WEIGHT * spread(teacher_scores, teacher_scores.phrase.clip(-2, 2), words, 0)
    spans = sigmoid(np.column_stack([base.phrase, base.whole]) + shift[:, None])
    return SoftLabels(
        words,
        base.first,
        base.after,
        spans,
        sigmoid(base.noun),
        task_probabilities(student, forms, words),
        None if base.name is None else sigmoid(base.name),
    )


def _fresh(labelled: Sequence[tuple[Words, Scores]]) -> list[SoftLabels]:
    soft_labels = []
    for words, scores in labelled:
        phrase = _SHARPNESS * scores.phrase
        whole = np.where(
            decode(scores.first, scores.after, scores.whole), phrase, np.minimum(phrase, -2)
        )
        spans = sigmoid(
            np.column_stack([spread(scores, v, words, _UNSCORED_LOGIT) for v in (phrase, whole)])
        )
        soft_labels.append(
            SoftLabels(words, *candidates(words, linked=True), spans, sigmoid(2 * scores.noun))
        )
    return soft_labels


def _marked(scores: Scores) -> set[tuple[int, int]]:
    chosen = decode(scores.first, scores.after, scores.whole)
    return set(zip(scores.first[chosen].tolist(), scores.after[chosen].tolist(), strict=True))
