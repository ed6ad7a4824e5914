"""The one way from a document's strings to its enrichment. Every command goes through it."""

import copy
import json
import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import xxhash

from ucphrase_index._base.errors import UsageError
from ucphrase_index._formats.curation import read_curation
from ucphrase_index._models.phrase_model import SHIPPED, Model, locate
from ucphrase_index._models.type_model import TypeModel
from ucphrase_index._phrases.analysis import Analysis, analyse
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._phrases.evidence import write_evidence
from ucphrase_index._phrases.ranker import RANKERS, rank
from ucphrase_index._phrases.statistics import Statistics
from ucphrase_index._phrases.typed_spans import facets, typed_spans
from ucphrase_index._taggers.registry import Hardware, choose_tagger, load_tagger, load_type_tagger
from ucphrase_index._text.fields import Text, text_hash
from ucphrase_index._text.lexicon import KEY_RULES
from ucphrase_index._text.words import Splitter

SCHEMA = 1
MAX_SPANS = 500_000
MAX_TOP_K = 1000


@dataclass(frozen=True)
class Recipe:
    """Every setting that shapes a result. The model's id covers its language."""

    model: str
    tagger: str
    fields: tuple[str, ...]
    ranker: str = "weighted"
    top_k: int = 10
    curation: Curation | None = None
    types: str | None = None  # A type model's id.

    def __post_init__(self) -> None:
        if self.ranker not in RANKERS:
            raise UsageError(f"--ranker must be {' or '.join(RANKERS)}, not '{self.ranker}'.")
        if not 1 <= self.top_k <= MAX_TOP_K:
            raise UsageError(f"--top-k must be from 1 to {MAX_TOP_K}.")

    @property
    def needs_torch(self) -> bool:
        return self.tagger == "attention" or self.types is not None

    @cached_property
    def hash(self) -> str:
        # A setting added later must be left out of this at its default, or upgrades would retag.
        parts: list[Any] = [
            self.model,
            self.tagger,
            self.fields,
            self.ranker,
            self.top_k,
            KEY_RULES,
        ]
        parts += self.curation.shaping if self.curation else []
        parts += [{"types": self.types}] if self.types else []
        return xxhash.xxh3_64_hexdigest(json.dumps(parts).encode())


def recipe_for(
    model: str | os.PathLike[str] | None,
    tagger: str | None,
    fields: Sequence[str],
    ranker: str,
    top_k: int,
    curation: str | os.PathLike[str] | None = None,
    types: str | os.PathLike[str] | None = None,
) -> tuple[Model, Recipe]:
    """For work outside a store, where nothing is remembered."""
    if not fields:
        raise UsageError("Name the text to tag with --field.")
    loaded = Model.load(locate(model) if model else SHIPPED)
    rules = load_curation(curation, loaded) if curation else None
    typed = TypeModel.load(os.path.expanduser(types)) if types else None
    names, tagger = tuple(dict.fromkeys(fields)), choose_tagger(loaded, tagger)
    recipe = Recipe(loaded.id, tagger, names, ranker, top_k, rules, typed.id if typed else None)
    return replace(loaded, types=typed), recipe


def load_curation(path: str | os.PathLike[str], model: Model) -> Curation:
    return read_curation(os.fspath(path), lru_cache(None)(Splitter(model.lexicon).key))


class Enricher:
    """Safe to share between threads: one splits its text while another has the model."""

    def __init__(self, model: Model, recipe: Recipe, hardware: Hardware) -> None:
        self.model, self.recipe = model, recipe
        self._tagger = load_tagger(model, recipe.tagger, hardware)
        self._types = load_type_tagger(model.types, hardware) if model.types else None
        self.type_names = model.types.names if model.types else ()
        self._lock = threading.Lock()
        self._splitters: list[Splitter] = []

    def following(self, recipe: Recipe) -> "Enricher":
        """One that shares this one's taggers, and so must have its models."""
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
