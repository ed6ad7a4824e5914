"""Gives each cluster a box, and places linked nodes near each other with no labels overlapping."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Floats, Ints

# Lengths are in pixels, and match how the explorer draws the map.
_FONT_SIZE = 13  # The font size of a topic's label.
_MAX_LABEL_LETTERS = 28  # The explorer cuts a label off after this many letters.
_LETTER_WIDTH = 0.56 * _FONT_SIZE  # The average width of a letter in a topic's label.
_HEADING_LETTER_WIDTH = 0.62 * 14  # The average width of a letter in a cluster's name.
_HEADING_HEIGHT = 26  # The room for a cluster's name, at the top of its box.
_MARGIN = 12  # Between a cluster's border and its contents.
_NODE_GAP = 8  # The least space between two topics.
_CLUSTER_GAP = 14  # The least space between two clusters.
_ASPECT_RATIO = 1.5  # The width that packing aims for, divided by the height.
_MAX_ITERATIONS = 150  # The limit for stress majorisation, and for removing overlaps.
_PACKING_ROUNDS = 25  # How often boxes are drawn together and then pushed apart.
_CLUSTER_PACKINGS = 6  # Clusters are packed from this many starts, and the tightest result wins.


class MapLayout(NamedTuple):
    """Where to draw the topics and their clusters, in pixels from the top left."""

    nodes: Floats  # The centre of each topic's circle. Its label is drawn below the circle.
    clusters: Floats  # The left, top, width and height of each cluster's box.


def lay_out(
    weights: Floats, clusters: Ints, labels: Sequence[str], radii: Floats, names: Sequence[str]
) -> MapLayout:
    """Pack each cluster's topics into a box, and then pack the boxes.

    `clusters`, `labels` and `radii` have an item for each topic, and `names` has one for each
    cluster. The same input always gives the same layout.
    """
    letters = np.array([min(len(label), _MAX_LABEL_LETTERS) for label in labels])
    boxes = np.column_stack(
        [np.maximum((letters + 2) * _LETTER_WIDTH, 2 * radii), 2 * radii + _FONT_SIZE + 4]
    )
    positions, sizes = np.zeros_like(boxes), np.zeros((len(names), 2))
    for cluster, name in enumerate(names):
        in_cluster = clusters == cluster
        inner = _pack(weights[in_cluster][:, in_cluster], boxes[in_cluster], _NODE_GAP)
        extent = (inner + boxes[in_cluster] / 2).max(0)
        width = max(extent[0], len(name) * _HEADING_LETTER_WIDTH)
        positions[in_cluster] = (
            inner + np.array([(width - extent[0]) / 2, _HEADING_HEIGHT]) + _MARGIN
        )
        sizes[cluster] = np.array([width, extent[1] + _HEADING_HEIGHT]) + 2 * _MARGIN
    members = np.eye(len(names))[clusters]
    between = members.T @ weights @ members * (1 - np.eye(len(names)))
    between /= max(between.max(), 1e-9)
    packings = (_pack(between, sizes, _CLUSTER_GAP, seed) for seed in range(_CLUSTER_PACKINGS))
    corners = min(packings, key=lambda packing: (packing + sizes / 2).max(0).prod()) - sizes / 2
    centres = positions + corners[clusters] - np.array([0, _FONT_SIZE / 2 + 2])
    return MapLayout(centres.round(1), np.column_stack([corners, sizes]).round(1))


def _pack(weights: Floats, boxes: Floats, gap: float, seed: int = 0) -> Floats:
    """Return centres for `boxes` (width, height) that are close together and do not overlap.

    The higher the weight between two boxes, the nearer to each other they start.
    """
    positions = _stress_layout(_distances(weights), seed)
    side = np.sqrt((boxes + gap).prod(1).sum() / _ASPECT_RATIO) * np.array([_ASPECT_RATIO, 1])
    for _ in range(_PACKING_ROUNDS):
        positions -= positions.mean(0)
        wanted = np.maximum(side - boxes.mean(0), 1) / np.ptp(positions, axis=0).clip(min=1e-6)
        positions = _remove_overlaps(positions * np.maximum(wanted, 0.85), boxes, gap)
    return np.asarray(positions - (positions - boxes / 2).min(0))


def _distances(weights: Floats) -> Floats:
    """Return the length of the shortest path between each two nodes. A heavy edge is short."""
    import networkx as nx

    graph = nx.from_numpy_array(np.where(weights > 0, 1.5 - np.sqrt(weights), 0))
    lengths = nx.floyd_warshall_numpy(graph)
    # Two nodes with no path between them are a little further apart than any others.
    return np.asarray(np.minimum(lengths, lengths[np.isfinite(lengths)].max() + 0.5))


def _stress_layout(distances: Floats, seed: int) -> Floats:
    """Place points in the plane about `distances` apart, by seeded stress majorisation."""
    positions = np.random.default_rng(seed).normal(0, 1, (len(distances), 2))
    stress_weights = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)
    for _ in range(_MAX_ITERATIONS if len(positions) > 1 else 0):
        between = positions[:, None] - positions[None]
        wanted = distances / np.linalg.norm(between, axis=2).clip(min=1e-9)
        targets = positions[None] + between * wanted[..., None]
        positions = (stress_weights[..., None] * targets).sum(1) / stress_weights.sum(
            1, keepdims=True
        )
    return positions


def _remove_overlaps(positions: Floats, boxes: Floats, gap: float) -> Floats:
    """Push each pair of overlapping boxes apart, along the axis that needs less movement."""
    needed = (boxes[:, None] + boxes[None]) / 2 + gap
    order = np.sign(np.arange(len(positions))[:, None] - np.arange(len(positions)))[..., None]
    for _ in range(_MAX_ITERATIONS):
        between = positions[:, None] - positions[None] + 1e-6 * order
        overlap = needed - np.abs(between)
        clashes = (overlap > 1).all(2, keepdims=True) & (order != 0)
        if not clashes.any():
            break
        is_shorter = overlap / needed**0.5 == (overlap / needed**0.5).min(2, keepdims=True)
        positions = positions + (0.5 * clashes * is_shorter * overlap * np.sign(between)).sum(1)
    return positions
