"""Builds the network of a collection's commonest topics, linked by their shared documents."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Floats
from ucphrase_index._base.extras import require
from ucphrase_index._catalog.areas import area_counts
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._maps.areas import area_clusters, commonest_values
from ucphrase_index._maps.clusters import find_clusters, name_clusters
from ucphrase_index._maps.layout import lay_out
from ucphrase_index._trends.changes import Change, LatestChanges, area_changes
from ucphrase_index._trends.periods import Range

# The number of topics on a map, unless the caller asks for another.
DEFAULT_TOPICS = 100
# The most topics that a caller may ask for.
MAX_TOPICS = 400
# Each topic keeps the edges to this many of its most similar topics.
_NEIGHBOURS = 4
# An edge is drawn only between topics that share at least this many documents.
_MIN_SHARED_DOCUMENTS = 2


class Node(NamedTuple):
    """One topic on the map. Its centre and radius are in pixels."""

    key: str
    label: str
    documents: int
    cluster: int
    x: float
    y: float
    radius: float
    change: Change | None  # None if the collection has no dates to compare.


class Cluster(NamedTuple):
    """An area's topics, and the box that is drawn around them, in pixels from the top left."""

    name: str
    area: str | None  # The area's key. None for topics that have no area.
    documents: int | None  # The area's.
    change: Change | None
    x: float
    y: float
    width: float
    height: float


class Edge(NamedTuple):
    """Two topics, by their positions in `TopicNetwork.nodes`, and how many documents have both."""

    source: int
    target: int
    documents: int


@dataclass(frozen=True)
class TopicNetwork:
    """A collection's commonest topics, clustered and laid out for drawing."""

    facet: str
    nodes: list[Node]  # The commonest come first.
    links: list[Edge]  # Every pair of topics that share a document.
    strongest: list[Edge]  # The edges that are drawn: each topic's few strongest.
    clusters: list[Cluster]  # The largest comes first.
    recent: Range | None  # The period that `Node.change` compares with all earlier dates.


def build_network(
    collection: Collection, size: int = DEFAULT_TOPICS, facet: str | None = None
) -> TopicNetwork:
    """Build the network of the `size` commonest values of `facet`, such as topics or subjects."""
    require("map", "The map")
    collection.require_enriched()
    store, selection, facet = collection.store, collection.selection, collection.facet(facet)
    values = commonest_values(collection, facet, size)
    keys, path = [value.key for value in values], f"{collection.target}.{facet}"
    if not keys:
        return TopicNetwork(facet, [], [], [], [], None)
    counts = np.array([value.documents for value in values])
    node_of = {key: number for number, key in enumerate(keys)}
    shared = np.zeros((len(keys), len(keys)))
    for (one, other), count in store.counts.together(selection, path, keys).items():
        shared[node_of[one], node_of[other]] = shared[node_of[other], node_of[one]] = count
    weights = _edge_weights(shared, counts, store.count(selection))
    labels = keys if facet == "subjects" else list(collection.labels(keys).values())
    if facet == "areas":
        labels = [collection.area_labels.get(key, key) for key in keys]
    radii = (4 + 14 * np.sqrt(counts / counts.max())).round(1)
    if sizes := dict(area_counts(collection, selection)):
        clusters, areas = area_clusters(values, sizes)
        names = [collection.area_labels.get(key, key) if key else "In no area" for key in areas]
    else:
        clusters = find_clusters(weights, counts)
        names = name_clusters(labels, clusters, weights)
        areas = [""] * len(names)
    centres, boxes = lay_out(weights, clusters, labels, radii, names)
    changes, of_areas = LatestChanges(collection, facet).of(keys), area_changes(collection)
    nodes = [
        Node(k, labels[n], int(counts[n]), int(clusters[n]), x, y, float(radii[n]), changes.get(k))
        for n, (k, (x, y)) in enumerate(zip(keys, centres.tolist(), strict=True))
    ]
    boxed = [
        Cluster(name, area or None, sizes.get(area), of_areas.get(area), *box)
        for name, area, box in zip(names, areas, boxes.tolist(), strict=True)
    ]
    recent = changes[keys[0]].recent if changes else None
    return TopicNetwork(
        facet, nodes, _edges(shared, shared), _edges(weights, shared), boxed, recent
    )


def _edge_weights(shared: Floats, counts: Floats, documents: int) -> Floats:
    """Return a matrix of the cosine similarities of topics, with 0 where no edge is drawn.

    `shared` counts the documents of each pair of topics, and `counts` those of each topic. A pair
    gets an edge if it shares more documents than chance predicts, and one of the two is among the
    other's nearest neighbours.
    """
    count_products = np.outer(counts, counts)
    is_associated = (shared * documents > count_products) & (
        shared >= min(_MIN_SHARED_DOCUMENTS, shared.max())
    )
    cosines = is_associated * shared / np.sqrt(count_products)
    cutoff = np.sort(cosines)[:, -min(_NEIGHBOURS, len(counts))]
    return np.asarray(cosines * ((cosines >= cutoff[:, None]) | (cosines >= cutoff[None, :])))


def _edges(chosen: Floats, shared: Floats) -> list[Edge]:
    """List the pairs of topics that are above 0 in the matrix `chosen`."""
    return [Edge(i, j, int(shared[i, j])) for i, j in np.argwhere(np.triu(chosen) > 0).tolist()]
