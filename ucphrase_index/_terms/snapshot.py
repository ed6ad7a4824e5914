"""All that the first pass learns of a collection, and the bytes that its terms are stored as."""

import zlib
from dataclasses import asdict, dataclass, field

import numpy as np
from numpy.typing import DTypeLike

from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import StoreError
from ucphrase_index._phrases.statistics import Statistics
from ucphrase_index._terms.matching import Lookup
from ucphrase_index._terms.table import COLUMNS, Terms
from ucphrase_index._text.boilerplate import Boilerplate

FORMAT = 1
_TYPES: tuple[DTypeLike, ...] = (COLUMNS, "<u8", "<i4", "<u8", "<i4")


@dataclass(frozen=True, eq=False)
class Snapshot:
    """During the first pass it has only boilerplate. For schema 1 it has only statistics."""

    statistics: Statistics | None = None
    terms: Terms = field(default_factory=Terms)
    boilerplate: Boilerplate = field(default_factory=Boilerplate)

    def terms_to_bytes(self) -> bytes:
        """A line with the format, and compressed: a line of JSON, and then the arrays."""
        arrays = (self.terms.columns, *self.terms.forms, *self.terms.signatures)
        head = {"keys": self.terms.keys, "sizes": list(map(len, arrays))} | asdict(self.boilerplate)
        body = b"".join(a.astype(kind).tobytes() for a, kind in zip(arrays, _TYPES, strict=True))
        return b"%d\n" % FORMAT + zlib.compress(jsonio.dumps(head) + b"\n" + body, 1)

    @classmethod
    def from_bytes(cls, terms: bytes, statistics: Statistics | None = None) -> "Snapshot":
        version, _, packed = terms.partition(b"\n")
        if int(version) > FORMAT:
            raise StoreError("These terms are from a newer release. Upgrade ucphrase-index.")
        line, _, body = zlib.decompress(packed).partition(b"\n")
        head, arrays, offset = jsonio.loads(line), [], 0
        for size, kind in zip(head["sizes"], _TYPES, strict=True):
            arrays.append(np.frombuffer(body, kind, size, offset).copy())
            offset += arrays[-1].nbytes
        table = Terms(head["keys"], arrays[0], Lookup(*arrays[1:3]), Lookup(*arrays[3:]))
        return cls(statistics, table, Boilerplate(head["sentences"], head["endings"]))
