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
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._phrases.evidence import write_evidence
from ucphrase_index._phrases.ranker import rank
from ucphrase_index._phrases.tokens import Tokeniser
from ucphrase_index._phrases.typed_spans import facets, typed_spans
from ucphrase_index._taggers.registry import load_tagger, load_type_tagger
from ucphrase_index._terms.applying import Found, find_terms, join_variants
from ucphrase_index._terms.snapshot import Snapshot
from ucphrase_index._text.boilerplate import Boilerplate, set_aside
from ucphrase_index._text.fields import Text, characters, text_hash
from ucphrase_index._text.spelling import Spellings
from ucphrase_index._text.words import Splitter

MAX_SPANS = 500_000


class Enricher:
    """Safe to share between threads: one splits its text while another has the model."""

    def __init__(self, model: Model, recipe: Recipe, device: DeviceOptions) -> None:
        self.model, self.recipe = model, recipe
        self._tagger = load_tagger(model, recipe.tagger, device)
        self._types = load_type_tagger(model.types, device) if model.types else None
        self.type_names = model.types.names if model.types else ()
        self._lock = threading.Lock()
        self._readers: list[tuple[Splitter, Tokeniser]] = []
        self.spellings = Spellings(model.lexicon)

    def following(self, recipe: Recipe) -> "Enricher":
        """An enricher for another recipe with the same models. It shares this one's taggers."""
        other = copy.copy(self)
        other.recipe = recipe
        return other

    def enrich(
        self, documents: Sequence[Sequence[Text]], snapshot: Snapshot | None = None
    ) -> list[dict[str, Any]]:
        hashes = [text_hash(texts) for texts in documents]
        return self.finish(self.analyse(documents, snapshot), hashes, snapshot)

    def analyse(
        self,
        documents: Sequence[Sequence[Text]],
        snapshot: Snapshot | None = None,
        typed: bool = True,
    ) -> list[Analysis]:
        """Counting candidates needs no types, which take far longer than the rest."""
        recipe = self.recipe
        try:
            splitter, tokeniser = self._readers.pop()
        except IndexError:
            splitter, tokeniser = Splitter(self.model.lexicon), Tokeniser()
        strings = [[text.value for text in texts] for texts in documents]
        words = splitter.split([value for own in strings for value in own])
        aside = None
        if recipe.has_topics:
            aside = set_aside(strings, words, self._boilerplate(snapshot))
            words = splitter.broken_at(words, aside)
        with self._lock:
            scores = self._tagger.score(words)
            found = self._types.find(words) if self._types and typed else None
        analyses = analyse(
            documents,
            words,
            scores,
            recipe.ranker,
            recipe.curation,
            aside,
            tokeniser if snapshot else None,
        )
        if found is not None:
            spans = typed_spans(documents, words, found, self.type_names, recipe.curation)
            for analysis, own in zip(analyses, spans, strict=True):
                analysis.typed_spans = own
        self._readers.append((splitter, tokeniser))
        return analyses

    def analyse_all(
        self, documents: Iterable[Sequence[Text]], snapshot: Snapshot | None = None
    ) -> Iterator[Analysis]:
        """An analysis of each of any number of documents, made a batch at a time."""
        for batch in text_batches(documents, characters):
            yield from self.analyse(batch, snapshot)

    def forget_words(self) -> None:
        """Free what is remembered of each spelling, when there is no more to tag."""
        if self._readers:
            self._readers.clear()
            with self._lock:
                self._tagger.score(Splitter(self.model.lexicon).split([]))

    def finish(
        self, analyses: Sequence[Analysis], text_hashes: Sequence[str], snapshot: Snapshot | None
    ) -> list[dict[str, Any]]:
        """With no `snapshot`, the model's own statistics rank, and there are no topics."""
        recipe, model, found = self.recipe, self.model, [Found([], {}) for _ in analyses]
        if snapshot and len(terms := snapshot.terms):
            join_variants(analyses, terms, self.spellings)
            found = find_terms(analyses, terms, self.spellings, recipe.max_topics)
        corpus = snapshot.statistics if snapshot else None
        ranked = rank(analyses, recipe.ranker, recipe.top_k, model.background, corpus)
        enrichments = []
        for analysis, keyphrases, (topics, uses), hashed in zip(
            analyses, ranked, found, text_hashes, strict=True
        ):
            listed = dict.fromkeys((*keyphrases, *analysis.wanted, *uses))
            others = [key for key in listed if key not in analysis.phrases]
            enrichments.append(
                {
                    **({"topics": topics} if recipe.has_topics else {}),
                    "keyphrases": list(keyphrases),
                    "keyphrase_scores": list(keyphrases.values()),
                    "phrases": [*analysis.phrases, *others],
                    "spans": analysis.spans,
                    "evidence": write_evidence(analysis, others, uses),
                    "unsupported": analysis.unsupported,
                    "model": recipe.model,
                    "recipe": recipe.hash if snapshot else recipe.hash_alone,
                    "text_hash": hashed,
                    "schema": recipe.schema,
                }
            )
            if (spans := analysis.typed_spans) is not None:
                enrichments[-1] |= {"typed_spans": spans, "types": facets(spans, self.type_names)}
        return enrichments

    def _boilerplate(self, snapshot: Snapshot | None) -> Boilerplate:
        if snapshot:
            return snapshot.boilerplate
        return (self.recipe.curation or Curation()).overruling(Boilerplate())


def too_many_spans(enrichment: Mapping[str, Any]) -> str | None:
    """The problem to report, if an enrichment is past the limit."""
    count = len(enrichment["spans"]) + len(enrichment.get("typed_spans", ()))
    if count <= MAX_SPANS:
        return None
    return f"it has {count:,} spans and the limit is {MAX_SPANS:,}; split it into several documents"
