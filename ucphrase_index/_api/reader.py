"""The part of `Index` that opens an index and reads it: search, vocabulary, trends and the map.

Most methods import their work when they are called, so that a search does not wait for NumPy.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, Self

from ucphrase_index._api.output import format_by_suffix, open_output
from ucphrase_index._api.signatures import expand_options
from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.extras import require
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.declaring import Location
from ucphrase_index._base.options.evaluating import SampleOptions
from ucphrase_index._base.options.integrating import ExploreOptions
from ucphrase_index._base.options.reading import (
    FacetOption,
    ListingOptions,
    MapOptions,
    SearchOptions,
    TrendOptions,
    VocabularyOptions,
)
from ucphrase_index._base.results import (
    Area,
    Completion,
    Explanation,
    IndexStatus,
    QueryKey,
    SearchResult,
    TopicCluster,
    Trend,
    TrendReport,
    VocabularyEntry,
)
from ucphrase_index._catalog.areas import list_areas
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._search.search import search
from ucphrase_index._search.searcher import Searcher
from ucphrase_index._stores.opening import open_store


class IndexReader:
    @expand_options
    def __init__(
        self, name: str, *, store: StoreOptions, client: Any = None, control: Control | None = None
    ) -> None:
        """Give `url`, `cloud_id` or `client`. With none of them, the index is in the file `db`.

        Args:
            name: An index, alias, data stream or pattern.
            client: Your own `elasticsearch.Elasticsearch`, whose nodes and credentials are used.
            control: Receives the progress and the failures of this index's jobs, and stops them.
        """
        self.name = name
        self._store_options, self._client = store, client
        self._store = open_store(store, client)
        self._control = control or Control()
        self._searcher = Searcher(self._store, name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the store's connections. A client that was passed in stays open."""
        self._store.close()

    def status(self) -> IndexStatus:
        """Compare every document with its enrichment."""
        from ucphrase_index._catalog.status import status

        return status(self._store, self.name, self._control.progress)

    def areas(self) -> list[Area]:
        """The collection's broad areas, the largest first."""
        return list_areas(self._collection())

    def explain(self, term: str) -> Explanation:
        """Whether a term is a topic, why, and the curation rule that would change that.

        Args:
            term: A word or a phrase, in any spelling.
        """
        from ucphrase_index._catalog.explaining import explain

        return explain(self._collection(), term)

    def turned_down(self, *, top: int = 30) -> list[Explanation]:
        """The terms that are common in titles and are no topics, each with the reason.

        Args:
            top: How many terms to list.
        """
        from ucphrase_index._catalog.explaining import turned_down

        if top < 0:
            raise UsageError("`top` must be 0 or more.")
        return turned_down(self._collection(), top)

    def keys(self, query: str) -> list[QueryKey]:
        """The index's own terms in a query, from left to right, to boost or filter by.

        Args:
            query: What a user typed.
        """
        from ucphrase_index._search.query_keys import query_keys

        return query_keys(self._collection(), query)

    @expand_options
    def search(self, options: SearchOptions) -> SearchResult:
        """Documents that match `query`, have `phrases` in the facet, and use `mentions`.

        Each of `types` is a type's name or `TYPE=PHRASE`; a mapping gives a phrase for each type.
        """
        collection = self._collection()
        return search(collection, options, lambda: self._searcher.names(collection))

    def query(
        self,
        text: str,
        *,
        filter: str | Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    ) -> dict[str, Any]:
        """A body for the cluster's `_search` that ranks well for a user's words.

        It finds the documents that have any of the words. To build it, the index is searched once.

        Args:
            text: What a user typed. It is read as plain words.
            filter: Your own filter: a query, a list of them or a query string. It becomes part of
                the body, and only the documents that pass it shape the ranking.
        """
        return self._searcher.query(text, filter)

    def suggest(self, text: str, *, size: int = 10) -> list[Completion]:
        """The collection's phrases that complete what a user is typing, best first.

        Args:
            text: The start of any word of a phrase, or of its acronym. One error is forgiven.
            size: How many completions to list.
        """
        return self._searcher.suggest(text, size)

    @expand_options
    def search_warnings(self, options: SearchOptions) -> list[str]:
        """A sentence for each part of a search that finds other documents than it seems to."""
        from ucphrase_index._search.search_warnings import search_warnings

        return list(search_warnings(self._collection(), options))

    @expand_options
    def vocab(self, *, top: int | None = 50, options: ListingOptions) -> list[VocabularyEntry]:
        """The vocabulary, with the collection's main subjects first.

        Args:
            top: How many phrases to list, or `None` for all.
        """
        from ucphrase_index._vocabulary.selection import select_entries

        return list(select_entries(self._store, self.name, top, options, self._note).entries)

    @expand_options
    def export_vocab(
        self,
        out: Location | BinaryIO,
        format: str | None = None,
        *,
        top: int | None = None,
        base_uri: str | None = None,
        plurals: bool = False,
        options: ListingOptions,
    ) -> None:
        """Write the vocabulary to a file, in UTF-8.

        Args:
            out: A path, or a file that is open for writing bytes.
            format: csv, json, skos (in Turtle), or synonyms for a search analyser. Default: by
                the suffix .json, .ttl or .txt, and otherwise csv.
            top: How many phrases to write, or `None` for all.
            base_uri: What the URIs of SKOS concepts begin with.
            plurals: List plain plurals as synonyms too, for an analyser that has no stemmer.
        """
        from ucphrase_index._vocabulary.selection import exporter, select_entries

        by_suffix = {".json": "json", ".ttl": "skos", ".txt": "synonyms"}
        format = format or format_by_suffix(out, by_suffix, "csv")
        listing = select_entries(self._store, self.name, top, options, self._note)
        write = exporter(self._store, self.name, listing, options, format, base_uri, plurals)
        with open_output(out) as file:
            write(file)

    @expand_options
    def trends(self, *, options: TrendOptions) -> list[Trend]:
        """The emerging phrases, or the fading ones, strongest first. Nothing is written."""
        from ucphrase_index._trends.report import find_trends

        return find_trends(self._collection(options.date_field), options).trends

    @expand_options
    def trend_report(
        self, *, options: TrendOptions, html: Location | None = None, refresh: bool = False
    ) -> TrendReport:
        """The same phrases as `trends`, with the period and the documents that were compared.

        Args:
            html: Also write both directions to this file, as a page that can be mailed.
            refresh: Also refresh the trends index that dashboards read, unless `recent`, `query`,
                `type` or `facet` narrows the report.
        """
        from ucphrase_index._trends.publishing import find_and_publish

        collection = self._collection(options.date_field)
        report, by_direction = find_and_publish(
            collection, options, bool(html), refresh, self._note
        )
        if html:
            from ucphrase_index._web.explorer.rendering import mailable

            Path(html).write_bytes(mailable(self.name, options, report, by_direction))
        trends = by_direction[options.direction]
        return TrendReport(
            trends=trends[: options.top],
            has_more=len(trends) > options.top,
            recent=str(report.recent),
            recent_docs=report.recent_docs,
            earlier_docs=report.earlier_docs,
            left_out=report.left_out,
            columns=report.columns,
        )

    @expand_options
    def topic_map(self, *, options: MapOptions) -> list[TopicCluster]:
        """The commonest topics, in a cluster for each area, the largest first."""
        from ucphrase_index._maps.overview import network_of, topic_clusters

        return topic_clusters(network_of(self._collection(options.date_field), options))

    @expand_options
    def export_map(
        self, out: Location | BinaryIO, format: str = "graphml", *, options: MapOptions
    ) -> None:
        """Write the network of topics to a file, for another tool to draw.

        Args:
            out: A path, or a file that is open for writing bytes.
            format: graphml, for Gephi or Cytoscape, or vosviewer.
        """
        from ucphrase_index._maps.exports import EXPORTS
        from ucphrase_index._maps.overview import network_of

        if format not in EXPORTS:
            raise UsageError(f"The format must be {' or '.join(EXPORTS)}; not '{format}'.")
        network = network_of(self._collection(options.date_field), options)
        with open_output(out) as file:
            file.write(EXPORTS[format](network))

    @expand_options
    def evaluate(self, subjects: str, *, options: FacetOption) -> dict[str, Any]:
        """Score the facet and the vocabulary against your own cataloguing.

        Args:
            subjects: The field that holds each document's subject headings.
        """
        from ucphrase_index._evaluation.subjects import score_index

        return score_index(self._collection(), subjects, options.facet, self._control.progress)

    def evaluate_ranking(
        self, judgements: Location, *, queries: Location | None = None
    ) -> dict[str, Any]:
        """Score the ranking of `query` against a plain search's, by nDCG@10.

        Args:
            judgements: Queries and the grades of their relevant documents, as JSONL or TREC qrels.
            queries: With TREC qrels, the queries' ids and texts, as TSV or JSONL.
        """
        from ucphrase_index._evaluation.judgements import score_ranking

        texts = os.fspath(queries) if queries else None
        return score_ranking(
            self._collection(), os.fspath(judgements), texts, self._control.progress
        )

    @expand_options
    def sample_phrases(self, *, options: SampleOptions) -> list[dict[str, str]]:
        """Shuffled rows for a person to judge under "good". `evaluate` scores the judged file."""
        from ucphrase_index._evaluation.judging import draw_sample
        from ucphrase_index._vocabulary.listing import vocabulary

        listing = vocabulary(self._store, self.name, None, VocabularyOptions(order="quality"))
        return draw_sample(listing.entries, options.sample_size, options.seed)

    @expand_options
    def explore(
        self, *, options: ExploreOptions, on_start: Callable[[str], object] | None = None
    ) -> bool:
        """Serve the explorer's pages on this machine, until Ctrl-C or SIGTERM.

        Call it from the main thread. Returns whether it was Ctrl-C that stopped it.

        Args:
            on_start: Called with the explorer's address, once it is listening.
        """
        require("serve", "The explorer")
        from ucphrase_index._web.explorer.launching import launch

        # Someone is waiting for each page, so a cluster that is down gets one retry at most.
        impatient = replace(self._store_options, retries=min(self._store_options.retries, 1))
        with closing(open_store(impatient, self._client)) as store:
            collection = Collection.open(store, self.name, options.date_field)
            patient = partial(open_store, self._store_options, self._client)
            return launch(
                collection, options, impatient, patient, on_start or self._note, self._note
            )

    def _collection(self, date_field: str | None = None) -> Collection:
        return Collection.open(self._store, self.name, date_field)

    def _note(self, message: str) -> None:
        self._control.progress.note(message)
