"""Runs the two teachers over the samples. Their slow results are kept in a cache folder.

The results are placed by character, so they outlast a change to the lexicon or the word rules.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import torch

from scripts.shipped.fields import FIELDS
from scripts.shipped.text import field_excerpts
from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._base.progress import Progress
from ucphrase_index._phrases.spans import candidates
from ucphrase_index._taggers.torch.attention import AttentionTagger, SpanClassifier, by_maps
from ucphrase_index._taggers.torch.checkpoint import Checkpoint
from ucphrase_index._taggers.torch.encoder import Encoder
from ucphrase_index._taggers.torch.maps import MapReader
from ucphrase_index._text.words import Splitter, Words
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
def _reader(encoder: str) -> MapReader:
    return MapReader(Encoder(Checkpoint(encoder), LAYERS, torch.device("cpu")))


def attention_teacher(data: Path, encoder: str, splitter: Splitter, progress: Progress) -> Teacher:
    documents = [
        excerpt
        for field, (_, words) in FIELDS.items()
        for excerpt in field_excerpts(data, field, round(_TEACHING_SHARE * words))
    ]
    # Only the first labels fit in memory, so every field must be among them.
    order = np.random.default_rng(0).permutation(len(documents))
    labelled = draw_labels(to_text_batches([documents[n] for n in order], splitter), 0)
    return train_teacher(labelled, _reader(encoder), 0, progress)[0]


def attend(words: Words, teacher: Teacher, encoder: str) -> Attention:
    classifier = SpanClassifier(_reader(encoder).encoder.channels)
    classifier.load_state_dict(teacher.weights)
    tagger = AttentionTagger(by_maps(_reader(encoder), classifier), teacher.threshold)
    (first, after), (starts, ends) = candidates(words, linked=False), offsets(words)
    return Attention(starts[first], ends[after - 1], tagger.logits(words, first, after))
