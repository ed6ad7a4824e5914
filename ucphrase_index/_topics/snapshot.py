"""All that the first pass learns of a collection, and the bytes that its terms are stored as."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ucphrase_index._analysis.boilerplate import Boilerplate
from ucphrase_index._analysis.segmenting import closed
from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import StoreError
from ucphrase_index._phrases.statistics import Statistics
from ucphrase_index._topics.matching import Lookup
from ucphrase_index._topics.table import COLUMNS, Term, Terms

FORMAT = 3  # Version 2 added the other languages, and 3 each term's variants and acronym.
_TERM_DTYPES: tuple[DTypeLike, ...] = (COLUMNS, "<u8", "<i4", "<u8", "<i4")
_STATISTICS_DTYPES: tuple[DTypeLike, ...] = ("<u8", "<u4")
_NO_STATISTICS = Statistics(0, np.zeros(0, np.uint64), np.zeros(0, np.uint32))


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What the first pass learnt. `statistics` and `terms` are for the main model's language.

    During the first pass a snapshot has only boilerplate and languages. For schema 1 it has only
    statistics.
    """

    statistics: Statistics | None = None
    terms: Terms = field(default_factory=Terms)
    boilerplate: Boilerplate = field(default_factory=Boilerplate)
    languages: Mapping[str, float] = field(default_factory=dict)  # Shares, the largest first.
    others: Mapping[str, "Snapshot"] = field(default_factory=dict)  # By language.
    unread: int = 0  # The documents that were counted, and whose language has no model.
    format: int = FORMAT  # The format version of the stored terms that were read.

    def of(self, language: str) -> "Snapshot":
        """Returns the snapshot for a language other than the main one."""
        part = self.others.get(language) or Snapshot(self.statistics and _NO_STATISTICS)
        return replace(part, boilerplate=self.boilerplate)

    def with_terms(
        self, language: str | None, terms: Sequence[Term], spellings: Spellings
    ) -> "Snapshot":
        """Returns a copy with `terms` added to `language`. None means the main language."""
        if language is None:
            return replace(self, terms=self.terms.with_terms(terms, spellings))
        part = self.others.get(language, Snapshot(_NO_STATISTICS)).with_terms(
            None, terms, spellings
        )
        return replace(self, others={**self.others, language: part})

    @property
    def parts(self) -> tuple["Snapshot", ...]:
        return self, *self.others.values()

    @property
    def documents(self) -> int:
        """The number of documents that were counted, in all languages."""
        return self.unread + sum(
            part.statistics.documents for part in self.parts if part.statistics
        )

    @cached_property
    def weights(self) -> dict[str, float]:
        """The weights of every language's topics, by their stored keys."""
        pairs = [(closed(key), w) for part in self.parts for key, w in part.terms.weights.items()]
        return dict(sorted(pairs, key=lambda pair: pair[1]))

    def counts(self, key: str) -> bool:
        """Whether every use of the stored `key` is listed in `phrases`."""
        return any(part.terms.counts(key) for part in self.parts)

    def terms_to_bytes(self) -> bytes:
        """Returns a line with the format version, then a line of JSON and the arrays, compressed.

        The main language's statistics are stored separately, as the first release stored them.
        """
        arrays, others = list(_arrays(self.terms)), {}
        for code, part in self.others.items():
            assert part.statistics
            counted = part.statistics.hashes, part.statistics.counts
            arrays += [*_arrays(part.terms), *map(np.ndarray.astype, counted, _STATISTICS_DTYPES)]
            others[code] = _names(part.terms) | {"documents": part.statistics.documents}
        head = _names(self.terms) | {"sizes": list(map(len, arrays))} | asdict(self.boilerplate)
        head |= {"languages": self.languages, "others": others, "unread": self.unread}
        body = b"".join(array.tobytes() for array in arrays)
        return b"%d\n" % self.format + zlib.compress(jsonio.dumps(head) + b"\n" + body, 1)

    @classmethod
    def from_bytes(cls, terms: bytes, statistics: Statistics | None = None) -> "Snapshot":
        version, _, packed = terms.partition(b"\n")
        if int(version) > FORMAT:
            raise StoreError("These terms are from a newer release. Upgrade ucphrase-index.")
        line, _, body = zlib.decompress(packed).partition(b"\n")
        head, offset = jsonio.loads(line), 0
        sizes = iter(head["sizes"])

        def array(kind: DTypeLike) -> NDArray[Any]:
            nonlocal offset
            found = np.frombuffer(body, kind, next(sizes), offset).copy()
            offset += found.nbytes
            return found

        def table(names: dict[str, Any]) -> Terms:
            columns, *arrays = map(array, _TERM_DTYPES)
            lookups = Lookup(*arrays[:2]), Lookup(*arrays[2:])
            variants, acronyms = names.get("variants", {}), names.get("acronyms", {})
            return Terms(names["keys"], columns, *lookups, variants, acronyms)

        main, others = table(head), {}
        for code, entry in head.get("others", {}).items():
            found = table(entry)
            others[code] = cls(
                Statistics(entry["documents"], *map(array, _STATISTICS_DTYPES)), found
            )
        boilerplate = Boilerplate(head["sentences"], head["endings"])
        languages, unread = head.get("languages", {}), head.get("unread", 0)
        return cls(statistics, main, boilerplate, languages, others, unread, int(version))


def _names(terms: Terms) -> dict[str, Any]:
    return {"keys": terms.keys, "variants": terms.variants, "acronyms": terms.acronyms}


def _arrays(terms: Terms) -> Iterator[NDArray[Any]]:
    return map(np.ndarray.astype, (terms.columns, *terms.forms, *terms.signatures), _TERM_DTYPES)
