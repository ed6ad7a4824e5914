"""Adapts a model's ranker to a collection, by its keywords or else by its titles."""

from collections.abc import Sequence
from dataclasses import replace

from ucphrase_index._catalog.training_sample import Sampled
from ucphrase_index._pipeline.enricher import Enricher
from ucphrase_index._ranking.network import Keywords, Ranker, Table
from ucphrase_index._training.ranking.examples import FOLDS, count_keywords, examples_of, rows_of
from ucphrase_index._training.ranking.fitting import Lesson, added, fit

_TITLE_PHRASE_WEIGHT = 0.5  # What a title's phrase counts for, where an author's keyword is 1.
_STEPS_PER_KEYWORD = 0.15
_STEPS_RANGE = (60, 1200)


def with_keywords(
    ranker: Ranker, enricher: Enricher, documents: Sequence[Sampled], seed: int
) -> Ranker:
    """The collection's keywords are counted, and a second network corrects the first.

    The shipped counts are dropped. They may hold these very documents' keywords, and a network
    that saw its own answers in them would trust them far too much.
    """
    examples = examples_of(enricher, documents)
    folds = [count_keywords(examples, fold) for fold in range(FOLDS)]
    rows = rows_of(examples, ranker.general, folds)
    start = ranker.logits_of(list(rows.inputs.T)).astype(rows.inputs.dtype)
    steps = min(
        max(int(_STEPS_PER_KEYWORD * rows.is_keyword.sum()), _STEPS_RANGE[0]), _STEPS_RANGE[1]
    )
    layers = added(ranker.layers, fit([Lesson(rows, start=start)], steps, seed))
    return Ranker(layers, ranker.general, count_keywords(examples))


def with_titles(ranker: Ranker, enricher: Enricher, documents: Sequence[Sampled]) -> Ranker:
    """Adds the phrases of titles to the ranker's keyword counts, and leaves its network alone.

    A network that was trained on titles would learn their bias towards short phrases.
    """
    counted = _scaled(count_keywords(examples_of(enricher, documents)), _TITLE_PHRASE_WEIGHT)
    return replace(ranker, keywords=ranker.keywords.plus(counted))


def _scaled(keywords: Keywords, factor: float) -> Keywords:
    return Keywords(*(Table(hashes, factor * values) for hashes, values in keywords))
