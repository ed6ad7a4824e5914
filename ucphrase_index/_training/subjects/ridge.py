"""Fits the classifier by ridge regression, and keeps each heading's strongest weights."""

import warnings

import numpy as np
import torch

from ucphrase_index._base.arrays import Ints
from ucphrase_index._subjects.classifier import Classifier, Vectors

_PENALTY = 0.6
_MIN_DOCUMENTS = 2  # A feature must be in this many documents.
_WEIGHTS_PER_HEADING = 400
# Memory grows with the square of the documents in one regression, so more are fitted in parts,
# whose weights are averaged.
_MAX_DOCUMENTS = 6000
_HEADINGS_PER_STEP = 128


def fit_classifier(counted: Vectors, given: Ints, size: int) -> Classifier:
    """Each row of `given` has the number of one of `size` documents, and a heading's hash."""
    features, documents = np.unique(counted.feature, return_counts=True)
    is_kept = documents >= _MIN_DOCUMENTS
    features, documents = features[is_kept], documents[is_kept]
    names, columns = np.unique(given[:, 1], return_inverse=True)
    idf = np.log((1 + size) / documents).astype(np.float32)
    empty = np.zeros(0, np.int32)
    blank = Classifier(features, idf, np.zeros(len(features) + 1, np.int64), empty, idf[:0], names)
    if not len(features):
        return blank
    vectors, parts = blank.vectors(counted), -(-size // _MAX_DOCUMENTS)
    matrices = [_matrix(vectors, part, parts, size, len(features)) for part in range(parts)]
    with warnings.catch_warnings(action="ignore"):  # PyTorch calls its sparse matrices beta.
        inverses = [_inverse_kernel(matrix) for matrix in matrices]
        transposed = [matrix.t().to_sparse_csr() for matrix in matrices]
    # A weight matters in proportion to the documents that it would change.
    reach, found = torch.from_numpy(np.sqrt(documents)).float(), []
    for start in range(0, len(names), _HEADINGS_PER_STEP):
        targets = torch.zeros(size, min(_HEADINGS_PER_STEP, len(names) - start))
        rows = (start <= columns) & (columns < start + _HEADINGS_PER_STEP)
        targets[given[rows, 0].astype(np.int64), columns[rows] - start] = 1
        weights = (
            torch.stack([transposed[n] @ (inverses[n] @ targets[n::parts]) for n in range(parts)])
            .mean(0)
            .T
        )
        strongest = (weights.abs() * reach).topk(min(_WEIGHTS_PER_HEADING, len(features))).indices
        headings = start + torch.arange(len(weights))[:, None].expand_as(strongest)
        found.append(
            [x.ravel().numpy() for x in (strongest, headings, weights.gather(1, strongest))]
        )
    feature, heading, weight = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(feature, kind="stable")
    return blank._replace(
        bounds=np.searchsorted(feature[order], np.arange(len(features) + 1)),
        headings=heading[order].astype(np.int32),
        weights=weight[order].astype(np.float16),
    )


def _matrix(vectors: Vectors, part: int, parts: int, size: int, width: int) -> torch.Tensor:
    """The sparse matrix of every `parts`th document, from the `part`th."""
    document, feature, value = (column[vectors.document % parts == part] for column in vectors)
    places, shape = np.stack([document // parts, feature]), (len(range(part, size, parts)), width)
    return torch.sparse_coo_tensor(
        torch.from_numpy(places), torch.from_numpy(value).float(), shape, check_invariants=False
    ).coalesce()


def _inverse_kernel(matrix: torch.Tensor) -> torch.Tensor:
    """The inverse of the documents' similarities, with the penalty on their diagonal."""
    kernel = torch.sparse.mm(matrix, matrix.t()).to_dense() + _PENALTY * torch.eye(len(matrix))
    return torch.cholesky_inverse(torch.linalg.cholesky(kernel))
