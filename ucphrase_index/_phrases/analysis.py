"""All that can be said of a document before the corpus statistics are known."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._phrases import weights
from ucphrase_index._phrases.acronyms import definitions
from ucphrase_index._phrases.compounds import with_whole_compounds
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._phrases.grouping import Groups
from ucphrase_index._phrases.learnt import Ranker
from ucphrase_index._phrases.linked import (
    confirmed,
    coordinated,
    plausible,
    preferring_whole,
    without_conjuncts,
)
from ucphrase_index._phrases.mentions import find_mentions, stored_span, without_overreach
from ucphrase_index._phrases.signs import Curated, Layout, Signs, read_signs
from ucphrase_index._phrases.spans import Scores, without_words
from ucphrase_index._phrases.statistics import hashes_of
from ucphrase_index._phrases.tokens import Tokeniser, Tokens, word_flags
from ucphrase_index._phrases.weighing import Weights, learnt_weights
from ucphrase_index._text import wordtable as kind
from ucphrase_index._text.fields import Text
from ucphrase_index._text.words import Words

_FOREIGN_SHARE = 0.3
_MERGED = 0.4  # Added to its logit: someone who merges a phrase has named it as a subject.


@dataclass(slots=True)
class Usage:
    """How one document uses one phrase or noun."""

    count: int
    spelling: str
    logit_sum: float = 0.0
    is_recased: bool = False  # The spelling is from a heading or the start of a sentence.

    def __reduce__(self) -> tuple[Any, ...]:
        """Workers pickle millions of these, and this form is three times as fast as the usual."""
        return Usage, (self.count, self.spelling, self.logit_sum, self.is_recased)


@dataclass(slots=True)
class Analysis:
    """One document. The dictionaries are by key."""

    spans: list[dict[str, Any]] = field(default_factory=list)
    phrases: dict[str, Usage] = field(default_factory=dict)  # These have two or more words.
    nouns: dict[str, Usage] = field(default_factory=dict)
    acronyms: dict[str, str] = field(default_factory=dict)  # By the key of the long form.
    frequencies: dict[str, float] = field(default_factory=dict)  # Of every keyphrase candidate.
    wanted: list[str] = field(default_factory=list)  # Nouns that count as phrases at any rank.
    unsupported: bool = False
    typed_spans: list[dict[str, Any]] | None = None  # None without a type model.
    tokens: Tokens | None = None  # None if the recipe looks for no terms.
    # No keyphrase candidates here, but terms if the whole collection bears them out.
    hints: list[str] = field(default_factory=list)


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
) -> list[Analysis]:
    """An analysis of each document, for a learnt ranker or for one that is named."""
    batch = _Batch(tagged, ranker, curation)
    weighed = batch.learnt_weights(ranker) if isinstance(ranker, Ranker) else batch.set_weights()
    batch.add_phrases(weighed)
    batch.add_nouns(weighed)
    batch.join_acronyms()
    batch.mark_unsupported()
    if tokeniser and tagged.aside is not None:
        batch.add_tokens(tokeniser, tagged.words, tagged.aside)
        batch.add_hints(weighed.words)
    return batch.analyses


def candidates_of(tagged: Tagged) -> tuple[Signs, list[str]]:
    """What a learnt ranker would be given, with each candidate's key."""
    batch = _Batch(tagged, "default", None)
    groups, signs = batch.signs(np.zeros(len(tagged.words), bool))
    places = _rows(groups.first[groups.leader], groups.after[groups.leader])
    key_of = tagged.words.table.lexicon.key
    return signs, [key_of(" ".join(batch.folded[first:after])) for first, after in places]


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
        self.analyses = [Analysis() for _ in documents]
        self.texts = [text for document in documents for text in document]
        document_of_text = np.repeat(np.arange(len(documents)), [len(d) for d in documents])
        self.analysis_of_text = [self.analyses[number] for number in document_of_text.tolist()]
        # These three have an entry for each word.
        self.text_of = np.repeat(np.arange(len(self.texts)), np.diff(words.bounds))
        self.document_of = document_of_text[self.text_of]
        self.place_weight = weights.of_place(words, self.text_of, document_of_text)
        self.document_of_text = document_of_text
        scores = with_whole_compounds(words, self.folded, scores)
        if self.curation:
            scores = self.curation.applied_to(scores, words, self.folded)
        self.scores, self.defined = scores, list(definitions(words, self.folded))
        linked = confirmed(words, self.folded, scores, self.document_of)
        scores = preferring_whole(words, self.folded, scores, linked)
        self.mentions = find_mentions(scores, self.defined, linked)
        if words.table.lexicon.rules > 1:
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
        key_of, preferred = self.words.table.lexicon.key, set(merge.values())
        keys = (key_of(" ".join(self.folded[i:j])) for i, j in _rows(*self.mentions[:2]))
        resolved = [merge.get(key, key) for key in keys]
        is_merged = np.array([key in preferred for key in resolved], bool)
        return np.asarray(hashes_of(resolved) * is_merged)

    def _wanted(self) -> Bools:
        """The single words that curation keeps or merges."""
        if not self.curation:
            return np.zeros(len(self.words), bool)
        keys, wanted = self.words.table.singles, self.curation.wanted
        return np.array([keys[number] in wanted for number in self.words.read.tolist()], bool)

    def add_phrases(self, weighed: Weights) -> None:
        """Count every mention towards its phrase, and list the marked ones as spans."""
        words, folded, curation, mentions = self.words, self.folded, self.curation, self.mentions
        first, last, key_of = mentions.first, mentions.after - 1, words.table.lexicon.key
        lowered = np.concatenate([[0], np.cumsum(words.read != words.written)])
        recased = lowered[mentions.after] > lowered[first]
        starts, ends = words.stored_offsets()
        for text, span, (logit, marked, score), weight, is_recased, in_prose, (start, end) in zip(
            self.text_of[first].tolist(),
            map(slice, weighed.keyed_first.tolist(), weighed.keyed_after.tolist()),
            _rows(mentions.logit, mentions.marked, mentions.probability.round(3)),
            weighed.mentions.tolist(),
            recased.tolist(),
            map(slice, words.starts[first].tolist(), words.ends[last].tolist()),
            _rows(starts[first], ends[last]),
            strict=True,
        ):
            analysis, key = self.analysis_of_text[text], key_of(" ".join(folded[span]))
            if curation and not (key := curation.resolve(key) or ""):
                continue
            if usage := analysis.phrases.get(key):
                usage.count += 1
                usage.logit_sum += logit
                analysis.frequencies[key] += weight
                if usage.is_recased and not is_recased:  # A title's capitals make a poor label.
                    usage.spelling, usage.is_recased = self._spelling(text, in_prose), False
            else:
                analysis.phrases[key] = Usage(1, self._spelling(text, in_prose), logit, is_recased)
                analysis.frequencies[key] = weight
            if marked:
                analysis.spans.append(stored_span(self.texts[text], start, end, key, score))

    def add_nouns(self, weighed: Weights) -> None:
        """Add single words as candidates, summed for each string and key."""
        table, curation = self.words.table, self.curation
        word_weights, numbers = weighed.words, weighed.keyed_word
        live = np.flatnonzero(word_weights)
        pairs = self.text_of[live] * len(table) + table.family[numbers[live]]
        _, firsts, group, counts = np.unique(
            pairs, return_index=True, return_inverse=True, return_counts=True
        )
        order = np.argsort(firsts)
        at, sums = live[firsts[order]], np.bincount(group, word_weights[live])
        for text, number, count, weight in _rows(
            self.text_of[at], numbers[at], counts[order], sums[order]
        ):
            analysis, key = self.analysis_of_text[text], table.singles[number]
            if curation:
                is_wanted, key = key in curation.wanted, curation.resolve(key) or ""
                if not key:
                    continue
                if is_wanted:
                    analysis.wanted.append(key)
            if key in analysis.frequencies:
                analysis.frequencies[key] += weight
                if key in analysis.nouns:
                    analysis.nouns[key].count += count
            else:
                analysis.frequencies[key] = weight
                analysis.nouns[key] = Usage(count, table.spellings[number])

    def join_acronyms(self) -> None:
        """Count the uses of a defined acronym towards its long form."""
        table = self.words.table
        for first, after, acronym in self.defined:
            analysis = self.analysis_of_text[self.text_of[first]]
            key = table.lexicon.key(" ".join(self.folded[first:after]))
            key = self.curation.merge.get(key, key) if self.curation else key
            if key not in analysis.phrases or key in analysis.acronyms:
                continue
            analysis.acronyms[key] = table.spellings[self.words.written[acronym]]
            short = table.lexicon.key(self.folded[acronym])
            stands_alone = short in analysis.phrases or short in analysis.wanted
            if not stands_alone and (usage := analysis.nouns.pop(short, None)):
                own, again = analysis.frequencies.pop(short), usage.count - 1
                analysis.frequencies[key] += own if self.is_learnt else weights.ACRONYM_USE * again
            if self.is_weighted and not self.is_learnt:
                analysis.frequencies[key] *= weights.DEFINED

    def mark_unsupported(self) -> None:
        """Mark the documents that are largely in a script that the model does not read."""
        words, size = self.words, len(self.analyses)
        letters = words.ends - words.starts
        foreign = np.bincount(self.document_of, letters * words.has(kind.FOREIGN), size)
        known = np.bincount(self.document_of, letters * words.has(kind.CONTENT | kind.STOP), size)
        for number in np.flatnonzero(foreign > _FOREIGN_SHARE * (foreign + known)):
            self.analyses[number].unsupported = True

    def add_tokens(self, tokeniser: Tokeniser, words: Words, aside: Bools) -> None:
        scores, mentions = self.scores, self.mentions
        texts_each = np.bincount(self.document_of_text, minlength=len(self.analyses))
        # A short first string is a title even if the rest is short too, or there is no rest.
        openings = words.bounds[np.searchsorted(self.document_of_text, self.document_of_text)]
        is_first = words.bounds[:-1] == openings  # An empty string before it does not count.
        titles = weights.titles(words, self.document_of_text)
        titles |= is_first & (np.diff(words.bounds) < weights.TITLE_WORDS)
        marked = mentions.first[mentions.marked], mentions.after[mentions.marked]
        flags = word_flags(words, titles[self.text_of], aside, scores.noun > 0, *marked)
        for analysis, tokens in zip(
            self.analyses, tokeniser.tokens(words, flags, texts_each.tolist()), strict=True
        ):
            analysis.tokens = tokens

    def add_hints(self, noun_weights: Floats) -> None:
        """The plausible linked spans, and the names and nouns that are no candidates."""
        scores = self.scores
        spans, key_of = plausible(self.words, scores), self.words.table.lexicon.key
        for document, first, after in _rows(
            self.document_of[scores.first[spans]], scores.first[spans], scores.after[spans]
        ):
            self.analyses[document].hints.append(key_of(" ".join(self.folded[first:after])))
        words = self.words
        is_name = words.has(kind.CAPITAL | kind.ACRONYM) & (scores.noun <= 0)
        is_left = is_name | (scores.noun > 0) & (noun_weights == 0)
        left = np.flatnonzero(is_left & words.has(kind.CONTENT))
        for document, number in _rows(self.document_of[left], words.read[left]):
            self.analyses[document].hints.append(words.table.singles[number])

    def _spelling(self, text: int, in_prose: slice) -> str:
        return " ".join(self.words.prose[text].text[in_prose].split())


def _rows(*columns: Any) -> Any:
    """Arrays side by side, as tuples of Python's own numbers."""
    return zip(*(column.tolist() for column in columns), strict=True)
