"""What a store remembers about an index between runs."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.options.declaring import part_of
from ucphrase_index._base.options.enriching import RankingOptions, StorageOptions
from ucphrase_index._base.results import SCHEMA
from ucphrase_index._catalog.migrations import migrated_settings
from ucphrase_index._phrases.type_names import type_slug
from ucphrase_index._stores.base import OWN_PREFIX, Store, slug

if TYPE_CHECKING:
    from ucphrase_index._pipeline.recipe import Recipe

FORMAT = 1
ORIGIN = "ucphrase_source"  # In a side index: where each document came from.
# The kinds of state that are stored for an index beside its settings.
DERIVED_KINDS = (
    "statistics",
    "terms",
    "thesaurus",
    "pending",
    "pruned",
    "witnesses",
    "vocabulary",
    "areas",
    "months",
    "trends",
)
# An index of more documents is large. Its vocabulary leaves out the phrases that are in only one
# document, which are most of them, and it stores counts by month and witnesses.
MAX_SMALL_INDEX = 10_000
BUILDING = b"building"  # The state of a vocabulary, until it has been swapped in.


class SettingsChangedError(StoreError):
    """Another run changed the index's settings while this job was running."""


class CleanedError(SettingsChangedError):
    """Another run began to clean the index while this job was running."""


@dataclass(kw_only=True)
class Settings(StorageOptions, RankingOptions):
    """The remembered options, with the ids of the models and files that those options name."""

    fields: tuple[str, ...]
    model: str  # The model's location.
    model_id: str
    tagger: str
    curation: str | None = None  # The curation file's path.
    rules: dict[str, Any] | None = None  # That file's rules, for machines that lack the file.
    types: str | None = None  # Where the type model is.
    types_id: str | None = None
    type_names: tuple[str, ...] | None = None
    thesaurus: str | None = None  # The file's path. The store keeps a copy of its headings.
    thesaurus_id: str | None = None
    thesaurus_digest: str | None = None  # A hash of the thesaurus file's bytes.
    # The stored enrichments' schema, which is lower until an old index is enriched again.
    schema: int = SCHEMA
    retired_model: str | None = None  # The model that `model` stands in for. It is not stored.
    # Names that earlier runs wrote to, so that `clean` finds them after a change.
    past_targets: tuple[str, ...] = ()
    past_vocabularies: tuple[str, ...] = ()
    past_dests: tuple[str, ...] = ()
    cleaning: bool = False  # A `clean` has begun, so jobs that are running must stop.

    @cached_property
    def recipe(self) -> "Recipe":
        # These bring in NumPy, which a search does not need.
        from ucphrase_index._phrases.curation import Curation
        from ucphrase_index._pipeline.recipe import Recipe

        return part_of(
            self,
            Recipe,
            model=self.model_id,
            tagger=self.tagger,
            fields=self.fields,
            curation=Curation.from_json(self.rules) if self.rules else None,
            types=self.types_id,
            thesaurus=self.thesaurus_id,
        )

    @property
    def has_topics(self) -> bool:
        """False only for an index of the first release that has not been enriched since."""
        return self.schema > 1

    @property
    def has_areas(self) -> bool:
        return self.schema > 2

    def min_entry_documents(self, documents: int) -> int:
        """How many of the index's `documents` a phrase needs for an entry in the vocabulary."""
        default = 2 if documents > MAX_SMALL_INDEX else 1
        return max(self.min_docs or default, 2 if self.lean else 1)

    @property
    def labels(self) -> dict[str, str]:
        return dict(self.rules["labels"]) if self.rules else {}

    @cached_property
    def type_slugs(self) -> dict[str, str]:
        """Each type's name, by its slug."""
        return {type_slug(name): name for name in self.type_names or ()}

    def to_json(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "retired_model"}

    @property
    def targets(self) -> set[str]:
        """The fields of the user's documents that have ever been written to."""
        return {*self.past_targets, *([] if self.dest else [self.target])}

    def vocabulary(self, index: str) -> str:
        return self.vocab_index or default_vocabulary(index)


def default_vocabulary(index: str) -> str:
    return f"{OWN_PREFIX}vocab-{slug(index)}"


def trends_table(index: str) -> str:
    return f"{OWN_PREFIX}trends-{slug(index)}"


def state_key(kind: str, index: str) -> str:
    return f"{kind}/{slug(index)}"


def read_settings(store: Store, index: str) -> Settings | None:
    data = store.state.read(state_key("settings", index))
    if data is None:
        return None
    stored: dict[str, Any] = jsonio.loads(data)
    is_newer = stored.pop("format") > FORMAT or stored.get("schema", 1) > SCHEMA
    if is_newer or stored.keys() - {field.name for field in fields(Settings)}:
        raise StoreError(f"A newer release enriched {index}. Upgrade ucphrase-index.")
    values: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}
    return Settings(**migrated_settings(values))


def write_settings(store: Store, index: str, settings: Settings) -> None:
    store.state.write(
        state_key("settings", index), jsonio.dumps({"format": FORMAT, **settings.to_json()})
    )


class SettingsWatch:
    """Tells a job whether its settings are still the index's, by one small read."""

    def __init__(self, store: Store, index: str, settings: Settings) -> None:
        self._store, self._index, self._settings = store, index, settings
        self._confirmed: bytes | None = None

    def check(self) -> None:
        version = self._store.state.version(state_key("settings", self._index))
        if version is not None and version == self._confirmed:
            return
        if (now := read_settings(self._store, self._index)) != self._settings:
            kind = CleanedError if now is None or now.cleaning else SettingsChangedError
            raise kind(
                f"Another run changed or cleaned the settings of '{self._index}', so this one has "
                "stopped. When that run has ended, `status` shows what is left to do."
            )
        self._confirmed = version
