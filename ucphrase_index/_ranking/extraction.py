"""Turns a tagger's scores for a batch into an `Analysis`: its candidates, spans and tokens."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.fields import Text
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Bools, Floats, Ints, text_array
from ucphrase_index._phrases.acronyms import definitions
from ucphrase_index._phrases.analysis import Analysis, Hints
from ucphrase_index._phrases.candidates import Candidates
from ucphrase_index._phrases.compounds import with_whole_compounds
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._phrases.grouping import Groups
from ucphrase_index._phrases.linked import (
    confirmed,
    coordinated,
    preferring_whole,
    without_conjuncts,
    worth_counting,
)
from ucphrase_index._phrases.mentions import find_mentions, without_overreach
from ucphrase_index._phrases.negation import without_denied_nouns
from ucphrase_index._phrases.spans import Scores, without_words
from ucphrase_index._phrases.statistics import hashes_of
from ucphrase_index._phrases.tokens import Tokeniser, Tokens, word_flags
from ucphrase_index._ranking import formula_weights as weights
from ucphrase_index._ranking.candidate_keys import CandidateBuilder
from ucphrase_index._ranking.features import (
    CandidateFeatures,
    CuratedUses,
    WordPositions,
    extract_features,
)
from ucphrase_index._ranking.learnt_weights import Weights, learnt_weights
from ucphrase_index._ranking.network import Ranker

_MAX_FOREIGN_SHARE = 0.3  # A document with more of its letters in unknown scripts is unsupported.
# Added to the logit of a merged phrase, since the user evidently cares about it.
_MERGED_BONUS = 0.4


class TaggedBatch(NamedTuple):
    """Documents with their tagger's scores. `words` holds the strings of all of them, in order."""

    documents: Sequence[Sequence[Text]]
    words: Words
    scores: Scores
    # Words in boilerplate or code. Only a phrase that curation keeps is taken from them.
    aside: Bools | None
    hashes: Ints | None  # The hash of each spelling in the word table, for a learnt ranker.


def analyse(
    tagged: TaggedBatch,
    ranker: Ranker | str,
    curation: Curation | None = None,
    tokeniser: Tokeniser | None = None,
    with_hints: bool = False,
) -> Analysis:
    """Find and weigh a batch's candidates. `ranker` is a learnt one, or a formula's name."""
    batch = _Extraction(tagged, ranker, curation)
    use_weights = (
        batch.learnt_weights(ranker) if isinstance(ranker, Ranker) else batch.formula_weights()
    )
    builder, boosts_defined = batch.builder, batch.is_weighted and not batch.is_learnt
    phrases, marked = builder.phrases(batch.mentions, use_weights)
    nouns = builder.nouns(use_weights)
    both = Candidates._make(map(np.concatenate, zip(phrases, nouns, strict=True)))
    both = both.select(np.argsort(both.document, kind="stable")).merged()
    candidates, acronyms = builder.with_acronyms(
        both, batch.defined, boosts_defined, batch.is_learnt
    )
    tokens = None
    if tokeniser and tagged.aside is not None:
        tokens = batch.tokens(tokeniser, tagged.words, tagged.aside)
    hints = batch.hints(use_weights.words) if tokens and with_hints else Hints()
    keys, unsupported = text_array(list(builder.numbers)), batch.unsupported()
    return Analysis(
        tagged.documents, keys, candidates, marked, acronyms, unsupported, tokens, hints
    )


def candidates_of(tagged: TaggedBatch) -> tuple[CandidateFeatures, list[str]]:
    """The features that a learnt ranker would read, and each candidate's key, for training."""
    batch = _Extraction(tagged, "default", None)
    groups, features = batch.features(np.zeros(len(tagged.words), bool))
    return features, batch.builder.span_keys(
        groups.first[groups.leader], groups.after[groups.leader]
    )


class _Extraction:
    """The steps of `analyse`. Each works on the words of all documents at once, for speed."""

    def __init__(
        self, tagged: TaggedBatch, ranker: Ranker | str, curation: Curation | None
    ) -> None:
        documents, words, scores, aside, self.hashes = tagged
        if aside is not None and aside.any():
            words = replace(words, flags=np.where(aside, 0, words.flags))
            scores = without_words(scores, aside)
        self.words, self.folded = words, words.folded()
        self.is_weighted, self.is_learnt = ranker != "tfidf", isinstance(ranker, Ranker)
        self.curation = curation if curation and curation.changes_phrases else None
        self.size = len(documents)
        document_of_text = np.repeat(np.arange(len(documents)), [len(d) for d in documents])
        # For each word: its string, its document, and the weight of its position.
        self.text_of = np.repeat(np.arange(len(words.prose)), np.diff(words.bounds))
        self.document_of = document_of_text[self.text_of]
        self.place_weight = weights.of_place(words, self.text_of, document_of_text)
        self.document_of_text = document_of_text
        self.builder = CandidateBuilder(
            words, self.folded, self.text_of, self.document_of, self.curation
        )
        scores = with_whole_compounds(words, self.folded, scores)
        scores = without_denied_nouns(words, self.folded, scores)
        if self.curation:
            scores = self.curation.applied_to(scores, words, self.folded)
        self.scores, self.defined = scores, list(definitions(words, self.folded))
        linked = confirmed(words, self.folded, scores, self.document_of)
        scores = preferring_whole(words, self.folded, scores, linked)
        self.mentions = find_mentions(scores, self.defined, linked)
        if words.table.lexicon.analyser.refines_spans:
            self.mentions = without_overreach(self.mentions, len(words))
        self.is_coordinated = coordinated(words, self.folded, self.mentions)
        self.mentions = without_conjuncts(self.mentions, self.is_coordinated)

    def formula_weights(self) -> Weights:
        """Weigh each use by the fixed formula, or give each the weight 1 for TF-IDF."""
        words, mentions, place = self.words, self.mentions, self.place_weight
        first, after = mentions.first, mentions.after
        of_mentions, of_words = np.ones(len(first)), np.zeros(len(words))
        if self.is_weighted:
            topical = weights.of_topic(words, self.document_of)
            span_weights = weights.of_span(
                first, after, mentions.probability, mentions.marked, topical
            )
            of_mentions = place[first] * span_weights
            noun = self.scores.noun
            of_words = weights.of_noun(words, noun, first, after, self.document_of) * place
        wanted = weights.CURATED_WORD_WEIGHT * place if self.is_weighted else 1.0
        of_words = np.where(self._wanted(), wanted, of_words)
        return Weights(of_mentions, first, after, of_words, words.read)

    def learnt_weights(self, ranker: Ranker) -> Weights:
        """Weigh each use by the ranking network's score for its candidate."""
        groups, features = self.features(wanted := self._wanted())
        logits = ranker.logits(features)
        logits[groups.candidate[np.flatnonzero(self._merged_hashes)]] += _MERGED_BONUS
        return learnt_weights(self.words, self.mentions, groups, features, logits, wanted)

    def features(self, wanted: Bools) -> tuple[Groups, CandidateFeatures]:
        assert self.hashes is not None
        words, noun = self.words, np.where(self.is_coordinated, -np.inf, self.scores.noun)
        in_title = weights.titles(words, self.document_of_text)[self.text_of]
        positions = WordPositions(self.document_of, in_title, self.place_weight)
        curated = CuratedUses(wanted, self._merged_hashes)
        return extract_features(
            words, self.hashes, positions, self.mentions, noun, curated, self.defined
        )

    @cached_property
    def _merged_hashes(self) -> Ints:
        """For each mention, the hash of the key that curation merges it into, or zero.

        The network must score merged variants as one candidate, since its score is not additive.
        """
        if not self.curation or not (merge := self.curation.merge):
            return np.zeros(len(self.mentions.first), np.uint64)
        keys, preferred = self.builder.span_keys(*self.mentions[:2]), set(merge.values())
        resolved = [merge.get(key, key) for key in keys]
        is_merged = np.array([key in preferred for key in resolved], bool)
        return np.asarray(hashes_of(resolved) * is_merged)

    def _wanted(self) -> Bools:
        """Whether each word is by itself a key that curation keeps or merges."""
        if not self.curation:
            return np.zeros(len(self.words), bool)
        keys, wanted = self.words.table.singles, self.curation.wanted
        return np.array([keys[number] in wanted for number in self.words.read.tolist()], bool)

    def unsupported(self) -> Bools:
        """Whether each document is largely in a script that the model does not read."""
        words, size = self.words, self.size
        if not (is_foreign := words.has(kind.FOREIGN)).any():
            return np.zeros(size, bool)
        letters = words.ends - words.starts
        foreign = np.bincount(self.document_of, letters * is_foreign, size)
        known = np.bincount(self.document_of, letters * words.has(kind.CONTENT | kind.STOP), size)
        return np.asarray(foreign > _MAX_FOREIGN_SHARE * (foreign + known))

    def tokens(self, tokeniser: Tokeniser, words: Words, aside: Bools) -> list[Tokens]:
        """Each document's tokens, flagged with its titles, nouns and marked spans."""
        scores, mentions = self.scores, self.mentions
        string_counts = np.bincount(self.document_of_text, minlength=self.size)
        # A short first string counts as a title here even if no longer string follows it.
        openings = words.bounds[np.searchsorted(self.document_of_text, self.document_of_text)]
        is_first = words.bounds[:-1] == openings  # Empty strings before it are ignored.
        titles = weights.titles(words, self.document_of_text)
        titles |= is_first & (np.diff(words.bounds) < weights.TITLE_WORDS)
        marked = mentions.first[mentions.marked], mentions.after[mentions.marked]
        flags = word_flags(words, titles[self.text_of], aside, scores.noun > 0, *marked)
        return tokeniser.tokens(words, flags, string_counts.tolist())

    def hints(self, noun_weights: Floats) -> Hints:
        """The possible terms that are no candidates: linked spans, names and low-scoring nouns."""
        words, scores, builder = self.words, self.scores, self.builder
        spans = worth_counting(words, scores)
        linked = builder.key_numbers(builder.span_keys(scores.first[spans], scores.after[spans]))
        is_name = words.has(kind.CAPITAL | kind.ACRONYM) & (scores.noun <= 0)
        is_left = is_name | (scores.noun > 0) & (noun_weights == 0)
        left = np.flatnonzero(is_left & words.has(kind.CONTENT))
        keys, positions = builder.word_keys(words.read[left])
        document = self.document_of[np.append(scores.first[spans], left)]
        return Hints(document, np.append(linked, builder.key_numbers(keys)[positions]))
