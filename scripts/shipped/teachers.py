"""Runs the two teachers over the samples. Their slow results are kept in a cache folder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import torch

from scripts.shipped import corpora, syntax
from scripts.shipped.text import Sample, sampled_abstracts
from ucphrase_index._base.arrays import Floats
from ucphrase_index._base.progress import Progress
from ucphrase_index._phrases.spans import candidates
from ucphrase_index._taggers.torch.attention import AttentionTagger, SpanClassifier, by_maps
from ucphrase_index._taggers.torch.checkpoint import Checkpoint
from ucphrase_index._taggers.torch.encoder import Encoder
from ucphrase_index._taggers.torch.maps import MapReader
from ucphrase_index._text.words import Splitter
from ucphrase_index._training.phrases.corpus import to_text_batches
from ucphrase_index._training.phrases.teacher import Teacher, draw_labels, train_teacher

ENCODER = "FacebookAI/roberta-base"
LAYERS = 3

T = TypeVar("T")


@dataclass(frozen=True)
class Annotated:
    sample: Sample
    tags: Floats  # [word, tag]
    attention: Floats  # For each candidate that holds no linker.


def cached(path: Path, make: Callable[[], T]) -> T:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.save(make(), path.with_suffix(".part"))
        path.with_suffix(".part").rename(path)
    value: T = torch.load(path, weights_only=False)
    return value


@cache
def reader(encoder: str, layers: int) -> MapReader:
    return MapReader(Encoder(Checkpoint(encoder), layers, torch.device("cpu")))


def attention_teacher(data: Path, encoder: str, splitter: Splitter, progress: Progress) -> Teacher:
    documents = [*corpora.news(data)[::2], *sampled_abstracts(data, 1500)]
    labelled = draw_labels(to_text_batches(documents, splitter), 0)
    return train_teacher(labelled, reader(encoder, LAYERS), 0, progress)[0]


def annotate(
    samples: Sequence[Sample], teacher: Teacher, encoder: str, folder: Path, progress: Progress
) -> list[Annotated]:
    def states(number: int) -> Any:
        words = samples[number].words
        return cached(
            folder / f"states/{number}.pt",
            lambda: syntax.word_states(words, reader(encoder, syntax.LAYERS)),
        )

    def head() -> syntax.TagHead:
        tagged = {n: sample.tags for n, sample in enumerate(samples) if sample.tags is not None}
        return syntax.train_head([states(number) for number in tagged], list(tagged.values()))

    def read(number: int) -> tuple[Floats, Floats]:
        words = samples[number].words
        maps = reader(encoder, LAYERS)
        classifier = SpanClassifier(maps.encoder.channels)
        classifier.load_state_dict(teacher.weights)
        tagger = AttentionTagger(by_maps(maps, classifier), teacher.threshold)
        return tag_head.probabilities(states(number)), tagger.logits(
            words, *candidates(words, linked=False)
        )

    progress.begin("Training the part-of-speech teacher", None)
    tag_head = cached(folder / "head.pt", head)
    progress.begin("Annotating", len(samples), "passages")
    annotated = []
    for number, sample in enumerate(samples):
        annotated.append(
            Annotated(sample, *cached(folder / f"read/{number}.pt", partial(read, number)))
        )
        progress.advance(1)
    return annotated
