# Written by `python -m scripts.api_stub`. The code is in `_api/`.
# ruff: noqa: I001, UP043

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, Self

from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import InputError
from ucphrase_index._base.errors import ModelError
from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.errors import UCPhraseError
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import Area
from ucphrase_index._base.results import Completion
from ucphrase_index._base.results import Enrichment
from ucphrase_index._base.results import Explanation
from ucphrase_index._base.results import Facet
from ucphrase_index._base.results import Failure
from ucphrase_index._base.results import Hit
from ucphrase_index._base.results import IndexStatus
from ucphrase_index._base.results import OpenResult
from ucphrase_index._base.results import QueryKey
from ucphrase_index._base.results import SearchResult
from ucphrase_index._base.results import Span
from ucphrase_index._base.results import Summary
from ucphrase_index._base.results import TopicCluster
from ucphrase_index._base.results import TrainingReport
from ucphrase_index._base.results import Trend
from ucphrase_index._base.results import TrendReport
from ucphrase_index._base.results import TypeTrainingReport
from ucphrase_index._base.results import TypedSpan
from ucphrase_index._base.results import VocabularyEntry

__version__: str
__all__ = [
    "Area",
    "Completion",
    "Control",
    "Enrichment",
    "Explanation",
    "Facet",
    "Failure",
    "Hit",
    "Index",
    "IndexStatus",
    "InputError",
    "ModelError",
    "OpenResult",
    "Progress",
    "QueryKey",
    "SearchResult",
    "Span",
    "StoreError",
    "Summary",
    "Tagger",
    "TopicCluster",
    "TrainingReport",
    "Trend",
    "TrendReport",
    "TypeTrainingReport",
    "TypedSpan",
    "UCPhraseError",
    "UsageError",
    "VocabularyEntry",
    "build_plugin",
    "evaluate",
    "open_files",
    "serve",
    "tag_files",
    "train_types",
]

class Index:
    """An index, alias or pattern, in a cluster or in the embedded store.

    Its methods and their arguments match the commands and their options.
    """
    def __enter__(self) -> Self: ...
    def __exit__(self, *_: object) -> None: ...
    def __init__(
        self,
        name: str,
        *,
        url: str | None = None,
        db: str | PathLike[str] = "ucphrase.db",
        cloud_id: str | None = None,
        api_key: str | None = None,
        username: str | None = None,
        password: str | None = None,
        aws_region: str | None = None,
        ca_file: str | PathLike[str] | None = None,
        fingerprint: str | None = None,
        insecure: bool = False,
        timeout: float = 60,
        retries: int = 10,
        client: Any = None,
        control: Control | None = None,
    ) -> None:
        """Give `url`, `cloud_id` or `client`. With none of them, the index is in the file `db`.

        Args:
            name: An index, alias, data stream or pattern.
            client: Your own `elasticsearch.Elasticsearch`, whose nodes and credentials are used.
            control: Receives the progress and the failures of this index's jobs, and stops them.
            url: The address of an Elasticsearch or OpenSearch cluster.
            db: The file of the embedded store, which is used when no cluster is named.
            cloud_id: The id of an Elastic Cloud deployment, in place of an address.
            api_key: An API key, either encoded or as id:key.
            username: The user to sign in as.
            password: That user's password.
            aws_region: Sign requests for Amazon OpenSearch Service in this region.
            ca_file: The certificate of the authority that signed the cluster's own.
            fingerprint: Trust the certificate that has this SHA-256 fingerprint.
            insecure: Do not verify the cluster's certificate.
            timeout: How many seconds to wait for each answer.
            retries: How often to try again when the cluster is busy or out of reach.
        """
    def areas(self) -> list[Area]:
        """The collection's broad areas, the largest first."""
    def clean(self, *, target: str | None = None) -> Summary:
        """Remove the enrichments, the vocabulary and the remembered settings.

        Args:
            target: The field that holds the enrichment, if the index no longer remembers it.
        """
    def close(self) -> None:
        """Close the store's connections. A client that was passed in stays open."""
    def create_dashboard(
        self,
        *,
        kibana: str | None = None,
        space: str | None = None,
        out: str | PathLike[str] | None = None,
        product: str | None = None,
        phrases: str | Sequence[str] = (),
        date_field: str | None = None,
    ) -> dict[str, Any]:
        """Import a dashboard into `kibana`, signing in as to the cluster, or write it to `out`.

        Returns its `product`, its number of `objects`, and its `dashboard` address or `file`.

        Args:
            kibana: The address of the Kibana or OpenSearch Dashboards to import into.
            space: The Kibana space or OpenSearch tenant to import into.
            out: Write the saved objects to this file instead.
            product: Make it for kibana or for opensearch. Default: the one that suits the cluster.
            phrases: Draw this phrase over time. Default: five emerging ones.
            date_field: The field with each document's date. Default: the one that `enrich` was
                given, or else the one called date.
        """
    def create_pipeline(
        self,
        *,
        fields: str | Sequence[str] | None = None,
        set_default: bool = False,
        fail_closed: bool | None = None,
        check: bool = True,
    ) -> dict[str, Any]:
        """Create the ingest pipeline that tags new documents. The cluster needs the plugin.

        Returns the `pipeline`'s name, its `fields`, and the indices that it is the `default_for`.

        Args:
            fields: A field that holds text, by its dotted path. You can give several.
            set_default: Make it the index's default pipeline. An existing one runs first.
            fail_closed: Reject a document that cannot be tagged, or index it untagged. Default: as
                before, or open.
            check: Try the service with a simulated document.
        """
    def enrich(
        self,
        *,
        fields: str | Sequence[str] | None = None,
        language: str | None = None,
        ranker: str | None = None,
        top_k: int | None = None,
        max_topics: int | None = None,
        type_tagger: str | None = None,
        lean: bool | None = None,
        model: str | PathLike[str] | None = None,
        tagger: str | None = None,
        curation: str | PathLike[str] | None = None,
        types: str | PathLike[str] | None = None,
        thesaurus: str | PathLike[str] | None = None,
        target: str | None = None,
        date_field: str | None = None,
        nested_spans: bool | None = None,
        vocab_index: str | None = None,
        min_docs: int | None = None,
        scope: str | None = None,
        like: str | None = None,
        dest: str | None = None,
        query: str | None = None,
        force: bool = False,
        rerank: bool = False,
        max_rate: float | None = None,
        step: str | None = None,
        slice: str | None = None,
        device: str = "auto",
        precision: str = "auto",
        encoder: str | None = None,
        workers: int | None = None,
        ray: str | None = None,
        on_failure: Callable[[Failure], None] | None = None,
    ) -> Summary:
        """Enrich what is new or stale. A setting that is left out keeps its remembered value.

        Args:
            ray: Run on the Ray cluster at this address. "local" starts one on this machine.
            on_failure: Called for each document that fails, in place of the one in `control`.
            fields: A field that holds text, by its dotted path. You can give several.
            language: The text's language: auto, a code such as de, or several to choose among, as
                in de,fr. Default: auto.
            ranker: How to rank keyphrases: weighted also counts where and how a phrase is used, and
                tfidf is plain TF-IDF, as in the UCPhrase paper.
            top_k: How many keyphrases to keep for each document.
            max_topics: How many of the collection's topics a document may have.
            type_tagger: Which of a type model's taggers to run: fast, or full, which is slow and
                needs PyTorch.
            lean: For those who only facet: store no spans, and list no phrase of one document in
                the vocabulary.
            model: A model folder that `train` wrote. Default: the shipped model of each language.
            tagger: Which of the model's taggers to run: fast, or the slower attention, which needs
                PyTorch. Default: the fastest that the model has.
            curation: A YAML or CSV file of values to hide, block, keep, merge or relabel.
            types: A folder that `train-types` wrote. It adds phrases with types, such as Material.
            thesaurus: Your own subject headings, as SKOS, a table or a list. Each document gets up
                to ten.
            target: The field to write each enrichment to.
            date_field: The field with each document's date. Trends and first-seen dates need it.
            nested_spans: Map spans as nested objects, so that they can be searched and not only
                read.
            vocab_index: The index to keep the vocabulary in. Default: ucphrase-vocab-INDEX.
            min_docs: Leave a phrase out of the vocabulary unless this many documents use it.
                Default: 1, and 2 in an index of over 10,000 documents.
            scope: Enrich only the documents that match this query, in this run and in all later
                ones.
            like: Start from the settings and statistics of this other index, as before a reindex.
            dest: Write the enrichments to this side index, and leave INDEX untouched.
            query: This time, use only the documents that match these words. A cluster also takes
                its query string syntax, or a query in JSON.
            force: Write every document again, even one that is up to date.
            rerank: Count the index again, revise its topics and areas, and write the documents
                whose results change.
            max_rate: Write at most this many documents a second.
            step: Run only one of the three steps: statistics, documents or vocabulary.
            slice: Split the documents into N parts and enrich only part I, to share a job among
                hosts.
            device: Where to run: auto, cpu, cuda, or GPUs such as cuda:0,cuda:1. With auto, a GPU
                is used for training, the attention tagger and the full type tagger.
            precision: The number format that the networks run in: auto, int8, bf16, fp16 or fp32.
            encoder: The BERT- or RoBERTa-family encoder for training and the attention tagger: its
                name on the model hub, or its folder.
            workers: How many worker processes to run. Default: one per core.
        """
    def evaluate(self, subjects: str, *, facet: str | None = None) -> dict[str, Any]:
        """Score the facet and the vocabulary against your own cataloguing.

        Args:
            subjects: The field that holds each document's subject headings.
            facet: The facet: topics, areas, keyphrases, or the subjects of a thesaurus. Default:
                topics, if the index has any.
        """
    def evaluate_ranking(
        self, judgements: str | PathLike[str], *, queries: str | PathLike[str] | None = None
    ) -> dict[str, Any]:
        """Score the ranking of `query` against a plain search's, by nDCG@10.

        Args:
            judgements: Queries and the grades of their relevant documents, as JSONL or TREC qrels.
            queries: With TREC qrels, the queries' ids and texts, as TSV or JSONL.
        """
    def explain(self, term: str) -> Explanation:
        """Whether a term is a topic, why, and the curation rule that would change that.

        Args:
            term: A word or a phrase, in any spelling.
        """
    def explore(
        self,
        *,
        port: int = 8643,
        curate: bool = False,
        curation: str | PathLike[str] | None = None,
        date_field: str | None = None,
        on_start: Callable[[str], object] | None = None,
    ) -> bool:
        """Serve the explorer's pages on this machine, until Ctrl-C or SIGTERM.

        Call it from the main thread. Returns whether it was Ctrl-C that stopped it.

        Args:
            on_start: Called with the explorer's address, once it is listening.
            port: The port to listen on. 0 takes a free one.
            curate: Let the pages hide, merge and relabel topics and areas.
            curation: With `curate`, the file to save rules to. Default: the index's own, or INDEX-
                rules.yaml.
            date_field: The field with each document's date. Default: the one that `enrich` was
                given, or else the one called date.
        """
    def export_map(
        self,
        out: str | PathLike[str] | BinaryIO,
        format: str = "graphml",
        *,
        facet: str | None = None,
        date_field: str | None = None,
        top: int = 100,
    ) -> None:
        """Write the network of topics to a file, for another tool to draw.

        Args:
            out: A path, or a file that is open for writing bytes.
            format: graphml, for Gephi or Cytoscape, or vosviewer.
            facet: The facet: topics, areas, keyphrases, or the subjects of a thesaurus. Default:
                topics, if the index has any.
            date_field: The field with each document's date. Default: the one that `enrich` was
                given, or else the one called date.
            top: How many of the commonest topics to take.
        """
    def export_vocab(
        self,
        out: str | PathLike[str] | BinaryIO,
        format: str | None = None,
        *,
        top: int | None = None,
        base_uri: str | None = None,
        plurals: bool = False,
        type: str | None = None,
        min_docs: int = 1,
        order: str = "termhood",
        relations: bool = False,
        phrases: str | Sequence[str] = (),
        missing_from: str | PathLike[str] | None = None,
    ) -> None:
        """Write the vocabulary to a file, in UTF-8.

        Args:
            out: A path, or a file that is open for writing bytes.
            format: csv, json, skos (in Turtle), or synonyms for a search analyser. Default: by
                the suffix .json, .ttl or .txt, and otherwise csv.
            top: How many phrases to write, or `None` for all.
            base_uri: What the URIs of SKOS concepts begin with.
            plurals: List plain plurals as synonyms too, for an analyser that has no stemmer.
            type: List only the phrases of this type. The index must be enriched with a type model.
            min_docs: List only the phrases that this many documents use.
            order: What comes first: the collection's main subjects (termhood), or the phrases that
                the tagger is surest of (quality).
            relations: Add broader and narrower phrases.
            phrases: List only this phrase, with its broader and narrower ones.
            missing_from: List only the phrases that this thesaurus, a SKOS or CSV file, lacks.
        """
    def keys(self, query: str) -> list[QueryKey]:
        """The index's own terms in a query, from left to right, to boost or filter by.

        Args:
            query: What a user typed.
        """
    def load(
        self,
        *files: str | PathLike[str],
        encoding: str | None = None,
        id_field: str = "id",
        date_field: str | None = None,
        date_order: str | None = None,
    ) -> Summary:
        """Index the records of files. The index is created if it is new.

        Args:
            files: Files or folders. "-" is standard input.
            encoding: The files' encoding, such as utf-8 or cp1251. Default: detected.
            id_field: The field that holds each record's id.
            date_field: The field whose dates are respelt as 2024-03-31. Default: the one called
                date.
            date_order: Whether 01/02/2024 has the day first (dmy) or the month first (mdy).
        """
    def prepare_ingest(
        self, service: str, *, fields: str | Sequence[str] | None = None
    ) -> dict[str, str]:
        """Prepare the index for tagging at ingest with no plugin. Returns a set-up by platform.

        Args:
            service: The address at which the platform reaches the tagging service.
            fields: A field that holds text, by its dotted path. You can give several.
        """
    def preview(
        self,
        *,
        fields: str | Sequence[str] | None = None,
        language: str | None = None,
        ranker: str | None = None,
        top_k: int | None = None,
        max_topics: int | None = None,
        type_tagger: str | None = None,
        lean: bool | None = None,
        model: str | PathLike[str] | None = None,
        tagger: str | None = None,
        curation: str | PathLike[str] | None = None,
        types: str | PathLike[str] | None = None,
        thesaurus: str | PathLike[str] | None = None,
        target: str | None = None,
        date_field: str | None = None,
        nested_spans: bool | None = None,
        vocab_index: str | None = None,
        min_docs: int | None = None,
        scope: str | None = None,
        like: str | None = None,
        dest: str | None = None,
        query: str | None = None,
        force: bool = False,
        rerank: bool = False,
        max_rate: float | None = None,
        step: str | None = None,
        slice: str | None = None,
        device: str = "auto",
        precision: str = "auto",
        encoder: str | None = None,
        workers: int | None = None,
    ) -> dict[str, Any]:
        """A dry run of `enrich`: its plan, estimates and sample results. Nothing is written.

        Args:
            fields: A field that holds text, by its dotted path. You can give several.
            language: The text's language: auto, a code such as de, or several to choose among, as
                in de,fr. Default: auto.
            ranker: How to rank keyphrases: weighted also counts where and how a phrase is used, and
                tfidf is plain TF-IDF, as in the UCPhrase paper.
            top_k: How many keyphrases to keep for each document.
            max_topics: How many of the collection's topics a document may have.
            type_tagger: Which of a type model's taggers to run: fast, or full, which is slow and
                needs PyTorch.
            lean: For those who only facet: store no spans, and list no phrase of one document in
                the vocabulary.
            model: A model folder that `train` wrote. Default: the shipped model of each language.
            tagger: Which of the model's taggers to run: fast, or the slower attention, which needs
                PyTorch. Default: the fastest that the model has.
            curation: A YAML or CSV file of values to hide, block, keep, merge or relabel.
            types: A folder that `train-types` wrote. It adds phrases with types, such as Material.
            thesaurus: Your own subject headings, as SKOS, a table or a list. Each document gets up
                to ten.
            target: The field to write each enrichment to.
            date_field: The field with each document's date. Trends and first-seen dates need it.
            nested_spans: Map spans as nested objects, so that they can be searched and not only
                read.
            vocab_index: The index to keep the vocabulary in. Default: ucphrase-vocab-INDEX.
            min_docs: Leave a phrase out of the vocabulary unless this many documents use it.
                Default: 1, and 2 in an index of over 10,000 documents.
            scope: Enrich only the documents that match this query, in this run and in all later
                ones.
            like: Start from the settings and statistics of this other index, as before a reindex.
            dest: Write the enrichments to this side index, and leave INDEX untouched.
            query: This time, use only the documents that match these words. A cluster also takes
                its query string syntax, or a query in JSON.
            force: Write every document again, even one that is up to date.
            rerank: Count the index again, revise its topics and areas, and write the documents
                whose results change.
            max_rate: Write at most this many documents a second.
            step: Run only one of the three steps: statistics, documents or vocabulary.
            slice: Split the documents into N parts and enrich only part I, to share a job among
                hosts.
            device: Where to run: auto, cpu, cuda, or GPUs such as cuda:0,cuda:1. With auto, a GPU
                is used for training, the attention tagger and the full type tagger.
            precision: The number format that the networks run in: auto, int8, bf16, fp16 or fp32.
            encoder: The BERT- or RoBERTa-family encoder for training and the attention tagger: its
                name on the model hub, or its folder.
            workers: How many worker processes to run. Default: one per core.
        """
    def preview_upgrade(
        self,
        *,
        device: str = "auto",
        precision: str = "auto",
        encoder: str | None = None,
        workers: int | None = None,
        max_rate: float | None = None,
        step: str | None = None,
    ) -> dict[str, Any]:
        """A dry run of `upgrade`: what `preview` gives, and the `changed_keys`, old to new.

        Args:
            device: Where to run: auto, cpu, cuda, or GPUs such as cuda:0,cuda:1. With auto, a GPU
                is used for training, the attention tagger and the full type tagger.
            precision: The number format that the networks run in: auto, int8, bf16, fp16 or fp32.
            encoder: The BERT- or RoBERTa-family encoder for training and the attention tagger: its
                name on the model hub, or its folder.
            workers: How many worker processes to run. Default: one per core.
            max_rate: Write at most this many documents a second.
            step: With statistics, only switch the settings and learn the terms. Then `enrich` does
                the rest, on Ray or in slices if you like.
        """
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
    def remove_pipeline(self) -> bool:
        """Detach the ingest pipeline and delete it. Returns whether there was one."""
    def sample_phrases(self, *, sample_size: int = 200, seed: int = 0) -> list[dict[str, str]]:
        """Shuffled rows for a person to judge under "good". `evaluate` scores the judged file.

        Args:
            sample_size: How many phrases to draw from the best 5,000, and from the best 50,000.
            seed: The random seed of that sample.
        """
    def search(
        self,
        query: str = "",
        *,
        facet: str | None = None,
        match: str = "all",
        order: str = "best",
        phrases: str | Sequence[str] = (),
        areas: str | Sequence[str] = (),
        mentions: str | Sequence[str] = (),
        types: str | Sequence[str] | Mapping[str, str] = (),
        language: str | None = None,
        size: int = 10,
        facets: int = 10,
    ) -> SearchResult:
        """Documents that match `query`, have `phrases` in the facet, and use `mentions`.

        Each of `types` is a type's name or `TYPE=PHRASE`; a mapping gives a phrase for each type.

        Args:
            query: Words to find, in the tagged fields. "Quotes" keep a phrase together, prefix*
                matches a start, and field:word looks in another field.
            facet: The facet: topics, areas, keyphrases, or the subjects of a thesaurus. Default:
                topics, if the index has any.
            match: Whether a document needs all of the words, or any. With any, the query is plain
                words, and is ranked as the query command ranks it.
            order: Under a query or a filter, list the facet's values that best divide the first
                hits (best), or the commonest (count).
            phrases: Find only the documents that have this value of the facet.
            areas: Find only the documents in this area, by its key or its label.
            mentions: Find only the documents that use this phrase, in the facet or not.
            types: Find only the documents with a phrase of this type. With TYPE=PHRASE, it must be
                that phrase.
            language: Find only the documents in this language, by its code.
            size: How many documents to show.
            facets: How many values of the facet to count, and how many phrases of each type.
        """
    def search_warnings(
        self,
        query: str = "",
        *,
        facet: str | None = None,
        match: str = "all",
        order: str = "best",
        phrases: str | Sequence[str] = (),
        areas: str | Sequence[str] = (),
        mentions: str | Sequence[str] = (),
        types: str | Sequence[str] | Mapping[str, str] = (),
        language: str | None = None,
        size: int = 10,
        facets: int = 10,
    ) -> list[str]:
        """A sentence for each part of a search that finds other documents than it seems to.

        Args:
            query: Words to find, in the tagged fields. "Quotes" keep a phrase together, prefix*
                matches a start, and field:word looks in another field.
            facet: The facet: topics, areas, keyphrases, or the subjects of a thesaurus. Default:
                topics, if the index has any.
            match: Whether a document needs all of the words, or any. With any, the query is plain
                words, and is ranked as the query command ranks it.
            order: Under a query or a filter, list the facet's values that best divide the first
                hits (best), or the commonest (count).
            phrases: Find only the documents that have this value of the facet.
            areas: Find only the documents in this area, by its key or its label.
            mentions: Find only the documents that use this phrase, in the facet or not.
            types: Find only the documents with a phrase of this type. With TYPE=PHRASE, it must be
                that phrase.
            language: Find only the documents in this language, by its code.
            size: How many documents to show.
            facets: How many values of the facet to count, and how many phrases of each type.
        """
    def status(self) -> IndexStatus:
        """Compare every document with its enrichment."""
    def suggest(self, text: str, *, size: int = 10) -> list[Completion]:
        """The collection's phrases that complete what a user is typing, best first.

        Args:
            text: The start of any word of a phrase, or of its acronym. One error is forgiven.
            size: How many completions to list.
        """
    def topic_map(
        self, *, facet: str | None = None, date_field: str | None = None, top: int = 100
    ) -> list[TopicCluster]:
        """The commonest topics, in a cluster for each area, the largest first.

        Args:
            facet: The facet: topics, areas, keyphrases, or the subjects of a thesaurus. Default:
                topics, if the index has any.
            date_field: The field with each document's date. Default: the one that `enrich` was
                given, or else the one called date.
            top: How many of the commonest topics to take.
        """
    def train(
        self,
        out: str | PathLike[str],
        *,
        fields: str | Sequence[str] | None = None,
        query: str | None = None,
        seed: int = 0,
        device: str = "auto",
        precision: str = "auto",
        encoder: str | None = None,
        max_docs: int = 2000,
        language: str = "en",
        layers: int = 3,
        tagger: str = "fast",
        classifier: str = "cnn",
        gazetteer: str | PathLike[str] | None = None,
        keywords: str | None = None,
        subjects: str | None = None,
        thesaurus: str | PathLike[str] | None = None,
    ) -> TrainingReport:
        """Train on a sample of the index and write a model to the folder `out`.

        Args:
            out: The folder to write the model to.
            fields: A field that holds text, by its dotted path. You can give several.
            query: This time, use only the documents that match these words. A cluster also takes
                its query string syntax, or a query in JSON.
            seed: The random seed. The same seed and data give the same model.
            device: Where to run: auto, cpu, cuda, or GPUs such as cuda:0,cuda:1. With auto, a GPU
                is used for training, the attention tagger and the full type tagger.
            precision: The number format that the networks run in: auto, int8, bf16, fp16 or fp32.
            encoder: The BERT- or RoBERTa-family encoder for training and the attention tagger: its
                name on the model hub, or its folder.
            max_docs: Train on a random sample of this size.
            language: The text's language, as a code such as en, fr or de.
            layers: How many of the encoder's layers to read attention from.
            tagger: With fast, both taggers are trained. With attention, only that one is.
            classifier: The attention tagger's classifier: cnn, or one that the paper compares it
                with (tie-or-break, bio-crf, embedding or fine-tuned).
            gazetteer: Learn from the phrases in this list, and not from those that documents
                repeat.
            keywords: A field that holds authors' or cataloguers' keywords. The ranking is learnt
                from the documents that have some, and scored on a part of them that is held out.
            subjects: A field that holds cataloguers' subject headings. The model learns from them
                which headings to give, when it is used with a thesaurus.
            thesaurus: The thesaurus that those headings come from. Default: the field's own values.
        """
    def trend_report(
        self,
        *,
        query: str | None = None,
        type: str | None = None,
        date_field: str | None = None,
        recent: str | None = None,
        top: int = 20,
        fading: bool = False,
        least_docs: int = 5,
        facet: str | None = None,
        unit: str | None = None,
        html: str | PathLike[str] | None = None,
        refresh: bool = False,
    ) -> TrendReport:
        """The same phrases as `trends`, with the period and the documents that were compared.

        Args:
            html: Also write both directions to this file, as a page that can be mailed.
            refresh: Also refresh the trends index that dashboards read, unless `recent`, `query`,
                `type` or `facet` narrows the report.
            query: This time, use only the documents that match these words. A cluster also takes
                its query string syntax, or a query in JSON.
            type: List only the phrases of this type. The index must be enriched with a type model.
            date_field: The field with each document's date. Default: the one that `enrich` was
                given, or else the one called date.
            recent: The period to compare with all earlier dates, such as 2023 or 2023-01..2023-06.
                Default: the latest one.
            top: How many phrases to list.
            fading: List the fading phrases, not the emerging ones.
            least_docs: Leave out a phrase unless this many documents use it, and one in 20,000
                does.
            facet: Count the values of this facet, such as areas. Default: every phrase.
            unit: Count documents by year, month or day. Default: whichever suits the dates.
        """
    def trends(
        self,
        *,
        query: str | None = None,
        type: str | None = None,
        date_field: str | None = None,
        recent: str | None = None,
        top: int = 20,
        fading: bool = False,
        least_docs: int = 5,
        facet: str | None = None,
        unit: str | None = None,
    ) -> list[Trend]:
        """The emerging phrases, or the fading ones, strongest first. Nothing is written.

        Args:
            query: This time, use only the documents that match these words. A cluster also takes
                its query string syntax, or a query in JSON.
            type: List only the phrases of this type. The index must be enriched with a type model.
            date_field: The field with each document's date. Default: the one that `enrich` was
                given, or else the one called date.
            recent: The period to compare with all earlier dates, such as 2023 or 2023-01..2023-06.
                Default: the latest one.
            top: How many phrases to list.
            fading: List the fading phrases, not the emerging ones.
            least_docs: Leave out a phrase unless this many documents use it, and one in 20,000
                does.
            facet: Count the values of this facet, such as areas. Default: every phrase.
            unit: Count documents by year, month or day. Default: whichever suits the dates.
        """
    def turned_down(self, *, top: int = 30) -> list[Explanation]:
        """The terms that are common in titles and are no topics, each with the reason.

        Args:
            top: How many terms to list.
        """
    def upgrade(
        self,
        *,
        device: str = "auto",
        precision: str = "auto",
        encoder: str | None = None,
        workers: int | None = None,
        max_rate: float | None = None,
        step: str | None = None,
    ) -> Summary:
        """Bring an index that an earlier release enriched up to date, as `enrich` does.

        Args:
            device: Where to run: auto, cpu, cuda, or GPUs such as cuda:0,cuda:1. With auto, a GPU
                is used for training, the attention tagger and the full type tagger.
            precision: The number format that the networks run in: auto, int8, bf16, fp16 or fp32.
            encoder: The BERT- or RoBERTa-family encoder for training and the attention tagger: its
                name on the model hub, or its folder.
            workers: How many worker processes to run. Default: one per core.
            max_rate: Write at most this many documents a second.
            step: With statistics, only switch the settings and learn the terms. Then `enrich` does
                the rest, on Ray or in slices if you like.
        """
    def vocab(
        self,
        *,
        top: int | None = 50,
        type: str | None = None,
        min_docs: int = 1,
        order: str = "termhood",
        relations: bool = False,
        phrases: str | Sequence[str] = (),
        missing_from: str | PathLike[str] | None = None,
    ) -> list[VocabularyEntry]:
        """The vocabulary, with the collection's main subjects first.

        Args:
            top: How many phrases to list, or `None` for all.
            type: List only the phrases of this type. The index must be enriched with a type model.
            min_docs: List only the phrases that this many documents use.
            order: What comes first: the collection's main subjects (termhood), or the phrases that
                the tagger is surest of (quality).
            relations: Add broader and narrower phrases.
            phrases: List only this phrase, with its broader and narrower ones.
            missing_from: List only the phrases that this thesaurus, a SKOS or CSV file, lacks.
        """
    def watch(
        self,
        *,
        fields: str | Sequence[str] | None = None,
        language: str | None = None,
        ranker: str | None = None,
        top_k: int | None = None,
        max_topics: int | None = None,
        type_tagger: str | None = None,
        lean: bool | None = None,
        model: str | PathLike[str] | None = None,
        tagger: str | None = None,
        curation: str | PathLike[str] | None = None,
        types: str | PathLike[str] | None = None,
        thesaurus: str | PathLike[str] | None = None,
        target: str | None = None,
        date_field: str | None = None,
        nested_spans: bool | None = None,
        vocab_index: str | None = None,
        min_docs: int | None = None,
        scope: str | None = None,
        like: str | None = None,
        dest: str | None = None,
        query: str | None = None,
        force: bool = False,
        rerank: bool = False,
        max_rate: float | None = None,
        step: str | None = None,
        slice: str | None = None,
        device: str = "auto",
        precision: str = "auto",
        encoder: str | None = None,
        workers: int | None = None,
        interval: float = 10,
        full_every: float = 21600,
        modified_field: str | None = None,
    ) -> Generator[Summary, None, None]:
        """Enrich documents as they are added or edited, and yield a summary of each cycle.

        The first cycle is a full pass. It ends when the generator is closed or `control` is
        stopped. It always covers the whole index, so `step` and `slice` are refused.

        Args:
            fields: A field that holds text, by its dotted path. You can give several.
            language: The text's language: auto, a code such as de, or several to choose among, as
                in de,fr. Default: auto.
            ranker: How to rank keyphrases: weighted also counts where and how a phrase is used, and
                tfidf is plain TF-IDF, as in the UCPhrase paper.
            top_k: How many keyphrases to keep for each document.
            max_topics: How many of the collection's topics a document may have.
            type_tagger: Which of a type model's taggers to run: fast, or full, which is slow and
                needs PyTorch.
            lean: For those who only facet: store no spans, and list no phrase of one document in
                the vocabulary.
            model: A model folder that `train` wrote. Default: the shipped model of each language.
            tagger: Which of the model's taggers to run: fast, or the slower attention, which needs
                PyTorch. Default: the fastest that the model has.
            curation: A YAML or CSV file of values to hide, block, keep, merge or relabel.
            types: A folder that `train-types` wrote. It adds phrases with types, such as Material.
            thesaurus: Your own subject headings, as SKOS, a table or a list. Each document gets up
                to ten.
            target: The field to write each enrichment to.
            date_field: The field with each document's date. Trends and first-seen dates need it.
            nested_spans: Map spans as nested objects, so that they can be searched and not only
                read.
            vocab_index: The index to keep the vocabulary in. Default: ucphrase-vocab-INDEX.
            min_docs: Leave a phrase out of the vocabulary unless this many documents use it.
                Default: 1, and 2 in an index of over 10,000 documents.
            scope: Enrich only the documents that match this query, in this run and in all later
                ones.
            like: Start from the settings and statistics of this other index, as before a reindex.
            dest: Write the enrichments to this side index, and leave INDEX untouched.
            query: This time, use only the documents that match these words. A cluster also takes
                its query string syntax, or a query in JSON.
            force: Write every document again, even one that is up to date.
            rerank: Count the index again, revise its topics and areas, and write the documents
                whose results change.
            max_rate: Write at most this many documents a second.
            step: Run only one of the three steps: statistics, documents or vocabulary.
            slice: Split the documents into N parts and enrich only part I, to share a job among
                hosts.
            device: Where to run: auto, cpu, cuda, or GPUs such as cuda:0,cuda:1. With auto, a GPU
                is used for training, the attention tagger and the full type tagger.
            precision: The number format that the networks run in: auto, int8, bf16, fp16 or fp32.
            encoder: The BERT- or RoBERTa-family encoder for training and the attention tagger: its
                name on the model hub, or its folder.
            workers: How many worker processes to run. Default: one per core.
            interval: How many seconds to wait between looks for changes.
            full_every: Compare every document again after this many seconds.
            modified_field: Find the changed documents by this date field.
        """

class Tagger:
    """Enriches strings or records in this process, ranking with the model's own statistics."""
    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        *,
        fields: str | Sequence[str] = "text",
        language: str | None = None,
        ranker: str = "weighted",
        top_k: int = 10,
        max_topics: int = 8,
        type_tagger: str = "fast",
        lean: bool = False,
        tagger: str | None = None,
        curation: str | PathLike[str] | None = None,
        types: str | PathLike[str] | None = None,
        thesaurus: str | PathLike[str] | None = None,
        device: str = "auto",
        precision: str = "auto",
        encoder: str | None = None,
    ) -> None:
        """Load a model. With no arguments, each language gets its shipped one.

        Args:
            fields: A field that holds text, by its dotted path. You can give several.
            language: The text's language: auto, a code such as de, or several to choose among, as
                in de,fr. Default: auto.
            ranker: How to rank keyphrases: weighted also counts where and how a phrase is used, and
                tfidf is plain TF-IDF, as in the UCPhrase paper.
            top_k: How many keyphrases to keep for each document.
            max_topics: How many of the collection's topics a document may have.
            type_tagger: Which of a type model's taggers to run: fast, or full, which is slow and
                needs PyTorch.
            lean: For those who only facet: store no spans, and list no phrase of one document in
                the vocabulary.
            model: A model folder that `train` wrote. Default: the shipped model of each language.
            tagger: Which of the model's taggers to run: fast, or the slower attention, which needs
                PyTorch. Default: the fastest that the model has.
            curation: A YAML or CSV file of values to hide, block, keep, merge or relabel.
            types: A folder that `train-types` wrote. It adds phrases with types, such as Material.
            thesaurus: Your own subject headings, as SKOS, a table or a list. Each document gets up
                to ten.
            device: Where to run: auto, cpu, cuda, or GPUs such as cuda:0,cuda:1. With auto, a GPU
                is used for training, the attention tagger and the full type tagger.
            precision: The number format that the networks run in: auto, int8, bf16, fp16 or fp32.
            encoder: The BERT- or RoBERTa-family encoder for training and the attention tagger: its
                name on the model hub, or its folder.
        """
    def tag(self, document: str | Mapping[str, Any]) -> Enrichment:
        """Enrich one document.

        Args:
            document: A record, or a string, which is taken for the value of the first field.
        """
    def tag_many(self, documents: Iterable[str | Mapping[str, Any]]) -> Iterator[Enrichment]:
        """The same results as `tag`, in order, and much faster.

        A document that is past a limit raises `InputError`, after the results before it.

        Args:
            documents: Strings or records, which are read as they are needed.
        """

def build_plugin(
    product: str | None = None,
    version: str | None = None,
    *,
    out: str | PathLike[str] = ".",
    url: str | None = None,
    db: str | PathLike[str] = "ucphrase.db",
    cloud_id: str | None = None,
    api_key: str | None = None,
    username: str | None = None,
    password: str | None = None,
    aws_region: str | None = None,
    ca_file: str | PathLike[str] | None = None,
    fingerprint: str | None = None,
    insecure: bool = False,
    timeout: float = 60,
    retries: int = 10,
) -> Path:
    """Build the ingest plugin, and return the path of its zip. It needs Maven and a JDK.

    Args:
        product: elasticsearch or opensearch. Without it, the cluster at `url` is asked.
        version: The server's exact version, such as 8.19.21.
        out: The folder to put the zip in.
        url: The address of an Elasticsearch or OpenSearch cluster.
        db: The file of the embedded store, which is used when no cluster is named.
        cloud_id: The id of an Elastic Cloud deployment, in place of an address.
        api_key: An API key, either encoded or as id:key.
        username: The user to sign in as.
        password: That user's password.
        aws_region: Sign requests for Amazon OpenSearch Service in this region.
        ca_file: The certificate of the authority that signed the cluster's own.
        fingerprint: Trust the certificate that has this SHA-256 fingerprint.
        insecure: Do not verify the cluster's certificate.
        timeout: How many seconds to wait for each answer.
        retries: How often to try again when the cluster is busy or out of reach.
    """

def evaluate(
    file: str | PathLike[str],
    *,
    subjects: str | None = None,
    facet: str | None = None,
    multiword: bool | None = None,
    own_statistics: bool = False,
    fields: str | Sequence[str] | None = None,
    language: str | None = None,
    ranker: str = "weighted",
    top_k: int = 10,
    max_topics: int = 8,
    type_tagger: str = "fast",
    lean: bool = False,
    model: str | PathLike[str] | None = None,
    tagger: str | None = None,
    curation: str | PathLike[str] | None = None,
    types: str | PathLike[str] | None = None,
    thesaurus: str | PathLike[str] | None = None,
    device: str = "auto",
    precision: str = "auto",
    encoder: str | None = None,
    workers: int | None = None,
    control: Control | None = None,
) -> dict[str, Any] | list[dict[str, Any]]:
    """Score a model against the labels in a file. A judged sample gets a row for each cut-off.

    The file's fields choose the task: `annotations`, `keyphrases` or `good`. With `types`, any
    other file is read as labels for typed phrases.

    Args:
        file: A gold file, a judged sample, or with `subjects` a file of catalogued records.
        control: Receives the progress.
        subjects: Score the facet and the vocabulary against the subjects in this field.
        facet: The facet: topics, areas, keyphrases, or the subjects of a thesaurus. Default:
            topics, if the index has any.
        multiword: Score only keyphrases of two or more words. Default: if the gold is stemmed.
        own_statistics: Rank with the file's statistics, as `enrich` would.
        fields: A field that holds text, by its dotted path. You can give several.
        language: The text's language: auto, a code such as de, or several to choose among, as
            in de,fr. Default: auto.
        ranker: How to rank keyphrases: weighted also counts where and how a phrase is used, and
            tfidf is plain TF-IDF, as in the UCPhrase paper.
        top_k: How many keyphrases to keep for each document.
        max_topics: How many of the collection's topics a document may have.
        type_tagger: Which of a type model's taggers to run: fast, or full, which is slow and
            needs PyTorch.
        lean: For those who only facet: store no spans, and list no phrase of one document in
            the vocabulary.
        model: A model folder that `train` wrote. Default: the shipped model of each language.
        tagger: Which of the model's taggers to run: fast, or the slower attention, which needs
            PyTorch. Default: the fastest that the model has.
        curation: A YAML or CSV file of values to hide, block, keep, merge or relabel.
        types: A folder that `train-types` wrote. It adds phrases with types, such as Material.
        thesaurus: Your own subject headings, as SKOS, a table or a list. Each document gets up
            to ten.
        device: Where to run: auto, cpu, cuda, or GPUs such as cuda:0,cuda:1. With auto, a GPU
            is used for training, the attention tagger and the full type tagger.
        precision: The number format that the networks run in: auto, int8, bf16, fp16 or fp32.
        encoder: The BERT- or RoBERTa-family encoder for training and the attention tagger: its
            name on the model hub, or its folder.
        workers: How many worker processes to run. Default: one per core.
    """

def open_files(
    *files: str | PathLike[str],
    encoding: str | None = None,
    fields: str | Sequence[str] | None = None,
    date_field: str | None = None,
    date_order: str | None = None,
    thesaurus: str | PathLike[str] | None = None,
    language: str | None = None,
    device: str = "auto",
    precision: str = "auto",
    encoder: str | None = None,
    workers: int | None = None,
    db: str | PathLike[str] = "ucphrase.db",
    control: Control | None = None,
) -> OpenResult:
    """Load files into an embedded index that is named after the first one, and enrich it.

    The fields are chosen from the records. Files that were opened before are loaded again only if
    they have changed. If loading fails for a record or is stopped, nothing is enriched.

    Args:
        files: Exports, spreadsheets or folders.
        db: The file of the embedded store.
        control: Receives the progress, the failures and the choice of fields, and stops the job.
        encoding: The files' encoding, such as utf-8 or cp1251. Default: detected.
        fields: A field that holds text. You can give several. Default: chosen from the records.
        date_field: The field with the dates, or "" for none. Default: chosen from the records.
        date_order: Whether 01/02/2024 has the day first (dmy) or the month first (mdy).
        thesaurus: Your own subject headings, as SKOS, a table or a list. Each document gets up
            to ten.
        language: The text's language: auto, a code such as de, or several to choose among, as
            in de,fr. Default: auto.
        device: Where to run: auto, cpu, cuda, or GPUs such as cuda:0,cuda:1. With auto, a GPU
            is used for training, the attention tagger and the full type tagger.
        precision: The number format that the networks run in: auto, int8, bf16, fp16 or fp32.
        encoder: The BERT- or RoBERTa-family encoder for training and the attention tagger: its
            name on the model hub, or its folder.
        workers: How many worker processes to run. Default: one per core.
    """

def serve(
    *,
    host: str = "127.0.0.1",
    port: int = 8642,
    token: str | None = None,
    tls_cert: str | PathLike[str] | None = None,
    tls_key: str | PathLike[str] | None = None,
    max_queue: int = 2000,
    max_bytes: int = 20000000,
    fields: str | Sequence[str] | None = None,
    language: str | None = None,
    ranker: str = "weighted",
    top_k: int = 10,
    max_topics: int = 8,
    type_tagger: str = "fast",
    lean: bool = False,
    model: str | PathLike[str] | None = None,
    tagger: str | None = None,
    curation: str | PathLike[str] | None = None,
    types: str | PathLike[str] | None = None,
    thesaurus: str | PathLike[str] | None = None,
    device: str = "auto",
    precision: str = "auto",
    encoder: str | None = None,
    workers: int | None = None,
    url: str | None = None,
    db: str | PathLike[str] = "ucphrase.db",
    cloud_id: str | None = None,
    api_key: str | None = None,
    username: str | None = None,
    password: str | None = None,
    aws_region: str | None = None,
    ca_file: str | PathLike[str] | None = None,
    fingerprint: str | None = None,
    insecure: bool = False,
    timeout: float = 60,
    retries: int = 10,
    on_start: Callable[[str], object] | None = None,
    control: Control | None = None,
) -> bool:
    """Run the tagging service that the ingest processor calls, until Ctrl-C or SIGTERM.

    A request that names an index follows its stored settings, and others follow the arguments.
    Call it from the main thread. Returns whether it was Ctrl-C that stopped it.

    Args:
        on_start: Called with the service's address, once it is listening.
        control: Receives the service's warnings.
        host: The address to listen on.
        port: The port to listen on. 0 takes a free one.
        token: The secret that callers must send. It is required unless `host` is loopback.
        tls_cert: Serve HTTPS with the certificate chain in this PEM file.
        tls_key: The private key of that certificate.
        max_queue: How many documents may wait. More are refused with status 429.
        max_bytes: The size of the largest request. A larger one is refused with status 413.
        fields: A field that holds text, by its dotted path. You can give several.
        language: The text's language: auto, a code such as de, or several to choose among, as
            in de,fr. Default: auto.
        ranker: How to rank keyphrases: weighted also counts where and how a phrase is used, and
            tfidf is plain TF-IDF, as in the UCPhrase paper.
        top_k: How many keyphrases to keep for each document.
        max_topics: How many of the collection's topics a document may have.
        type_tagger: Which of a type model's taggers to run: fast, or full, which is slow and
            needs PyTorch.
        lean: For those who only facet: store no spans, and list no phrase of one document in
            the vocabulary.
        model: A model folder that `train` wrote. Default: the shipped model of each language.
        tagger: Which of the model's taggers to run: fast, or the slower attention, which needs
            PyTorch. Default: the fastest that the model has.
        curation: A YAML or CSV file of values to hide, block, keep, merge or relabel.
        types: A folder that `train-types` wrote. It adds phrases with types, such as Material.
        thesaurus: Your own subject headings, as SKOS, a table or a list. Each document gets up
            to ten.
        device: Where to run: auto, cpu, cuda, or GPUs such as cuda:0,cuda:1. With auto, a GPU
            is used for training, the attention tagger and the full type tagger.
        precision: The number format that the networks run in: auto, int8, bf16, fp16 or fp32.
        encoder: The BERT- or RoBERTa-family encoder for training and the attention tagger: its
            name on the model hub, or its folder.
        workers: How many worker processes to run. Default: one per core.
        url: The address of an Elasticsearch or OpenSearch cluster.
        db: The file of the embedded store, which is used when no cluster is named.
        cloud_id: The id of an Elastic Cloud deployment, in place of an address.
        api_key: An API key, either encoded or as id:key.
        username: The user to sign in as.
        password: That user's password.
        aws_region: Sign requests for Amazon OpenSearch Service in this region.
        ca_file: The certificate of the authority that signed the cluster's own.
        fingerprint: Trust the certificate that has this SHA-256 fingerprint.
        insecure: Do not verify the cluster's certificate.
        timeout: How many seconds to wait for each answer.
        retries: How often to try again when the cluster is busy or out of reach.
    """

def tag_files(
    *files: str | PathLike[str],
    out: str | PathLike[str] | BinaryIO,
    encoding: str | None = None,
    text: str | None = None,
    target: str = "ucphrase",
    fields: str | Sequence[str] | None = None,
    language: str | None = None,
    ranker: str = "weighted",
    top_k: int = 10,
    max_topics: int = 8,
    type_tagger: str = "fast",
    lean: bool = False,
    model: str | PathLike[str] | None = None,
    tagger: str | None = None,
    curation: str | PathLike[str] | None = None,
    types: str | PathLike[str] | None = None,
    thesaurus: str | PathLike[str] | None = None,
    device: str = "auto",
    precision: str = "auto",
    encoder: str | None = None,
    workers: int | None = None,
    control: Control | None = None,
) -> Summary:
    """Write each record of the files as a JSON line with its enrichment, using every core.

    Args:
        files: Files or folders. "-" is standard input.
        out: A path, or a file that is open for writing bytes.
        control: Receives the progress and the failures, and stops the job.
        encoding: The files' encoding, such as utf-8 or cp1251. Default: detected.
        text: Tag this string instead of files.
        target: The field to write each enrichment to.
        fields: A field that holds text, by its dotted path. You can give several.
        language: The text's language: auto, a code such as de, or several to choose among, as
            in de,fr. Default: auto.
        ranker: How to rank keyphrases: weighted also counts where and how a phrase is used, and
            tfidf is plain TF-IDF, as in the UCPhrase paper.
        top_k: How many keyphrases to keep for each document.
        max_topics: How many of the collection's topics a document may have.
        type_tagger: Which of a type model's taggers to run: fast, or full, which is slow and
            needs PyTorch.
        lean: For those who only facet: store no spans, and list no phrase of one document in
            the vocabulary.
        model: A model folder that `train` wrote. Default: the shipped model of each language.
        tagger: Which of the model's taggers to run: fast, or the slower attention, which needs
            PyTorch. Default: the fastest that the model has.
        curation: A YAML or CSV file of values to hide, block, keep, merge or relabel.
        types: A folder that `train-types` wrote. It adds phrases with types, such as Material.
        thesaurus: Your own subject headings, as SKOS, a table or a list. Each document gets up
            to ten.
        device: Where to run: auto, cpu, cuda, or GPUs such as cuda:0,cuda:1. With auto, a GPU
            is used for training, the attention tagger and the full type tagger.
        precision: The number format that the networks run in: auto, int8, bf16, fp16 or fp32.
        encoder: The BERT- or RoBERTa-family encoder for training and the attention tagger: its
            name on the model hub, or its folder.
        workers: How many worker processes to run. Default: one per core.
    """

def train_types(
    *files: str | PathLike[str],
    out: str | PathLike[str],
    fields: str | Sequence[str] | None = None,
    seed: int = 0,
    encoding: str | None = None,
    dev: str | PathLike[str] | None = None,
    unlabelled: str | PathLike[str] | None = None,
    encoder: str | None = None,
    epochs: int | None = None,
    model: str | PathLike[str] | None = None,
    device: str = "auto",
    aux: Mapping[str, str | PathLike[str] | Index | Sequence[str | PathLike[str] | Index]]
    | None = None,
    control: Control | None = None,
) -> TypeTrainingReport:
    """Learn phrases' boundaries and types from labelled files, and write the folder `out`.

    Args:
        files: Labels as brat, CoNLL, JSONL or ACL RD-TEC XML: files, folders or archives.
        aux: The corpus of each auxiliary task, or a list of them. For the task "phrases" it is an
            `Index`, whose `fields` are read.
        control: Receives the progress.
        out: The folder to write the model to.
        fields: A field that holds text, by its dotted path. You can give several.
        seed: The random seed. The same seed and data give the same model.
        encoding: The files' encoding, such as utf-8 or cp1251. Default: detected.
        dev: Labels that only decide when to stop. Default: a tenth of the documents.
        unlabelled: A file or folder of text from the same field, with no labels. The fast type
            tagger learns from it too, and comes nearer to the full one.
        encoder: The pretrained encoder, of the BERT or RoBERTa family, by its name or folder;
            or bilstm for the paper's network. Default: intfloat/e5-small-v2.
        epochs: The most passes over the labels. Default: chosen by their number.
        model: The phrase model whose rules split the text into words. Default: the shipped one.
        device: Where to train: auto, cpu, cuda, or a GPU such as cuda:1.
    """
