"""Distils a type model into a student that runs with no PyTorch.

The labelled texts alone are far too few for that, so the teacher also labels variants of them. The
student learns the teacher's probabilities, and the main components of its last states.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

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
from ucphrase_index._tagging.type_student import REACHES, places
from ucphrase_index._tagging.typed import WordScorer, scorer_of
from ucphrase_index._tagging.wordforms import WordForms
from ucphrase_index._training.phrases.student import reduce_embeddings, student_file
from ucphrase_index._training.types.datasets import TaskData
from ucphrase_index._training.types.variants import Variants

_WIDTH, _HIDDEN, _COMPONENTS = 128, 256, 64
_VARIANTS, _MOST_WORDS = 12, 250_000  # Variants of each text, and their words in all.
_EPOCHS, _LEAST_STEPS, _MOST_STEPS = 6, 150, 2000
_RUN, _RUNS_A_STEP, _RATE, _NOISE = 128, 8, 3e-3, 0.2
_GOLD = 0.3  # The labels' share of the answer, on the texts that have them.
_TYPE_WEIGHT = 2.0


def distil(
    teacher: TypeNetwork,
    task: TaskData,
    checkpoint: Checkpoint,
    context: int,
    seed: int,
    progress: Progress,
) -> bytes:
    """The student's file. The teacher can no longer be trained or saved afterwards."""
    random, device = np.random.default_rng(seed), teacher.head.kind.weight.device
    subwords, embeddings = Subwords(checkpoint.tokenizer_json), reduce_embeddings(checkpoint)
    forms = WordForms(subwords, *embeddings.values())
    if isinstance(teacher.encoder, TransformerEncoder):
        teacher.encoder.transformer.fix("auto")
    network = PassageScorer(teacher, lambda states: torch.cat([teacher.head(states), states], 1))
    outputs = POSITIONS + teacher.head.kind.out_features
    lessons = _Lessons(scorer_of(network, subwords, context), outputs, task)
    wanted = min(_MOST_WORDS, _VARIANTS * len(task.words))
    progress.begin("Labelling variants of the texts", wanted, "words")
    for words in _varied(Variants(task, subwords, forms), task.words, random):
        lessons.add(words)
        progress.advance(len(words))
        if (wanted := wanted - len(words)) <= 0:
            break
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        student = Convolutions(forms.width, _HIDDEN, _WIDTH, REACHES, outputs)
        nn.init.normal_(student.suffix.weight, std=0.1)
        _fit(student.to(device), lessons, forms, random, progress)
    return student_file(student, embeddings)


def _varied(variants: Variants, own: Words, random: np.random.Generator) -> Iterator[Words]:
    splitter = Splitter(own.table.lexicon)
    while True:
        yield from map(splitter.split, text_batches(variants.texts(random), len))


class _Lessons:
    """All the texts end to end. Each row has a spelling's number, or 0 if empty, and an answer."""

    def __init__(self, teacher: WordScorer, outputs: int, task: TaskData) -> None:
        self._teacher, self.outputs = teacher, outputs
        self.spellings: dict[str, int] = {" ": 0}
        self.numbers: list[Ints] = []
        self.answers: list[Floats] = []
        taught = teacher(task.words)
        states = taught[:, outputs:]
        variances, axes = np.linalg.eigh(np.cov(states[:: 1 + len(states) // 50_000].T))
        # Half way to white, so that the first components count for more but not for all.
        scales = variances[-_COMPONENTS:].clip(min=1e-8) ** 0.25
        self._mean = states.mean(0)
        self._axes = (axes[:, -_COMPONENTS:] / scales / np.sqrt((scales**2).mean())).astype("f4")
        answers, inside = self._answers(taught), np.flatnonzero(task.types >= 0)
        answers[:, :POSITIONS] *= 1 - _GOLD
        answers[np.arange(len(answers)), task.positions] += _GOLD
        answers[inside, POSITIONS:outputs] *= 1 - _GOLD
        answers[inside, POSITIONS + task.types[inside]] += _GOLD
        for _ in range(2):  # Real text is worth more than a variant.
            self._append(task.words, answers)

    def add(self, words: Words) -> None:
        if len(words):
            self._append(words, self._answers(self._teacher(words)))

    def _answers(self, taught: Floats) -> Floats:
        positions, types, states = np.split(taught, [POSITIONS, self.outputs], 1)
        likely = (torch.tensor(logits).softmax(1).numpy() for logits in (positions, types))
        return np.concatenate([*likely, (states - self._mean) @ self._axes], 1)

    def _append(self, words: Words, answers: Floats) -> None:
        rows, known = places(words), self.spellings
        distinct, inverse = np.unique(words.read, return_inverse=True)
        own = [known.setdefault(words.table.spellings[number], len(known)) for number in distinct]
        self.numbers.append(np.zeros(rows[-1] + 1, np.int32))
        self.answers.append(np.zeros((rows[-1] + 1, answers.shape[1]), np.float16))
        self.numbers[-1][rows], self.answers[-1][rows] = np.array(own)[inverse], answers


def _fit(
    student: Convolutions,
    lessons: _Lessons,
    forms: WordForms,
    random: np.random.Generator,
    progress: Progress,
) -> None:
    numbers, answers = np.concatenate(lessons.numbers), np.concatenate(lessons.answers)
    codes, device = forms.codes(list(lessons.spellings)), student.outputs.weight.device
    mimic = nn.Linear(_WIDTH, answers.shape[1] - lessons.outputs).to(device)

    def tensor(array: Any) -> Tensor:
        return torch.as_tensor(array, device=device)

    def loss(rows: Ints) -> Tensor:
        distinct, inverse = np.unique(numbers[rows], return_inverse=True)
        pieces, suffix, shape = map(tensor, forms.of_codes(codes[distinct]))
        vectors = student.word_vectors(pieces + _NOISE * torch.randn_like(pieces), suffix, shape)
        present = tensor(numbers[rows])[:, None] != 0
        states = student.encode(vectors.index_select(0, tensor(inverse)) * present, present)
        cuts = [POSITIONS, lessons.outputs]
        positions, types, components = tensor(answers[rows]).float().tensor_split(cuts, 1)
        position, kind = student.outputs(states).tensor_split(cuts[:1], 1)
        # A word's type matters as far as the word is in a span.
        weight = _TYPE_WEIGHT * (1.1 - positions[:, OUTSIDE, None])
        total = -(position.log_softmax(1) * positions).sum()
        total = total - (kind.log_softmax(1) * types * weight).sum()
        distance = ((mimic(states) - components) ** 2 * present).mean(1).sum()
        return torch.div(total + distance, len(rows))

    steps = int(np.clip(_EPOCHS * len(numbers) / (_RUN * _RUNS_A_STEP), _LEAST_STEPS, _MOST_STEPS))
    parameters = [*student.parameters(), *mimic.parameters()]
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _RATE, total_steps=steps, pct_start=0.05, cycle_momentum=False
    )
    progress.begin("Training the fast type tagger", steps, "steps")
    for _ in range(steps):
        starts = random.integers(len(numbers), size=(_RUNS_A_STEP, 1))
        optimiser.zero_grad()
        torch.autograd.backward(loss((starts + np.arange(_RUN)).ravel() % len(numbers)))
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        schedule.step()
        progress.advance(1)
