"""Runs a model that is being trained over its documents."""

from collections.abc import Sequence

from ucphrase_index._analysis.fields import as_texts
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._phrases.statistics import Statistics, StatisticsCounter
from ucphrase_index._pipeline.enricher import Enricher
from ucphrase_index._pipeline.recipe import Recipe
from ucphrase_index._ranking.ranker import candidate_hashes
from ucphrase_index._tagging.registry import choose_tagger


def enricher_of(model: Model, device: DeviceOptions | None = None) -> Enricher:
    recipe = Recipe(model=model.id, tagger=choose_tagger(model, None), fields=("text",))
    return Enricher(model, recipe, device or DeviceOptions())


def count_phrases(
    model: Model, documents: Sequence[Sequence[str]], device: DeviceOptions | None = None
) -> Statistics:
    counter = StatisticsCounter()
    for analysis in enricher_of(model, device).analyse_all(as_texts(*texts) for texts in documents):
        counter.add(len(analysis), candidate_hashes(analysis))
    return counter.finish()
