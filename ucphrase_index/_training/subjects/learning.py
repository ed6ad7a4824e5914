"""Counts how cataloguers used each heading, and fits the network that weighs a match."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._base.parallel import batches
from ucphrase_index._ranking.network import Table
from ucphrase_index._subjects.classifier import Vectors, term_frequencies
from ucphrase_index._subjects.documents import AnalysedDocument
from ucphrase_index._subjects.features import extract_features
from ucphrase_index._subjects.model import Cues, SubjectModel, cues_of
from ucphrase_index._subjects.stems import Stems
from ucphrase_index._subjects.thesaurus import Thesaurus
from ucphrase_index._training.subjects.ridge import fit_classifier

_FOLDS = 10
_BATCH_DOCUMENTS = 200
_MIN_COOCCURRENCES = 2  # A cue and a heading must share this many documents.
_SMOOTHING_DOCUMENTS = 4  # Added to a cue's document count, so that a rare cue counts for less.
_MIN_CUE_SHARE = 0.08  # The smoothed share of a cue's documents that must have the heading.
_HIDDEN_UNITS = 16
_STEPS = 600
_BATCH_SIZE = 2048
_LEARNING_RATE = 1e-2
_WEIGHT_DECAY = 0.1


class Catalogued(NamedTuple):
    document: AnalysedDocument
    headings: Ints  # The headings' numbers in the thesaurus.


class _Counted(NamedTuple):
    """The counts from some documents. `_tables` sums several of these."""

    counts: Table
    cues: Ints  # Each cue, repeated for each document that has it.
    together: Ints  # Likewise each pair of a cue and a heading, as `cue << 24 | heading`.
    vectors: Vectors
    given: Ints  # Each pair of a document and one of its headings.
    size: int


class Rows(NamedTuple):
    """What the network learns from: a row for each pair of a document and a possible heading."""

    pairs: Ints  # Sorted. The document is its position among all the examples.
    inputs: Floats
    is_given: Bools


def out_of_fold_rows(
    thesaurus: Thesaurus, stems: Stems, examples: Sequence[Catalogued]
) -> tuple[Rows, SubjectModel]:
    """The rows of all documents, and a model that has all their counts but no network yet.

    A document's inputs use only the other folds' counts, because the counts will not include a new
    document either.
    """
    folds = [
        list(batches(range(n, len(examples), _FOLDS), _BATCH_DOCUMENTS)) for n in range(_FOLDS)
    ]
    counted = [
        [_count(thesaurus, stems, [examples[n] for n in part]) for part in fold] for fold in folds
    ]
    found = []
    for number, fold in enumerate(folds):
        others = [counts for n, parts in enumerate(counted) if n != number for counts in parts]
        model = _without_network(thesaurus, others)
        for part in fold:
            documents = [examples[n].document for n in part]
            words = stems.of_documents([document.tokens for document in documents])
            pairs, inputs = model.candidates(thesaurus, stems, documents, words)
            document, heading = np.divmod(pairs, len(thesaurus))
            found.append((np.array(part)[document] * len(thesaurus) + heading, inputs))
    pairs, inputs = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(pairs)
    pairs, inputs = pairs[order], inputs[order]
    rows = Rows(pairs, inputs, np.isin(pairs, given_pairs(thesaurus, examples)))
    return rows, _without_network(thesaurus, [counts for parts in counted for counts in parts])


def _without_network(thesaurus: Thesaurus, counted: Sequence[_Counted]) -> SubjectModel:
    firsts = np.cumsum([0, *(part.size for part in counted)]).tolist()
    placed = list(zip(counted, firsts, strict=False))
    shifted = (p.vectors._replace(document=p.vectors.document + first) for p, first in placed)
    vectors = Vectors(*map(np.concatenate, zip(*shifted, strict=True)))
    given = np.concatenate([part.given + first * len(thesaurus) for part, first in placed])
    document, heading = np.divmod(given, len(thesaurus))
    named = np.column_stack([document.astype(np.uint64), thesaurus.names[heading]])
    return SubjectModel(
        {}, *_tables(thesaurus, counted), fit_classifier(vectors, named, firsts[-1])
    )


def given_pairs(thesaurus: Thesaurus, examples: Sequence[Catalogued]) -> Ints:
    """Each pair of an example and one of its headings."""
    return np.concatenate(
        [n * len(thesaurus) + example.headings for n, example in enumerate(examples)]
    )


def _count(thesaurus: Thesaurus, stems: Stems, examples: Sequence[Catalogued]) -> _Counted:
    documents, given = [example.document for example in examples], given_pairs(thesaurus, examples)
    row = stems.of_documents([document.tokens for document in documents])
    features = extract_features(thesaurus, stems, documents, row, given)
    is_given, is_sure = np.isin(features.pairs, given), features.values["is_sure"] > 0
    is_loose = ~is_sure & (features.values["early"] > 0)
    columns = np.column_stack(
        [is_given, is_sure, is_loose, is_sure * is_given, is_loose * is_given]
    )
    owner, cues = cues_of(row)
    edges = np.searchsorted(owner, np.arange(len(examples) + 1))
    together = [
        (cues[low:high, None] << np.uint64(24) | example.headings.astype(np.uint64)).ravel()
        for example, low, high in zip(examples, edges, edges[1:], strict=False)
    ]
    counts = Table.summed(thesaurus.names[features.pairs % len(thesaurus)], columns.astype(float))
    return _Counted(
        counts, cues, np.concatenate(together), term_frequencies(row), given, len(examples)
    )


def _tables(thesaurus: Thesaurus, counted: Sequence[_Counted]) -> tuple[Table, Cues]:
    counts, cues, together, *_ = zip(*counted, strict=True)
    known, documents = np.unique(np.concatenate(cues), return_counts=True)
    pairs, both = np.unique(np.concatenate(together), return_counts=True)
    pairs, both = pairs[both >= _MIN_COOCCURRENCES], both[both >= _MIN_COOCCURRENCES]
    cue, heading = pairs >> np.uint64(24), pairs & np.uint64(2**24 - 1)
    # Half a document is discounted, as the first co-occurrence may be chance.
    shares = (both - 0.5) / (documents[np.searchsorted(known, cue)] + _SMOOTHING_DOCUMENTS)
    kept = shares >= _MIN_CUE_SHARE
    found = Cues(cue[kept], thesaurus.names[heading[kept]], shares[kept].astype(np.float16))
    return Table.plus(*counts), found


def fit_network(inputs: Floats, marks: Bools, seed: int) -> dict[str, Floats]:
    """The layers of a `SubjectModel`."""
    mean, spread = inputs.mean(0), inputs.std(0).clip(min=0.1)
    rows, wanted = (torch.from_numpy(array).float() for array in ((inputs - mean) / spread, marks))
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        hidden, output = nn.Linear(len(mean), _HIDDEN_UNITS), nn.Linear(_HIDDEN_UNITS, 1)
        direct = torch.zeros(len(mean), requires_grad=True)
        optimiser = torch.optim.AdamW(
            [
                {"params": [*hidden.parameters(), output.weight], "weight_decay": _WEIGHT_DECAY},
                {"params": [direct, output.bias], "weight_decay": 0},
            ]
        )
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, _LEARNING_RATE, total_steps=_STEPS
        )
        for _ in range(_STEPS):
            drawn = torch.randint(len(rows), (_BATCH_SIZE,))
            logits = output(hidden(rows[drawn]).relu())[:, 0] + rows[drawn] @ direct
            optimiser.zero_grad()
            loss = functional.binary_cross_entropy_with_logits(logits, wanted[drawn])
            torch.autograd.backward(loss)
            optimiser.step()
            schedule.step()
    # The scaling of the inputs is folded into the weights.
    weight, straight = (array.detach().numpy() / spread for array in (hidden.weight, direct))
    return {
        "hidden.weight": weight,
        "hidden.bias": hidden.bias.detach().numpy() - weight @ mean,
        "output.weight": output.weight.detach().numpy()[0],
        "output.bias": output.bias.detach().numpy() - straight @ mean,
        "direct.weight": straight,
    }
