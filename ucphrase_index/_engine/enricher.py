"""The one way from a document's strings to its enrichment. Every command goes through it."""

import copy
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._base.parallel import text_batches
from ucphrase_index._base.progress import Progress
from ucphrase_index._engine.placing import torch_networks, with_device
from ucphrase_index._engine.recipe import Recipe
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._phrases.analysis import Analysis, Tagged, analyse, candidates_of
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._phrases.evidence import write_evidence
from ucphrase_index._phrases.grouping import WordHashes
from ucphrase_index._phrases.learnt import Ranker
from ucphrase_index._phrases.names import with_names
from ucphrase_index._phrases.ranker import rank
from ucphrase_index._phrases.signs import Signs
from ucphrase_index._phrases.tokens import Tokeniser
from ucphrase_index._phrases.typed_spans import facets, typed_spans
from ucphrase_index._subjects.choosing import choose_subjects
from ucphrase_index._subjects.signs import Document, long_forms_of
from ucphrase_index._subjects.stems import Stems
from ucphrase_index._taggers import typed
from ucphrase_index._taggers.networks import Network
from ucphrase_index._taggers.registry import TYPES, load_network, load_tagger
from ucphrase_index._terms.applying import Found, find_terms, join_variants
from ucphrase_index._terms.snapshot import Snapshot
from ucphrase_index._text.boilerplate import Boilerplate, set_aside
from ucphrase_index._text.fields import Text, characters, text_hash
from ucphrase_index._text.spelling import Spellings
from ucphrase_index._text.words import Splitter

MAX_SPANS = 500_000

Watch = Callable[[Sequence[Document]], None]  # Training is shown what subjects are chosen from.


class _Reader(NamedTuple):
    """What remembers each spelling. One thread uses it at a time."""

    splitter: Splitter
    tokeniser: Tokeniser
    hashes: WordHashes


class Enricher:
    """Safe to share between threads: one splits its text while another has the model."""

    def __init__(
        self,
        model: Model,
        recipe: Recipe,
        device: DeviceOptions,
        networks: Mapping[str, Network] | None = None,
    ) -> None:
        """`networks` run in another process. Without them, those that it needs are loaded here."""
        self.model, self.recipe = model, recipe
        self.device = device = with_device(model, recipe, device, Progress().note)
        names = torch_networks(model, recipe, device.on_gpu)
        networks = networks or {name: load_network(name, model, device) for name in names}
        self._tagger = load_tagger(model, recipe.tagger, device, networks)
        self._types = typed.load(model.types, networks.get(TYPES)) if model.types else None
        self.type_names = model.types.names if model.types else ()
        self._lock = threading.Lock()
        self._readers: list[_Reader] = []
        self.spellings, self._stems = Spellings(model.lexicon), Stems(model.lexicon)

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
        with_types: bool = True,
    ) -> list[Analysis]:
        """Counting candidates needs no types, which take far longer than the rest."""
        recipe = self.recipe
        with self._reader() as reader:
            tagged = self._tagged(documents, reader, snapshot)
            is_searched = (snapshot and recipe.has_topics) or self.model.thesaurus
            tokeniser = reader.tokeniser if is_searched else None
            analyses = analyse(tagged, self._ranker, recipe.curation, tokeniser)
            if self._types and with_types:
                with self._lock:
                    found = self._types.find(tagged.words)
                names = self.type_names
                spans = typed_spans(documents, tagged.words, found, names, recipe.curation)
                for analysis, own in zip(analyses, spans, strict=True):
                    analysis.typed_spans = own
        return analyses

    def candidates(self, documents: Sequence[Sequence[Text]]) -> tuple[Signs, list[str]]:
        """What a ranker learns from: each candidate's signs, and its key."""
        with self._reader() as reader:
            return candidates_of(self._tagged(documents, reader, None))

    def _tagged(
        self, documents: Sequence[Sequence[Text]], reader: _Reader, snapshot: Snapshot | None
    ) -> Tagged:
        strings = [[text.value for text in texts] for texts in documents]
        words = reader.splitter.split([value for own in strings for value in own])
        aside, is_first_rules = None, self.model.lexicon.rules < 2
        if self.recipe.has_topics or not is_first_rules:
            aside = set_aside(strings, words, self._boilerplate(snapshot))
            words = reader.splitter.broken_at(words, aside)
        with self._lock:
            scores = self._tagger.score(words)
        if is_first_rules:
            return Tagged(documents, words, scores, aside, None)
        owners = np.repeat(np.arange(len(strings)), list(map(len, strings)))
        words = with_names(words, scores.name, np.repeat(owners, np.diff(words.bounds)))
        return Tagged(documents, words, scores, aside, reader.hashes.of(words.table))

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
        """An analysis of each of any number of documents, made a batch at a time."""
        for batch in text_batches(documents, characters):
            yield from self.analyse(batch, snapshot)

    def forget_words(self) -> None:
        """Free what is remembered of each spelling, when there is no more to tag."""
        self._readers.clear()

    def finish(
        self,
        analyses: Sequence[Analysis],
        text_hashes: Sequence[str],
        snapshot: Snapshot | None,
        watch: Watch | None = None,
    ) -> list[dict[str, Any]]:
        """With no `snapshot`, the model's own statistics rank, and there are no topics."""
        recipe, model, found = self.recipe, self.model, [Found([], {}) for _ in analyses]
        if snapshot and len(terms := snapshot.terms):
            join_variants(analyses, terms, self.spellings)
            found = find_terms(analyses, terms, self.spellings, recipe.max_topics)
        corpus = snapshot.statistics if snapshot else model.collection
        ranked = rank(analyses, self._ranker, recipe.top_k, model.background, corpus)
        enrichments, subjects = [], self._subjects(analyses, found, ranked, snapshot, watch)
        for analysis, keyphrases, (topics, uses), headings, hashed in zip(
            analyses, ranked, found, subjects, text_hashes, strict=True
        ):
            listed = dict.fromkeys((*keyphrases, *analysis.wanted, *uses))
            others = [key for key in listed if key not in analysis.phrases]
            enrichments.append(
                {
                    **({"topics": topics} if recipe.has_topics else {}),
                    **headings,
                    "keyphrases": list(keyphrases),
                    "keyphrase_scores": list(keyphrases.values()),
                    "phrases": [*analysis.phrases, *others],
                    "spans": [] if recipe.lean else analysis.spans,
                    "evidence": write_evidence(analysis, others, uses),
                    "unsupported": analysis.unsupported,
                    "model": recipe.model,
                    "recipe": recipe.hash if snapshot else recipe.hash_alone,
                    "text_hash": hashed,
                    "schema": recipe.schema,
                }
            )
            if (spans := analysis.typed_spans) is not None:
                enrichments[-1]["typed_spans"] = [] if recipe.lean else spans
                enrichments[-1]["types"] = facets(spans, self.type_names)
        return enrichments

    def _subjects(
        self,
        analyses: Sequence[Analysis],
        found: Sequence[Found],
        ranked: Sequence[Mapping[str, float]],
        snapshot: Snapshot | None,
        watch: Watch | None,
    ) -> list[dict[str, list[str]]]:
        """Each enrichment's fields for subjects, if there is a thesaurus."""
        if not (thesaurus := self.model.thesaurus) or not analyses:
            return [{} for _ in analyses]
        long_forms = long_forms_of(thesaurus, snapshot.terms) if snapshot else {}
        documents = [
            Document.of(analysis, own.uses, keyphrases, long_forms)
            for analysis, own, keyphrases in zip(analyses, found, ranked, strict=True)
        ]
        if watch:
            watch(documents)
        return [
            {
                "subjects": [heading.label for heading in own],
                "subject_ids": [heading.id for heading in own if heading.id],
            }
            for own in choose_subjects(thesaurus, self.model.trust, self._stems, documents)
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
