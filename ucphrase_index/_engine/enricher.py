"""The one way from a document's strings to its enrichment. Every command goes through it."""

import copy
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._base.parallel import text_batches
from ucphrase_index._engine.recipe import Recipe
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._phrases.analysis import Analysis, analyse
from ucphrase_index._phrases.evidence import write_evidence
from ucphrase_index._phrases.ranker import rank
from ucphrase_index._phrases.statistics import Statistics
from ucphrase_index._phrases.typed_spans import facets, typed_spans
from ucphrase_index._taggers.registry import load_tagger, load_type_tagger
from ucphrase_index._text.fields import Text, characters, text_hash
from ucphrase_index._text.words import Splitter

SCHEMA = 1
MAX_SPANS = 500_000


class Enricher:
    """Safe to share between threads: one splits its text while another has the model."""

    def __init__(self, model: Model, recipe: Recipe, device: DeviceOptions) -> None:
        self.model, self.recipe = model, recipe
        self._tagger = load_tagger(model, recipe.tagger, device)
        self._types = load_type_tagger(model.types, device) if model.types else None
        self.type_names = model.types.names if model.types else ()
        self._lock = threading.Lock()
        self._splitters: list[Splitter] = []

    def following(self, recipe: Recipe) -> "Enricher":
        """An enricher for another recipe with the same models. It shares this one's taggers."""
        other = copy.copy(self)
        other.recipe = recipe
        return other

    def enrich(
        self, documents: Sequence[Sequence[Text]], corpus: Statistics | None = None
    ) -> list[dict[str, Any]]:
        hashes = [text_hash(texts) for texts in documents]
        return self.finish(self.analyse(documents), hashes, corpus)

    def analyse(self, documents: Sequence[Sequence[Text]], typed: bool = True) -> list[Analysis]:
        """Counting candidates needs no types, which take far longer than the rest."""
        try:
            splitter = self._splitters.pop()
        except IndexError:
            splitter = Splitter(self.model.lexicon)
        words = splitter.split([text.value for texts in documents for text in texts])
        with self._lock:
            scores = self._tagger.score(words)
            found = self._types.find(words) if self._types and typed else None
        analyses = analyse(documents, words, scores, self.recipe.ranker, self.recipe.curation)
        if found is not None:
            spans = typed_spans(documents, words, found, self.type_names, self.recipe.curation)
            for analysis, own in zip(analyses, spans, strict=True):
                analysis.typed_spans = own
        self._splitters.append(splitter)
        return analyses

    def analyse_all(self, documents: Iterable[Sequence[Text]]) -> Iterator[Analysis]:
        """An analysis of each of any number of documents, made a batch at a time."""
        for batch in text_batches(documents, characters):
            yield from self.analyse(batch)

    def finish(
        self, analyses: Sequence[Analysis], text_hashes: Sequence[str], corpus: Statistics | None
    ) -> list[dict[str, Any]]:
        """Rank with `corpus`, or with the model's own statistics when there is none."""
        recipe = self.recipe
        ranked = rank(analyses, recipe.ranker, recipe.top_k, self.model.background, corpus)
        enrichments = []
        for analysis, keyphrases, hashed in zip(analyses, ranked, text_hashes, strict=True):
            listed = dict.fromkeys((*keyphrases, *analysis.wanted))
            nouns = [key for key in listed if key not in analysis.phrases]
            enrichments.append(
                {
                    "keyphrases": list(keyphrases),
                    "keyphrase_scores": list(keyphrases.values()),
                    "phrases": [*analysis.phrases, *nouns],
                    "spans": analysis.spans,
                    "evidence": write_evidence(analysis, nouns),
                    "unsupported": analysis.unsupported,
                    "model": recipe.model,
                    "recipe": recipe.hash,
                    "text_hash": hashed,
                    "schema": SCHEMA,
                }
            )
            if (spans := analysis.typed_spans) is not None:
                enrichments[-1] |= {"typed_spans": spans, "types": facets(spans, self.type_names)}
        return enrichments


def too_many_spans(enrichment: Mapping[str, Any]) -> str | None:
    """The problem to report, if an enrichment is past the limit."""
    count = len(enrichment["spans"]) + len(enrichment.get("typed_spans", ()))
    if count <= MAX_SPANS:
        return None
    return f"it has {count:,} spans and the limit is {MAX_SPANS:,}; split it into several documents"
