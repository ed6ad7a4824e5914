"""Scores the topics' parameters, tries them without each rule, and fits them again.

Every figure leaves out one collection at a time: junk is judged by a regression that was fitted on
the other collections, and so is each value that the search proposes.
"""

import argparse
from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from scripts.topics.corpora import COLLECTIONS, measured
from scripts.topics.junk import LABELS, fit_junk
from scripts.topics.scoring import MEASURES, Trial
from ucphrase_index._base.arrays import Floats
from ucphrase_index._topics.parameters import PARAMETERS

_SHOWN = 50  # Junk is counted among this many of the commonest topics.
# What a point of recovery, fit and reach is worth, and one junk value.
_WORTH = np.array([1, 0.5, 0.25, -0.5])
_STEPS = (0.75, 1.3)  # The search multiplies each number by these.
_MIN_GAIN = 0.03
# The changes that turn each rule off.
_WITHOUT: dict[str, dict[str, float]] = {
    "junk": {"max_junk": 1, "junk_exponent": 0},
    "junk discount": {"junk_exponent": 0},
    "enclosed": {"max_enclosed": 2},
    "never a head": {"min_head": 0},
    "minor topics": {"minor_margin": 0},
    "minor prior": {"minor_prior": 1},
    "bonus": {"max_bonus": 0},
    "common priors": {"word_prior_exponent": 0, "phrase_prior_exponent": 0},
    "common words": {"common_word_penalty": 0},
    "leading topics": {"min_leading_score": PARAMETERS.min_score},
    "phrase strength": {"phrase_strength": 0},
    "weak parents": {"min_broader_prior": 0},
    "tree": {"min_broader_prior": 99},
}


class Experiment:
    def __init__(self, trials: Mapping[str, Trial]) -> None:
        self.trials, self.unlabelled = trials, dict[str, list[str]]()
        self._junk = {
            name: fit_junk({n: t for n, t in trials.items() if n != name}, list(PARAMETERS.junk))
            for name in trials
        }

    def table(self, **changes: Any) -> Floats:
        """A row for each collection: its three measures, or NaN without subjects, and its junk."""
        rows = []
        for name, trial in self.trials.items():
            facet = trial.facet(replace(PARAMETERS, junk=self._junk[name], **changes))
            shown, labels = set(facet.commonest[:_SHOWN]), LABELS[name]
            self.unlabelled[name] = sorted(shown.difference(*labels.values()))
            measures = [facet.scores.get(measure, np.nan) for measure in MEASURES]
            rows.append([*measures, len(shown.intersection(labels["junk"]))])
        return np.array(rows)


def _line(name: str, figures: Floats) -> str:
    return f"{name:<34}" + "".join(f"{figure:9.2f}" for figure in figures)


def _scaled(value: float, step: float) -> float:
    """A share above a half is moved by scaling what it lacks of 1, so that it stays a share."""
    return round(1 - (1 - value) / step if 0.5 < value < 1 else value * step, 4)


def _variations() -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Each number's name, and the changes that make it smaller and larger."""
    for name, value in PARAMETERS.weight.items():
        weights = ({**PARAMETERS.weight, name: round(value * step, 3)} for step in _STEPS)
        yield f"weight of {name}", [{"weight": weight} for weight in weights]
    for field in fields(PARAMETERS):
        if isinstance(value := getattr(PARAMETERS, field.name), float):
            yield field.name, [{field.name: _scaled(value, step)} for step in _STEPS]


def search(experiment: Experiment, usual: Floats) -> None:
    """Proposes a new value only if choosing so on the other collections helps the one left out."""
    for name, changes in _variations():
        tables = np.array([usual, *(experiment.table(**change) for change in changes)])
        gains = np.nan_to_num(tables - usual) / np.isfinite(usual).sum(0) @ _WORTH
        chosen = (gains.sum(1, keepdims=True) - gains).argmax(0)
        if (gain := gains[chosen, np.arange(len(usual))].sum()) >= _MIN_GAIN:
            best = gains.sum(1).argmax()
            print(
                _line(f"{('keep', 'lower', 'raise')[best]} {name}", np.nanmean(tables[best], 0)),
                f"{gain:+.2f}",
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--search", action="store_true", help="also try other values")
    arguments = parser.parse_args()
    lenient = replace(PARAMETERS, max_junk=1)  # So that junk, too, is among each trial's terms.
    trials = {name: Trial(measured(arguments.data, name), lenient) for name in COLLECTIONS}
    report(Experiment(trials), arguments.search)


def report(experiment: Experiment, searches: bool) -> None:
    print("junk =", fit_junk(experiment.trials, list(PARAMETERS.junk)))
    print(f"{'':<34}" + "".join(f"{name:>9}" for name in (*MEASURES, "junk")))
    usual = experiment.table()
    print(*map(_line, experiment.trials, usual), _line("mean", np.nanmean(usual, 0)), sep="\n")
    print("To label:", {name: keys for name, keys in experiment.unlabelled.items() if keys})
    for rule, changes in _WITHOUT.items():
        print(_line(f"without {rule}", np.nanmean(experiment.table(**changes), 0)))
    if searches:
        search(experiment, usual)


if __name__ == "__main__":
    main()
