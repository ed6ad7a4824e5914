"""A collection's terms, in arrays that are small to store and quick to load."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ucphrase_index._analysis.segmenting import closed
from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._base.arrays import Ints, Texts, text_array
from ucphrase_index._phrases.statistics import hashes_of
from ucphrase_index._topics.matching import Lookup, with_forms
from ucphrase_index._topics.verdicts import Verdict

MAX_TERMS = 40_000
# The stored terms are packed in this order and with these types. The names are not stored.
COLUMNS = np.dtype(
    [
        ("share", "<f4"),
        ("weight", "<f4"),
        ("prior", "<f4"),
        ("is_minor", "?"),
        ("credits", "<i4"),
        ("is_counted", "?"),
        ("documents", "<u4"),
        ("titles", "<u4"),
        ("verdict", "u1"),
        ("broader", "<i4"),
    ]
)
_LINKS = ("credits", "broader")  # The columns that hold another term's number, or the term's own.


class Term(NamedTuple):
    keys: Sequence[str]  # The variants. Documents store the term under the first.
    share: float = 0  # The share of the documents that use the term.
    weight: float = 0  # The term's weight as a topic, or zero if it is not a topic.
    prior: float = 0  # Multiplies the term's strength in a document, to give its score there.
    is_minor: bool = False  # Often mentioned in passing, so a topic only where it is stressed.
    credits: str = ""  # The key of the topic that its uses count towards: "baking" for "baked".
    is_counted: bool = True  # Whether `phrases` lists every use. False for filler and verbs.
    documents: int = 0  # How many of the sample's documents used the term when it was judged.
    titles: int = 0  # How many of those had it in their title.
    verdict: int = Verdict.RARE
    broader: str = ""  # The key of the topic's parent. A topic that has none has its own key.
    acronym: str = ""  # The member of `keys` that documents define as short for another.


@dataclass(frozen=True, eq=False)
class Terms:
    keys: Sequence[str] = ()
    columns: NDArray[Any] = field(default_factory=lambda: np.zeros(0, COLUMNS))
    forms: Lookup = field(default_factory=lambda: Lookup.of({}))  # By their rows of tokens.
    signatures: Lookup = field(default_factory=lambda: Lookup.of({}))
    variants: Mapping[str, Sequence[str]] = field(default_factory=dict)  # All but the first.
    acronyms: Mapping[str, str] = field(default_factory=dict)  # By key, where a term has one.

    def __iter__(self) -> Iterator[Term]:
        return map(self._term, self.keys, self.columns.tolist())

    def __getitem__(self, number: int) -> Term:
        return self._term(self.keys[number], self.columns[number].tolist())

    def _term(self, key: str, row: Sequence[Any]) -> Term:
        variants, acronym = [key, *self.variants.get(key, ())], self.acronyms.get(key, "")
        credits, broader = self.keys[row[4]], self.keys[row[9]]
        return Term._make((variants, *row[:4], credits, *row[5:9], broader, acronym))

    def __len__(self) -> int:
        return len(self.keys)

    def numbers(self, keys: Sequence[str], spellings: Spellings) -> Ints:
        """Returns the number of the term that each key is a variant of, or a negative number."""
        return self.signatures.find(hashes_of(spellings.signatures(keys)))

    def counts(self, key: str) -> bool:
        """Whether every use of the stored `key` is listed in `phrases`."""
        return key in self._counted_keys

    @cached_property
    def _counted_keys(self) -> set[str]:
        return {closed(key) for n, key in enumerate(self.keys) if self.columns["is_counted"][n]}

    @cached_property
    def key_array(self) -> Texts:
        return text_array(self.keys)

    @cached_property
    def key_hashes(self) -> Ints:
        return hashes_of(self.keys)

    @cached_property
    def weights(self) -> dict[str, float]:
        """The topics' weights, by key."""
        topics = np.flatnonzero(weights := self.columns["weight"]).tolist()
        return {self.keys[number]: float(weights[number]) for number in topics}

    @cached_property
    def lineages(self) -> dict[str, tuple[str, ...]]:
        """For each topic that has a broader one: its key, its parent's, its grandparent's..."""
        parents, lineages = self.columns["broader"].tolist(), {}
        for number in np.flatnonzero(self.columns["broader"] != np.arange(len(self))).tolist():
            line = [number]
            while parents[line[-1]] not in line:
                line.append(parents[line[-1]])
            lineages[self.keys[number]] = tuple(self.keys[n] for n in line)
        return lineages

    def with_terms(self, terms: Sequence[Term], spellings: Spellings) -> "Terms":
        """Returns a copy with `terms` added. A known term is replaced, but keeps its key."""
        keys = list(self.keys)
        numbers = self.numbers([term.keys[0] for term in terms], spellings).tolist()
        for position, term in enumerate(terms):
            if numbers[position] < 0:
                numbers[position] = len(keys)
                keys.append(term.keys[0])
        variants = [key for term in terms for key in term.keys]
        owners = [n for term, n in zip(terms, numbers, strict=True) for _ in term.keys]
        hashes = hashes_of(spellings.signatures(variants)).tolist()
        signatures = Lookup.of(self.signatures.to_dict() | dict(zip(hashes, owners, strict=True)))
        columns = np.concatenate([self.columns, np.zeros(len(keys) - len(self), COLUMNS)])
        for name in COLUMNS.names or ():
            values: Any = [getattr(term, name) for term in terms]
            if name in _LINKS:
                linked = signatures.find(hashes_of(spellings.signatures(values)))
                values = np.where(linked >= 0, linked, numbers)
            columns[name][numbers] = values
        spelt = list(map(spellings.forms, variants))
        owners = [n for key_forms, n in zip(spelt, owners, strict=True) for _ in key_forms]
        forms = with_forms(self.forms, [form for key_forms in spelt for form in key_forms], owners)
        others, acronyms = dict(self.variants), dict(self.acronyms)
        for term, key in zip(terms, map(keys.__getitem__, numbers), strict=True):
            if known := [k for k in dict.fromkeys((*others.get(key, ()), *term.keys)) if k != key]:
                others[key] = known
            if term.acronym:
                acronyms[key] = term.acronym
        return Terms(keys, columns, forms, signatures, others, acronyms)
