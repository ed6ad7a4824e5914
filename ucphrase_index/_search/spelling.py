"""Corrects typing errors from a collection's own words."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping

_MIN_LETTERS = 4  # A shorter word is one edit away from too many others.
_TWO_EDIT_LETTERS = range(8, 25)  # A word of this length may have two errors.
_MAX_LETTERS = 40
_ALPHABET_SIZE = 40


class Speller:
    def __init__(self, documents: Mapping[str, int]) -> None:
        """`documents` has the number of documents of each word."""
        self._documents, self._sorted = documents, sorted(documents)
        letters = Counter("".join(self._sorted)).most_common(_ALPHABET_SIZE)
        self._alphabet = [letter for letter, _ in letters if letter.isalpha()]

    def __contains__(self, word: str) -> bool:
        return word in self._documents

    def corrections(self, word: str) -> list[str]:
        """The nearest known words, the commonest first, and then `word` cut into two known ones."""
        if not (word.isalpha() and _MIN_LETTERS <= len(word) <= _MAX_LETTERS):
            return []
        near = set(self._edits(word))
        found = near & self._documents.keys()
        if not found and len(word) in _TWO_EDIT_LETTERS:
            # Two words are two edits apart if they have a neighbour in common.
            alike = (w for w in self._starting(word[0]) if abs(len(w) - len(word)) <= 2)
            alike = (w for w in alike if len(set(w) ^ set(word)) <= 3)
            found = {other for other in alike if not near.isdisjoint(self._edits(other))}
        halves = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 2))
        return [
            *sorted(found - {word}, key=lambda other: (-self._documents[other], other)),
            *(" ".join(pair) for pair in halves if all(half in self for half in pair)),
        ]

    def corrected_starts(self, start: str) -> list[str]:
        """The strings one edit away from `start` that begin a known word, the commonest first."""
        if not (start.isalpha() and _MIN_LETTERS <= len(start) <= _MAX_LETTERS):
            return []
        best = {
            edit: max(map(self._documents.__getitem__, self._starting(edit)), default=0)
            for edit in set(self._edits(start))
        }
        return sorted(filter(best.get, best), key=lambda edit: (-best[edit], -len(edit), edit))

    def _starting(self, start: str) -> list[str]:
        words = self._sorted
        return words[bisect_left(words, start) : bisect_left(words, f"{start}\U0010ffff")]

    def _edits(self, word: str) -> Iterator[str]:
        for cut in range(len(word) + 1):
            head, tail = word[:cut], word[cut:]
            yield head + tail[1:]
            yield head + tail[1:2] + tail[:1] + tail[2:]
            for letter in self._alphabet:
                yield head + letter + tail
                yield head + letter + tail[1:]
