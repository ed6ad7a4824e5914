"""What text of any field is like. A phrase is common only if it is common in most fields."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from wordfreq import get_frequency_dict

from scripts import build_usage
from scripts.shipped.text import Field
from ucphrase_index._analysis.fields import as_texts
from ucphrase_index._analysis.folding import fold
from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._base.parallel import batches
from ucphrase_index._phrases.statistics import Statistics, hashes_of
from ucphrase_index._pipeline.enricher import Enricher
from ucphrase_index._ranking.network import FLOOR, General, Table

_WORDS = 90_000
_LEAST_FIELDS = 2
_SCALE = 100_000
_PASSAGE = 160  # Words.


def general_tables(
    data: Path, fields: Sequence[Field], enricher: Enricher
) -> tuple[General, Statistics]:
    """The ranker's tables, and the same shares by key for the plain TF-IDF ranker."""
    by_hash, by_key = [], []
    for documents in fields:
        found = [
            enricher.candidates([as_texts(*texts) for texts in batch])
            for batch in batches(documents, 200)
        ]
        passages = sum(text.count(" ") + 1 for texts in documents for text in texts) / _PASSAGE
        by_hash.append((np.concatenate([features.hashes for features, _ in found]), passages))
        by_key.append((hashes_of([key for _, keys in found for key in keys]), passages))
    hashes, shares = _geometric_means(by_hash)
    keys, key_shares = _geometric_means(by_key)
    return (
        General(Table.summed(hashes, shares[:, None]), _words(data, enricher.spellings)),
        Statistics(_SCALE, keys, np.ceil(key_shares * _SCALE).astype(np.uint32)),
    )


def _geometric_means(fields: Sequence[tuple[np.ndarray, float]]) -> tuple[np.ndarray, np.ndarray]:
    counted = [np.unique(hashes, return_counts=True) for hashes, _ in fields]
    hashes, rows, held = np.unique(
        np.concatenate([own for own, _ in counted]), return_inverse=True, return_counts=True
    )
    logs = [np.log1p(n / size / FLOOR) for (_, n), (_, size) in zip(counted, fields, strict=True)]
    shares = FLOOR * np.expm1(np.bincount(rows, np.concatenate(logs)) / len(fields))
    return hashes[held >= _LEAST_FIELDS], shares[held >= _LEAST_FIELDS]


def _words(data: Path, spellings: Spellings) -> Table:
    frequencies: dict[str, float] = {}
    for word, frequency in get_frequency_dict("en", "large").items():
        signature = spellings.signature(spellings.lexicon.key(fold(word)))
        if len(frequencies) < _WORDS or signature in frequencies:
            frequencies[signature] = frequencies.get(signature, 0) + frequency
    usage = build_usage.build(data, scored=False)
    rows = [(9 + np.log10(own), *usage.get(word, (0, 0))) for word, own in frequencies.items()]
    return Table.summed(hashes_of(list(frequencies)), np.array(rows))
