"""From a tagger's scores to a batch's analysis."""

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
from ucphrase_index._ranking.candidate_keys import Keying
from ucphrase_index._ranking.features import Curated, Layout, Signs, read_signs
from ucphrase_index._ranking.learnt_weights import Weights, learnt_weights
from ucphrase_index._ranking.network import Ranker

_FOREIGN_SHARE = 0.3
_MERGED = 0.4  # Added to its logit: someone who merges a phrase has named it as a subject.


class Tagged(NamedTuple):
    """A batch as the tagger leaves it. `words` holds the strings of all the documents, in order."""

    documents: Sequence[Sequence[Text]]
    words: Words
    scores: Scores
    aside: Bools | None  # No phrase is taken from these words, unless curation keeps it.
    hashes: Ints | None  # By spelling, for a learnt ranker.


def analyse(
    tagged: Tagged,
    ranker: Ranker | str,
    curation: Curation | None = None,
    tokeniser: Tokeniser | None = None,
    with_hints: bool = False,
) -> Analysis:
    """For a learnt ranker, or for one that is named."""
    batch = _Batch(tagged, ranker, curation)
    weighed = batch.learnt_weights(ranker) if isinstance(ranker, Ranker) else batch.set_weights()
    keying, by_constants = batch.keying, batch.is_weighted and not batch.is_learnt
    (phrases, marked), nouns = keying.phrases(batch.mentions, weighed), keying.nouns(weighed)
    both = Candidates._make(map(np.concatenate, zip(phrases, nouns, strict=True)))
    both = both.select(np.argsort(both.document, kind="stable")).merged()
    candidates, acronyms = keying.with_acronyms(both, batch.defined, by_constants, batch.is_learnt)
    tokens = None
    if tokeniser and tagged.aside is not None:
        tokens = batch.tokens(tokeniser, tagged.words, tagged.aside)
    hints = batch.hints(weighed.words) if tokens and with_hints else Hints()
    keys, unsupported = text_array(list(keying.numbers)), batch.unsupported()
    return Analysis(
        tagged.documents, keys, candidates, marked, acronyms, unsupported, tokens, hints
    )


def candidates_of(tagged: Tagged) -> tuple[Signs, list[str]]:
    """What a learnt ranker would be given, with each candidate's key."""
    batch = _Batch(tagged, "default", None)
    groups, signs = batch.signs(np.zeros(len(tagged.words), bool))
    return signs, batch.keying.of_spans(groups.first[groups.leader], groups.after[groups.leader])


class _Batch:
    """The steps of `analyse`. They work on all the documents' words at once, for speed."""

    def __init__(self, tagged: Tagged, ranker: Ranker | str, curation: Curation | None) -> None:
        documents, words, scores, aside, self.hashes = tagged
        if aside is not None and aside.any():
            words = replace(words, flags=np.where(aside, 0, words.flags))
            scores = without_words(scores, aside)
        self.words, self.folded = words, words.folded()
        self.is_weighted, self.is_learnt = ranker != "tfidf", isinstance(ranker, Ranker)
        self.curation = curation if curation and curation.shaping else None
        self.size = len(documents)
        document_of_text = np.repeat(np.arange(len(documents)), [len(d) for d in documents])
        # These three have an entry for each word.
        self.text_of = np.repeat(np.arange(len(words.prose)), np.diff(words.bounds))
        self.document_of = document_of_text[self.text_of]
        self.place_weight = weights.of_place(words, self.text_of, document_of_text)
        self.document_of_text = document_of_text
        self.keying = Keying(words, self.folded, self.text_of, self.document_of, self.curation)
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
        self.joined = coordinated(words, self.folded, self.mentions)
        self.mentions = without_conjuncts(self.mentions, self.joined)

    def set_weights(self) -> Weights:
        """By the constants of `weights`, or one for each use."""
        words, mentions, place = self.words, self.mentions, self.place_weight
        first, after = mentions.first, mentions.after
        of_mentions, of_words = np.ones(len(first)), np.zeros(len(words))
        if self.is_weighted:
            topical = weights.of_topic(words, self.document_of)
            own = weights.of_span(first, after, mentions.probability, mentions.marked, topical)
            of_mentions = place[first] * own
            noun = self.scores.noun
            of_words = weights.of_noun(words, noun, first, after, self.document_of) * place
        wanted = weights.WANTED * place if self.is_weighted else 1.0
        of_words = np.where(self._wanted(), wanted, of_words)
        return Weights(of_mentions, first, after, of_words, words.read)

    def learnt_weights(self, ranker: Ranker) -> Weights:
        groups, signs = self.signs(wanted := self._wanted())
        logits = ranker.logits(signs)
        logits[groups.candidate[np.flatnonzero(self._merged)]] += _MERGED
        return learnt_weights(self.words, self.mentions, groups, signs, logits, wanted)

    def signs(self, wanted: Bools) -> tuple[Groups, Signs]:
        assert self.hashes is not None
        words, noun = self.words, np.where(self.joined, -np.inf, self.scores.noun)
        in_title = weights.titles(words, self.document_of_text)[self.text_of]
        layout = Layout(self.document_of, in_title, self.place_weight)
        curated = Curated(wanted, self._merged)
        return read_signs(words, self.hashes, layout, self.mentions, noun, curated, self.defined)

    @cached_property
    def _merged(self) -> Ints:
        """Merged phrases are scored as one, since repeats count for more than their sum."""
        if not self.curation or not (merge := self.curation.merge):
            return np.zeros(len(self.mentions.first), np.uint64)
        keys, preferred = self.keying.of_spans(*self.mentions[:2]), set(merge.values())
        resolved = [merge.get(key, key) for key in keys]
        is_merged = np.array([key in preferred for key in resolved], bool)
        return np.asarray(hashes_of(resolved) * is_merged)

    def _wanted(self) -> Bools:
        """The single words that curation keeps or merges."""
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
        return np.asarray(foreign > _FOREIGN_SHARE * (foreign + known))

    def tokens(self, tokeniser: Tokeniser, words: Words, aside: Bools) -> list[Tokens]:
        scores, mentions = self.scores, self.mentions
        texts_each = np.bincount(self.document_of_text, minlength=self.size)
        # A short first string is a title even if the rest is short too, or there is no rest.
        openings = words.bounds[np.searchsorted(self.document_of_text, self.document_of_text)]
        is_first = words.bounds[:-1] == openings  # An empty string before it does not count.
        titles = weights.titles(words, self.document_of_text)
        titles |= is_first & (np.diff(words.bounds) < weights.TITLE_WORDS)
        marked = mentions.first[mentions.marked], mentions.after[mentions.marked]
        flags = word_flags(words, titles[self.text_of], aside, scores.noun > 0, *marked)
        return tokeniser.tokens(words, flags, texts_each.tolist())

    def hints(self, noun_weights: Floats) -> Hints:
        """The plausible linked spans, and the names and nouns that are no candidates."""
        words, scores, keying = self.words, self.scores, self.keying
        spans = worth_counting(words, scores)
        linked = keying.numbered(keying.of_spans(scores.first[spans], scores.after[spans]))
        is_name = words.has(kind.CAPITAL | kind.ACRONYM) & (scores.noun <= 0)
        is_left = is_name | (scores.noun > 0) & (noun_weights == 0)
        left = np.flatnonzero(is_left & words.has(kind.CONTENT))
        keys, positions = keying.of_words(words.read[left])
        document = self.document_of[np.append(scores.first[spans], left)]
        return Hints(document, np.append(linked, keying.numbered(keys)[positions]))
