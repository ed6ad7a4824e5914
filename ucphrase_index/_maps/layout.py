"""Gives each cluster a box, and places linked nodes near each other with no labels overlapping."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Floats, Ints

_FONT, _LONGEST_LABEL = 13, 28  # Pixels and letters, as the explorer draws them.
_LETTER, _HEADING_LETTER, _HEADING = 0.56 * _FONT, 0.62 * 14, 26
_MARGIN, _NODE_GAP, _CLUSTER_GAP = 12, 8, 14
_SHAPE = 1.5  # Width against height.
_STEPS, _SQUEEZES = 150, 25


class Layout(NamedTuple):
    """In pixels, from the top left. The same input gives the same layout."""

    nodes: Floats  # Each one's centre. Its label stands under it.
    clusters: Floats  # Each one's left, top, width and height. Its name stands at the top.


def lay_out(
    weights: Floats, clusters: Ints, labels: Sequence[str], radii: Floats, names: Sequence[str]
) -> Layout:
    letters = np.array([min(len(label), _LONGEST_LABEL) for label in labels])
    boxes = np.column_stack([np.maximum((letters + 2) * _LETTER, 2 * radii), 2 * radii + _FONT + 4])
    places, sizes = np.zeros_like(boxes), np.zeros((len(names), 2))
    for cluster, name in enumerate(names):
        own = clusters == cluster
        inner = _packed(weights[own][:, own], boxes[own], _NODE_GAP)
        extent = (inner + boxes[own] / 2).max(0)
        width = max(extent[0], len(name) * _HEADING_LETTER)
        places[own] = inner + np.array([(width - extent[0]) / 2, _HEADING]) + _MARGIN
        sizes[cluster] = np.array([width, extent[1] + _HEADING]) + 2 * _MARGIN
    members = np.eye(len(names))[clusters]
    between = members.T @ weights @ members * (1 - np.eye(len(names)))
    corners = _packed(between / max(between.max(), 1e-9), sizes, _CLUSTER_GAP) - sizes / 2
    centres = places + corners[clusters] - np.array([0, _FONT / 2 + 2])
    return Layout(centres.round(1), np.column_stack([corners, sizes]).round(1))


def _packed(weights: Floats, boxes: Floats, gap: float) -> Floats:
    """The centres of boxes that lie close together, and nearest where their weight is high."""
    places = _by_stress(_distances(weights))
    side = np.sqrt((boxes + gap).prod(1).sum() / _SHAPE) * np.array([_SHAPE, 1])
    for _ in range(_SQUEEZES):
        places -= places.mean(0)
        wanted = np.maximum(side - boxes.mean(0), 1) / np.ptp(places, axis=0).clip(min=1e-6)
        places = _apart(places * np.maximum(wanted, 0.85), boxes, gap)
    return np.asarray(places - (places - boxes / 2).min(0))


def _distances(weights: Floats) -> Floats:
    """Along the shortest path."""
    lengths = np.where(weights > 0, 1.5 - np.sqrt(weights), np.inf)
    np.fill_diagonal(lengths, 0)
    for via in range(len(lengths)):
        lengths = np.minimum(lengths, lengths[:, via, None] + lengths[via])
    return np.asarray(np.minimum(lengths, lengths[np.isfinite(lengths)].max() + 0.5))


def _by_stress(distances: Floats) -> Floats:
    """Stress majorisation, from a seeded start."""
    places = np.random.default_rng(0).normal(0, 1, (len(distances), 2))
    pull = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)
    for _ in range(_STEPS if len(places) > 1 else 0):
        between = places[:, None] - places[None]
        wanted = distances / np.linalg.norm(between, axis=2).clip(min=1e-9)
        targets = places[None] + between * wanted[..., None]
        places = (pull[..., None] * targets).sum(1) / pull.sum(1, keepdims=True)
    return places


def _apart(places: Floats, boxes: Floats, gap: float) -> Floats:
    """Push each two boxes that overlap apart, the shorter way."""
    needed = (boxes[:, None] + boxes[None]) / 2 + gap
    order = np.sign(np.arange(len(places))[:, None] - np.arange(len(places)))[..., None]
    for _ in range(_STEPS):
        between = places[:, None] - places[None] + 1e-6 * order
        overlap = needed - np.abs(between)
        clashes = (overlap > 1).all(2, keepdims=True) & (order != 0)
        if not clashes.any():
            break
        is_shorter = overlap / needed**0.5 == (overlap / needed**0.5).min(2, keepdims=True)
        places = places + (0.5 * clashes * is_shorter * overlap * np.sign(between)).sum(1)
    return places
