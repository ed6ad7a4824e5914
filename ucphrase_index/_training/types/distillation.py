"""Distils a type model into a student that runs with no PyTorch.

The labelled texts alone are far too few for that, so the teacher also labels variants of them, and
any unlabelled text. The student learns the teacher's probabilities, and the main components of its
last states. The benchmark `types_folds` measures a change to the constants.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ucphrase_index._analysis.words import Splitter, Words
from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._base.parallel import text_batches
from ucphrase_index._base.progress import Progress
from ucphrase_index._phrases.typed_decoding import OUTSIDE, POSITIONS
from ucphrase_index._tagging.subwords import Subwords
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._tagging.torch.student import Convolutions
from ucphrase_index._tagging.torch.type_networks import TransformerEncoder, TypeNetwork
from ucphrase_index._tagging.torch.typed import PassageScorer
from ucphrase_index._tagging.type_student import places
from ucphrase_index._tagging.typed import WordScorer, scorer_of
from ucphrase_index._tagging.wordforms import WordForms
from ucphrase_index._training.phrases.student import reduce_embeddings, student_file
from ucphrase_index._training.types.datasets import TaskData
from ucphrase_index._training.types.variants import Variants

STUDENT_DILATIONS = (1, 2, 4, 8, 1)  # How far off the neighbours are that each layer reads.
_WIDTH = 128
_HIDDEN_UNITS = 256
_COMPONENTS = 64  # Principal components of the teacher's states that the student predicts.
_VARIANTS = 12  # Variants of each text.
_MAX_VARIANT_WORDS = 250_000
_MAX_UNLABELLED_WORDS = 250_000
_EPOCHS = 4
_MIN_STEPS = 150
_MAX_STEPS = 3000
_RUN_WORDS = 128  # A run is a stretch of text of this length.
_RUNS_PER_STEP = 8
_LEARNING_RATE = 3e-3
_EMBEDDING_NOISE = 0.2
_DROPOUT = 0.15
_WORD_DROPOUT = 0.05  # The share of words that are hidden from the student in training.
_GOLD_SHARE = 0.6  # The gold labels' share of the target, where a text has gold labels.
_TYPE_WEIGHT = 2.0
_STATE_WEIGHT = 3.0  # The weight of the error in the components of the teacher's states.


def distil(
    teacher: TypeNetwork,
    task: TaskData,
    unlabelled: Sequence[str],
    checkpoint: Checkpoint,
    context: int,
    seed: int,
    progress: Progress,
) -> tuple[bytes, int]:
    """The student's file, and how many words of `unlabelled` it learnt from.

    The teacher can no longer be trained or saved afterwards.
    """
    random, device = np.random.default_rng(seed), teacher.head.kind.weight.device
    subwords, embeddings = Subwords(checkpoint.tokenizer_json), reduce_embeddings(checkpoint)
    forms = WordForms(subwords, *embeddings.values())
    if isinstance(teacher.encoder, TransformerEncoder):
        teacher.encoder.transformer.fix("auto")
    network = PassageScorer(teacher, lambda states: torch.cat([teacher.head(states), states], 1))
    outputs = POSITIONS + teacher.head.kind.out_features
    dataset = _DistillationSet(scorer_of(network, subwords, context), outputs, task)
    splitter = Splitter(task.words.table.lexicon)

    def label(name: str, batches: Iterable[list[str]], wanted: int) -> int:
        """Adds the teacher's answers for batches of texts until they have `wanted` words."""
        progress.begin(f"Labelling {name}", wanted, "words")
        count = 0
        for words in map(splitter.split, batches):
            dataset.add(words)
            progress.advance(min(len(words), wanted - count))
            if (count := count + len(words)) >= wanted:
                break
        return count

    variants = _variant_batches(Variants(task, subwords, forms), random)
    label("variants of the texts", variants, min(_MAX_VARIANT_WORDS, _VARIANTS * len(task.words)))
    unlabelled_words = 0
    if unlabelled:
        shuffled = text_batches((unlabelled[i] for i in random.permutation(len(unlabelled))), len)
        unlabelled_words = label("the unlabelled text", shuffled, _MAX_UNLABELLED_WORDS)
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        student = Convolutions(forms.width, _HIDDEN_UNITS, _WIDTH, STUDENT_DILATIONS, outputs)
        nn.init.normal_(student.suffix.weight, std=0.1)
        _fit(student.to(device), dataset, forms, random, progress)
    return student_file(student, embeddings), unlabelled_words


def _variant_batches(variants: Variants, random: np.random.Generator) -> Iterator[list[str]]:
    while True:
        yield from text_batches(variants.texts(random), len)


class _DistillationSet:
    """All the texts end to end. Each row has a spelling's number, or 0 if empty, and a target."""

    def __init__(self, teacher: WordScorer, outputs: int, task: TaskData) -> None:
        self._teacher, self.outputs = teacher, outputs
        self.spellings: dict[str, int] = {" ": 0}
        self.numbers: list[Ints] = []
        self.answers: list[Floats] = []
        teacher_outputs = teacher(task.words)
        states = teacher_outputs[:, outputs:]
        variances, axes = np.linalg.eigh(np.cov(states[:: 1 + len(states) // 50_000].T))
        # The components are half whitened, so that the largest count for more but do not dominate.
        scales = variances[-_COMPONENTS:].clip(min=1e-8) ** 0.25
        self._mean = states.mean(0)
        self._axes = (axes[:, -_COMPONENTS:] / scales / np.sqrt((scales**2).mean())).astype("f4")
        answers, inside = self._answers(teacher_outputs), np.flatnonzero(task.types >= 0)
        answers[:, :POSITIONS] *= 1 - _GOLD_SHARE
        answers[np.arange(len(answers)), task.positions] += _GOLD_SHARE
        answers[inside, POSITIONS:outputs] *= 1 - _GOLD_SHARE
        answers[inside, POSITIONS + task.types[inside]] += _GOLD_SHARE
        for _ in range(2):  # Real text is worth more than a variant.
            self._append(task.words, answers)

    def add(self, words: Words) -> None:
        if len(words):
            self._append(words, self._answers(self._teacher(words)))

    def _answers(self, teacher_outputs: Floats) -> Floats:
        positions, types, states = np.split(teacher_outputs, [POSITIONS, self.outputs], 1)
        likely = (torch.tensor(logits).softmax(1).numpy() for logits in (positions, types))
        return np.concatenate([*likely, (states - self._mean) @ self._axes], 1)

    def _append(self, words: Words, answers: Floats) -> None:
        rows, known = places(words, STUDENT_DILATIONS), self.spellings
        distinct, inverse = np.unique(words.read, return_inverse=True)
        spelling_ids = [
            known.setdefault(words.table.spellings[number], len(known)) for number in distinct
        ]
        self.numbers.append(np.zeros(rows[-1] + 1, np.int32))
        self.answers.append(np.zeros((rows[-1] + 1, answers.shape[1]), np.float16))
        self.numbers[-1][rows], self.answers[-1][rows] = np.array(spelling_ids)[inverse], answers


def _fit(
    student: Convolutions,
    dataset: _DistillationSet,
    forms: WordForms,
    random: np.random.Generator,
    progress: Progress,
) -> None:
    numbers, answers = np.concatenate(dataset.numbers), np.concatenate(dataset.answers)
    codes, device = forms.codes(list(dataset.spellings)), student.outputs.weight.device
    mimic = nn.Linear(_WIDTH, answers.shape[1] - dataset.outputs).to(device)

    def tensor(array: Any) -> Tensor:
        return torch.as_tensor(array, device=device)

    def loss(rows: Ints) -> Tensor:
        distinct, inverse = np.unique(numbers[rows], return_inverse=True)
        pieces, suffix, shape = map(tensor, forms.of_codes(codes[distinct]))
        vectors = student.word_vectors(
            pieces + _EMBEDDING_NOISE * torch.randn_like(pieces), suffix, shape
        )
        present = tensor(numbers[rows])[:, None] != 0
        inputs = functional.dropout(vectors.index_select(0, tensor(inverse)), _DROPOUT)
        is_shown = torch.rand(present.shape, device=device) > _WORD_DROPOUT
        states = student.encode(inputs * (present & is_shown), present)
        cuts = [POSITIONS, dataset.outputs]
        positions, types, components = tensor(answers[rows]).float().tensor_split(cuts, 1)
        position, kind = student.outputs(states).tensor_split(cuts[:1], 1)
        # A word's type matters as far as the word is in a span.
        weight = _TYPE_WEIGHT * (1.1 - positions[:, OUTSIDE, None])
        total = -(position.log_softmax(1) * positions).sum()
        total = total - (kind.log_softmax(1) * types * weight).sum()
        distance = ((mimic(states) - components) ** 2 * present).mean(1).sum()
        return torch.div(total + _STATE_WEIGHT * distance, len(rows))

    steps = int(
        np.clip(_EPOCHS * len(numbers) / (_RUN_WORDS * _RUNS_PER_STEP), _MIN_STEPS, _MAX_STEPS)
    )
    parameters = [*student.parameters(), *mimic.parameters()]
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _LEARNING_RATE, total_steps=steps, pct_start=0.05, cycle_momentum=False
    )
    progress.begin("Training the fast type tagger", steps, "steps")
    for _ in range(steps):
        starts = random.integers(len(numbers), size=(_RUNS_PER_STEP, 1))
        optimiser.zero_grad()
        torch.autograd.backward(loss((starts + np.arange(_RUN_WORDS)).ravel() % len(numbers)))
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        schedule.step()
        progress.advance(1)
