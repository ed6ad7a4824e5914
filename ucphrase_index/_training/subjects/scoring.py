"""Scores chosen headings against the cataloguers'."""

import numpy as np

from ucphrase_index._base.arrays import Ints


def mean_f1(chosen: Ints, given: Ints, heading_count: int) -> float:
    """The mean F1, in percent, over the documents of `given`. Both arguments are pairs."""
    size = int(max(chosen.max(initial=0), given.max())) // heading_count + 1
    right, proposed, wanted = (
        np.bincount(pairs // heading_count, minlength=size)
        for pairs in (np.intersect1d(chosen, given), chosen, given)
    )
    return float(100 * (2 * right[wanted > 0] / (proposed + wanted)[wanted > 0]).mean())
