"""Takes each document to the enricher of its language. Every command enriches through this."""

import copy
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from ucphrase_index._analysis.fields import Text, characters, text_hash
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._base.parallel import text_batches
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._phrases.analysis import Analysis, Hints
from ucphrase_index._pipeline.enricher import Enricher, SubjectObserver
from ucphrase_index._pipeline.languages import Languages, lacks_segmenter
from ucphrase_index._pipeline.recipe import Recipe
from ucphrase_index._tagging.networks import TaggerNetwork
from ucphrase_index._topics.counting import BatchCounts, counts_of
from ucphrase_index._topics.snapshot import Snapshot


class LanguageBatch(NamedTuple):
    """A batch's documents in one language."""

    language: str
    positions: list[int]
    analysis: Analysis | None  # None if the language has no model.


class Routed(NamedTuple):
    documents: Sequence[Sequence[Text]]
    parts: list[LanguageBatch]

    def without_hints(self) -> "Routed":
        """Drops the hints, which only the counting pass needs, to make the batch smaller."""
        parts = [
            part._replace(analysis=part.analysis and replace(part.analysis, hints=Hints()))
            for part in self.parts
        ]
        return Routed(self.documents, parts)


class Router:
    """Safe to share between threads. A language's model is loaded with its first document."""

    def __init__(
        self,
        model: Model,
        recipe: Recipe,
        device: DeviceOptions,
        networks: Mapping[str, TaggerNetwork] | None = None,
    ) -> None:
        self.main = Enricher(model, recipe, device, networks)
        self.languages = Languages(model, recipe)
        self._enrichers: dict[str, Enricher | None] = {self.languages.main: self.main}
        self._loading = threading.Lock()
        self.main.load_tagger()

    @property
    def recipe(self) -> Recipe:
        return self.languages.recipe

    def following(self, recipe: Recipe) -> "Router":
        """A router for another recipe with the same models. It shares this one's taggers."""
        other = copy.copy(self)
        other.languages = replace(self.languages, recipe=recipe)
        return other

    def enrich(
        self, documents: Sequence[Sequence[Text]], snapshot: Snapshot | None = None
    ) -> list[dict[str, Any]]:
        return self.finish(self.analyse(documents, snapshot), snapshot)

    def enrich_all(self, documents: Iterable[Sequence[Text]]) -> Iterator[dict[str, Any]]:
        """Enriches any number of documents in batches, with no snapshot."""
        return chain.from_iterable(map(self.enrich, text_batches(documents, characters)))

    def analyse(
        self,
        documents: Sequence[Sequence[Text]],
        snapshot: Snapshot | None,
        with_types: bool = True,
    ) -> Routed:
        strings, parts = [[text.value for text in texts] for texts in documents], []
        shares = snapshot.languages if snapshot else {}
        for code, positions in self.languages.positions(strings, shares).items():
            batch, enricher = [documents[position] for position in positions], self._enricher(code)
            analysis = (
                enricher.analyse(batch, self._snapshot_for(snapshot, code), with_types)
                if enricher
                else None
            )
            parts.append(LanguageBatch(code, positions, analysis))
        return Routed(documents, parts)

    def count(
        self,
        documents: Sequence[Sequence[Text]],
        initial: Snapshot | None,
        share: float = 1.0,
        keep: bool = False,
    ) -> tuple[dict[str, BatchCounts], Routed | None]:
        """Returns each language's counts and, with `keep`, an analysis that `finish` can take.

        Terms are learnt from a `share` of the documents.
        """
        recipe = self.recipe.for_learning()
        is_reusable = keep and recipe is self.recipe
        routed = self.following(recipe).analyse(documents, initial, is_reusable)
        counts = {
            code: counts_of(analysis, enricher.spellings, share)
            if analysis and (enricher := self._enricher(code))
            else BatchCounts(len(positions))
            for code, positions, analysis in routed.parts
        }
        if not keep:
            return counts, None
        return counts, (routed if is_reusable else self.analyse(documents, initial)).without_hints()

    def finish(
        self, routed: Routed, snapshot: Snapshot | None, observer: SubjectObserver | None = None
    ) -> list[dict[str, Any]]:
        done: dict[int, dict[str, Any]] = {}
        recipe = self.recipe.hash if snapshot else self.recipe.hash_alone
        for code, positions, analysis in routed.parts:
            if analysis is not None and (enricher := self._enricher(code)):
                enrichments = enricher.finish(
                    analysis, self._snapshot_for(snapshot, code), observer, recipe
                )
            else:
                enrichments = self._unsupported(
                    [routed.documents[position] for position in positions], code, recipe
                )
            for enrichment in enrichments if self.recipe.language else ():
                enrichment["language"] = code
            done.update(zip(positions, enrichments, strict=True))
        return [done[position] for position in range(len(done))]

    def forget_words(self) -> None:
        """Frees the caches of spellings, when there is no more to tag."""
        for enricher in filter(None, list(self._enrichers.values())):
            enricher.forget_words()

    def _unsupported(
        self, documents: Sequence[Sequence[Text]], code: str, recipe: str
    ) -> list[dict[str, Any]]:
        """Returns empty enrichments for documents whose language has no model.

        If only the `cjk` extra is missing, they are marked stale, so that a run with the extra tags
        them.
        """
        main = self.main.following(self.recipe)
        recipe = self.recipe.hash_alone if lacks_segmenter(code) else recipe
        empty = main.finish(main.analyse([()] * len(documents)), None, recipe_hash=recipe)
        return [
            enrichment | {"unsupported": True, "text_hash": text_hash(texts)}
            for enrichment, texts in zip(empty, documents, strict=True)
        ]

    def _snapshot_for(self, snapshot: Snapshot | None, code: str) -> Snapshot | None:
        return snapshot.of(code) if snapshot and code != self.languages.main else snapshot

    def _enricher(self, code: str) -> Enricher | None:
        with self._loading:
            if code not in self._enrichers:
                model = self.languages.model_of(code)
                self._enrichers[code] = self.main.for_model(model) if model else None
        enricher = self._enrichers[code]
        return enricher and enricher.following(self.languages.recipe_of(code))
