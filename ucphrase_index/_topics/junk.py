"""Features for the kinds of junk that a facet attracts. Each is 0 for an ordinary topic."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from ucphrase_index._analysis.word_lists import read_table
from ucphrase_index._base.arrays import Floats, Ints


def junk_features(
    features: Mapping[str, Floats], keys: Sequence[str], letters: Ints, inner: Ints
) -> dict[str, Floats]:
    """`letters` is each key's length. Each row of `inner` pairs a term with one inside it."""
    is_word, name, titled = 1 - features["is_phrase"], features["name"], features["titled"]
    # A product line in titles is a subject even if a model's number always follows: "iPhone 7".
    before_number = _ramp(features["before_number"], 0.25, 0.5)
    has_no_models = 1 - name * titled * before_number
    is_seldom_alone = (1 - features["alone"]) * has_no_models
    # A brand in a product's title stands beside figures too. In title case, only its rarity
    # tells that it is a name.
    is_rare_word = (letters > 3) * (1 - _ramp(features["general_share"], 0, 0.1))
    is_no_brand = 1 - np.maximum(name, is_rare_word * is_word) * titled
    unit = _ramp(features["after_number"], 0.25, 0.55)
    holds_unit = np.zeros(len(keys))
    np.maximum.at(holds_unit, inner[:, 0], unit[inner[:, 1]])
    among_figures = _ramp(features["near_number"], 0.45, 0.9) * is_no_brand
    is_given_name = np.array([key in _given_names() for key in keys])
    return {
        "unit": np.maximum(unit, holds_unit * among_figures),  # "gal", "mln dlr"
        "label": before_number * is_no_brand,  # "Fig."
        "among_figures": among_figures,
        "reporting": among_figures * (1 - _ramp(titled, 0, 0.15)),  # "confidence interval"
        "letter": np.asarray(letters <= 1, float),
        "short": (letters <= 3) * (1 - name),  # "sub", but not "XML"
        "first_name": is_given_name * name * _ramp(features["before_name"], 0, 0.2),
        "adjective": is_word * (1 - _ramp(features["noun"], 0.15, 0.7)),  # "Canadian"
        "modifier": is_word * has_no_models * (1 - _ramp(features["head"], 0.15, 0.45)),  # "breast"
        "bound": is_word * (1 - _ramp(features["alone"], 0.05, 0.35)),  # The "acid" of many acids.
        "fragment": _ramp(features["enclosed"], 0.3, 0.8) * is_seldom_alone,
        # It mostly ends a longer term, as "spade" does "Kate Spade".
        "tail": is_word * _ramp(features["ending"], 0.25, 0.7) * is_seldom_alone,
        # "Patient" in a medical journal is common, seldom in titles, and in all kinds of document.
        "spread": _ramp(features["share"], 0, 2.3)
        * (1 - _ramp(features["coherence"], -0.5, 0.7))
        * (1 - titled),
        "name_part": is_word * name * _ramp(features["after_name"], 0.3, 0.7),  # "States"
    }


def _ramp(values: Floats, low: float, high: float) -> Floats:
    """0 up to `low`, rising to 1 at `high`."""
    return np.asarray(((values - low) / (high - low)).clip(0, 1))


@cache
def _given_names() -> frozenset[str]:
    return frozenset(read_table("given-names"))
