"""The contract that every store keeps."""

import copy
import re
from collections.abc import Container, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from enum import Enum
from importlib.resources import files
from typing import Any, NamedTuple, Protocol

import xxhash

from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.results import Failure, is_enrichment

OWN_PREFIX = "ucphrase-"
# Query syntax that only a cluster's --query reads: a field, an operator or a minus.
OPERATORS = re.compile(r"\w:\S|\b(?:OR|AND|NOT)\b|(?<!\S)-\w")
# The parts of an enrichment that say nothing of its text, and so must not match a search.
BOOKKEEPING = ("language", "model", "recipe", "text_hash", "schema", "unsupported")
_DATE_TYPES = ("date", "date_nanos")
_PLAIN_NAME = re.compile(r"[^\sA-Z\\/*?\"<>|,#:_+.-][^\sA-Z\\/*?\"<>|,#:]{0,179}")


class Ref(NamedTuple):
    """One version of one document."""

    index_name: str
    id: str
    routing: str | None = None
    seq_no: int | None = None
    primary_term: int | None = None

    @property
    def identity(self) -> tuple[str, str, str | None]:
        """The same for every version of the document."""
        return self.index_name, self.id, self.routing

    def failure(self, reason: str) -> Failure:
        return Failure(index=self.index_name, id=self.id, routing=self.routing, reason=reason)


class Document(NamedTuple):
    ref: Ref
    source: dict[str, Any]
    date: str | None = None
    unindexed: frozenset[str] = frozenset()  # Those of `View.facets` in which it has no term.


# A caller that stops early closes it, which frees what a server holds for it.
Pages = Generator[list[Document], None, None]


class Status(Enum):
    DONE = "done"
    CHANGED = "changed"  # Someone else wrote to it since it was read.
    GONE = "gone"
    BLOCKED = "blocked"  # Its index has a write block.
    FAILED = "failed"


class Outcome(NamedTuple):
    status: Status
    reason: str = ""
    is_new: bool = False  # A whole document was written where there was none.


@dataclass(frozen=True)
class IndexInfo:
    """One concrete index."""

    name: str
    fields: Mapping[str, str]  # Each path that a document's source can hold, and its type.
    derived: frozenset[str] = frozenset()  # Searchable, but in no source: `title.keyword`.
    unreadable: str | None = None  # Why its text cannot be read back exactly.
    unwritable: str | None = None  # Why an update would fail or do harm.
    owner: Mapping[str, Any] | None = None  # Set on the indices that this package made.
    uuid: str = ""  # Empty where the platform hides it.
    shards: int = 1  # Zero where the platform hides it.
    default_pipeline: str | None = None
    blocked: str | None = None  # Why it takes no writes for now.
    needs_partial: str | None = None  # Why a document cannot be indexed again without harm.
    needs_sequence_guard: bool = False  # As a data stream does, which has no external versions.
    tombstone_seconds: float = 60  # How long it remembers the version of a deleted document.
    has_semantic_text: bool = False
    has_sequence_numbers: bool = True
    dynamic_objects: frozenset[str] = frozenset()  # The paths of those that map new fields.
    is_disabled: bool = False  # Its mapping indexes no field at all.
    uncountable: frozenset[str] = frozenset()  # Mapped, but disabled or without doc values.
    aliases: Mapping[str, Any] = field(default_factory=dict)  # Each one's filter, or None.
    # The mapping of each field that is named like a part of an enrichment's `BOOKKEEPING`.
    bookkeeping: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


class Guard(NamedTuple):
    """What a job knew when it read the documents that it now writes to."""

    indices: Sequence[IndexInfo] = ()
    fields: Sequence[str] = ()  # Those that its values were made from.


UNGUARDED = Guard()  # Only by the documents' own sequence numbers.


@dataclass(frozen=True)
class Dates:
    """A date field, and the days from `start` up to, but not including, `end`."""

    field: str
    start: str | None = None
    end: str | None = None
    # On a cluster, for a field that is not mapped as a date: each of its values, and its date.
    spellings: Mapping[Any, str] | None = None
    in_nanoseconds: bool = False  # Such a field refuses to be compared with a distant date.


class Timeline(NamedTuple):
    documents: dict[str, int]  # By period: the first so many characters of an ISO date.
    first: str | None


class Mentioning(NamedTuple):
    """Every document that may use one of `keys`, and perhaps more."""

    keys: tuple[str, ...]
    fields: tuple[str, ...]  # A document is found by their text...
    facet: str  # ...or by having the key here.

    def stems(self) -> Iterator[list[tuple[str, str]]]:
        """Each key's words, each with a beginning that its plural has too, or with none."""
        for key in self.keys:
            words = re.findall(r"[^\W_]+", key.replace("'s", ""))
            if words:
                yield [(word, word[: max(3, len(word) - 1)] * (len(word) > 2)) for word in words]


class Clause(NamedTuple):
    """Words that must stand in a row, in one of the `fields`."""

    text: str  # As it was typed, for a field that has an analyser of its own.
    words: tuple[tuple[str, ...], ...]  # For each place, the searched words that may fill it.
    is_prefix: bool = False  # The last need only begin a word.
    fields: tuple[str, ...] = ()  # With none, any field will do.
    with_patterns: tuple[str, ...] = ()  # Those in which a cluster can look past accents.
    is_alternative: bool = False  # It will do in place of the clause before it.
    is_excluded: bool = False


def choices_of(clauses: Sequence[Clause]) -> list[list[Clause]]:
    """A document must match one clause of each list, and no excluded clause."""
    choices: list[list[Clause]] = []
    for clause in (own for own in clauses if not own.is_excluded):
        if not (clause.is_alternative and choices):
            choices.append([])
        choices[-1].append(clause)
    return choices


@dataclass(frozen=True)
class Selection:
    """Which documents a scan returns."""

    index: str  # As the user named it: an index, alias, pattern or list.
    within: tuple[str, ...]  # The concrete indices behind it that were checked.
    query: str | None = None
    part: tuple[int, int] = (0, 1)  # This slice, from zero, and the number of slices.
    share: float = 1.0  # A scan returns only a sample of about this share.
    seed: int = 0
    since: tuple[str, float] | None = None  # A date field, and the earliest time in seconds.
    dates: Dates | None = None
    enriched: str | None = None  # Only those that have an enrichment in this field.
    scope: str | None = None  # A second query, which must match too.
    excluding: str | None = None  # A query that must not match.
    mentioning: Mentioning | None = None
    clauses: tuple[Clause, ...] = ()  # A search ranks by these.
    having: tuple[tuple[str, str | None], ...] = ()  # A facet's path, and a value or None for any.
    ids: tuple[str, ...] = ()

    def sample_of(self, documents: list[Document]) -> list[Document]:
        """A hash of the id decides, so every store draws the same documents."""
        if self.share >= 1:
            return documents
        seed, limit = self.seed % 2**32, self.share * 2**32
        return [d for d in documents if xxhash.xxh32_intdigest(d.ref.id.encode(), seed) < limit]


@dataclass(frozen=True)
class View:
    """What to read of each document. No `paths` means all of it."""

    paths: tuple[str, ...] = ()
    date_field: str | None = None
    date_is_mapped: bool = False
    without: tuple[str, ...] = ()  # Parts of `paths` that a store may leave out.
    facets: tuple[str, ...] = ()  # Paths to look up in the index, which may lag the source.
    is_listing: bool = False  # Read no source, but only what the index itself knows.


def listing_of(view: View) -> View:
    return replace(view, is_listing=True)


@dataclass(frozen=True)
class Search:
    target: str
    size: int = 10
    facets: int = 10
    offset: int = 0
    facet_field: str = "keyphrases"
    type_facets: tuple[str, ...] = ()  # The slugs of the types to count too.
    by_keyword: str | None = None  # In the order of this field's values.
    by_date: Dates | None = None  # The undated come last.
    newest_first: bool = True


@dataclass(frozen=True)
class Found:
    total: int
    hits: list[Document] = field(default_factory=list)
    facets: list[tuple[str, int]] = field(default_factory=list)
    types: dict[str, list[tuple[str, int]]] = field(default_factory=dict)


class Tables(Protocol):
    """Derived tables, such as a vocabulary. Rows have a unique `phrase` and a `rank`."""

    def check(self, name: str) -> None:
        """Raise if `name` is taken by something that this package did not make."""

    def rebuilding(self, name: str, kind: str, size: int) -> AbstractContextManager[str]:
        """A draft to `fill` with `size` rows. Readers see all of the old rows or all of the new."""

    def fill(self, draft: str, rows: Iterable[Mapping[str, Any]]) -> None:
        """Any process may add rows, and the same rows may be added twice."""

    def upsert(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None: ...

    def get(self, name: str, phrases: Sequence[str]) -> list[dict[str, Any]]: ...

    def rows(
        self, name: str, min_docs: int = 1, by_quality: bool = False
    ) -> Iterator[dict[str, Any]]:
        """By rank, or else by `quality` and then `doc_count`, highest first."""

    def starting_with(self, name: str, prefix: str, size: int) -> list[dict[str, Any]]:
        """Those in the most documents first."""

    def size(self, name: str) -> int | None: ...

    def drop(self, name: str) -> None: ...


class State(Protocol):
    """Small values that the package remembers."""

    def read(self, key: str) -> bytes | None: ...

    def version(self, key: str) -> bytes | None:
        """Changes when the value does, and is cheaper to read."""

    def write(self, key: str, value: bytes) -> None: ...

    def delete(self, key: str) -> None: ...

    def sweep(self, keys: Sequence[str]) -> None:
        """Remove what the store still holds of these keys' old values, and of deleted text."""


class Counts(Protocol):
    """Exact numbers of documents, by the keys in the facet at `path`."""

    def of(self, selection: Selection, path: str, phrases: Sequence[str]) -> dict[str, int]:
        """For those of `phrases` that are in any."""

    def frequent(self, selection: Selection, path: str, least: int) -> dict[str, int]:
        """For every phrase that is in `least` or more."""

    def together(
        self, selection: Selection, path: str, phrases: Sequence[str]
    ) -> dict[tuple[str, str], int]:
        """For each two of `phrases`, in sorted order, that share any."""

    def dates(self, selection: Selection, indices: Sequence[IndexInfo], field: str) -> Dates:
        """All of a field's dates, in the form that this store filters by."""

    def timeline(self, selection: Selection, width: int) -> Timeline:
        """Over `selection.dates`, in years (4), months (7) or days (10)."""

    def timelines(
        self, selection: Selection, width: int, path: str, phrases: Sequence[str]
    ) -> dict[str, Timeline]: ...


class Store(Protocol):
    @property
    def options(self) -> StoreOptions | None:
        """How another process can open it, unless it is reached through a user's own client."""

    @property
    def strain(self) -> int:
        """How often it has been too busy, too slow or out of reach."""

    @property
    def counts(self) -> Counts: ...

    @property
    def tables(self) -> Tables: ...

    @property
    def state(self) -> State: ...

    def describe(self, index: str) -> list[IndexInfo]:
        """The concrete indices behind a name; none if there is no such name."""

    def check_access(self, indices: Sequence[IndexInfo], own: Sequence[str], probe: bool) -> None:
        """Raise unless `indices` may be read whole and updated, and the indices `own` made."""

    def create(
        self,
        index: str,
        owner: Mapping[str, Any] | None = None,
        lax_date: str | None = None,
        other_dates: bool = True,
    ) -> None:
        """`lax_date` is a date field in which other values must not get a document refused.

        Without `other_dates`, no other field is taken for a date by its first value.
        """

    def drop(self, index: str) -> None: ...

    def prepare(
        self,
        info: IndexInfo,
        target: str,
        nested_spans: bool,
        types: Iterable[str] = (),
        topics: bool = True,
    ) -> None:
        """Map the target field, with a facet for each of the slugs `types`."""

    def count(self, selection: Selection) -> int: ...

    def scan(self, selection: Selection, view: View, readers: int = 1) -> Pages:
        """Every selected document once, in pages, which a store may read in slices at once."""

    def checkpoint(self, indices: Sequence[IndexInfo]) -> dict[str, int]:
        """The highest sequence number of each shard."""

    def changes(
        self,
        selection: Selection,
        indices: Sequence[IndexInfo],
        after: Mapping[str, int],
        view: View,
    ) -> Pages:
        """The documents written since a checkpoint."""

    def fetch(self, refs: Sequence[Ref], view: View) -> list[Document | None]:
        """The newest version of each, refreshed or not."""

    def put(self, records: Sequence[tuple[Ref, bytes]]) -> list[Outcome]:
        """Write whole documents, given as JSON."""

    def update(
        self, target: str, values: Sequence[tuple[Ref, bytes]], guard: Guard = UNGUARDED
    ) -> list[Outcome]:
        """Set one field of each document, unless it has changed since its `Ref` was read.

        Every other value keeps its bytes. A document whose index has been replaced is gone.
        """

    def unset(self, target: str, refs: Sequence[Ref], guard: Guard = UNGUARDED) -> list[Outcome]:
        """Remove one field, in the same way."""

    def release(self, index: str) -> None:
        """Remove what `update` and `unset` put in place to guard their writes."""

    def delete(self, refs: Sequence[Ref]) -> list[Outcome]: ...

    def refresh(self, index: str) -> None:
        """Make the writes so far searchable, as far as the user's privileges allow."""

    def search(self, selection: Selection, search: Search) -> Found: ...

    def allows_patterns(self, selection: Selection, field: str) -> bool:
        """A cluster may be set to refuse regular expressions, as too costly."""

    def close(self) -> None: ...


def with_sources(store: Store, listed: Sequence[Document], view: View) -> list[Document]:
    """The newest version of each listed document that is still there."""
    documents = []
    for entry, found in zip(listed, store.fetch([d.ref for d in listed], view), strict=True):
        if found:  # A read by id can neither format a date nor look in the index.
            unindexed = entry.unindexed if found.ref == entry.ref else frozenset()
            documents.append(Document(found.ref, found.source, found.date or entry.date, unindexed))
    return documents


def selected_among(
    store: Store, selection: Selection, refs: Sequence[Ref]
) -> set[tuple[str, str, str | None]]:
    """The identities of the documents in `selection` that have the id of one of `refs`."""
    ids = tuple({ref.id for ref in refs})
    pages = store.scan(replace(selection, ids=ids), View(is_listing=True)) if ids else ()
    return {document.ref.identity for page in pages for document in page}


def replace_table(tables: Tables, name: str, kind: str, rows: Sequence[Mapping[str, Any]]) -> None:
    with tables.rebuilding(name, kind, len(rows)) as draft:
        tables.fill(draft, rows)


def blocked_reason(problem: str) -> str:
    return f"its index has a write block ({problem}); lift it and run again"


def own_field(source: Mapping[str, Any], target: str) -> str | None:
    """The problem to report, if a document has a field of its own with the target's name."""
    is_foreign = source.get(target) is not None and not is_enrichment(source[target])
    if is_foreign or any(name.startswith(f"{target}.") for name in source):
        return f"it has a field '{target}' of its own; use another `target`"
    return None


def is_mapped(info: IndexInfo, target: str) -> bool:
    """Whether `target` is mapped as an enrichment."""
    return is_target(target, info.fields)


def is_target(name: str, paths: Container[str]) -> bool:
    """Whether the top-level field `name` holds enrichments, going by an index's mapped `paths`."""
    return f"{name}.text_hash" in paths


def writable(indices: Iterable[IndexInfo]) -> list[IndexInfo]:
    """Those that have no write block."""
    return [info for info in indices if not info.blocked]


def is_mapped_date(indices: Sequence[IndexInfo], name: str | None) -> bool:
    types = {info.fields[name] for info in indices if name is not None and name in info.fields}
    return bool(types) and types <= set(_DATE_TYPES)


def mapped_types(indices: Sequence[IndexInfo], target: str) -> set[str]:
    """The slugs of the type facets that any of `indices` maps."""
    prefix = f"{target}.types."
    paths = (path for info in indices for path in info.fields if path.startswith(prefix))
    return {path.removeprefix(prefix) for path in paths}


def span_paths(target: str) -> tuple[str, ...]:
    """The bulk of an enrichment, which no job needs to read back."""
    return f"{target}.spans", f"{target}.typed_spans"


def enrichment_mapping(nested_spans: bool, types: Iterable[str], topics: bool) -> dict[str, Any]:
    definition = mapping("enrichment")
    properties = definition["properties"]
    if not topics:
        for name in ("topics", "subjects", "subject_ids", "language"):
            del properties[name]
    if nested_spans:
        properties["spans"] = mapping("nested-spans")
    if facets := {name: mapping("type-facet") for name in types}:
        properties["types"] = {"type": "object", "properties": facets}
        spans = properties["typed_spans"] = copy.deepcopy(properties["spans"])
        if nested_spans:
            spans["properties"] |= {"phrase": mapping("type-facet"), "type": {"type": "keyword"}}
    return definition


def slug(index: str) -> str:
    """`index`, or for a pattern or a list, a legal name that stands for it."""
    if _PLAIN_NAME.fullmatch(index) and len(index.encode()) < 180:
        return index
    words = re.sub("[^a-z0-9]+", "-", index.lower()).strip("-")[:60] or "all"
    return f"{words}-{xxhash.xxh32_hexdigest(index.encode())}"


def check_name(index: str) -> None:
    """Both stores take the names that a cluster takes, so that an index can move between them."""
    if slug(index) != index:
        raise StoreError(
            f"'{index}' cannot name an index. Use lower-case letters, digits, - and _, "
            "and begin with a letter or a digit."
        )


def mapping(name: str) -> dict[str, Any]:
    found: dict[str, Any] = jsonio.loads(
        (files("ucphrase_index.mappings") / f"{name}.json").read_bytes()
    )
    return found
