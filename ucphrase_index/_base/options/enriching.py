"""The options that say what is enriched, how, and where it is stored."""

import re
from dataclasses import dataclass
from typing import ClassVar

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.declaring import ListOption, Option, PathOption

DEFAULT_TARGET = "ucphrase"
STEPS = ("statistics", "documents", "vocabulary")
MAX_TOP_K, MAX_SLICES = 1000, 1024
# The headings that --help lists options under.
EXTRACTED, STORED, RUNNING = "What is extracted", "What is stored", "How to run"
WATCHING, HARDWARE = "Watching", "Hardware"


@dataclass(kw_only=True)
class FieldsOption:
    fields: ListOption = ListOption(
        None, "A field that holds text, by its dotted path. You can give several."
    )


@dataclass(kw_only=True)
class QueryOption:
    query: Option[str | None] = Option(
        None,
        "This time, use only the documents that match these words. A cluster also takes its query "
        "string syntax, or a query in JSON.",
    )


@dataclass(kw_only=True)
class RankingOptions:
    """What a document's enrichment holds. `Recipe` and `Settings` inherit these."""

    language: Option[str | None] = Option(
        None,
        "The text's language: auto, a code such as de, or several to choose among, as in de,fr. "
        "Default: auto.",
        remembered=True,
        hashed=True,
        panel=EXTRACTED,
    )
    ranker: Option[str] = Option(
        "weighted",
        "How to rank keyphrases: weighted also counts where and how a phrase is used, and tfidf "
        "is plain TF-IDF, as in the UCPhrase paper.",
        remembered=True,
        hashed=True,
        panel=EXTRACTED,
        choices=("weighted", "tfidf"),
    )
    top_k: Option[int] = Option(
        10,
        "How many keyphrases to keep for each document.",
        remembered=True,
        hashed=True,
        panel=EXTRACTED,
        least=1,
        most=MAX_TOP_K,
    )
    max_topics: Option[int] = Option(
        8,
        "How many of the collection's topics a document may have.",
        remembered=True,
        hashed=True,
        panel=EXTRACTED,
        least=1,
        most=MAX_TOP_K,
    )
    type_tagger: Option[str] = Option(
        "fast",
        "Which of a type model's taggers to run: fast, or full, which is slow and needs PyTorch.",
        remembered=True,
        hashed=True,
        panel=EXTRACTED,
        choices=("fast", "full"),
    )
    lean: Option[bool] = Option(
        False,
        "For those who only facet: store no spans, and list no phrase of one document in the "
        "vocabulary.",
        remembered=True,
        hashed=True,
        panel=EXTRACTED,
    )


@dataclass(kw_only=True)
class RecipeOptions(RankingOptions, FieldsOption):
    """All that shapes an enrichment. A folder or a file counts by its content, not its name."""

    model: PathOption[str | None] = PathOption(
        None,
        "A model folder that `train` wrote. Default: the shipped model of each language.",
        panel=EXTRACTED,
    )
    tagger: Option[str | None] = Option(
        None,
        "Which of the model's taggers to run: fast, or the slower attention, which needs PyTorch. "
        "Default: the fastest that the model has.",
        panel=EXTRACTED,
    )
    curation: PathOption[str | None] = PathOption(
        None,
        "A YAML or CSV file of values to hide, block, keep, merge or relabel.",
        panel=EXTRACTED,
    )
    types: PathOption[str | None] = PathOption(
        None,
        "A folder that `train-types` wrote. It adds phrases with types, such as Material.",
        panel=EXTRACTED,
    )
    thesaurus: PathOption[str | None] = PathOption(
        None,
        "Your own subject headings, as SKOS, a table or a list. Each document gets up to ten.",
        panel=EXTRACTED,
    )


@dataclass(kw_only=True)
class StorageOptions:
    """Which documents are enriched, and where the results go. `Settings` inherits these."""

    target: Option[str] = Option(
        DEFAULT_TARGET, "The field to write each enrichment to.", remembered=True, panel=STORED
    )
    date_field: Option[str | None] = Option(
        None,
        "The field with each document's date. Trends and first-seen dates need it.",
        remembered=True,
        panel=STORED,
    )
    nested_spans: Option[bool] = Option(
        False,
        "Map spans as nested objects, so that they can be searched and not only read.",
        remembered=True,
        panel=STORED,
    )
    vocab_index: Option[str | None] = Option(
        None,
        "The index to keep the vocabulary in. Default: ucphrase-vocab-INDEX.",
        remembered=True,
        panel=STORED,
    )
    min_docs: Option[int | None] = Option(
        None,
        "Leave a phrase out of the vocabulary unless this many documents use it. Default: 1, and 2 "
        "in an index of over 10,000 documents.",
        remembered=True,
        least=1,
        panel=STORED,
    )
    scope: Option[str | None] = Option(
        None,
        "Enrich only the documents that match this query, in this run and in all later ones.",
        remembered=True,
        panel=STORED,
    )
    like: Option[str | None] = Option(
        None,
        "Start from the settings and statistics of this other index, as before a reindex.",
        remembered=True,
        panel=STORED,
    )
    dest: Option[str | None] = Option(
        None,
        "Write the enrichments to this side index, and leave INDEX untouched.",
        remembered=True,
        panel=STORED,
    )


@dataclass(kw_only=True)
class RunOptions(QueryOption):
    """How one run of `enrich` goes. None of it is remembered."""

    force: Option[bool] = Option(
        False, "Write every document again, even one that is up to date.", panel=RUNNING
    )
    rerank: Option[bool] = Option(
        False,
        "Count the index again, revise its topics and areas, and write the documents whose "
        "results change.",
        panel=RUNNING,
    )
    max_rate: Option[float | None] = Option(
        None, "Write at most this many documents a second.", above=0, panel=RUNNING
    )
    step: Option[str | None] = Option(
        None,
        "Run only one of the three steps: statistics, documents or vocabulary.",
        choices=STEPS,
        panel=RUNNING,
    )
    slice: Option[str | None] = Option(
        None,
        "Split the documents into N parts and enrich only part I, to share a job among hosts.",
        metavar="I/N",
        panel=RUNNING,
    )

    def __post_init__(self) -> None:
        if self.part and self.step not in (None, "documents"):
            raise UsageError(f'`step="{self.step}"` covers the whole index. Leave out `slice`.')

    @property
    def part(self) -> tuple[int, int] | None:
        """The slice's number from 0, and how many there are.

        Schedulers count from 0 or from 1, so slice N of N is slice 0.
        """
        if not self.slice:
            return None
        match = re.fullmatch(r"(\d+)/(\d+)", self.slice)
        if not match or not max(1, int(match[1])) <= int(match[2]) <= MAX_SLICES:
            raise UsageError(
                f"`slice` must be I/N, as in 3/8, with I at most N and N at most {MAX_SLICES}; "
                f"not '{self.slice}'."
            )
        return int(match[1]) % int(match[2]), int(match[2])

    @property
    def steps(self) -> tuple[str, ...]:
        return (self.step,) if self.step else ("documents",) if self.part else STEPS


@dataclass(kw_only=True)
class DeviceOptions:
    """Where and how a tagger runs. None of it is part of a recipe."""

    device: Option[str] = Option(
        "auto",
        "Where to run: auto, cpu, cuda, or GPUs such as cuda:0,cuda:1. With auto, a GPU is used "
        "for training, the attention tagger and the full type tagger.",
        panel=HARDWARE,
    )
    precision: Option[str] = Option(
        "auto",
        "The number format that the networks run in: auto, int8, bf16, fp16 or fp32.",
        choices=("auto", "fp32", "bf16", "fp16", "int8"),
        panel=HARDWARE,
    )
    encoder: Option[str | None] = Option(
        None,
        "The BERT- or RoBERTa-family encoder for training and the attention tagger: its name on "
        "the model hub, or its folder.",
        panel=HARDWARE,
    )

    def __post_init__(self) -> None:
        if not re.fullmatch(r"auto|cpu|cuda(:\d+)?(, ?cuda:\d+)*", self.device):
            raise UsageError(
                "`device` must be auto, cpu, cuda, or GPUs as in cuda:0,cuda:1; "
                f"not '{self.device}'."
            )
        if self.precision == "int8" and self.on_gpu:
            raise UsageError('`precision="int8"` runs on CPUs only. Leave it out on a GPU.')

    @property
    def devices(self) -> list[str]:
        return [name.strip() for name in self.device.split(",")]

    @property
    def on_gpu(self) -> bool:
        return self.device.startswith("cuda")


@dataclass(kw_only=True)
class Hardware(DeviceOptions):
    """The device, and how many processes share the work."""

    workers: Option[int | None] = Option(
        None,
        "How many worker processes to run. Default: one per core.",
        least=1,
        panel=HARDWARE,
    )


@dataclass(kw_only=True)
class EnrichOptions(Hardware, RunOptions, StorageOptions, RecipeOptions):
    """All the options of `enrich`."""

    REMEMBERS: ClassVar[bool] = True  # A remembered option that is left out keeps its last value.

    def __post_init__(self) -> None:
        Hardware.__post_init__(self)
        RunOptions.__post_init__(self)


@dataclass(kw_only=True)
class UpgradeOptions(Hardware):
    """The options of `upgrade`."""

    max_rate: Option[float | None] = RunOptions.max_rate
    step: Option[str | None] = Option(
        None,
        "With statistics, only switch the settings and learn the terms. Then `enrich` does the "
        "rest, on Ray or in slices if you like.",
        choices=("statistics",),
        panel=RUNNING,
    )


@dataclass(kw_only=True)
class Schedule:
    """When `watch` looks for changes."""

    interval: Option[float] = Option(
        10, "How many seconds to wait between looks for changes.", above=0, panel=WATCHING
    )
    full_every: Option[float] = Option(
        21600,
        "Compare every document again after this many seconds.",
        above=0,
        panel=WATCHING,
    )
    modified_field: Option[str | None] = Option(
        None, "Find the changed documents by this date field.", panel=WATCHING
    )
