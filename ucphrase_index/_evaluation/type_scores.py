"""Scores typed phrases: by token, as Augenstein and Søgaard do, and more strictly by exact span."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ucphrase_index._formats.labels.labelled import Labelled, LabelledSpan, flattened

MEASURES = ("unlabelled", "labelled", "exact_unlabelled", "exact_labelled")
LENGTHS = ("1", "2", "3-4", "5+")
_TOKEN = re.compile(r"\w+|\S")


@dataclass
class TypeScores:
    """Correct, predicted and gold counts for each measure, summed over documents.

    A token is a run of letters and digits, or one punctuation mark.
    """

    right: Counter[str] = field(default_factory=Counter)
    found: Counter[str] = field(default_factory=Counter)
    gold: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(
        cls, documents: Iterable[Labelled], typed_spans: Iterable[Sequence[Mapping[str, Any]]]
    ) -> "TypeScores":
        tally = cls()
        for document, spans in zip(documents, typed_spans, strict=True):
            tally._add(
                document, [LabelledSpan(span["start"], span["end"], span["type"]) for span in spans]
            )
        return tally

    def scores(self) -> dict[str, float]:
        return {f"{measure}_f1": round(self.f1(measure), 1) for measure in MEASURES}

    def precision(self, measure: str) -> float:
        return 100 * self.right[measure] / max(1, self.found[measure])

    def recall(self, measure: str) -> float:
        """Also accepts one of `LENGTHS`, for the exact recall of labels with that many words."""
        return 100 * self.right[measure] / max(1, self.gold[measure])

    def f1(self, measure: str) -> float:
        return 200 * self.right[measure] / max(1, self.found[measure] + self.gold[measure])

    def details(self) -> dict[str, float]:
        parts = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        figures = {f"{m}_{name}": part(m) for m in MEASURES for name, part in parts.items()}
        figures |= {f"recall_of_length_{length}": self.recall(length) for length in LENGTHS}
        return {name: round(figure, 1) for name, figure in figures.items()}

    def _add(self, document: Labelled, found: Sequence[LabelledSpan]) -> None:
        text = document.text
        tokens = [token.span() for token in _TOKEN.finditer(text)]
        starts, ends = [start for start, _ in tokens], [end for _, end in tokens]

        def in_tokens(mark: LabelledSpan) -> LabelledSpan:
            return LabelledSpan(
                bisect_right(ends, mark.start), bisect_left(starts, mark.end), mark.type
            )

        gold = flattened(document.spans)
        wanted, given = (_units(list(map(in_tokens, marks))) for marks in (gold, found))
        for measure in MEASURES:
            self.right[measure] += len(wanted[measure] & given[measure])
            self.found[measure] += len(given[measure])
            self.gold[measure] += len(wanted[measure])
        for mark in gold:
            length = LENGTHS[bisect_right((2, 3, 5), len(text[mark.start : mark.end].split()))]
            self.gold[length] += 1
            self.right[length] += in_tokens(mark)[:2] in given["exact_unlabelled"]


def _units(spans: Sequence[LabelledSpan]) -> dict[str, set[object]]:
    """Returns the set of items that each measure compares. `spans` are in token offsets."""
    types = {token: name for first, after, name in spans for token in range(first, after)}
    return {
        "unlabelled": set(types),
        "labelled": set(types.items()),
        "exact_unlabelled": {span[:2] for span in spans},
        "exact_labelled": set(spans),
    }
