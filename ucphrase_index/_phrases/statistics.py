"""Document frequencies, kept by the hash of each key so that they stay small."""

import struct
import tempfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xxhash

from ucphrase_index._base.arrays import Floats, Ints, places_in
from ucphrase_index._base.errors import StoreError

FORMAT = 1  # The version of the stored bytes.
MAX_KEYS = 1_000_000  # The most keys that statistics hold. The rarest are dropped first.
_HEADER = struct.Struct("<IQI")  # The format, the number of documents and the number of keys.
_MAX_BUFFERED_HASHES = 500_000  # More hashes than this are spilled to disk.
_PARTITION_BITS = 8  # The top bits of a hash choose its spill file, so each file is counted alone.
_MIXED_DOCUMENTS = 100_000  # Mixed statistics give their shares as counts out of this many.


def hashes_of(keys: Sequence[str]) -> Ints:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, map(str.encode, keys)), np.uint64, len(keys))


@dataclass(frozen=True)
class Statistics:
    """How many of `documents` hold each key. An unlisted key is taken to be in one at most."""

    documents: int
    hashes: Ints  # Sorted.
    counts: Ints

    def frequencies(self, hashes: Ints) -> Floats:
        """The number of documents for each hash, or zero if it is not listed."""
        if not len(self.hashes):
            return np.zeros(len(hashes))
        places = places_in(self.hashes, hashes)
        return np.where(self.hashes[places] == hashes, self.counts[places], 0.0)

    def within(self, other: "Statistics") -> "Statistics":
        """A copy with each count capped at that of `other`, and without the keys that it lacks."""
        counts = np.minimum(self.counts, other.frequencies(self.hashes)).astype(np.uint32)
        documents = min(self.documents, other.documents)
        return Statistics(documents, self.hashes[counts > 0], counts[counts > 0])

    def to_bytes(self) -> bytes:
        body = self.hashes.astype("<u8").tobytes() + self.counts.astype("<u4").tobytes()
        return _HEADER.pack(FORMAT, self.documents, len(self.hashes)) + zlib.compress(body, 1)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Statistics":
        version, documents, size = _HEADER.unpack_from(data)
        if version > FORMAT:
            raise StoreError("These statistics are from a newer release. Upgrade ucphrase-index.")
        body = zlib.decompress(data[_HEADER.size :])
        hashes = np.frombuffer(body, "<u8", size)
        counts = np.frombuffer(body, "<u4", size, 8 * size)
        return cls(documents, hashes, counts)


def mixed(parts: Sequence[Statistics], most: int) -> Statistics:
    """The mean of each key's share in several corpora, for the `most` commonest keys."""
    hashes = np.unique(np.concatenate([part.hashes for part in parts]))
    shares = np.mean([part.frequencies(hashes) / max(1, part.documents) for part in parts], 0)
    kept = np.sort(np.argsort(-shares, kind="stable")[:most])
    return Statistics(
        _MIXED_DOCUMENTS, hashes[kept], np.ceil(shares[kept] * _MIXED_DOCUMENTS).astype(np.uint32)
    )


class StatisticsCounter:
    """Counts document frequencies in bounded memory, by spilling hashes to temporary files."""

    def __init__(self) -> None:
        self.documents = 0
        self._buffer: list[Ints] = [np.zeros(0, np.uint64)]
        self._buffered = 0
        self._folder = tempfile.TemporaryDirectory(prefix="ucphrase-")

    def add(self, documents: int, hashes: Ints) -> None:
        """Count a number of documents. `hashes` has one entry for each key of each document."""
        self.documents += documents
        self._buffer.append(hashes)
        self._buffered += len(hashes)
        if self._buffered > _MAX_BUFFERED_HASHES:
            self._spill()

    def finish(self, most: int = MAX_KEYS) -> Statistics:
        """The `most` commonest of the keys that two or more documents hold."""
        self._spill()
        hashes, counts, min_count = np.zeros(0, np.uint64), np.zeros(0, np.int64), 2
        with self._folder:
            for path in sorted(Path(self._folder.name).iterdir()):
                found, times = np.unique(np.fromfile(path, np.uint64), return_counts=True)
                hashes = np.append(hashes, found[times >= min_count])
                counts = np.append(counts, times[times >= min_count])
                if len(counts) > most:
                    min_count = int(np.partition(counts, -most - 1)[-most - 1]) + 1
                    hashes, counts = hashes[counts >= min_count], counts[counts >= min_count]
        return Statistics(self.documents, hashes, counts.astype(np.uint32))

    def _spill(self) -> None:
        hashes = np.sort(np.concatenate(self._buffer))
        edges = np.arange(1, 1 << _PARTITION_BITS, dtype=np.uint64) << np.uint64(
            64 - _PARTITION_BITS
        )
        for number, part in enumerate(np.split(hashes, np.searchsorted(hashes, edges))):
            if len(part):
                with Path(self._folder.name, f"{number:03}").open("ab") as file:
                    part.tofile(file)
        self._buffer, self._buffered = self._buffer[:1], 0
