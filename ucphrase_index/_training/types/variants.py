"""Makes variants of a few labelled texts, so that the teacher can label far more words."""

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.wordtable import WordTable
from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._base.parallel import batches
from ucphrase_index._phrases import typed_decoding as decoding
from ucphrase_index._tagging.subwords import Subwords
from ucphrase_index._tagging.wordforms import WordForms
from ucphrase_index._training.types.datasets import TaskData

_NEIGHBOURS = 48
_WORD_SWAP_PROBABILITY = 0.45
_SPAN_SWAP_PROBABILITY = 0.25


class Variants:
    """Augments text by swapping words for similar words, and labelled phrases for other phrases."""

    def __init__(self, task: TaskData, subwords: Subwords, forms: WordForms) -> None:
        words = self._words = task.words
        self._written = np.array(words.table.spellings, object)[words.written]
        self._gaps = np.where(np.append(words.starts[1:] != words.ends[:-1], True), " ", "")
        # A formula or an acronym has no neighbours that are like it.
        is_plain = np.array(list(map(str.isalpha, self._written))) & ~words.has(kind.ACRONYM)
        self._open = np.flatnonzero(is_plain & words.has(kind.CONTENT))
        spellings, self._spelling = np.unique(self._written[self._open], return_inverse=True)
        self._known = np.array(sorted({*_known_words(subwords, words.table), *spellings}), object)
        self._neighbours = _nearest(list(spellings), list(self._known), forms)
        self._first = np.flatnonzero(np.isin(task.positions, (decoding.BEGIN, decoding.SINGLE)))
        self._last = np.flatnonzero(np.isin(task.positions, (decoding.END, decoding.SINGLE)))

    def texts(self, random: np.random.Generator) -> list[str]:
        """One variant of each text, in a random order."""
        written, bounds = self._written.copy(), self._words.bounds
        chosen = np.flatnonzero(random.random(len(self._open)) < _WORD_SWAP_PROBABILITY)
        nth = random.integers(self._neighbours.shape[1], size=len(chosen))
        others = self._known[self._neighbours[self._spelling[chosen], nth]]
        for place, other in zip(self._open[chosen], others, strict=True):
            written[place] = other.capitalize() if written[place][0].isupper() else other.lower()
        spaced = written + self._gaps.astype(object)
        spans = list(zip(self._first, self._last, strict=True))
        phrases = ["".join(spaced[first:last]) + written[last] for first, last in spans]
        for first, last in spans:
            if random.random() < _SPAN_SWAP_PROBABILITY:
                spaced[first:last] = ""
                spaced[last] = phrases[random.integers(len(phrases))] + self._gaps[last]
        order = random.permutation(len(bounds) - 1)
        return ["".join(spaced[bounds[number] : bounds[number + 1]]) for number in order]


def _known_words(subwords: Subwords, table: WordTable) -> list[str]:
    """Returns the content words that are a single subword in the encoder's vocabulary."""
    tokenizer, scratch = subwords.tokenizer, WordTable(table.lexicon)
    pieces = (tokenizer.decode([id_]).strip() for id_ in range(tokenizer.get_vocab_size()))
    words = [word for word in pieces if len(word) > 2 and word.isalpha() and word.islower()]
    numbers = scratch.numbers(words)
    is_kept = (subwords.of(words)[:, 1] < 0) & (scratch.flags[numbers] & kind.CONTENT != 0)
    return [words[number] for number in np.flatnonzero(is_kept)]


def _nearest(words: list[str], among: list[str], forms: WordForms) -> Ints:
    """Returns each word's nearest neighbours in `among`, by the cosine of their mean embeddings."""

    def vectors(spellings: list[str]) -> Floats:
        means = forms.of(spellings).pieces[:, -forms.width // 3 :]
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True).clip(min=1e-6))

    if not words:
        return np.zeros((0, 1), int)
    known = np.concatenate(list(map(vectors, batches(among, 4096))))
    count = min(_NEIGHBOURS, len(among))
    return np.concatenate(
        [
            np.argpartition(-vectors(part) @ known.T, count - 1)[:, :count].copy()
            for part in batches(words, 256)
        ]
    )
