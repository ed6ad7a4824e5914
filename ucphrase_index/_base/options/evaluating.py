"""The options of evaluation."""

from dataclasses import dataclass

from ucphrase_index._base.options.declaring import Option, PathOption
from ucphrase_index._base.options.reading import FacetOption


@dataclass(kw_only=True)
class ScoringOptions:
    """What is scored, and how."""

    subjects: Option[str | None] = Option(
        None, "Score the facet and the vocabulary against the subjects in this field."
    )
    facet: Option[str | None] = FacetOption.facet
    multiword: Option[bool | None] = Option(
        None,
        "Score only keyphrases of two or more words. Default: if the gold is stemmed.",
        flag="--multiword/--no-multiword",
    )
    own_statistics: Option[bool] = Option(
        False, "Rank with the file's statistics, as `enrich` would."
    )


@dataclass(kw_only=True)
class JudgementOptions:
    """The relevance judgements that an index's ranking is scored by."""

    judgements: PathOption[str | None] = PathOption(
        None, "Score an index's ranking by these queries and grades, as JSONL or TREC qrels."
    )
    queries: PathOption[str | None] = PathOption(
        None, "With TREC qrels: the queries' ids and texts, as TSV or JSONL."
    )


@dataclass(kw_only=True)
class SampleOptions:
    """How a sample of phrases is drawn for a person to judge."""

    sample_size: Option[int] = Option(
        200, "How many phrases to draw from the best 5,000, and from the best 50,000.", least=1
    )
    seed: Option[int] = Option(0, "The random seed of that sample.")
