"""The one way from a document's strings to its enrichment, in one model's language."""

import copy
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._analysis.boilerplate import Boilerplate, set_aside
from ucphrase_index._analysis.fields import Text, characters, text_hash
from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._analysis.words import Splitter, broken_at
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._base.parallel import text_batches
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import SCHEMA
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._phrases.analysis import Analysis
from ucphrase_index._phrases.cjk_keys import with_closed_keys
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._phrases.evidence import TermUses, phrases_and_evidence
from ucphrase_index._phrases.grouping import WordHashes
from ucphrase_index._phrases.names import with_brands, with_names, without_nouns_capitals
from ucphrase_index._phrases.tokens import Tokeniser
from ucphrase_index._phrases.typed_spans import facets, typed_spans
from ucphrase_index._pipeline.device_placement import torch_networks, with_device
from ucphrase_index._pipeline.recipe import Recipe
from ucphrase_index._ranking.extraction import TaggedBatch, analyse, candidates_of
from ucphrase_index._ranking.features import CandidateFeatures
from ucphrase_index._ranking.network import Ranker
from ucphrase_index._ranking.ranker import rank
from ucphrase_index._subjects.choosing import choose_subjects
from ucphrase_index._subjects.documents import NO_TERMS, AnalysedDocument
from ucphrase_index._subjects.stems import Stems
from ucphrase_index._tagging import typed
from ucphrase_index._tagging.networks import TaggerNetwork
from ucphrase_index._tagging.registry import TAGGERS, TYPES, load_network, load_tagger
from ucphrase_index._tagging.subwords import unpacked_subwords
from ucphrase_index._topics.applying import apply_scheme
from ucphrase_index._topics.snapshot import Snapshot

MAX_SPANS = 500_000
# A larger thesaurus is analysed again only for a language that it has labels in, as that is slow.
_MAX_REANALYSED_HEADINGS = 50_000

# A callback through which training sees the documents that subjects are chosen from.
SubjectObserver = Callable[[Sequence[AnalysedDocument]], None]


class _Reader(NamedTuple):
    """The helpers that cache each spelling. They serve one thread at a time."""

    splitter: Splitter
    tokeniser: Tokeniser
    hashes: WordHashes


class Enricher:
    """Safe to share between threads: one thread splits text while another runs the tagger."""

    def __init__(
        self,
        model: Model,
        recipe: Recipe,
        device: DeviceOptions,
        networks: Mapping[str, TaggerNetwork] | None = None,
    ) -> None:
        """`networks` run in another process. If none are given, they are loaded in this one."""
        self.model, self.recipe = model, recipe
        self.device = device = with_device(model, recipe, device, Progress().note)
        names = torch_networks(model, recipe, device.on_gpu)
        networks = networks or {name: load_network(name, model, device) for name in names}
        self._tagger = cache(partial(load_tagger, model, recipe.tagger, device, networks))
        self._may_unload = not TAGGERS[recipe.tagger].needs_torch
        self._types = typed.load(model.types, networks.get(TYPES)) if model.types else None
        self.type_names = model.types.names if model.types else ()
        self._lock = threading.Lock()
        self._readers: list[_Reader] = []
        self.spellings, self._stems = Spellings(model.lexicon), Stems(model.lexicon)

    def load_tagger(self) -> None:
        """Loads the tagger now, and not with the first text."""
        self._tagger()

    def following(self, recipe: Recipe) -> "Enricher":
        """An enricher for another recipe with the same models. It shares this one's taggers."""
        other = copy.copy(self)
        other.recipe = recipe
        return other

    def for_model(self, model: Model) -> "Enricher":
        """Returns an enricher for another language, with its fast tagger on the CPU.

        The two enrichers share one type model.
        """
        thesaurus = self.model.thesaurus
        is_reanalysed = thesaurus and (
            len(thesaurus) <= _MAX_REANALYSED_HEADINGS
            or thesaurus.has_labels_in(model.lexicon.language)
        )
        if thesaurus and is_reanalysed:
            thesaurus = thesaurus.in_language(model.lexicon)
        device = DeviceOptions(
            device="cpu", precision="auto" if self.device.on_gpu else self.device.precision
        )
        other = Enricher(
            replace(model, thesaurus=thesaurus), replace(self.recipe, tagger="fast"), device
        )
        other._types, other.type_names, other._lock = self._types, self.type_names, self._lock
        other._stems = other._stems if is_reanalysed else self._stems
        return other

    def enrich(
        self, documents: Sequence[Sequence[Text]], snapshot: Snapshot | None = None
    ) -> list[dict[str, Any]]:
        return self.finish(self.analyse(documents, snapshot), snapshot)

    def analyse(
        self,
        documents: Sequence[Sequence[Text]],
        snapshot: Snapshot | None = None,
        with_types: bool = True,
    ) -> Analysis:
        """Tags the documents. Counting passes `with_types=False`, as types can be slow to find."""
        recipe = self.recipe
        with self._reader() as reader:
            tagged = self._tagged(documents, reader, snapshot)
            is_searched = snapshot or self.model.thesaurus
            tokeniser = reader.tokeniser if is_searched else None
            is_first_pass = bool(snapshot and not snapshot.statistics)
            analysis = analyse(tagged, self._ranker, recipe.curation, tokeniser, is_first_pass)
            if self._types and with_types:
                with self._lock:
                    found = self._types.find(tagged.words)
                names, curation = self.type_names, recipe.curation
                analysis.typed_spans = typed_spans(documents, tagged.words, found, names, curation)
        return analysis

    def candidates(
        self, documents: Sequence[Sequence[Text]]
    ) -> tuple[CandidateFeatures, list[str]]:
        """What a ranker learns from: each candidate's features, and its key."""
        with self._reader() as reader:
            return candidates_of(self._tagged(documents, reader, None))

    def _tagged(
        self, documents: Sequence[Sequence[Text]], reader: _Reader, snapshot: Snapshot | None
    ) -> TaggedBatch:
        strings = [[text.value for text in texts] for texts in documents]
        words = reader.splitter.split([value for values in strings for value in values])
        analyser = self.model.lexicon.analyser
        aside = set_aside(strings, words, self._boilerplate(snapshot))
        words = broken_at(words, aside)
        with self._lock:
            scores = self._tagger().score(words)
        scores = with_brands(words, scores, aside)
        owners = np.repeat(np.arange(len(strings)), list(map(len, strings)))
        words = with_names(words, scores.name, np.repeat(owners, np.diff(words.bounds)))
        words = without_nouns_capitals(words, scores.name)
        hashes = reader.hashes.of(words.table) if analyser.supports_learnt_ranker else None
        return TaggedBatch(documents, words, scores, aside, hashes)

    @contextmanager
    def _reader(self) -> Iterator[_Reader]:
        try:
            reader = self._readers.pop()
        except IndexError:
            reader = _Reader(Splitter(self.model.lexicon), Tokeniser(), WordHashes())
        yield reader
        self._readers.append(reader)

    @property
    def _ranker(self) -> Ranker | str:
        """The default is the model's learnt ranker, if it has one."""
        name = self.recipe.ranker
        return name if name == "tfidf" else self.model.ranker or name

    def analyse_all(
        self, documents: Iterable[Sequence[Text]], snapshot: Snapshot | None = None
    ) -> Iterator[Analysis]:
        """Splits any number of documents into batches, and yields each batch's analysis."""
        return (self.analyse(batch, snapshot) for batch in text_batches(documents, characters))

    def enrich_all(self, documents: Iterable[Sequence[Text]]) -> Iterator[dict[str, Any]]:
        """Enriches any number of documents in batches, with no snapshot."""
        return chain.from_iterable(map(self.enrich, text_batches(documents, characters)))

    def forget_words(self) -> None:
        """Frees the caches of spellings, when there is no more to tag.

        A fast tagger is unloaded too, but only once, since a busy index's edits would keep loading
        it again.
        """
        self._readers.clear()
        if self._may_unload:
            self._may_unload = False
            self._tagger.cache_clear()
            unpacked_subwords.cache_clear()

    def finish(
        self,
        analysis: Analysis,
        snapshot: Snapshot | None,
        observer: SubjectObserver | None = None,
        recipe_hash: str = "",
    ) -> list[dict[str, Any]]:
        """Ranks an analysis's candidates, and returns the enrichments.

        With no `snapshot`, ranking uses the model's statistics, and there are no topics.
        """
        recipe, model, uses = self.recipe, self.model, TermUses()
        topics: list[list[str]] = [[] for _ in analysis.documents]
        areas: list[list[str]] = [[] for _ in analysis.documents]
        if snapshot:
            analysis, uses, topics, areas = apply_scheme(
                analysis, snapshot, recipe.curation, self.spellings, recipe.max_topics
            )
        corpus = snapshot.statistics if snapshot else model.collection
        ranked = rank(analysis, self._ranker, recipe.top_k, model.background, corpus)
        recipe_hash = recipe_hash or (recipe.hash if snapshot else recipe.hash_alone)
        made_by = {"model": model.id, "recipe": recipe_hash}
        enrichments = [
            {
                "areas": document_areas,
                "topics": document_topics,
                **headings,
                "keyphrases": list(keyphrases),
                "keyphrase_scores": list(keyphrases.values()),
                "phrases": phrases,
                "spans": spans,
                "evidence": evidence,
                "unsupported": unsupported,
                **made_by,
                "text_hash": text_hash(texts),
                "schema": SCHEMA,
            }
            for texts, document_areas, document_topics, headings, keyphrases, (
                phrases,
                evidence,
            ), spans, unsupported in zip(
                analysis.documents,
                areas,
                topics,
                self._subjects(analysis, uses, ranked.keyphrases, snapshot, observer),
                ranked.keyphrases,
                phrases_and_evidence(analysis, ranked.rows, uses, model.lexicon.analyser.label),
                [[] for _ in topics] if recipe.lean else analysis.spans(),
                analysis.unsupported.tolist(),
                strict=True,
            )
        ]
        for enrichment, mentions in zip(enrichments, analysis.typed_spans or (), strict=False):
            enrichment["typed_spans"] = [] if recipe.lean else mentions
            enrichment["types"] = facets(mentions, self.type_names)
        return (
            list(map(with_closed_keys, enrichments)) if model.lexicon.is_unspaced else enrichments
        )

    def _subjects(
        self,
        analysis: Analysis,
        uses: TermUses,
        ranked: Sequence[Mapping[str, float]],
        snapshot: Snapshot | None,
        observer: SubjectObserver | None,
    ) -> list[dict[str, list[str]]]:
        """Each enrichment's fields for subjects, if there is a thesaurus."""
        if not (thesaurus := self.model.thesaurus) or not len(analysis):
            return [{} for _ in ranked]
        terms = snapshot.terms if snapshot else NO_TERMS
        documents = list(AnalysedDocument.all_of(analysis, uses, ranked, thesaurus, terms))
        if observer:
            observer(documents)
        return [
            {
                "subjects": [heading.label for heading in headings],
                "subject_ids": [heading.id for heading in headings if heading.id],
            }
            for headings in choose_subjects(
                thesaurus, self.model.subject_model, self._stems, documents
            )
        ]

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
