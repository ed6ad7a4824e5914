"""What a worker does to a batch, with arguments and results that are cheap to send to it."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._base import jsonio
from ucphrase_index._base.arrays import Ints
from ucphrase_index._engine.enricher import MAX_SPANS, Enricher, Recipe
from ucphrase_index._phrases.ranker import candidate_hashes
from ucphrase_index._phrases.statistics import Statistics
from ucphrase_index._text.fields import Text

Batch = Sequence[Sequence[Text]]


class Result(NamedTuple):
    """An enrichment as JSON, and the few parts of it that the job looks at."""

    data: bytes
    brief: dict[str, Any]
    problem: str | None = None


_TOO_HEAVY = Result(
    b"",
    {},
    "a worker ran out of memory on it twice; split it into several documents, or allow more memory",
)


def given_up(task: str) -> Any:
    """What stands for the result of `task`, on one document that no worker survives."""
    return (np.zeros(0, np.uint64), b"") if task in ("count", "analyse") else [_TOO_HEAVY]


class Context:
    """A recipe and its statistics, in a private file that workers read once."""

    def __init__(self, recipe: Recipe, statistics: Statistics | None) -> None:
        self.recipe = recipe
        descriptor, self.path = tempfile.mkstemp(prefix="ucphrase-")
        weakref.finalize(self, Path(self.path).unlink, missing_ok=True)
        with os.fdopen(descriptor, "wb") as file:
            pickle.dump((recipe, statistics), file)


@lru_cache(16)
def _read_context(path: str) -> tuple[Recipe, Statistics | None]:
    recipe, statistics = pickle.loads(Path(path).read_bytes())
    return recipe, statistics


class Tasks:
    def __init__(self, enricher: Enricher) -> None:
        self._enricher = enricher
        self._loaded: tuple[str, Statistics] | None = None

    def count(self, batch: Batch) -> tuple[Ints, bytes]:
        return candidate_hashes(self._enricher.analyse(batch, typed=False)), b""

    def analyse(self, batch: Batch) -> tuple[Ints, bytes]:
        """The candidates' hashes, and what `finish` needs."""
        analyses = self._enricher.analyse(batch)
        return candidate_hashes(analyses), pickle.dumps(analyses, pickle.HIGHEST_PROTOCOL)

    def finish(self, analysed: bytes, text_hashes: Sequence[str], statistics: str) -> list[Result]:
        if not analysed:
            return [_TOO_HEAVY]
        done = self._enricher.finish(
            pickle.loads(analysed), text_hashes, self._statistics(statistics)
        )
        return list(map(_result, done))

    def enrich(self, batch: Batch, statistics: str | None) -> list[Result]:
        return list(map(_result, self._enricher.enrich(batch, self._statistics(statistics))))

    def follow(self, batch: Batch, context: str) -> list[Result]:
        """As `enrich`, by any recipe that has the same models and tagger."""
        recipe, statistics = _read_context(context)
        return list(map(_result, self._enricher.following(recipe).enrich(batch, statistics)))

    def _statistics(self, path: str | None) -> Statistics | None:
        if path is None:
            return None
        if self._loaded is None or self._loaded[0] != path:
            self._loaded = path, Statistics.from_bytes(Path(path).read_bytes())
        return self._loaded[1]


def _result(enrichment: dict[str, Any]) -> Result:
    if (spans := len(enrichment["spans"]) + len(enrichment.get("typed_spans", ()))) > MAX_SPANS:
        problem = (
            f"it has {spans:,} spans and the limit is {MAX_SPANS:,}; "
            "split it into several documents"
        )
        return Result(b"", {}, problem)
    data = jsonio.dumps(enrichment)
    return Result(data, {k: v for k, v in enrichment.items() if not k.endswith("spans")})
