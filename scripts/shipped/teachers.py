"""Runs the teachers over the samples. Their slow results are kept in a cache folder.

The results are placed by character, so they outlast a change to the lexicon or the word rules.
"""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import torch

from scripts.shipped import syntax
from scripts.shipped.fields import FIELDS
from scripts.shipped.text import Sample, field_excerpts
from ucphrase_index._analysis.words import Splitter, Words
from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._base.progress import Progress
from ucphrase_index._phrases.spans import candidates
from ucphrase_index._tagging.attention import AttentionTagger, scorer_of
from ucphrase_index._tagging.torch.attention import AttentionNetwork, SpanClassifier
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._tagging.torch.encoder import Encoder
from ucphrase_index._tagging.torch.maps import MapReader
from ucphrase_index._training.phrases.corpus import to_text_batches
from ucphrase_index._training.phrases.teacher import Teacher, draw_labels, train_teacher

ENCODER = "FacebookAI/roberta-base"
LAYERS = 3
_TEACHING_SHARE = 0.2  # Of each field's words.

T = TypeVar("T")


class Attention(NamedTuple):
    """The attention tagger's logit for each span that holds no linker."""

    starts: Ints
    ends: Ints
    logits: Floats


class Tags(NamedTuple):
    """The part-of-speech teacher's probabilities for each word."""

    starts: Ints
    probabilities: Floats


def cached(path: Path, make: Callable[[], T]) -> T:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.save(make(), path.with_suffix(".part"))
        path.with_suffix(".part").rename(path)
    value: T = torch.load(path, weights_only=False)
    return value


def offsets(words: Words) -> tuple[Ints, Ints]:
    """Each word's start and end when the prose of all the strings lies end to end."""
    sizes = [len(prose.text) for prose in words.prose]
    shift = np.repeat(np.cumsum(sizes) - sizes, np.diff(words.bounds))
    return words.starts + shift, words.ends + shift


@cache
def reader_of(encoder: str, layers: int = LAYERS) -> MapReader:
    return MapReader(Encoder(Checkpoint(encoder), layers, torch.device("cpu")))


def attention_teacher(data: Path, encoder: str, splitter: Splitter, progress: Progress) -> Teacher:
    documents = [
        excerpt
        for field, (_, words) in FIELDS.items()
        for excerpt in field_excerpts(data, field, round(_TEACHING_SHARE * words))
    ]
    # Only the first labels fit in memory, so every field must be among them.
    order = np.random.default_rng(0).permutation(len(documents))
    labelled = draw_labels(to_text_batches([documents[n] for n in order], splitter), 0)
    return train_teacher(labelled, reader_of(encoder), 0, progress)[0]


def attend(words: Words, teacher: Teacher, encoder: str) -> Attention:
    classifier = SpanClassifier(reader_of(encoder).encoder.channels)
    classifier.load_state_dict(teacher.weights)
    tagger = AttentionTagger(
        scorer_of(AttentionNetwork(reader_of(encoder), classifier)), teacher.threshold
    )
    (first, after), (starts, ends) = candidates(words, linked=False), offsets(words)
    return Attention(starts[first], ends[after - 1], tagger.logits(words, first, after))


def syntax_teacher(samples: Sequence[Sample], encoder: str) -> syntax.TagHead:
    """It learns from the samples whose words people tagged."""
    reader = reader_of(encoder, syntax.LAYERS)
    tagged = [(own.words, own.tags) for own in samples if own.tags is not None]
    states = [syntax.word_states(words, reader) for words, _ in tagged]
    return syntax.train_head(states, [tags for _, tags in tagged])


def tag(words: Words, head: syntax.TagHead, encoder: str) -> Tags:
    states = syntax.word_states(words, reader_of(encoder, syntax.LAYERS))
    return Tags(offsets(words)[0], head.probabilities(states).astype(np.float16))
