"""The numbers by which headings are chosen without training. `scripts.subjects.fit` prints them."""

from collections.abc import Mapping
from typing import NamedTuple


class Parameters(NamedTuple):
    weights: Mapping[str, float]  # Of a logistic regression, by the features' names.
    # The share of a document's best score that is taken off each of its scores. A long document
    # matches far more headings than a title does, but is not given many more.
    rivalry: float
    intercept: float


PARAMETERS = Parameters(
    weights={
        "uses": -0.24,
        "free": 0.73,
        "free_in_title": 0.65,
        "is_phrase": 0.46,
        "is_long": 0.71,
        "alone": 0.13,
        "as_head": -0.4,
        "as_noun": 0.15,
        "letters": 0.09,
        "keyphrase": 1.0,
        "preferred": 0.26,
        "exact": 0.12,
        "lead": 0.8,
        "relative_uses": 0.38,
        "only_loose": 0.03,
        "loose_in_title": 0.49,
        "early": 0.94,
        "common": -0.08,
        "common_word": -0.41,
        "often_in_titles": -1.03,
        "common_in_titles": 0.51,
        "is_topic": 0.46,
        "is_filler": -0.58,
        "is_no_noun": -0.24,
        "broader_matched": 0.43,
        "sister_matched": 0.04,
        "size": -0.13,
    },
    rivalry=0.7,
    intercept=-0.5,
)
