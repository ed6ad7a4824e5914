"""Chooses each document's topics from the terms that it uses."""

from collections.abc import Iterator, Sequence

import numpy as np

from ucphrase_index._topics.parameters import PARAMETERS, TopicParameters
from ucphrase_index._topics.table import Terms
from ucphrase_index._topics.uses import TopicMentions

_LEADING_TOPICS = 2  # A document's first topics need only `min_leading_score`.
_MINOR_TOPIC_EXTRA_USES = 2  # A minor topic needs this many uses beyond chance, or a title.


def choose_topics(
    mentions: TopicMentions,
    terms: Terms,
    documents: int,
    max_topics: int,
    parameters: TopicParameters = PARAMETERS,
) -> list[list[str]]:
    """Returns the keys of each document's topics, best first, each followed by its broader ones."""
    return [
        with_broader([], keys, terms, max_topics)
        for keys in ranked_topics(mentions, terms, documents, parameters)
    ]


def ranked_topics(
    mentions: TopicMentions, terms: Terms, documents: int, parameters: TopicParameters = PARAMETERS
) -> Iterator[list[str]]:
    """Yields the keys of the topics that score well enough in each document, best first."""
    rows = terms.columns.take(mentions.term)
    stands_out = mentions.in_title | (mentions.uses >= mentions.chance + _MINOR_TOPIC_EXTRA_USES)
    is_offered = (rows["prior"] > 0) & (stands_out | ~rows["is_minor"])
    mentions = mentions.select(is_offered)
    keys = terms.key_array[mentions.term].tolist()
    strength = (
        np.log2(1 + mentions.uses / mentions.chance)
        + parameters.title_strength * mentions.in_title
        + parameters.phrase_strength * np.array([" " in key for key in keys], bool)
    )
    scores = (strength * rows["prior"][is_offered]).round(6).tolist()
    ranked: list[list[tuple[float, str]]] = [[] for _ in range(documents)]
    for document, score, key in zip(mentions.document.tolist(), scores, keys, strict=True):
        if score >= parameters.min_leading_score:
            ranked[document].append((-score, key))
    for scored in map(sorted, ranked):
        yield [
            key
            for place, (cost, key) in enumerate(scored)
            if place < _LEADING_TOPICS or -cost >= parameters.min_score
        ]


def with_broader(
    chosen: list[str], keys: Sequence[str], terms: Terms, max_topics: int
) -> list[str]:
    """Adds each of `keys` to `chosen` with all its broader topics, as far as there is room.

    A topic whose broader ones do not all fit gives way to those that do. Where room is short, a
    topic that stands inside a better one comes right after it, as "stroke" does "risk of stroke".
    """
    lineages = terms.lineages
    if len(chosen) + sum(len(lineages.get(key, (key,))) for key in keys) > max_topics:
        best = [f" {key} " for key in keys[:max_topics]]
        keys = sorted(
            keys,
            key=lambda key: next((n for n, b in enumerate(best) if f" {key} " in b), len(best)),
        )
    for key in keys:
        if (room := max_topics - len(chosen)) <= 0:
            break
        chosen += [topic for topic in lineages.get(key, (key,)) if topic not in chosen][-room:]
    return chosen
