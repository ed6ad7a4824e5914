"""Teaches the fast tagger a collection of listings, such as a shop's product titles.

A listing has no grammar, and does not repeat itself, so UCPhrase finds no silver labels in it.
Here the whole collection gives them: a phrase is a run of words that keep together in many listings
and have varied words on both sides.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.measures import in_listings, in_measures
from ucphrase_index._analysis.words import Words, broken_at
from ucphrase_index._base.arrays import Floats, sigmoid
from ucphrase_index._base.progress import Progress
from ucphrase_index._models import phrase_model as files
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._phrases.spans import Scores, decode, holds
from ucphrase_index._tagging.fast import FastTagger, fast_parts
from ucphrase_index._tagging.torch.student import Student
from ucphrase_index._training.phrases.corpus import TextBatch
from ucphrase_index._training.phrases.student import (
    SoftLabels,
    student_file,
    task_probabilities,
    train_student,
)

_MIN_DOCUMENTS = 300
_MAX_STOP_WORDS = 0.18  # For each content word. Prose has about 0.7, and papers' titles 0.3.
_MAX_WORDS = 4  # The longest phrase that is counted.
# A span's logit is the sum of these times its features, and the intercept.
_COHESION_WEIGHT = 6.0
_VARIETY_WEIGHT = 1.2
_ENDING_WEIGHT = 2.5
_SHIPPED_WEIGHT = 0.2
_INTERCEPT = -5.5
_EPOCHS = 15
_LEARNING_RATE = 3e-3

Phrase = tuple[str, ...]


def is_listings(corpus: Sequence[TextBatch]) -> bool:
    """Whether a corpus has hardly any grammar, and enough documents to count its phrases."""
    content, stops = (
        sum(int(batch.words.has(flag).sum()) for batch in corpus)
        for flag in (kind.CONTENT, kind.STOP)
    )
    documents = sum(len(np.unique(batch.document_of)) for batch in corpus)
    return documents >= _MIN_DOCUMENTS and stops <= _MAX_STOP_WORDS * content


def tagger_for_listings(
    corpus: Sequence[TextBatch], start: Model, seed: int, progress: Progress
) -> dict[str, bytes]:
    """The file of a fast tagger that starts from `start`'s, and learns the corpus's phrases."""
    forms, weights = fast_parts(start)
    texts = [_without_measures(batch.words) for batch in corpus]
    counts = _Counts(texts, [batch.document_of for batch in corpus])
    student, shipped = Student.from_weights(weights), FastTagger(forms, weights)
    soft_labels = []
    for words in texts:
        scores = shipped.score(words)
        soft_labels.append(
            SoftLabels(
                words,
                scores.first,
                scores.after,
                _span_labels(words, scores, counts),
                _noun_labels(words, scores, counts),
                task_probabilities(student, forms, words),
                None if scores.name is None else sigmoid(scores.name),
            )
        )
    train_student(
        student,
        forms,
        soft_labels,
        epochs=_EPOCHS,
        rate=_LEARNING_RATE,
        seed=seed,
        progress=progress,
    )
    embeddings = {k: v for k, v in start.arrays(files.FAST).items() if k not in weights}
    return {files.FAST: student_file(student, embeddings)}


def _without_measures(words: Words) -> Words:
    """The words as the tagger will see them, with each measure a sentence of no content."""
    measures = in_measures(words)
    broken = broken_at(words, measures)
    return replace(broken, flags=np.where(measures, 0, broken.flags))


def _keys(words: Words) -> list[str]:
    return list(map(words.table.singles.__getitem__, words.written.tolist()))


def _runs(words: Words) -> Iterator[tuple[int, int]]:
    """The start and end of each run of content words."""
    content = words.has(kind.CONTENT)
    joins = np.append(content & np.roll(content, 1) & ~words.opens, False)
    firsts, lasts = (np.flatnonzero(content & ~x).tolist() for x in (joins[:-1], joins[1:]))
    return ((first, last + 1) for first, last in zip(firsts, lasts, strict=True))


class _Counts:
    """How a collection uses each run of up to `_MAX_WORDS` words."""

    def __init__(self, texts: Sequence[Words], owners: Sequence[np.ndarray]) -> None:
        self.uses, self.endings, self.openings = Counter[Phrase](), Counter[str](), Counter[str]()
        # The words before and after each phrase. A run's edge is named by the word beyond the gap.
        self._left, self._right = (defaultdict[Phrase, set[object]](set) for _ in "lr")
        seen = set()
        for words, document_of in zip(texts, owners, strict=True):
            keys = _keys(words)
            for first, after in _runs(words):
                run, document = tuple(keys[first:after]), int(document_of[first])
                if (document, run) in seen:
                    continue  # A description often quotes its title.
                seen.add((document, run))
                self.endings[run[-1]] += 1
                self.openings[run[0]] += int(first in words.bounds)
                # The edge of a run is a new neighbour in each different run.
                padded = (run, *run, run)
                for i in range(len(run)):
                    for j in range(i + 1, min(i + _MAX_WORDS, len(run)) + 1):
                        self.uses[run[i:j]] += 1
                        self._left[run[i:j]].add(padded[i])
                        self._right[run[i:j]].add(padded[j + 1])
        self._total = sum(count for phrase, count in self.uses.items() if len(phrase) == 1)

    def variety(self, phrase: Phrase) -> int:
        """The number of different neighbours on the phrase's poorer side."""
        return min(len(self._left.get(phrase, ())), len(self._right.get(phrase, ())))

    def cohesion(self, phrase: Phrase) -> float:
        """The normalised pointwise mutual information at the phrase's weakest joint, up to 1."""
        uses, total = self.uses[phrase], self._total
        parts = max(self.uses[phrase[:n]] * self.uses[phrase[n:]] for n in range(1, len(phrase)))
        # Half a use is discounted, since two rare words that meet once would score 1.
        return float(np.log((uses - 0.5) * total / parts) / np.log(total / (uses - 0.5)))

    def share(self, counts: Counter[str], word: str) -> float:
        """The smoothed share of a word's uses that `counts` counted."""
        return (counts[word] + 0.2) / (self.uses[(word,)] + 1)


def _span_labels(words: Words, scores: Scores, counts: _Counts) -> Floats:
    """Each candidate's probabilities as a phrase and as a whole one. Prose keeps the shipped."""
    keys, logits = _keys(words), np.full(len(scores.first), -8.0)
    for span, (i, j) in enumerate(zip(scores.first.tolist(), scores.after.tolist(), strict=True)):
        if (phrase := tuple(keys[i:j])) in counts.uses:
            # A phrase ends as runs do, with a kind of thing, or begins as titles do, with a brand.
            edge = max(
                counts.share(counts.endings, phrase[-1]),
                counts.share(counts.openings, phrase[0]) * (i in words.bounds),
            )
            logits[span] = (
                _INTERCEPT
                + _COHESION_WEIGHT * counts.cohesion(phrase)
                + _VARIETY_WEIGHT * np.log(counts.variety(phrase))
                + _ENDING_WEIGHT * np.sqrt(edge)
                + _SHIPPED_WEIGHT * scores.phrase[span].clip(-5, 3)
            )
    is_marked = decode(scores.first, scores.after, logits * (scores.after - scores.first))
    learnt = np.column_stack([logits, np.where(is_marked, logits, np.minimum(logits, -1.5))])
    # A span with a stop word or a number was not counted.
    is_kept = ~in_listings(words)[scores.first] | holds(
        words, kind.LINKER | kind.NUMBER, scores.first, scores.after
    )
    shipped = np.column_stack([scores.phrase, scores.whole])
    return sigmoid(np.where(is_kept[:, None], shipped, learnt))


def _noun_labels(words: Words, scores: Scores, counts: _Counts) -> Floats:
    """In a listing, a word can stand alone if it often ends a run, or mostly opens a title."""
    keys, opens = _keys(words), np.isin(np.arange(len(words)), words.bounds)
    ends, begins = (
        np.array([counts.share(c, key) for key in keys]) for c in (counts.endings, counts.openings)
    )
    shipped = sigmoid(scores.noun)
    learnt = np.maximum(
        np.sqrt(shipped) * np.minimum(1, 2.5 * ends), opens * np.minimum(1, 1.6 * begins)
    )
    return np.asarray(np.where(in_listings(words), learnt, shipped) * words.has(kind.CONTENT))
