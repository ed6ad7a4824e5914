"""Brings the teachers' answers, which are placed by character, to the words of a sample."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scripts.shipped.corpora import ANY, Tag
from scripts.shipped.parser import Parse
from scripts.shipped.teachers import Attention, Tags, offsets
from scripts.shipped.text import Sample
from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Floats, Ints

NOUN, NAME, MODIFIER, VERB = range(4)
_SOFTENING = 0.6  # The parser is surer of its tags than it has reason to be.
_PARSER, _ENCODER, _DOUBT = 0.5, 0.5, 0.002  # Their say in a word's part of speech.
_BEFORE_ITS_NOUN = ("compound", "amod", "nmod", "nummod", "poss")
_AS_A_NOUN = ("compound", "nsubj", "nsubjpass", "dobj", "pobj")
_AFTER_PLURAL = 0.4
_UNTIED = 0.7  # How likely a word is to modify the next, if the parser says that it does not.


@dataclass(frozen=True)
class Annotated:
    """The arrays have a row for each word."""

    sample: Sample
    tags: Floats
    ties: Floats  # Does it modify the next word, if both are nouns or adjectives?
    relations: Any
    heads: Ints
    entities: list[tuple[int, int, str]]  # Each name's first word, the one after it, and its kind.
    attention: Attention

    def attention_of(self, first: Ints, after: Ints) -> Floats:
        """Zero for a span that the attention tagger was not asked about."""
        starts, ends = offsets(self.sample.words)
        places = zip(*(column.tolist() for column in self.attention[:2]), strict=True)
        known = dict(zip(places, self.attention.logits.tolist(), strict=True))
        asked = zip(starts[first].tolist(), ends[after - 1].tolist(), strict=True)
        return np.array([known.get(place, 0.0) for place in asked])


def annotate(sample: Sample, parse: Parse, attention: Attention, tagged: Tags) -> Annotated:
    words, (starts, ends) = sample.words, offsets(sample.words)
    # The parser cuts "rule-based" in three, and its last part speaks for the word.
    last = np.searchsorted(parse.starts, ends - words.has(kind.CONTENT) * _signs(words)) - 1
    word_of = np.searchsorted(starts, parse.starts, "right") - 1
    relations, heads = parse.relations[last], word_of[parse.heads[last]]
    by_encoder = tagged.probabilities[np.searchsorted(tagged.starts, starts, "right") - 1]
    tags = _tags(sample, parse.tags[last].astype(float), by_encoder.astype(float), relations, heads)
    is_inner = heads == np.arange(len(words))
    ties = np.where(np.isin(relations, (*_BEFORE_ITS_NOUN, "conj")) | is_inner, 1, _UNTIED)
    is_conjunct = (relations == "conj") & (tags[:, MODIFIER] < 0.5)
    ties = np.where(is_conjunct, (1 + _UNTIED) / 2, ties)
    # In "forests shelter otters", both teachers may miss the verb. A plural seldom modifies.
    ties *= np.where(words.has(kind.PLURAL) & ~words.has(kind.CAPITAL), _AFTER_PLURAL, 1)
    entities = [
        (int(np.searchsorted(ends, start, "right")), int(np.searchsorted(starts, end)), label)
        for start, end, label in parse.entities
    ]
    return Annotated(sample, tags, ties, relations, heads, entities, attention)


def _signs(words: Words) -> Ints:
    """How many signs each word ends with, as "C++" does. The parser may cut them off."""
    spellings = map(words.table.spellings.__getitem__, words.written.tolist())
    return np.array([len(word) - len(word.rstrip("+#.-'\u2019") or word) for word in spellings])


def _tags(sample: Sample, tags: Floats, by_encoder: Floats, relations: Any, heads: Ints) -> Floats:
    """`tags` are the parser's."""
    words = sample.words
    tags = tags**_SOFTENING
    tags[:, NOUN] += tags.sum(1) < 0.5  # The parser calls it foreign.
    tags /= tags.sum(1, keepdims=True)
    # A participle is an adjective or a noun where it does the work of one.
    is_gerund = np.array([word.endswith("ing") for word in words.folded()])
    ahead = heads > np.arange(len(words))
    for tag, moves in (
        (MODIFIER, (relations == "amod") & ahead),
        (NOUN, is_gerund & np.isin(relations, _AS_A_NOUN)),
    ):
        tags[:, tag] += 0.9 * moves * tags[:, VERB]
        tags[:, VERB] *= 1 - 0.9 * moves
    tags = (tags + _DOUBT) ** _PARSER * (by_encoder + _DOUBT) ** _ENCODER
    tags /= tags.sum(1, keepdims=True)
    # The parser knows neither "E. coli" nor the stop words that the lexicon has in a term.
    is_initial = (words.ends - words.starts == 2) & words.has(kind.CONTENT)
    is_initial &= np.array([word.endswith(".") for word in words.folded()])
    stop_words = words.table.lexicon.stop_words
    is_paired = words.has(kind.CONTENT) & np.array([word in stop_words for word in words.folded()])
    is_label = is_paired & (words.ends - words.starts == 1)
    for tag, places in (
        (NAME, is_initial | is_label),
        (NOUN, np.roll(is_initial, 1)),
        (MODIFIER, is_paired & ~words.has(kind.CAPITAL)),
        (NAME, is_paired & words.has(kind.TITLE)),
    ):
        tags[places] = np.eye(len(Tag))[tag]
    if sample.tags is not None:  # People's labels, narrowed by the parser where they are vague.
        allowed = np.where(sample.tags, sample.tags, ANY)[:, None] >> np.arange(len(Tag)) & 1
        tags = (tags + 0.02) * (allowed + 0.02)
        tags /= tags.sum(1, keepdims=True)
    return tags
