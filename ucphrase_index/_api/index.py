"""The public handle on one index, in a cluster or the embedded store.

Jobs are imported by the methods that run them, so that a search does not wait for NumPy.
"""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

from ucphrase_index._api.signatures import takes
from ucphrase_index._base.control import Control
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.declaring import Location
from ucphrase_index._base.options.enriching import EnrichOptions, UpgradeOptions
from ucphrase_index._base.options.reading import (
    LoadOptions,
    SearchOptions,
    TrendOptions,
    VocabularyOptions,
)
from ucphrase_index._base.options.training import TrainOptions
from ucphrase_index._base.results import (
    Failure,
    IndexStatus,
    QueryKey,
    SearchResult,
    Summary,
    TrainingReport,
    Trend,
    VocabularyEntry,
)
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.search import search
from ucphrase_index._stores.opening import open_store


@dataclass(repr=False)
class _IndexArguments(StoreOptions):
    name: str
    client: Any = dataclasses.field(default=None, kw_only=True)


@dataclass(kw_only=True)
class _EnrichArguments(EnrichOptions):
    on_failure: Callable[[Failure], None] | None = None


@dataclass(kw_only=True)
class _VocabArguments(VocabularyOptions):
    top: int | None = 50


class Index:
    """An index, alias or pattern. Methods and arguments match the commands and their options.

    Give `url` or `cloud_id`, or your own `elasticsearch.Elasticsearch` as `client`. With none of
    them, the index is in the embedded store `db`.
    """

    @takes(_IndexArguments)
    def __init__(self, arguments: _IndexArguments) -> None:
        self.name = arguments.name
        self._store = open_store(arguments, arguments.client)
        self._control = Control()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """A client that was passed in stays open."""
        self._store.close()

    def load(
        self,
        *files: Location,
        id_field: str = LoadOptions.id_field.default,
        date_field: str | None = None,
        date_order: str | None = None,
        encoding: str | None = None,
    ) -> Summary:
        """Index the records of files or folders."""
        from ucphrase_index._indexing.load import load

        options = LoadOptions(
            id_field=id_field, date_field=date_field, date_order=date_order, encoding=encoding
        )
        return load(self._store, self.name, files, options, self._control)

    @takes(TrainOptions)
    def train(self, options: TrainOptions) -> TrainingReport:
        """Train on a sample of the index and write a model to the folder `out`."""
        from ucphrase_index._training.phrases.job import train

        return train(self._store, self.name, options, self._control.progress)

    @takes(_EnrichArguments)
    def enrich(self, options: _EnrichArguments) -> Summary:
        """Enrich what is new or stale. A setting that is left out keeps its remembered value."""
        from ucphrase_index._indexing.enrich import enrich
        from ucphrase_index._indexing.job import Job

        control = replace(self._control, on_failure=options.on_failure or self._control.on_failure)
        with Job.planned(self._store, self.name, options, control) as job:
            return enrich(job)

    @takes(UpgradeOptions)
    def upgrade(self, options: UpgradeOptions) -> Summary:
        """Move an index that an earlier release enriched to today's defaults, and rewrite it."""
        from ucphrase_index._indexing.upgrade import upgrade

        return upgrade(self._store, self.name, options, self._control)

    def keys(self, query: str) -> list[QueryKey]:
        """The index's own terms in a user's query, from left to right, to boost or filter by."""
        from ucphrase_index._catalog.query_keys import query_keys

        return query_keys(Collection.open(self._store, self.name), query)

    @takes(SearchOptions)
    def search(self, options: SearchOptions) -> SearchResult:
        """Documents that match `query`, have `phrases` in the facet, and use `mentions`.

        Each of `types` is a type's name or `TYPE=PHRASE`; a mapping gives a phrase for each type.
        """
        return search(Collection.open(self._store, self.name), options)

    @takes(_VocabArguments)
    def vocab(self, options: _VocabArguments) -> list[VocabularyEntry]:
        """The best `top` phrases, or all for `None`."""
        from ucphrase_index._vocabulary.listing import vocabulary

        return list(vocabulary(self._store, self.name, options.top, options).entries)

    @takes(TrendOptions)
    def trends(self, options: TrendOptions) -> list[Trend]:
        """The emerging phrases, or the fading ones, strongest first. Nothing is written."""
        from ucphrase_index._trends.report import find_trends

        collection = Collection.open(self._store, self.name, options.date_field)
        return find_trends(collection, options).trends

    def status(self) -> IndexStatus:
        """Compare every document with its enrichment."""
        from ucphrase_index._catalog.status import status

        return status(self._store, self.name, self._control.progress)

    def clean(self, *, target: str | None = None) -> Summary:
        """Remove the enrichments, the vocabulary and the remembered settings."""
        from ucphrase_index._indexing.clean import clean

        return clean(self._store, self.name, target, self._control)
