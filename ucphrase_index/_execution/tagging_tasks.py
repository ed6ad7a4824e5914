"""What a worker does to a batch, with arguments and results that are cheap to send to it."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ucphrase_index._analysis.fields import Text
from ucphrase_index._base import jsonio
from ucphrase_index._base.results import Summary
from ucphrase_index._pipeline.enricher import too_many_spans
from ucphrase_index._pipeline.recipe import Recipe
from ucphrase_index._pipeline.router import Routed, Router
from ucphrase_index._topics.counting import Counts
from ucphrase_index._topics.snapshot import Snapshot

Batch = Sequence[Sequence[Text]]


class Result(NamedTuple):
    """An enrichment as JSON, and the few parts of it that the job looks at."""

    data: bytes
    brief: dict[str, Any]  # All but its spans, if that was asked for.
    problem: str | None = None
    is_empty: bool = False
    is_unsupported: bool = False
    language: str | None = None

    @classmethod
    def failed(cls, problem: str) -> "Result":
        return cls(b"", {}, problem)

    def count_in(self, summary: Summary) -> None:
        """As one that was written."""
        summary.written += 1
        summary.empty += self.is_empty
        summary.unsupported += self.is_unsupported
        if self.language:
            summary.languages[self.language] = summary.languages.get(self.language, 0) + 1


class Counted(NamedTuple):
    counts: dict[str, Counts]  # By language.
    analysis: Routed | None = None  # For `finish`, if it was kept.


# These stand for the results on one document that no worker survives.
NOT_COUNTED = Counted({})
TOO_HEAVY = Result.failed(
    "a worker ran out of memory on it twice; split it into several documents, or allow more memory"
)


@dataclass(frozen=True, eq=False)
class Context:
    """A recipe and a snapshot, which is how they reach every worker.

    It is sent with each batch, so it pickles as the path of a private file. A worker process reads
    that file once.
    """

    recipe: Recipe
    snapshot: Snapshot | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _read_context, (self._path,)

    @cached_property
    def _path(self) -> str:
        descriptor, path = tempfile.mkstemp(prefix="ucphrase-")
        weakref.finalize(self, Path(path).unlink, missing_ok=True)
        with os.fdopen(descriptor, "wb") as file:
            pickle.dump((self.recipe, self.snapshot), file)
        return path


@lru_cache(16)
def _read_context(path: str) -> Context:
    return Context(*pickle.loads(Path(path).read_bytes()))


def count(router: Router, batch: Batch, context: Context, share: float, keep: bool) -> Counted:
    """The candidates, and with `keep` the analysis, which saves tagging the batch again.

    Terms are learnt from a `share` of the documents.
    """
    analysis = router.following(context.recipe).analyse(batch, context.snapshot, with_types=keep)
    return Counted(router.counts(analysis, share), analysis.without_hints() if keep else None)


def finish(router: Router, analysis: Routed | None, context: Context) -> list[Result]:
    """The results for an analysis that `count` kept."""
    if analysis is None:
        return [TOO_HEAVY]
    router.forget_words()
    done = router.following(context.recipe).finish(analysis, context.snapshot)
    return [_result(enrichment, True) for enrichment in done]


def enrich(router: Router, batch: Batch, context: Context | None, briefs: bool) -> list[Result]:
    """Without a context, the router's own recipe and its model's statistics are used."""
    router = router.following(context.recipe) if context else router
    done = router.enrich(batch, context.snapshot if context else None)
    return [_result(enrichment, briefs) for enrichment in done]


def _result(enrichment: dict[str, Any], has_brief: bool) -> Result:
    if problem := too_many_spans(enrichment):
        return Result.failed(problem)
    data, brief = jsonio.dumps(enrichment), enrichment if has_brief else {}
    del enrichment["spans"]
    enrichment.pop("typed_spans", None)
    facts = not enrichment["phrases"], enrichment["unsupported"], enrichment.get("language")
    return Result(data, brief, None, *facts)
