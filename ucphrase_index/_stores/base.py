"""The interface that the cluster store and the embedded store share, and the types it uses."""

import copy
import re
from collections.abc import Callable, Container, Generator, Iterable, Iterator, Mapping, Sequence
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

OWN_PREFIX = "ucphrase-"  # Begins the names of the indices and pipelines that this package makes.
# Query syntax that only a cluster accepts in --query: `title:ice`, AND, OR, NOT or `-word`.
OPERATORS = re.compile(r"\w:\S|\b(?:OR|AND|NOT)\b|(?<!\S)-\w")
# The metadata fields of an enrichment. They say nothing of the text, so no search may match them.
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
        """Identifies the document regardless of its version."""
        return self.index_name, self.id, self.routing

    def failure(self, reason: str) -> Failure:
        return Failure(index=self.index_name, id=self.id, routing=self.routing, reason=reason)


class Document(NamedTuple):
    ref: Ref
    source: dict[str, Any]
    date: str | None = None
    # The paths in `View.facets` for which the index holds no term of this document.
    unindexed: frozenset[str] = frozenset()


# Pages of documents. A caller that stops early closes the generator, which frees the server's
# scroll or point in time.
Pages = Generator[list[Document], None, None]


class Status(Enum):
    DONE = "done"
    CHANGED = "changed"  # Someone else wrote to the document after it was read.
    GONE = "gone"
    BLOCKED = "blocked"  # The document's index has a write block.
    FAILED = "failed"


class Outcome(NamedTuple):
    """The result of writing one document."""

    status: Status
    reason: str = ""
    is_new: bool = False  # The write created the document.


@dataclass(frozen=True)
class IndexInfo:
    """What the mapping and settings of one concrete index (not an alias or pattern) say."""

    name: str
    fields: Mapping[str, str]  # The type of each mapped field, by its dotted path.
    # Fields that are searchable but not in `_source`, such as `title.keyword`.
    derived: frozenset[str] = frozenset()
    unreadable: str | None = None  # Why the documents' text cannot be read back.
    unwritable: str | None = None  # Why an update would fail or do harm.
    # The mapping's `_meta.ucphrase_index`, set only on indices that this package made.
    owner: Mapping[str, Any] | None = None
    uuid: str = ""  # Empty where the platform hides it.
    shards: int = 1  # Zero where the platform hides it.
    default_pipeline: str | None = None
    blocked: str | None = None  # The write block that is on, if any.
    # Why the index needs partial updates: what indexing a whole document again would harm.
    needs_partial: str | None = None
    # True of a data stream, which takes no external versions, so writes use `if_seq_no`.
    needs_sequence_guard: bool = False
    # `index.gc_deletes`: how long the index remembers the version of a deleted document.
    tombstone_seconds: float = 60
    has_semantic_text: bool = False
    has_sequence_numbers: bool = True
    # The paths of the objects that add new fields to the mapping. The root's path is "".
    dynamic_objects: frozenset[str] = frozenset()
    is_disabled: bool = False  # The mapping has `enabled: false`, so no field is indexed.
    # Mapped fields that cannot be aggregated, being disabled or without doc values.
    uncountable: frozenset[str] = frozenset()
    aliases: Mapping[str, Any] = field(default_factory=dict)  # Each alias's filter, or None.
    # The mapping of each field such as `ucphrase.language`, whose last part is in `BOOKKEEPING`.
    bookkeeping: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


class Guard(NamedTuple):
    """What a job knew when it read its documents, so that a write can detect a change since."""

    indices: Sequence[IndexInfo] = ()
    fields: Sequence[str] = ()  # The text fields that the enrichments were made from.


UNGUARDED = Guard()  # Writes are then checked only by each document's sequence number.


@dataclass(frozen=True)
class Dates:
    """A date field, and the days from `start` up to, but not including, `end`."""

    field: str
    start: str | None = None
    end: str | None = None
    # For a cluster's field that is not mapped as a date: the ISO date of each of its values.
    spellings: Mapping[Any, str] | None = None
    # A `date_nanos` field refuses a range query outside the years 1970 to 2262.
    in_nanoseconds: bool = False


class Timeline(NamedTuple):
    documents: dict[str, int]  # Document counts by period, such as "2020" or "2020-03".
    first: str | None  # The earliest date.


class Mentioning(NamedTuple):
    """A filter for every document that may use one of the phrase `keys`. It may match more."""

    keys: tuple[str, ...]
    fields: tuple[str, ...]  # A document matches if these text fields hold a key's words...
    facet: str  # ...or if this facet holds the key.

    def stems(self) -> Iterator[list[tuple[str, str]]]:
        """Yields each key's words as (word, stem) pairs.

        A stem is a prefix that the plural shares, such as "batter" for "battery". A word of one or
        two letters has an empty stem.
        """
        for key in self.keys:
            words = re.findall(r"[^\W_]+", key.replace("'s", ""))
            if words:
                yield [(w, w[: max(3, len(w) - 1)] if len(w) > 2 else "") for w in words]


class Clause(NamedTuple):
    """One word or phrase of a search. Its words must be adjacent, in one of the `fields`."""

    text: str  # As the user typed it, for the field's analyser to read.
    # For each position, the forms that may match there, such as ("panel", "panels").
    words: tuple[tuple[str, ...], ...]
    is_prefix: bool = False  # The last word matches as a prefix.
    fields: tuple[str, ...] = ()  # Empty means any field.
    # The fields in which a cluster may use regular expressions to ignore accents.
    with_patterns: tuple[str, ...] = ()
    is_alternative: bool = False  # The clause is joined to the one before it by OR.
    is_excluded: bool = False
    # For a name such as "c++", whose signs an analyser drops: a facet's path, and the word that one
    # of the document's keys there must have.
    signed: tuple[str, str] | None = None


class Boost(NamedTuple):
    """Adds `weight` to the score of the documents that have `key` in the facet at `path`."""

    path: str
    key: str
    weight: float


class Ranking(NamedTuple):
    """A search for any of the words of `text`. The other fields only change the order."""

    text: str
    content: str  # The text without its stop words.
    fields: tuple[str, ...]
    # Turns a text into a clause for each word, for a store that has no analyser.
    clauses_of: Callable[[str], tuple[Clause, ...]]
    boosts: tuple[Boost, ...] = ()

    @property
    def content_weight(self) -> float:
        """How much of the words' score comes from `content`, and not from the whole `text`."""
        return 0.8 if self.content != self.text else 0

    def plain(self) -> "Ranking":
        """The same search with none of the help that an enrichment gives."""
        return self._replace(content=self.text, boosts=())


def choices_of(clauses: Sequence[Clause]) -> list[list[Clause]]:
    """Groups the clauses that are joined by OR, and leaves out excluded clauses.

    A document must match one clause of each group.
    """
    choices: list[list[Clause]] = []
    for clause in clauses:
        if clause.is_excluded:
            continue
        if not (clause.is_alternative and choices):
            choices.append([])
        choices[-1].append(clause)
    return choices


@dataclass(frozen=True)
class Selection:
    """Which documents a scan returns."""

    index: str  # As the user named it: an index, alias, pattern or list.
    within: tuple[str, ...]  # The concrete indices behind `index` that the job has checked.
    query: str | None = None
    # The slice to read, counted from zero, and the number of slices.
    part: tuple[int, int] = (0, 1)
    share: float = 1.0  # A scan returns a random sample of about this share of the documents.
    seed: int = 0
    since: tuple[str, float] | None = None  # A date field, and the earliest time in seconds.
    dates: Dates | None = None
    enriched: str | None = None  # Selects only documents that have an enrichment in this field.
    scope: str | None = None  # A second query, which must match too.
    excluding: str | None = None  # A query that must not match.
    mentioning: Mentioning | None = None
    clauses: tuple[Clause, ...] = ()  # The user's search, which filters and also ranks.
    # Facet filters: each is a path and the value that it must hold, or None for any value.
    having: tuple[tuple[str, str | None], ...] = ()
    ids: tuple[str, ...] = ()
    ranking: Ranking | None = None  # It also selects the documents, unless there are `clauses`.

    def sample_of(self, documents: list[Document]) -> list[Document]:
        """Samples by a hash of each id, so that every store draws the same documents."""
        if self.share >= 1:
            return documents
        seed, limit = self.seed % 2**32, self.share * 2**32
        return [d for d in documents if xxhash.xxh32_intdigest(d.ref.id.encode(), seed) < limit]


@dataclass(frozen=True)
class View:
    """What to read of each document. Empty `paths` means the whole source."""

    paths: tuple[str, ...] = ()
    date_field: str | None = None
    date_is_mapped: bool = False
    without: tuple[str, ...] = ()  # Parts of `paths` that a store may leave out.
    # Facets to check for `Document.unindexed`. The index may lack terms that the source holds.
    facets: tuple[str, ...] = ()
    is_listing: bool = False  # Read no source, only ids, versions and indexed values.


def listing_of(view: View) -> View:
    return replace(view, is_listing=True)


@dataclass(frozen=True)
class Search:
    """How to sort and page the hits of a search, and which facets to count."""

    target: str
    size: int = 10
    facets: int = 10  # How many values of each facet to return.
    offset: int = 0
    facet_field: str = "keyphrases"
    type_facets: tuple[str, ...] = ()  # The slugs of the phrase types whose facets are counted too.
    by_keyword: str | None = None  # Sort by this keyword field.
    by_date: Dates | None = None  # Sort by this date field, with undated documents last.
    newest_first: bool = True
    paths: tuple[str, ...] = ()  # If any, only these are read, and `Found.total` is not counted.


@dataclass(frozen=True)
class Found:
    """The result of a search. `facets` and `types` hold (value, document count) pairs."""

    total: int
    hits: list[Document] = field(default_factory=list)
    facets: list[tuple[str, int]] = field(default_factory=list)
    types: dict[str, list[tuple[str, int]]] = field(default_factory=dict)
    scores: list[float] = field(default_factory=list)  # Of the hits. Zero if they are not ranked.


class Tables(Protocol):
    """Derived tables, such as a vocabulary. Rows have a unique `phrase` and a `rank`."""

    def check(self, name: str) -> None:
        """Raise if `name` is taken by something that this package did not make."""

    def rebuilding(self, name: str, kind: str, size: int) -> AbstractContextManager[str]:
        """Yields the name of a draft to `fill` with `size` rows, which then replaces the table.

        Readers see all of the old rows or all of the new.
        """

    def fill(self, draft: str, rows: Iterable[Mapping[str, Any]]) -> None:
        """Adds rows to a draft. Any process may do so, and adding a row twice is harmless."""

    def upsert(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None: ...

    def get(self, name: str, phrases: Sequence[str]) -> list[dict[str, Any]]: ...

    def rows(
        self, name: str, min_docs: int = 1, by_quality: bool = False
    ) -> Iterator[dict[str, Any]]:
        """Yields rows by rank or, with `by_quality`, by descending `quality` and `doc_count`."""

    def starting_with(self, name: str, prefix: str, size: int) -> list[dict[str, Any]]:
        """Returns the rows whose phrase begins with `prefix`, highest `doc_count` first."""

    def size(self, name: str) -> int | None:
        """Returns the number of rows, or None if there is no such table."""

    def drop(self, name: str) -> None: ...


class State(Protocol):
    """A key-value store for what the package remembers, such as an index's settings."""

    def read(self, key: str) -> bytes | None: ...

    def version(self, key: str) -> bytes | None:
        """Returns a digest that changes when the value does, and is cheaper to read."""

    def write(self, key: str, value: bytes) -> None: ...

    def delete(self, key: str) -> None: ...

    def sweep(self, keys: Sequence[str]) -> None:
        """Erases what the store still holds of these keys' old values, and of deleted text."""


class FacetCounts(Protocol):
    """Exact document counts for the phrases in the facet at `path`."""

    def of(self, selection: Selection, path: str, phrases: Sequence[str]) -> dict[str, int]:
        """Counts the documents of each of `phrases`. A phrase with none is left out."""

    def frequent(self, selection: Selection, path: str, min_docs: int) -> dict[str, int]:
        """Counts the documents of every phrase that is in at least `min_docs` of them."""

    def together(
        self, selection: Selection, path: str, phrases: Sequence[str]
    ) -> dict[tuple[str, str], int]:
        """Counts the documents of each pair of `phrases` that co-occur. Each pair is sorted."""

    def dates(self, selection: Selection, indices: Sequence[IndexInfo], field: str) -> Dates:
        """Returns an unbounded range on `field`, in the form that this store filters by."""

    def timeline(self, selection: Selection, width: int) -> Timeline:
        """Counts the documents in `selection.dates` by period.

        `width` is the length of a period's ISO form: 4 for years, 7 for months and 10 for days.
        """

    def timelines(
        self, selection: Selection, width: int, path: str, phrases: Sequence[str]
    ) -> dict[str, Timeline]:
        """Returns a `timeline` for each of `phrases` that is in any document."""


class Store(Protocol):
    @property
    def options(self) -> StoreOptions | None:
        """The options with which another process can open this store.

        None if the store is reached through the user's `elasticsearch` client.
        """

    @property
    def strain(self) -> int:
        """How many requests have been retried or slow. A job backs off when this count rises."""

    @property
    def counts(self) -> FacetCounts: ...

    @property
    def tables(self) -> Tables: ...

    @property
    def state(self) -> State: ...

    def describe(self, index: str) -> list[IndexInfo]:
        """Returns the concrete indices behind a name, or [] if the name does not exist."""

    def check_access(
        self, indices: Sequence[IndexInfo], to_create: Sequence[str], probe: bool
    ) -> None:
        """Raises unless the credentials may read and update `indices`, and create `to_create`.

        With `probe`, a write that changes nothing is tried as well.
        """

    def create(
        self,
        index: str,
        owner: Mapping[str, Any] | None = None,
        lax_date: str | None = None,
        other_dates: bool = True,
    ) -> None:
        """Creates an index.

        `owner` marks the index as made by this package. `lax_date` names a date field that ignores
        malformed values. `other_dates=False` turns off date detection for the other fields.
        """

    def drop(self, index: str) -> None: ...

    def prepare(
        self, info: IndexInfo, target: str, nested_spans: bool, types: Iterable[str] = ()
    ) -> None:
        """Maps the target field, with a facet for each type slug in `types`."""

    def count(self, selection: Selection) -> int: ...

    def scan(self, selection: Selection, view: View, readers: int = 1) -> Pages:
        """Yields every selected document once. A store may read `readers` slices in parallel."""

    def checkpoint(self, indices: Sequence[IndexInfo]) -> dict[str, int]:
        """Returns the highest sequence number of each shard."""

    def changes(
        self,
        selection: Selection,
        indices: Sequence[IndexInfo],
        after: Mapping[str, int],
        view: View,
    ) -> Pages:
        """Yields the documents written since the checkpoint `after`."""

    def fetch(self, refs: Sequence[Ref], view: View) -> list[Document | None]:
        """Returns each document's newest version, even before a refresh, or None if deleted."""

    def put(self, records: Sequence[tuple[Ref, bytes]]) -> list[Outcome]:
        """Writes whole documents, given as JSON."""

    def update(
        self, target: str, values: Sequence[tuple[Ref, bytes]], guard: Guard = UNGUARDED
    ) -> list[Outcome]:
        """Sets one field of each document, unless it has changed since its `Ref` was read.

        Every other value keeps its bytes. A document whose index has been replaced is `GONE`.
        """

    def unset(self, target: str, refs: Sequence[Ref], guard: Guard = UNGUARDED) -> list[Outcome]:
        """Removes one field of each document, with the same guards as `update`."""

    def release(self, index: str) -> None:
        """Removes what `update` and `unset` put in place to guard their writes."""

    def delete(self, refs: Sequence[Ref]) -> list[Outcome]: ...

    def refresh(self, index: str) -> None:
        """Makes the writes so far searchable, as far as the user's privileges allow."""

    def search(self, selection: Selection, search: Search) -> Found: ...

    @property
    def bm25_factor(self) -> float:
        """What the store's word scores are multiplied by: BM25's k1 + 1, or 1 if it drops that."""

    def allows_patterns(self, selection: Selection, field: str) -> bool:
        """Whether `regexp` queries are allowed. A cluster may refuse them as too expensive."""

    def close(self) -> None: ...


def with_sources(store: Store, listed: Sequence[Document], view: View) -> list[Document]:
    """Fetches the newest version of each listed document, leaving out deleted documents."""
    documents = []
    for entry, found in zip(listed, store.fetch([d.ref for d in listed], view), strict=True):
        if found:  # A read by id can neither format a date nor look in the index.
            unindexed = entry.unindexed if found.ref == entry.ref else frozenset()
            documents.append(Document(found.ref, found.source, found.date or entry.date, unindexed))
    return documents


def selected_among(
    store: Store, selection: Selection, refs: Sequence[Ref]
) -> set[tuple[str, str, str | None]]:
    """Returns the identities of the documents in `selection` that share an id with `refs`."""
    ids = tuple({ref.id for ref in refs})
    pages = store.scan(replace(selection, ids=ids), View(is_listing=True)) if ids else ()
    return {document.ref.identity for page in pages for document in page}


def replace_table(tables: Tables, name: str, kind: str, rows: Sequence[Mapping[str, Any]]) -> None:
    with tables.rebuilding(name, kind, len(rows)) as draft:
        tables.fill(draft, rows)


def blocked_reason(problem: str) -> str:
    return f"its index has a write block ({problem}); lift it and run again"


def target_conflict(source: Mapping[str, Any], target: str) -> str | None:
    """Returns the problem to report if a document has a user's field named like the target."""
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
    """Returns the indices that have no write block."""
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
    """The paths of the spans, which are most of an enrichment and which no job reads back."""
    return f"{target}.spans", f"{target}.typed_spans"


def enrichment_mapping(nested_spans: bool, types: Iterable[str]) -> dict[str, Any]:
    definition = mapping("enrichment")
    properties = definition["properties"]
    if nested_spans:
        properties["spans"] = mapping("nested-spans")
    if facets := {name: mapping("type-facet") for name in types}:
        properties["types"] = {"type": "object", "properties": facets}
        spans = properties["typed_spans"] = copy.deepcopy(properties["spans"])
        if nested_spans:
            spans["properties"] |= {"phrase": mapping("type-facet"), "type": {"type": "keyword"}}
    return definition


def slug(index: str) -> str:
    """Returns `index` if it is a legal index name, or else a legal name derived from it.

    The pattern `logs-*` gives `logs-` and a hash.
    """
    if _PLAIN_NAME.fullmatch(index) and len(index.encode()) < 180:
        return index
    words = re.sub("[^a-z0-9]+", "-", index.lower()).strip("-")[:60] or "all"
    return f"{words}-{xxhash.xxh32_hexdigest(index.encode())}"


def check_name(index: str) -> None:
    """Raises unless a cluster would take the name, so that an index can move between stores."""
    if slug(index) != index:
        raise StoreError(
            f"'{index}' cannot name an index. Use lower-case letters, digits, - and _, "
            "and begin with a letter or a digit."
        )


def mapping(name: str) -> dict[str, Any]:
    """Loads a JSON file from the package's `mappings` folder."""
    found: dict[str, Any] = jsonio.loads(
        (files("ucphrase_index.mappings") / f"{name}.json").read_bytes()
    )
    return found
