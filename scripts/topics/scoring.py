"""Applies a set of parameters to a measured collection, and scores the facet that results."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from scripts.topics.corpora import MeasuredCollection
from ucphrase_index._evaluation.facets import facet_scores
from ucphrase_index._phrases import tokens
from ucphrase_index._topics.hierarchy import with_broader_topics
from ucphrase_index._topics.learning import terms_of
from ucphrase_index._topics.matching import find_matches
from ucphrase_index._topics.parameters import TopicParameters
from ucphrase_index._topics.scheme_sample import SchemeSample
from ucphrase_index._topics.table import Terms
from ucphrase_index._topics.termhood import judge
from ucphrase_index._topics.topics import choose_topics
from ucphrase_index._topics.uses import topic_mentions, uses_of

MEASURES = ("recovery", "fit", "reach")
_MAX_TOPICS = 8


class ScoredFacet(NamedTuple):
    topics: list[list[str]]  # Each document's.
    commonest: list[str]
    scores: dict[str, float]  # Empty for a collection without subjects.


class Trial:
    """Finds a collection's terms and their mentions once, so that trying parameters is quick."""

    def __init__(self, collection: MeasuredCollection, parameters: TopicParameters) -> None:
        self.tagged, self.evidence, self.spellings = collection
        self.terms = Terms().with_terms(terms_of(self.evidence, parameters), self.spellings)
        self.sample = SchemeSample(self.tagged.samples, self.terms)
        candidates = self.evidence.candidates
        self.numbers = {(c.safe_keys or c.keys)[0]: n for n, c in enumerate(candidates)}
        self._candidates = [self.numbers[key] for key in self.terms.keys]
        rows, owner = tokens.joined([rows for s in self.tagged.samples for rows in s.documents])
        uses = uses_of(find_matches(self.terms.forms, rows), rows, owner)
        self.mentions = topic_mentions(uses, self.terms.columns["credits"])

    def judged(self, parameters: TopicParameters) -> Terms:
        judged, columns = judge(self.evidence, parameters), self.terms.columns.copy()
        is_topic = judged.is_topic[self._candidates]
        columns["weight"] = np.exp(judged.log_weight[self._candidates]) * is_topic
        columns["prior"] = judged.prior[self._candidates] * is_topic
        columns["verdict"] = judged.verdict[self._candidates]
        columns["is_minor"] = columns["verdict"] == 1
        terms = Terms(self.terms.keys, columns, self.terms.forms, self.terms.signatures)
        return with_broader_topics(terms, self.sample, self.spellings, parameters=parameters)

    def facet(self, parameters: TopicParameters) -> ScoredFacet:
        subjects, terms = self.tagged.subjects, self.judged(parameters)
        topics = choose_topics(self.mentions, terms, len(subjects), _MAX_TOPICS, parameters)
        counts = Counter(key for keys in topics for key in keys)
        commonest = sorted(counts, key=lambda key: (-counts[key], key))
        known = [keys for keys, given in zip(topics, subjects, strict=True) if given]
        scores = facet_scores(known, list(filter(None, subjects))) if known else {}
        return ScoredFacet(topics, commonest, scores)
