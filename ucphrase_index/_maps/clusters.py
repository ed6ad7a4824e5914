"""Clusters the topics of an index that has no areas, by the Louvain method, and names them."""

from collections.abc import Sequence

import numpy as np

from ucphrase_index._base.arrays import Floats, Ints

# The Louvain method's resolution. A higher one gives more and smaller clusters.
_RESOLUTION = 1.1
# A cluster's name joins the labels of at most this many of its topics.
_MAX_NAME_LABELS = 3
# No label is added to a name that has this many characters.
_LONG_NAME_CHARACTERS = 24


def find_clusters(weights: Floats, counts: Ints) -> Ints:
    """Return each topic's cluster number, given the edge weights and each topic's document count.

    The cluster whose counts sum highest is number 0. Topics with no edge share the last cluster.
    """
    import networkx as nx

    graph = nx.from_numpy_array(weights)
    graph.remove_nodes_from(list(nx.isolates(graph)))
    communities = nx.community.louvain_communities(graph, resolution=_RESOLUTION, seed=0)
    members = sorted(map(sorted, communities), key=lambda nodes: (-counts[nodes].sum(), nodes))
    clusters = np.full(len(weights), len(members))
    for number, nodes in enumerate(members):
        clusters[nodes] = number
    return clusters


def name_clusters(labels: Sequence[str], clusters: Ints, weights: Floats) -> list[str]:
    """Name each cluster after its first `labels`, skipping any that repeats a word of the name."""
    names = []
    for cluster in range(clusters.max() + 1):
        members, chosen = np.flatnonzero(clusters == cluster), list[str]()
        for label in (labels[member] for member in members.tolist()):
            name = " ".join(chosen).lower()
            is_new = set(label.lower().split()).isdisjoint(name.split())
            if is_new and len(chosen) < _MAX_NAME_LABELS and len(name) < _LONG_NAME_CHARACTERS:
                chosen.append(label)
        names.append(" \u00b7 ".join(chosen) if weights[members].any() else "On their own")
    return names
