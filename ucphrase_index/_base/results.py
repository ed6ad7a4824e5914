"""What the public API returns."""

from dataclasses import dataclass, field
from typing import Any, NotRequired, TypedDict, TypeGuard

# The version of an enrichment's format. Version 1 had no topics, and listed only the tagged
# phrases. Version 2 had no areas.
SCHEMA = 3


class Span(TypedDict):
    """`value[start:end] == text`, for the `item`th string at the path `field`."""

    field: str
    item: int
    start: int
    end: int
    text: str
    phrase: str
    score: float


class TypedSpan(Span):
    """A span to which a type model gave a `type`."""

    type: str


class Enrichment(TypedDict):
    """The object that is stored in each document."""

    areas: NotRequired[list[str]]  # From schema 3.
    topics: NotRequired[list[str]]  # From schema 2.
    subjects: NotRequired[list[str]]  # With a thesaurus: its headings, and their ids if it has any.
    subject_ids: NotRequired[list[str]]
    keyphrases: list[str]
    keyphrase_scores: list[float]
    phrases: list[str]
    spans: list[Span]
    evidence: str
    unsupported: bool
    language: NotRequired[str]  # An ISO 639-1 code, unless the index is from before `language`.
    model: str
    recipe: str
    text_hash: str
    schema: int
    typed_spans: NotRequired[list[TypedSpan]]  # This and `types` need a type model.
    types: NotRequired[dict[str, list[str]]]  # The phrases of each type, by its slug.


def is_enrichment(value: Any) -> TypeGuard[dict[str, Any]]:
    """Whether this package wrote `value`."""
    return isinstance(value, dict) and {"recipe", "text_hash", "schema"} <= value.keys()


class VocabularyEntry(TypedDict):
    """A phrase of the collection, by its key `phrase`, with its spellings and counts."""

    phrase: str
    label: str
    variants: list[str]
    acronyms: list[str]
    rank: int
    termhood: NotRequired[float]  # This and the next two fields are from schema 2.
    # The documents that have the phrase as a topic. Related words count, so this can exceed
    # `doc_count`.
    topic_count: NotRequired[int]
    set_aside: NotRequired[int]  # The documents that have it only in boilerplate or code.
    quality: float
    doc_count: int
    count: int
    first_seen: str | None
    type: NotRequired[str | None]  # With a type model: the type that it has most often.
    types: NotRequired[dict[str, int]]  # The documents in which it has each type.
    area: NotRequired[str | None]  # The key of a topic's main area.
    # The key of a topic's parent. With `relations` or `phrases`, any phrase has a list here.
    broader: NotRequired[str | list[str] | None]
    narrower: NotRequired[list[str]]  # With `relations` or `phrases`.
    rising: NotRequired[float | None]  # With `missing_from`: its trend's ratio, if it is emerging.


class Area(TypedDict):
    """A broad area of the collection."""

    key: str  # What `ucphrase.areas` holds. It stays the same when the areas are revised.
    label: str
    count: int
    topics: list[str]  # The keys of its main topics, the commonest first.


class Explanation(TypedDict):
    """Whether a term is a topic, and why."""

    phrase: str  # The term's key.
    label: str
    is_topic: bool
    reason: str
    rule: str  # The line of a curation file that would change it.
    topic_count: int
    doc_count: int
    titles: int  # The documents that had it in their title when it was judged.
    area: str | None
    broader: str | None


class QueryKey(TypedDict):
    """A term of an index, which a query has as `query[start:end]`."""

    phrase: str
    label: str
    text: str
    start: int
    end: int
    doc_count: int
    topic_count: int
    is_counted: bool  # Whether `phrases` has the key in every document that uses it.
    parts: list["QueryKey"]  # The shorter keys inside it.
    filter_by: list[str]  # The keys that every document with these words has, in any order.


class Completion(TypedDict):
    """A phrase of the collection that completes what a user has typed."""

    phrase: str
    label: str
    doc_count: int


class Trend(TypedDict):
    """A phrase whose share of documents has changed by more than chance would explain."""

    phrase: str
    label: str
    direction: str  # emerging or fading
    recent: str  # The period that is compared with all earlier dates.
    recent_docs: int
    earlier_docs: int
    recent_share: float
    earlier_share: float
    ratio: float  # The recent share divided by the earlier share.
    score: float  # The cautious end of the log2 ratio's 99% interval; for fading, negated.
    q_value: float
    first_seen: str | None
    burst_start: str | None
    burst_end: str | None
    boilerplate: bool
    series: list[dict[str, Any]]  # Each period, its documents that use the phrase, and their share.
    examples: list[dict[str, str]]  # Each example's index, document id and sentence.
    change: str  # As every page words it, such as "up 40%" or "new".
    type: NotRequired[str | None]  # With a type model.
    twins: NotRequired[list[str]]  # From schema 2: the keys of the phrases that share its row.
    also: NotRequired[list[str]]  # The labels of the `twins` that are other wordings of it.
    alongside: NotRequired[list[str]]  # The labels of those that only have the same documents.


@dataclass(frozen=True, kw_only=True)
class TrendReport:
    """Trends, with the documents that were compared to find them."""

    trends: list[Trend]
    has_more: bool  # Whether a larger `top` would list more.
    recent: str  # The period that is compared with all earlier dates.
    recent_docs: int
    earlier_docs: int
    left_out: int  # Documents that are not enriched, or have no date.
    columns: tuple[str, ...]  # The keys of a trend that suit a flat table.


class TopicCluster(TypedDict):
    """An area's topics. In an index with no areas, topics that share many documents."""

    cluster: str  # The area's label, or else a name that is made of the commonest topics.
    members: list[str]
    growing: list[str]  # The members whose share of recent documents has risen.
    area: str | None  # The area's key, which a search takes.
    documents: int | None  # The area's number of documents.


@dataclass(frozen=True, kw_only=True)
class Failure:
    """A document that could not be written."""

    index: str
    id: str
    reason: str
    routing: str | None = None


@dataclass(kw_only=True)
class Summary:
    """What a job did. `documents` is `written + unchanged + deleted + failed`."""

    documents: int = 0
    written: int = 0
    unchanged: int = 0
    deleted: int = 0  # Deleted by someone else, between the read and the write.
    failed: int = 0
    empty: int = 0  # Written with no phrase.
    unsupported: int = 0  # Written, and in a language or largely in a script that has no model.
    languages: dict[str, int] = field(default_factory=dict)  # Written documents, by language.
    undated: int = 0  # With no readable date, when there is a date field.
    vocabulary: int | None = None  # The vocabulary's size, if this job built or checked it.
    # The keys that came and went, if the job revised the index's scheme.
    new_topics: list[str] = field(default_factory=list)
    lost_topics: list[str] = field(default_factory=list)
    new_areas: list[str] = field(default_factory=list)
    lost_areas: list[str] = field(default_factory=list)
    seconds: float = 0.0
    interrupted: bool = False
    failures: list[Failure] = field(default_factory=list)  # The first hundred.


@dataclass(frozen=True, kw_only=True)
class OpenResult:
    """What `open_files` did. `Index(name, db=...)` is the collection."""

    name: str
    loaded: Summary | None  # None if these very files were there already.
    enriched: Summary | None  # None if loading failed for a record, or was stopped.


@dataclass(frozen=True, kw_only=True)
class TrainingReport:
    """What `train` learnt from, and whether the new model is better than the shipped one."""

    model: str  # The folder.
    model_id: str
    documents: int
    core_phrases: int
    # The attention tagger's F1 on held-out silver labels, or None if there were too few labels.
    held_out_f1: float | None
    agreement: float | None  # F1 between the fast tagger's spans and the attention tagger's.
    seconds: float
    # The other fields compare the model with its language's shipped one, on held-out documents.
    changed: float | None = None  # The share of those documents' keyphrases that differ.
    scored_on: str | None = None  # `keywords` or `titles`, if enough documents have either.
    held_out: int | None = None
    shipped_score: float | None = None  # F1@10, in percent.
    trained_score: float | None = None
    helped: bool | None = None  # None if there was nothing to score on.
    examples: dict[str, list[str]] | None = None  # Phrases that were learnt, gained and lost.
    # The `documents` that had subjects, and F1@10 `before` and `after` on those `held_out`.
    subjects: dict[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class TypeTrainingReport:
    """The scores are on the held-out documents: by token, and then by whole span."""

    model: str  # The folder.
    model_id: str
    types: list[str]
    documents: int
    held_out: int
    epoch: int  # The epoch whose weights were kept.
    unlabelled_f1: float
    labelled_f1: float
    exact_unlabelled_f1: float
    exact_labelled_f1: float
    # The scores above are the full network's. The `fast_` scores are those of its distilled
    # student, which runs by default.
    fast_unlabelled_f1: float | None = None
    fast_labelled_f1: float | None = None
    fast_exact_unlabelled_f1: float | None = None
    fast_exact_labelled_f1: float | None = None
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Facet:
    """A value of the facet, and the `count` of the documents found that have it."""

    phrase: str
    count: int


@dataclass(frozen=True, kw_only=True)
class Hit:
    """A document that a search found."""

    index: str
    id: str
    source: dict[str, Any]

    @property
    def enrichment(self) -> dict[str, Any]:
        """The enrichment in `source`, whichever field holds it. Empty if there is none."""
        return next(filter(is_enrichment, self.source.values()), {})


@dataclass(frozen=True, kw_only=True)
class SearchResult:
    """The first `hits` of `total` documents, and facet values with their counts among them all."""

    total: int
    hits: list[Hit]
    facets: list[Facet]
    types: dict[str, list[Facet]] = field(default_factory=dict)  # By each type's slug.
    facet: str = (
        "keyphrases"  # The field that `facets` counts: topics, areas, keyphrases or subjects.
    )
    type_names: dict[str, str] = field(default_factory=dict)  # Each type's name, by its slug.
    areas: list[Facet] = field(default_factory=list)  # The areas of the documents found.
    area_labels: dict[str, str] = field(default_factory=dict)  # By key.
    broader: dict[str, str] = field(default_factory=dict)  # The parent of each topic in `facets`.
    # The field that each of `facets` is counted in: `facet`, or `phrases` if it is no topic.
    fields: dict[str, str] = field(default_factory=dict)
    did_you_mean: str | None = None  # If nothing is found: a corrected query that finds documents.


@dataclass(frozen=True, kw_only=True)
class IndexStatus:
    """`documents` is `current + stale + missing`."""

    documents: int
    current: int
    stale: int  # Edited since it was enriched, enriched by another recipe, or not in the facets.
    missing: int
    unsupported: int
    vocabulary: int | None
    settings: dict[str, Any] | None
    out_of_scope: int = 0  # Not among `documents`.
    problems: list[str] = field(default_factory=list)  # Each problem comes with its remedy.
    topics: int | None = None  # How many of the index's terms are topics. None before schema 2.
    # The boilerplate: each passage's `text`, and the `share` of documents that have it.
    boilerplate: list[dict[str, Any]] = field(default_factory=list)
    languages: dict[str, int] = field(default_factory=dict)  # Enriched documents, by language.
