"""Builds the network of a collection's commonest topics, linked by their shared documents."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Floats
from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.extras import require
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._maps.clusters import find_clusters, name_clusters
from ucphrase_index._maps.layout import lay_out
from ucphrase_index._stores.base import Search
from ucphrase_index._trends import measures
from ucphrase_index._trends.periods import Range, latest
from ucphrase_index._trends.report import periods_of

# The number of topics on a map, unless the caller asks for another.
DEFAULT_TOPICS = 100
# The most topics that a caller may ask for.
MAX_TOPICS = 400
# Each topic keeps the edges to this many of its most similar topics.
_NEIGHBOURS = 4
# An edge is drawn only between topics that share at least this many documents.
_MIN_SHARED_DOCUMENTS = 2
# A change in a topic's share of documents is significant below this p-value.
_SIGNIFICANCE_LEVEL = 0.05
# A significant change is shown only if the log of its ratio is further from 0 than this.
_MIN_LOG_GROWTH = 0.1


class Node(NamedTuple):
    """One topic on the map. Its centre and radius are in pixels."""

    key: str
    label: str
    documents: int
    cluster: int
    x: float
    y: float
    radius: float
    growth: float | None  # Its share of recent documents, divided by its share of earlier ones.
    is_changing: bool  # Whether `growth` is further from 1 than chance would explain.


class Cluster(NamedTuple):
    """A group of topics, and the box that is drawn around them, in pixels from the top left."""

    name: str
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
    recent: Range | None  # The period that `Node.growth` compares with all earlier dates.


def build_network(
    collection: Collection, size: int = DEFAULT_TOPICS, facet: str | None = None
) -> TopicNetwork:
    """Build the network of the `size` commonest values of `facet`, such as topics or subjects."""
    require("map", "The map")
    collection.require_enriched()
    store, selection, facet = collection.store, collection.selection, collection.facet(facet)
    found = store.search(selection, Search(collection.target, 0, size, facet_field=facet))
    keys, path = [key for key, _ in found.facets], f"{collection.target}.{facet}"
    if not keys:
        return TopicNetwork(facet, [], [], [], [], None)
    counts = np.array([count for _, count in found.facets])
    node_of = {key: number for number, key in enumerate(keys)}
    shared = np.zeros((len(keys), len(keys)))
    for (one, other), count in store.counts.together(selection, path, keys).items():
        shared[node_of[one], node_of[other]] = shared[node_of[other], node_of[one]] = count
    weights = _edge_weights(shared, counts, found.total)
    clusters = find_clusters(weights, counts)
    labels = keys if facet == "subjects" else list(collection.labels(keys).values())
    if facet == "areas":
        labels = [collection.area_labels.get(key, key) for key in keys]
    radii = (4 + 14 * np.sqrt(counts / counts.max())).round(1)
    names = name_clusters(labels, clusters, weights)
    centres, boxes = lay_out(weights, clusters, labels, radii, names)
    recent, growths = _growth(collection, path, keys)
    nodes = [
        Node(key, labels[n], int(counts[n]), int(clusters[n]), x, y, float(radii[n]), *growths[n])
        for n, (key, (x, y)) in enumerate(zip(keys, centres.tolist(), strict=True))
    ]
    boxed = [Cluster(name, *box) for name, box in zip(names, boxes.tolist(), strict=True)]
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


def _growth(
    collection: Collection, path: str, keys: Sequence[str]
) -> tuple[Range | None, list[tuple[float | None, bool]]]:
    """Compare each topic's share of documents in the latest period with all earlier dates.

    Returns that period, and each key's `Node.growth` and `Node.is_changing`. The measures are those
    of the `trends` command.
    """
    unknown: tuple[None, list[tuple[float | None, bool]]] = None, [(None, False)] * len(keys)
    try:
        recent, dated = latest(periods_of(collection)), collection.dated()
    except StoreError:
        return unknown
    now = replace(dated, dates=replace(collection.dates, start=recent.start, end=recent.end))
    before = replace(dated, dates=replace(collection.dates, end=recent.start))
    recent_total, earlier_total = collection.store.count(now), collection.store.count(before)
    if not recent_total or not earlier_total:
        return unknown
    recent_counts, earlier_counts = (
        collection.store.counts.of(period, path, keys) for period in (now, before)
    )
    tables = [
        (recent_counts.get(key, 0), recent_total, earlier_counts.get(key, 0), earlier_total)
        for key in keys
    ]
    ratios = (float(f"{measures.ratio(*table):.3g}") for table in tables)
    return recent, [
        (
            ratio,
            measures.p_value(*table) < _SIGNIFICANCE_LEVEL
            and abs(math.log(ratio)) > _MIN_LOG_GROWTH,
        )
        for ratio, table in zip(ratios, tables, strict=True)
    ]
