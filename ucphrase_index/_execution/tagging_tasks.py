"""The three things that a router can be asked to do to a batch, in forms that pickle cheaply."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ucphrase_index._analysis.fields import Text, characters
from ucphrase_index._base import jsonio
from ucphrase_index._base.parallel import HUGE_CHARACTERS
from ucphrase_index._base.results import Summary
from ucphrase_index._pipeline.enricher import too_many_spans
from ucphrase_index._pipeline.recipe import Recipe
from ucphrase_index._pipeline.router import Routed, Router
from ucphrase_index._topics.counting import BatchCounts
from ucphrase_index._topics.snapshot import Snapshot

Batch = Sequence[Sequence[Text]]


class TaggingResult(NamedTuple):
    """One document's enrichment as JSON, and the facts about it that a job counts."""

    data: bytes
    fields: dict[str, Any]  # The enrichment less its spans. Empty unless it was asked for.
    problem: str | None = None
    is_empty: bool = False
    is_unsupported: bool = False
    language: str | None = None

    @classmethod
    def failed(cls, problem: str) -> "TaggingResult":
        return cls(b"", {}, problem)

    def count_in(self, summary: Summary) -> None:
        """Add this document to `summary` as written."""
        summary.written += 1
        summary.empty += self.is_empty
        summary.unsupported += self.is_unsupported
        if self.language:
            summary.languages[self.language] = summary.languages.get(self.language, 0) + 1


class CountedBatch(NamedTuple):
    counts: dict[str, BatchCounts]  # By language.
    analysis: Routed | None = None  # What `finish` needs, if `count` was told to keep it.


# The results for a document so large that it ends the process which tags it.
NOT_COUNTED = CountedBatch({})
OUT_OF_MEMORY = TaggingResult.failed(
    "a worker ran out of memory on it twice; split it into several documents, or allow more memory"
)


@dataclass(frozen=True, eq=False)
class TaggingConfig:
    """The recipe and the snapshot to tag with.

    It is sent with each batch, and a snapshot is large. So it pickles as the path of a private
    file, which each worker process reads once.
    """

    recipe: Recipe
    snapshot: Snapshot | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _read_config, (self._path,)

    @cached_property
    def _path(self) -> str:
        descriptor, path = tempfile.mkstemp(prefix="ucphrase-")
        weakref.finalize(self, Path(path).unlink, missing_ok=True)
        with os.fdopen(descriptor, "wb") as file:
            pickle.dump((self.recipe, self.snapshot), file)
        return path


@lru_cache(16)
def _read_config(path: str) -> TaggingConfig:
    return TaggingConfig(*pickle.loads(Path(path).read_bytes()))


def count(
    router: Router, batch: Batch, config: TaggingConfig, share: float, keep: bool
) -> CountedBatch:
    """Count the batch's candidates, and sample a `share` of its documents to learn terms from.

    With `keep` the result also has the batch's analysis, so that it need not be tagged again.
    """
    return CountedBatch(*router.following(config.recipe).count(batch, config.snapshot, share, keep))


def finish(router: Router, analysis: Routed | None, config: TaggingConfig) -> list[TaggingResult]:
    """Turn an analysis that `count` kept into enrichments, now that the snapshot is known."""
    if analysis is None:
        return [OUT_OF_MEMORY]
    router.forget_words()
    done = router.following(config.recipe).finish(analysis, config.snapshot)
    return [_result(enrichment, True) for enrichment in done]


def enrich(
    router: Router, batch: Batch, config: TaggingConfig | None, with_fields: bool
) -> list[TaggingResult]:
    """Tag a batch in one step. With no `config`, the router's recipe is used, and no snapshot."""
    router = router.following(config.recipe) if config else router
    done = router.enrich(batch, config.snapshot if config else None)
    return [_result(enrichment, with_fields) for enrichment in done]


def is_one_huge_document(batch: Batch) -> bool:
    return len(batch) == 1 and characters(batch[0]) >= HUGE_CHARACTERS


def _result(enrichment: dict[str, Any], with_fields: bool) -> TaggingResult:
    if problem := too_many_spans(enrichment):
        return TaggingResult.failed(problem)
    data, fields = jsonio.dumps(enrichment), enrichment if with_fields else {}
    del enrichment["spans"]
    enrichment.pop("typed_spans", None)
    facts = not enrichment["phrases"], enrichment["unsupported"], enrichment.get("language")
    return TaggingResult(data, fields, None, *facts)
