"""Builds the network of a collection's commonest topics, linked by their shared documents."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._base.errors import StoreError
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._maps.clusters import find_clusters
from ucphrase_index._maps.layout import lay_out
from ucphrase_index._stores.base import Search
from ucphrase_index._trends import measures
from ucphrase_index._trends.periods import Range, latest
from ucphrase_index._trends.report import periods_of

TOPICS, MAX_TOPICS = 100, 400
_LINKS_EACH, _LEAST_SHARED = 4, 2
_NAMED_BY, _LONG_NAME = 3, 24
_BY_CHANCE = 0.05


class Node(NamedTuple):
    key: str
    label: str
    documents: int
    cluster: int
    x: float
    y: float
    radius: float
    growth: float | None  # Its share of recent documents, against its share of earlier ones.
    is_changing: bool  # By more than chance would explain.


class Cluster(NamedTuple):
    name: str
    x: float
    y: float
    width: float
    height: float


class Link(NamedTuple):
    source: int  # These two are places among the nodes.
    target: int
    documents: int


@dataclass(frozen=True)
class Network:
    facet: str
    nodes: list[Node]  # The commonest come first.
    links: list[Link]  # Every pair that shares a document.
    strongest: list[Link]  # The few of each node that are drawn.
    clusters: list[Cluster]  # The largest comes first.
    recent: Range | None


def build_network(collection: Collection, size: int = TOPICS, facet: str | None = None) -> Network:
    collection.require_enriched()
    store, selection, facet = collection.store, collection.selection, collection.facet(facet)
    found = store.search(selection, Search(collection.target, 0, size, facet_field=facet))
    keys, path = [key for key, _ in found.facets], f"{collection.target}.{facet}"
    if not keys:
        return Network(facet, [], [], [], [], None)
    counts = np.array([count for _, count in found.facets])
    place = {key: number for number, key in enumerate(keys)}
    shared = np.zeros((len(keys), len(keys)))
    for (one, other), count in store.counts.together(selection, path, keys).items():
        shared[place[one], place[other]] = shared[place[other], place[one]] = count
    weights = _strongest(shared, counts, found.total)
    clusters = find_clusters(weights, counts)
    labels = keys if facet == "subjects" else list(collection.labels(keys).values())
    radii = (4 + 14 * np.sqrt(counts / counts.max())).round(1)
    names = _names(labels, clusters, weights)
    places, boxes = lay_out(weights, clusters, labels, radii, names)
    recent, growths = _growth(collection, path, keys)
    nodes = [
        Node(key, labels[n], int(counts[n]), int(clusters[n]), x, y, float(radii[n]), *growths[n])
        for n, (key, (x, y)) in enumerate(zip(keys, places.tolist(), strict=True))
    ]
    boxed = [Cluster(name, *box) for name, box in zip(names, boxes.tolist(), strict=True)]
    return Network(facet, nodes, _links(shared, shared), _links(weights, shared), boxed, recent)


def _strongest(shared: Floats, counts: Floats, documents: int) -> Floats:
    """Each topic's closest few, by the cosine of their documents, if chance is not enough."""
    both = np.outer(counts, counts)
    is_real = (shared * documents > both) & (shared >= min(_LEAST_SHARED, shared.max()))
    cosines = is_real * shared / np.sqrt(both)
    least = np.sort(cosines)[:, -min(_LINKS_EACH, len(counts))]
    return np.asarray(cosines * ((cosines >= least[:, None]) | (cosines >= least[None, :])))


def _links(chosen: Floats, shared: Floats) -> list[Link]:
    return [Link(i, j, int(shared[i, j])) for i, j in np.argwhere(np.triu(chosen) > 0).tolist()]


def _names(labels: Sequence[str], clusters: Ints, weights: Floats) -> list[str]:
    """A cluster is named by its commonest topics, less any that repeats another's word."""
    names = []
    for cluster in range(clusters.max() + 1):
        members, chosen = np.flatnonzero(clusters == cluster), list[str]()
        for label in (labels[member] for member in members.tolist()):
            said = " ".join(chosen).lower()
            is_new = set(label.lower().split()).isdisjoint(said.split())
            if is_new and len(chosen) < _NAMED_BY and len(said) < _LONG_NAME:
                chosen.append(label)
        names.append(" \u00b7 ".join(chosen) if weights[members].any() else "On their own")
    return names


def _growth(
    collection: Collection, path: str, keys: Sequence[str]
) -> tuple[Range | None, list[tuple[float | None, bool]]]:
    """The latest period against all earlier dates, as `trends` compares them."""
    unknown: tuple[None, list[tuple[float | None, bool]]] = None, [(None, False)] * len(keys)
    try:
        recent, dated = latest(periods_of(collection)), collection.dated()
    except StoreError:
        return unknown
    now = replace(dated, dates=replace(collection.dates, start=recent.start, end=recent.end))
    before = replace(dated, dates=replace(collection.dates, end=recent.start))
    n, m = collection.store.count(now), collection.store.count(before)
    if not n or not m:
        return unknown
    a, b = (collection.store.counts.of(own, path, keys) for own in (now, before))
    tables = [(a.get(key, 0), n, b.get(key, 0), m) for key in keys]
    ratios = (float(f"{measures.ratio(*table):.3g}") for table in tables)
    return recent, [
        (ratio, measures.p_value(*table) < _BY_CHANCE and abs(math.log(ratio)) > 0.1)
        for ratio, table in zip(ratios, tables, strict=True)
    ]
