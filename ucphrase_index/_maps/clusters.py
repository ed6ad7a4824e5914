"""Groups a small network's nodes by modularity, as the Louvain method does."""

import numpy as np

from ucphrase_index._base.arrays import Floats, Ints

_RESOLUTION = 1.1  # Higher gives smaller clusters.


def find_clusters(weights: Floats, sizes: Ints) -> Ints:
    """Each node's cluster, numbered by their summed `sizes`. Nodes with no link share the last."""
    clusters: Ints = np.arange(len(weights))
    merged = weights
    while (moved := _moved(merged)).max() + 1 < len(merged):
        members = np.eye(moved.max() + 1)[moved]
        clusters, merged = moved[clusters], members.T @ merged @ members
    is_linked = weights.any(1)
    _, clusters = np.unique(np.where(is_linked, clusters, -1), return_inverse=True)
    return np.argsort(np.argsort(-np.bincount(clusters, sizes * is_linked), kind="stable"))[
        clusters
    ]


def _moved(weights: Floats) -> Ints:
    """Move each node to the neighbouring cluster that gains most, until none gains."""
    degrees, clusters, has_moved = weights.sum(1), np.arange(len(weights)), bool(weights.any())
    while has_moved:
        has_moved = False
        for node in range(len(weights)):
            others = np.arange(len(weights)) != node
            ties = np.bincount(clusters, weights[node] * others, len(weights))
            expected = np.bincount(clusters, degrees * others, len(weights)) * degrees[node]
            gains = ties - _RESOLUTION * expected / degrees.sum()
            best = np.where(ties > 0, gains, -np.inf).argmax()
            if ties[best] > 0 and gains[best] > gains[clusters[node]] + 1e-9:
                clusters[node], has_moved = best, True
    return np.unique(clusters, return_inverse=True)[1]
