"""What a trained model does differently from the shipped one, and whether it does better."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from ucphrase_index._analysis.fields import as_texts
from ucphrase_index._catalog.training_sample import Sampled
from ucphrase_index._evaluation.measures import keyphrase_scores
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._training.phrases.counting import enricher_of

_MAX_EXAMPLES = 8
_MAX_PARTICLE_LETTERS = 3  # A word as short as "la" makes a poor example.
_MIN_GAIN = 0.5  # In points of F1@10. A smaller gain may be chance.
_MIN_CHANGED_SHARE = 0.02  # A model that changes fewer of the keyphrases has not helped.


def score(model: Model, documents: Sequence[Sampled]) -> float:
    gold = [{"keyphrases": document.keywords} for document in documents]
    ranked = _keyphrases(model, [document.texts for document in documents])
    return keyphrase_scores(ranked, gold, model.lexicon.language)["f1"]


def compare(
    shipped: Model,
    trained: Model,
    documents: Sequence[Sequence[str]],
    scored_on: str | None,
    held: Sequence[Sampled],
) -> dict[str, Any]:
    """Returns the fields of `TrainingReport` that compare the two models."""
    before, after = (_keyphrases(model, documents) for model in (shipped, trained))
    gained, lost = Counter[str](), Counter[str]()
    for old, new in zip(before, after, strict=True):
        gained.update(key for key in new if key not in old)
        lost.update(key for key in old if key not in new)
    changed = gained.total() / max(1, sum(map(len, after)))
    old_words, new_words = shipped.lexicon, trained.lexicon
    text = re.sub(
        r"[^\w'-]+", " ", " ".join(string for texts in documents for string in texts).lower()
    )

    def commonest(learnt: Iterable[str]) -> list[str]:
        telling = sorted(entry for entry in learnt if len(entry) > _MAX_PARTICLE_LETTERS)
        return sorted(telling, key=lambda entry: -text.count(f" {entry} "))[:_MAX_EXAMPLES]

    def as_read(plural: str) -> str:
        singular = new_words.singular(plural)
        return f"{plural} (kept as it is)" if singular == plural else f"{plural} \u2192 {singular}"

    plurals = new_words.singulars.keys() - old_words.singulars.keys()
    examples = {
        "terms": commonest(new_words.linked_phrases - old_words.linked_phrases),
        "names": commonest(
            new_words.names - old_words.names | new_words.fixed_plurals - old_words.fixed_plurals
        ),
        "plurals": list(map(as_read, commonest(plurals))),
        "gained": [key for key, _ in (gained - lost).most_common(_MAX_EXAMPLES)],
        "lost": [key for key, _ in (lost - gained).most_common(_MAX_EXAMPLES)],
    }
    report: dict[str, Any] = {"changed": round(changed, 3), "examples": examples}
    if not scored_on:
        return report | {"helped": False if changed < _MIN_CHANGED_SHARE else None}
    old_score, new_score = score(shipped, held), score(trained, held)
    return report | {
        "scored_on": scored_on,
        "held_out": len(held),
        "shipped_score": old_score,
        "trained_score": new_score,
        "helped": new_score - old_score >= _MIN_GAIN,
    }


def _keyphrases(model: Model, documents: Sequence[Sequence[str]]) -> list[list[str]]:
    enriched = enricher_of(model).enrich_all(as_texts(*texts) for texts in documents)
    return [enrichment["keyphrases"] for enrichment in enriched]
