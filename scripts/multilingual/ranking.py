"""One ranker for the ten languages, made as English's is: a network averaged with a formula."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from scripts.multilingual.keywords import KEYWORDED, keyworded
from scripts.shipped import ranking
from ucphrase_index._catalog.training_sample import Sampled
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._ranking.network import General, Keywords, Table
from ucphrase_index._training.phrases.counting import enricher_of
from ucphrase_index._training.ranking.examples import examples_of, rows_of
from ucphrase_index._training.ranking.fitting import Layers, Lesson, fit

# Most of the languages have no open keywords to count, so none is given counts.
_NONE = Table(np.zeros(0, np.uint32), np.zeros((0, 2), np.float32))
NO_KEYWORDS = Keywords(_NONE, _NONE)
_WEIGHTS = {"de": 1.0, "fr": 1.0, "zh": 1.0, "es": 0.5, "pl": 0.5}
_STEPS = 800
# One word, such as a German compound, often says what takes two in English.
_FORMULA = ranking.FORMULA | {
    "weighted": 0.7,
    "confidence": 0.8,
    "in_title": 0.2,
    "rarity": 0.4,
    "ever_alone": 0.5,
    "is_triple": -0.1,
    "linked": -0.2,
    "is_word": -0.5,
    "word_capital": 0.6,
    "word_inside": -1.0,
}


def lessons_of(
    data: Path, models: Mapping[str, Model], tables: Mapping[str, General]
) -> list[Lesson]:
    lessons = []
    for code in KEYWORDED:
        documents = [
            Sampled([record["title"], record["text"]], record["keyphrases"])
            for record in keyworded(data, code)
        ]
        examples = examples_of(enricher_of(models[code]), documents)
        lessons.append(Lesson(rows_of(examples, tables[code], [NO_KEYWORDS]), _WEIGHTS[code]))
    return lessons


def ranker_layers(lessons: list[Lesson]) -> Layers:
    return ranking.blended(fit(lessons, _STEPS, 0), lessons[0].rows.names, _FORMULA)
