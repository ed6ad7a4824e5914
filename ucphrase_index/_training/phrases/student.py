"""Trains the fast tagger on soft labels, with auxiliary tasks that share its encoder."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import safetensors.numpy
import torch
from torch import Tensor
from torch.nn import functional

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._base.progress import Progress
from ucphrase_index._phrases.names import judged
from ucphrase_index._tagging.fast import places
from ucphrase_index._tagging.subwords import Subwords
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._tagging.torch.student import TASKS, Convolutions, Student
from ucphrase_index._tagging.wordforms import WordForms

_DIMENSIONS = 128
_RUN_WORDS = 128  # A run is a stretch of text of about this length.
_RUNS_PER_STEP = 12
_NAME_WEIGHT = 2.0
_TASK_WEIGHTS = {"tag": 1.0, "expression": 0.3, "link": 0.3}


@dataclass(frozen=True)
class SoftLabels:
    """Words, and the probabilities that the student should give."""

    words: Words
    first: Ints
    after: Ints
    spans: Floats  # [span, (phrase, whole)]
    noun: Floats
    tasks: Mapping[str, Floats] = field(default_factory=dict)  # [word, class]; zeros: unlabelled.
    name: Floats | None = None  # For each word. Only the words that `judged` marks are trained on.


def reduce_embeddings(checkpoint: Checkpoint) -> dict[str, Any]:
    """The principal components of the encoder's lower-case subwords, as int8."""
    tokenizer = Subwords(checkpoint.tokenizer_json).tokenizer
    weights = checkpoint["embeddings.word_embeddings.weight"][: tokenizer.get_vocab_size()]
    spellings = [tokenizer.decode([i], False) for i in range(len(weights))]
    return reduced_rows(weights, torch.tensor([text == text.lower() for text in spellings]))


def reduced_rows(weights: Tensor, used: Tensor, dimensions: int = _DIMENSIONS) -> dict[str, Any]:
    parts = torch.where(used)[0].split(8192)
    mean = sum(weights[part].sum(0) for part in parts) / used.sum()
    covariance = sum((weights[part] - mean).T @ (weights[part] - mean) for part in parts)
    variances, axes = torch.linalg.eigh(covariance / used.sum())
    axes = (axes / variances.clamp(min=1e-12).sqrt())[:, -dimensions:]
    reduced = torch.cat([(weights[part] - mean) @ axes for part in parts])
    scales = reduced.abs().amax(1).clamp(min=1e-6) / 127
    return {
        "embedding.rows": (used.cumsum(0) - 1).clamp(min=0).int().numpy(),
        "embedding.table": (reduced / scales[:, None]).round().to(torch.int8).numpy(),
        "embedding.scales": scales.numpy(),
    }


def student_file(student: Convolutions, embeddings: Mapping[str, Any]) -> bytes:
    weights = {name: t.detach().cpu().half().numpy() for name, t in student.state_dict().items()}
    return safetensors.numpy.save({**embeddings, **weights})


def train_student(
    student: Student,
    forms: WordForms,
    soft_labels: Sequence[SoftLabels],
    *,
    epochs: float,
    rate: float,
    seed: int,
    progress: Progress,
) -> None:
    training_set = TrainingSet(soft_labels, forms, student.word_in.weight.device)
    steps = max(200, int(epochs * training_set.size / (_RUN_WORDS * _RUNS_PER_STEP)))
    optimiser = torch.optim.AdamW(student.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, total_steps=steps, pct_start=0.05, cycle_momentum=False
    )
    progress.begin("Training the fast tagger", steps, "steps")
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        for _, runs in zip(range(steps), training_set.shuffled(seed), strict=False):
            optimiser.zero_grad()
            torch.autograd.backward(training_set.loss(student, runs))
            torch.nn.utils.clip_grad_norm_(student.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            progress.advance(1)


@torch.no_grad()
def task_probabilities(student: Student, forms: WordForms, words: Words) -> dict[str, Floats]:
    """Returns the auxiliary heads' predictions. Training on them preserves the student's syntax."""
    distinct, inverse = np.unique(words.read, return_inverse=True)
    known = forms.of([words.table.spellings[number] for number in distinct])
    vectors = student.word_vectors(*map(torch.from_numpy, known))
    rows = torch.from_numpy(places(words))
    states = vectors.new_zeros(int(rows[-1]) + 1, vectors.shape[1])
    present = vectors.new_zeros(len(states), 1)
    states[rows], present[rows] = vectors[inverse], 1
    heads = student.auxiliary(student.encode(states, present)[rows]).split(list(TASKS.values()), 1)
    return {task: head.softmax(1).half().numpy() for task, head in zip(TASKS, heads, strict=True)}


class TrainingSet:
    """All the labelled text end to end, cut into runs of whole sentences."""

    def __init__(
        self, soft_labels: Sequence[SoftLabels], forms: WordForms, device: torch.device
    ) -> None:
        self._device = device
        numbers: dict[str, int] = {"": 0}
        offsets = np.cumsum([0, *(places(labels.words)[-1] + 1 for labels in soft_labels)])
        self.size = int(offsets[-1])
        self._spelling = np.zeros(self.size, np.int32)
        self._targets = np.zeros((self.size, 3 + sum(TASKS.values())), np.float16)
        firsts = []
        for labels, offset in zip(soft_labels, offsets, strict=False):
            rows, words = places(labels.words) + offset, labels.words
            distinct, inverse = np.unique(words.read, return_inverse=True)
            spelling_ids = [
                numbers.setdefault(words.table.spellings[n], len(numbers)) for n in distinct
            ]
            self._spelling[rows] = np.array(spelling_ids)[inverse]
            tasks = [labels.tasks.get(k, np.zeros((len(words), n))) for k, n in TASKS.items()]
            is_asked = judged(words) & (labels.name is not None)
            name = is_asked * (0 if labels.name is None else labels.name)
            self._targets[rows] = np.column_stack([labels.noun, name, is_asked, *tasks])
            firsts.append(rows[labels.first])
        self._first = np.concatenate(firsts)
        self._lengths = np.concatenate([labels.after - labels.first for labels in soft_labels])
        self._spans = np.concatenate([labels.spans for labels in soft_labels]).astype(np.float32)
        spellings = [".", *list(numbers)[1:]]
        parts = (forms.of(spellings[i : i + 4096]) for i in range(0, len(spellings), 4096))
        halved = [(part.pieces.astype(np.float16), part.suffix, part.shape) for part in parts]
        self._forms = [torch.from_numpy(np.concatenate(c)) for c in zip(*halved, strict=True)]
        # Runs begin at sentence starts. A very long sentence is cut, so that a step stays small.
        gaps = np.append(np.flatnonzero(self._spelling == 0), self.size)
        marks = np.arange(0, self.size, _RUN_WORDS)
        nearest = gaps[np.searchsorted(gaps, marks)]
        self._cuts = np.unique(
            [*np.where(nearest - marks < 2 * _RUN_WORDS, nearest, marks), self.size]
        )

    def shuffled(self, seed: int) -> Iterator[Ints]:
        random = np.random.default_rng(seed)
        while True:
            order = random.permutation(len(self._cuts) - 1)
            yield from np.array_split(order, max(1, len(order) // _RUNS_PER_STEP))

    def loss(self, student: Student, runs: Ints) -> Tensor:
        def tensor(array: Any) -> Tensor:
            return torch.as_tensor(array, device=self._device)

        lows, highs = self._cuts[runs], self._cuts[runs + 1]
        rows = np.concatenate([np.arange(*ends) for ends in zip(lows, highs, strict=True)])
        bounds = np.searchsorted(self._first, [lows, highs]).T
        spans = np.concatenate([np.arange(*ends) for ends in bounds])
        run_of = np.repeat(np.arange(len(runs)), np.diff(bounds)[:, 0])
        inside = self._first[spans] + self._lengths[spans] <= highs[run_of]
        spans, run_of = spans[inside], run_of[inside]
        first = self._first[spans] + (np.cumsum(highs - lows) - highs)[run_of]

        distinct, inverse = np.unique(self._spelling[rows], return_inverse=True)
        pieces, suffix, shape = (tensor(column[distinct]) for column in self._forms)
        pieces = pieces.float() + 0.3 * torch.randn(pieces.shape, device=self._device)
        present = tensor(self._spelling[rows] != 0).float()[:, None]
        vectors = student.word_vectors(pieces, suffix, shape).index_select(0, tensor(inverse))
        states = student.encode(vectors * present, present)
        outputs = student.outputs(states)
        columns = tensor(self._targets[rows]).float().split([1, 1, 1, *TASKS.values()], 1)
        noun, name, is_asked, *targets = columns
        logits = student.span_logits(outputs, tensor(first), tensor(self._lengths[spans]))

        entropy = functional.binary_cross_entropy_with_logits
        loss = entropy(logits, tensor(self._spans[spans]), reduction="sum")
        loss = loss + 0.5 * entropy(outputs[:, -1:], noun, present, reduction="sum")
        loss = loss + _NAME_WEIGHT * entropy(outputs[:, -2:-1], name, is_asked, reduction="sum")
        heads = student.auxiliary(states).split(list(TASKS.values()), 1)
        for task, head, target in zip(TASKS, heads, targets, strict=True):
            loss = loss - _TASK_WEIGHTS[task] * (head.log_softmax(1) * target).sum()
        return loss / len(rows)
