"""Latent semantic analysis of a sample, and spherical k-means on the vectors that it gives."""

from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._topics.uses import TopicMentions

_DIMENSIONS = 40
_SPARE_DIMENSIONS = 8  # A randomised SVD finds its last axes poorly, so these are dropped.
_POWER_ITERATIONS = 2
_MAX_TERMS_PER_DOCUMENT = 80
_COLUMNS_AT_ONCE = 16
_RESTARTS = 6
_MAX_ITERATIONS = 25


def term_frequency(mentions: TopicMentions) -> Ints:
    """Each mention's weight before IDF. Whole numbers add up alike in any order."""
    return np.asarray(np.round(8 * (1 + np.log(mentions.uses) + mentions.in_title)), np.int64)


class LatentSpace(NamedTuple):
    documents: Floats  # A unit vector for each document, or zeros if it has no term.
    terms: Floats  # A document's vector is in the direction of its frequencies times these.
    lengths: Floats  # Of each document's frequencies times `terms`.

    @classmethod
    def of(cls, mentions: TopicMentions, documents: int, terms: int) -> "LatentSpace":
        """A randomised, truncated SVD of the TF-IDF matrix. Its result is the same every time.

        IDF counts by its square root, since broad areas rest on common words.
        """
        counts = np.bincount(mentions.term, minlength=terms)
        idf = np.sqrt(np.log((1 + documents) / (1 + counts))) * (counts > 1)
        values = term_frequency(mentions) * idf[mentions.term]
        order = np.lexsort((mentions.term, -values, mentions.document))
        row = mentions.document[order]
        place = np.arange(len(order)) - np.searchsorted(row, row)
        order = order[(place < _MAX_TERMS_PER_DOCUMENT) & (values[order] > 0)]
        row, column, values = mentions.document[order], mentions.term[order], values[order]
        norms = np.sqrt(np.bincount(row, values**2, documents))
        values = values / norms[row]
        matrix = _Sparse(row, column, values, documents)
        order = np.argsort(column, kind="stable")
        transposed = _Sparse(column[order], row[order], values[order], terms)
        basis = np.random.default_rng(0).standard_normal(
            (documents, _DIMENSIONS + _SPARE_DIMENSIONS)
        )
        for _ in range(_POWER_ITERATIONS + 1):
            basis = np.linalg.qr(matrix.times(transposed.times(basis)))[0]
        axes = transposed.times(basis)
        variances, rotation = np.linalg.eigh(axes.T @ axes)
        kept = np.flatnonzero(variances > 1e-6)[-_DIMENSIONS:]
        axes = axes @ (rotation[:, kept] / np.sqrt(variances[kept]))
        vectors = matrix.times(axes)
        return cls(unit(vectors), axes * idf[:, None], np.linalg.norm(vectors, axis=1) * norms)


class _Sparse(NamedTuple):
    """A matrix of `height` rows, by its nonzero cells in the order of their rows."""

    row: Ints
    column: Ints
    values: Floats
    height: int

    def times(self, dense: Floats) -> Floats:
        product = np.zeros((self.height, dense.shape[1]))
        starts = np.flatnonzero(np.diff(self.row, prepend=-1))
        values = self.values.astype(np.float32)
        for first in range(0, dense.shape[1] if len(starts) else 0, _COLUMNS_AT_ONCE):
            columns = slice(first, first + _COLUMNS_AT_ONCE)
            cells = dense[:, columns].T.astype(np.float32, order="C").take(self.column, 1) * values
            product[self.row[starts], columns] = np.add.reduceat(cells, starts, 1).T
        return product


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9))


def sum_by(group: Ints, vectors: Floats, groups: int) -> Floats:
    """The sum of the `vectors` in each group."""
    columns = [np.bincount(group, column, groups) for column in vectors.T]
    return np.array(columns, float).reshape(-1, groups).T


def k_means(vectors: Floats, clusters: int) -> Floats:
    """The unit centroids of the best of several runs. `vectors` are unit vectors too."""
    runs = [_k_means(vectors, clusters, np.random.default_rng(seed)) for seed in range(_RESTARTS)]
    return max(runs, key=lambda centroids: (vectors @ centroids.T).max(1).sum().round(6))


def _k_means(vectors: Floats, clusters: int, random: np.random.Generator) -> Floats:
    """Starts by greedy k-means++: of a few documents far from all centroids, take the best."""
    chosen, distance = list[int](), np.ones(len(vectors))
    while len(chosen) < clusters and distance.sum() > 1e-6:
        tried = random.choice(len(vectors), 5, p=distance / distance.sum())
        after = np.minimum(distance, (1 - vectors[tried] @ vectors.T).clip(min=0))
        best = after.sum(1).round(6).argmin()
        chosen, distance = [*chosen, tried[best]], after[best]
    centroids, members = vectors[chosen], np.zeros(0, int)
    for _ in range(_MAX_ITERATIONS):
        if np.array_equal(members, members := (vectors @ centroids.T).argmax(1)):
            break
        centroids = unit(np.eye(len(chosen))[members].T @ vectors)
    return centroids
