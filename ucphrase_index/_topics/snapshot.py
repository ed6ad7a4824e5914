"""All that the first pass learns of a collection, and the bytes that its terms are stored as."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ucphrase_index._analysis.boilerplate import Boilerplate
from ucphrase_index._analysis.segmenting import closed
from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import StoreError
from ucphrase_index._phrases.statistics import Statistics
from ucphrase_index._topics.areas import Areas, LearntArea
from ucphrase_index._topics.matching import Lookup
from ucphrase_index._topics.table import COLUMNS, Terms
from ucphrase_index._topics.verdicts import Verdict

FORMAT = 3  # Version 2 added the other languages, and 3 the variants, the tree and the areas.
_TERM_DTYPES: tuple[DTypeLike, ...] = (COLUMNS, "<u8", "<i4", "<u8", "<i4", "<u8", "<i2")
_OLD_COLUMNS = np.dtype(COLUMNS.descr[:6])  # Those of versions 1 and 2.
_STATISTICS_DTYPES: tuple[DTypeLike, ...] = ("<u8", "<u4")
_NO_STATISTICS = Statistics(0, np.zeros(0, np.uint64), np.zeros(0, np.uint32))


class Baseline(NamedTuple):
    """A sample of the documents that a scheme was learnt from, to tell how far they have moved."""

    documents: int = 0  # How many there were.
    share: float = 1.0  # The share of them that is sampled, by a hash of their ids.
    texts: Sequence[int] = ()  # A short hash of each sampled document's text.


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What was learnt. `statistics`, `terms` and `areas` are for the main model's language.

    During the first pass a snapshot has only boilerplate and languages. No curation shapes its
    terms or areas.
    """

    statistics: Statistics | None = None
    terms: Terms = field(default_factory=Terms)
    boilerplate: Boilerplate = field(default_factory=Boilerplate)
    languages: Mapping[str, float] = field(default_factory=dict)  # Shares, the largest first.
    others: Mapping[str, "Snapshot"] = field(default_factory=dict)  # By language.
    unread: int = 0  # The documents that were counted, and whose language has no model.
    format: int = FORMAT  # The format version of the stored terms that were read.
    areas: Areas = field(default_factory=Areas)
    baseline: Baseline = field(default_factory=Baseline)

    def of(self, language: str) -> "Snapshot":
        """Returns the snapshot for a language other than the main one."""
        part = self.others.get(language) or Snapshot(self.statistics and _NO_STATISTICS)
        return replace(part, boilerplate=self.boilerplate)

    def with_terms(self, language: str | None, terms: Terms) -> "Snapshot":
        """Returns a copy in which `language` has `terms`. None means the main language."""
        if language is None:
            return replace(self, terms=terms)
        part = replace(self.others.get(language, Snapshot(_NO_STATISTICS)), terms=terms)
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

    @property
    def area_keys(self) -> set[str]:
        return {area.key for part in self.parts for area in part.areas.areas}

    def terms_to_bytes(self) -> bytes:
        """Returns a line with the format version, then a line of JSON and the arrays, compressed.

        The main language's statistics are stored separately, as the first release stored them.
        """
        arrays, others = list(_arrays(self)), {}
        for code, part in self.others.items():
            assert part.statistics
            counted = part.statistics.hashes, part.statistics.counts
            arrays += [*_arrays(part), *map(np.ndarray.astype, counted, _STATISTICS_DTYPES)]
            others[code] = _names(part) | {"documents": part.statistics.documents}
        head = _names(self) | {"sizes": list(map(len, arrays))} | asdict(self.boilerplate)
        head |= {"languages": self.languages, "others": others, "unread": self.unread}
        head["baseline"] = list(self.baseline)
        body = b"".join(array.tobytes() for array in arrays)
        return b"%d\n" % FORMAT + zlib.compress(jsonio.dumps(head) + b"\n" + body, 1)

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

        def scheme(names: dict[str, Any]) -> Snapshot:
            if int(version) < FORMAT:
                columns = _widened(array(_OLD_COLUMNS))
                arrays = [*map(array, _TERM_DTYPES[1:5]), Areas().hashes, Areas().loadings]
            else:
                columns, *arrays = map(array, _TERM_DTYPES)
            lookups = Lookup(*arrays[:2]), Lookup(*arrays[2:4])
            variants, acronyms = names.get("variants", {}), names.get("acronyms", {})
            areas = list(map(LearntArea._make, names.get("areas", ())))
            return cls(
                terms=Terms(names["keys"], columns, *lookups, variants, acronyms),
                areas=Areas(areas, arrays[4], arrays[5].reshape(len(arrays[4]), len(areas))),
            )

        main, others = scheme(head), {}
        for code, entry in head.get("others", {}).items():
            part = scheme(entry)
            counted = Statistics(entry["documents"], *map(array, _STATISTICS_DTYPES))
            others[code] = replace(part, statistics=counted)
        return replace(
            main,
            statistics=statistics,
            boilerplate=Boilerplate(head["sentences"], head["endings"]),
            languages=head.get("languages", {}),
            others=others,
            unread=head.get("unread", 0),
            format=int(version),
            baseline=Baseline(*head.get("baseline", ())),
        )


def _widened(old: NDArray[Any]) -> NDArray[Any]:
    """An earlier version's columns as today's, with no document counts and no broader topics."""
    columns = np.zeros(len(old), COLUMNS)
    columns[list(_OLD_COLUMNS.names or ())] = old
    columns["broader"] = np.arange(len(old))
    columns["verdict"] = np.where(old["weight"] > 0, old["is_minor"], Verdict.IN_PASSING)
    return columns


def _names(part: Snapshot) -> dict[str, Any]:
    terms, areas = part.terms, list(map(list, part.areas.areas))
    return {
        "keys": terms.keys,
        "variants": terms.variants,
        "acronyms": terms.acronyms,
        "areas": areas,
    }


def _arrays(part: Snapshot) -> Iterator[NDArray[Any]]:
    terms, areas = part.terms, part.areas
    arrays = terms.columns, *terms.forms, *terms.signatures, areas.hashes, areas.loadings.ravel()
    return map(np.ndarray.astype, arrays, _TERM_DTYPES)
