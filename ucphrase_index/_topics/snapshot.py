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
_TYPES: tuple[DTypeLike, ...] = (COLUMNS, "<u8", "<i4", "<u8", "<i4")
_OF_STATISTICS: tuple[DTypeLike, ...] = ("<u8", "<u4")
_NOTHING = Statistics(0, np.zeros(0, np.uint64), np.zeros(0, np.uint32))


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Its statistics and terms are those of the main model's language.

    During the first pass it has only boilerplate and languages, and for schema 1 only statistics.
    """

    statistics: Statistics | None = None
    terms: Terms = field(default_factory=Terms)
    boilerplate: Boilerplate = field(default_factory=Boilerplate)
    languages: Mapping[str, float] = field(default_factory=dict)  # Shares, the largest first.
    others: Mapping[str, "Snapshot"] = field(default_factory=dict)  # By language.
    unread: int = 0  # The documents that were counted, and whose language has no model.
    format: int = FORMAT  # Of the stored terms that it was read from.

    def of(self, language: str) -> "Snapshot":
        """For another language than the main one."""
        own = self.others.get(language) or Snapshot(self.statistics and _NOTHING)
        return replace(own, boilerplate=self.boilerplate)

    def with_terms(
        self, language: str | None, terms: Sequence[Term], spellings: Spellings
    ) -> "Snapshot":
        """With more terms in a `language`, or with None in the main one."""
        if language is None:
            return replace(self, terms=self.terms.with_terms(terms, spellings))
        own = self.others.get(language, Snapshot(_NOTHING)).with_terms(None, terms, spellings)
        return replace(self, others={**self.others, language: own})

    @property
    def parts(self) -> tuple["Snapshot", ...]:
        return self, *self.others.values()

    @property
    def documents(self) -> int:
        """How many were counted, in all languages."""
        return self.unread + sum(own.statistics.documents for own in self.parts if own.statistics)

    @cached_property
    def weights(self) -> dict[str, float]:
        """Of every language's topics, by their stored keys."""
        pairs = [(closed(key), w) for own in self.parts for key, w in own.terms.weights.items()]
        return dict(sorted(pairs, key=lambda pair: pair[1]))

    def counts(self, key: str) -> bool:
        """Whether every use of the stored `key` is listed in `phrases`."""
        return any(own.terms.counts(key) for own in self.parts)

    def terms_to_bytes(self) -> bytes:
        """A line with the format, and compressed: a line of JSON, and then the arrays.

        The main language's statistics are stored apart, as the first release stored them.
        """
        arrays, others = list(_arrays(self.terms)), {}
        for code, own in self.others.items():
            assert own.statistics
            counted = own.statistics.hashes, own.statistics.counts
            arrays += [*_arrays(own.terms), *map(np.ndarray.astype, counted, _OF_STATISTICS)]
            others[code] = _names(own.terms) | {"documents": own.statistics.documents}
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
            columns, *arrays = map(array, _TYPES)
            lookups = Lookup(*arrays[:2]), Lookup(*arrays[2:])
            variants, acronyms = names.get("variants", {}), names.get("acronyms", {})
            return Terms(names["keys"], columns, *lookups, variants, acronyms)

        main, others = table(head), {}
        for code, own in head.get("others", {}).items():
            found = table(own)
            others[code] = cls(Statistics(own["documents"], *map(array, _OF_STATISTICS)), found)
        boilerplate = Boilerplate(head["sentences"], head["endings"])
        languages, unread = head.get("languages", {}), head.get("unread", 0)
        return cls(statistics, main, boilerplate, languages, others, unread, int(version))


def _names(terms: Terms) -> dict[str, Any]:
    return {"keys": terms.keys, "variants": terms.variants, "acronyms": terms.acronyms}


def _arrays(terms: Terms) -> Iterator[NDArray[Any]]:
    return map(np.ndarray.astype, (terms.columns, *terms.forms, *terms.signatures), _TYPES)
