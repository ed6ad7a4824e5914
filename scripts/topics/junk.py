"""Fits the logistic regression that tells junk from topics.

`labels.json` has the commonest topics of each collection, model-labelled as good or junk. Junk is
what no visitor would take for a subject: a unit, statistical reporting, markup, a bare first name
or modifier, a fragment, or a word for the documents themselves, such as "report".
"""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from scripts.topics.scoring import Trial
from ucphrase_index._base.arrays import Floats, sigmoid

LABELS: dict[str, dict[str, list[str]]] = json.loads(
    Path(__file__).with_name("labels.json").read_text("utf-8")
)
_RIDGE = 3.0  # The penalty on the coefficients of the standardised features.
_NEWTON_STEPS = 12


def labelled_rows(name: str, trial: Trial, features: list[str]) -> tuple[Floats, Floats]:
    """The features of a collection's labelled topics, and 1 for each that is junk."""
    labels = {key: kind == "junk" for kind, keys in LABELS[name].items() for key in keys}
    keys = [key for key in labels if key in trial.numbers]
    rows = [trial.numbers[key] for key in keys]
    table = np.array([trial.evidence.features[feature][rows] for feature in features]).T
    return table, np.array([labels[key] for key in keys], float)


def fit_junk(trials: Mapping[str, Trial], features: list[str]) -> dict[str, float]:
    """Returns the coefficients. The first of `features` must be the intercept."""
    parts = [labelled_rows(name, trial, features) for name, trial in trials.items()]
    table, is_junk = map(np.concatenate, zip(*parts, strict=True))
    penalty, weights = np.diag(_RIDGE * table.var(0)), np.zeros(len(features))
    for _ in range(_NEWTON_STEPS):
        predicted = sigmoid(table @ weights)
        hessian = table.T * (predicted * (1 - predicted)) @ table + penalty
        weights -= np.linalg.solve(hessian, table.T @ (predicted - is_junk) + penalty @ weights)
    return dict(zip(features, weights.round(2).tolist(), strict=True))
