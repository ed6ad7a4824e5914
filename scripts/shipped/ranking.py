"""The shipped ranker: a network learnt from open keywords, averaged with a plain formula.

The open sets' authors like single words far more than indexers and readers do. Alone, the network
is several points worse than the formula on their keyphrases; the average is near the better of the
two on every set.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from scripts.shipped.fields import open_records
from ucphrase_index._base.arrays import Floats
from ucphrase_index._catalog.training_sample import Sampled
from ucphrase_index._pipeline.enricher import Enricher
from ucphrase_index._ranking.network import General, Keywords, Ranker
from ucphrase_index._training.ranking.examples import (
    FOLDS,
    count_keywords,
    examples_of,
    rows_of,
    with_titles_as_keywords,
)
from ucphrase_index._training.ranking.fitting import Layers, Lesson, fit

# Each set's weight. In the second group a title's phrases stand in for keywords.
KEYWORDED = {"elife": 1.0, "pensoft": 1.0, "dh": 1.0, "elsevier": 0.7, "openstax": 0.7}
TITLED = {"acl/*": 1.5, "wikinews-en/articles": 0.7}
_MOST, _STEPS = 3000, 800
LEARNT = 0.5  # The network's share of the logit.
FORMULA = {
    "weighted": 0.5,
    "rarity": 0.75,
    "letters": 0.2,
    "phrase_word_uses": 0.25,
    "defines": 0.15,
    "ever_alone": 0.7,
    "is_triple": 0.3,
    "is_long": -0.05,
    "is_word": -1.0,
    "word_capital": 0.2,
    "word_hyphenated": 0.2,
    "word_inside": -1.5,
    "is_defined": -1.5,
}


def build_ranker(data: Path, general: General, enricher: Enricher) -> Ranker:
    lessons, keywords = lessons_of(data, general, enricher)
    layers = blended(fit(lessons, _STEPS, 0), lessons[0].rows.names, FORMULA)
    return Ranker(layers, general, keywords)


def lessons_of(data: Path, general: General, enricher: Enricher) -> tuple[list[Lesson], Keywords]:
    sets = {
        name: examples_of(
            enricher,
            [
                Sampled([record["title"], record["text"]], record["keyphrases"])
                for record in open_records(data, f"{name}/en-train")
            ],
        )
        for name in KEYWORDED
    }
    counts = {name: count_keywords(examples) for name, examples in sets.items()}
    lessons, everything = [], Keywords.plus(*counts.values())
    for name, examples in sets.items():
        others = Keywords.plus(*(own for other, own in counts.items() if other != name))
        # Half of the documents are read as those of a field that the counts know nothing of.
        folds = [others.plus(count_keywords(examples, fold)) for fold in range(FOLDS)]
        rows = rows_of(examples, general, [*folds, *[others] * FOLDS])
        lessons.append(Lesson(rows, KEYWORDED[name]))
    for name, weight in TITLED.items():
        records = open_records(data, name)[:_MOST]
        titled = with_titles_as_keywords(enricher, ([r["title"], r["text"]] for r in records))
        lessons.append(
            Lesson(rows_of(examples_of(enricher, titled), general, [everything]), weight)
        )
    # What one document had, and not as a keyword, says next to nothing.
    return lessons, Keywords(*(table.where(table.values.sum(1) > 1) for table in everything))


def blended(layers: Layers, names: list[str], weights: Mapping[str, float]) -> dict[str, Floats]:
    formula = np.array([weights.get(name, 0) for name in names], np.float32)
    return {
        **layers,
        "output.weight": LEARNT * layers["output.weight"],
        "direct.weight": LEARNT * layers["direct.weight"] + formula,
    }
