"""The public handle on one index, in a cluster or the embedded store."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from ucphrase_index._base.control import Control
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import (
    Failure,
    IndexStatus,
    SearchResult,
    Summary,
    TrainingReport,
    Trend,
    VocabularyEntry,
)
from ucphrase_index._catalog import search as browse
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._stores.cluster.address import Address
from ucphrase_index._stores.opening import DEFAULT_DB, open_store

_Path = str | os.PathLike[str]


class Index:
    """An index, alias or pattern. Methods and arguments match the commands and their options.

    Give `url` or `cloud_id`, or your own `elasticsearch.Elasticsearch` as `client`. With none of
    them, the index is in the embedded store `db`.
    """

    def __init__(
        self,
        name: str,
        *,
        url: str | None = None,
        client: Any = None,
        db: _Path = DEFAULT_DB,
        cloud_id: str | None = None,
        api_key: str | None = None,
        username: str | None = None,
        password: str | None = None,
        ca_file: _Path | None = None,
        fingerprint: str | None = None,
        insecure: bool = False,
        timeout: float = 60,
        retries: int = 10,
        aws_region: str | None = None,
    ) -> None:
        self.name = name
        ca = os.fspath(ca_file) if ca_file else None
        address = Address(
            url,
            cloud_id,
            api_key,
            username,
            password,
            ca,
            fingerprint,
            insecure,
            timeout,
            retries,
            aws_region,
        )
        self._store = open_store(address, Path(db), client)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """A client that was passed in stays open."""
        self._store.close()

    def load(
        self,
        *files: _Path,
        id_field: str = "id",
        date_field: str | None = None,
        date_order: str | None = None,
        encoding: str | None = None,
    ) -> Summary:
        """Index the records of files or folders."""
        from ucphrase_index._indexing.load import load

        return load(
            self._store, self.name, files, Control(), id_field, date_field, date_order, encoding
        )

    def train(
        self,
        out: _Path,
        *,
        fields: str | Sequence[str] | None = None,
        query: str | None = None,
        max_docs: int = 2000,
        language: str = "en",
        encoder: str | None = None,
        layers: int = 3,
        tagger: str = "fast",
        seed: int = 0,
        classifier: str = "cnn",
        gazetteer: _Path | None = None,
        device: str = "auto",
        precision: str = "auto",
    ) -> TrainingReport:
        """Train on a sample of the index and write a model to the folder `out`."""
        from ucphrase_index._taggers.registry import Hardware
        from ucphrase_index._training.phrases.job import train

        return train(
            self._store,
            self.name,
            Path(out),
            fields=_listed(fields),
            query=query,
            max_docs=max_docs,
            language=language,
            layers=layers,
            tagger=tagger,
            seed=seed,
            classifier=classifier,
            gazetteer=gazetteer,
            hardware=Hardware(device, precision, encoder=encoder),
            progress=Progress(),
        )

    def enrich(
        self,
        *,
        fields: str | Sequence[str] | None = None,
        model: _Path | None = None,
        tagger: str | None = None,
        ranker: str | None = None,
        top_k: int | None = None,
        target: str | None = None,
        date_field: str | None = None,
        nested_spans: bool | None = None,
        vocab_index: str | None = None,
        min_docs: int | None = None,
        curation: _Path | None = None,
        types: _Path | None = None,
        scope: str | None = None,
        dest: str | None = None,
        like: str | None = None,
        query: str | None = None,
        force: bool = False,
        rerank: bool = False,
        step: str | None = None,
        slice: str | None = None,
        max_rate: float | None = None,
        device: str = "auto",
        precision: str = "auto",
        workers: int | None = None,
        encoder: str | None = None,
        on_failure: Callable[[Failure], None] | None = None,
    ) -> Summary:
        """Enrich what is new or stale. From `fields` to `dest`, `None` keeps what is remembered."""
        from ucphrase_index._catalog.plan import make_plan
        from ucphrase_index._indexing.enrich import Job, parse_slice
        from ucphrase_index._indexing.passes import Mode
        from ucphrase_index._taggers.registry import Hardware

        hardware = Hardware(device, precision, workers, encoder)
        plan = make_plan(
            self._store,
            self.name,
            fields=_listed(fields),
            model=model,
            tagger=tagger,
            query=query,
            ranker=ranker,
            top_k=top_k,
            target=target,
            date_field=date_field,
            nested_spans=nested_spans,
            vocab_index=vocab_index,
            min_docs=min_docs,
            curation=curation,
            types=types,
            scope=scope,
            dest=dest,
            like=like,
        )
        with Job(
            self._store,
            plan,
            hardware,
            Control(on_failure=on_failure),
            Mode(force, rerank, max_rate),
        ) as job:
            return job.run(step, parse_slice(slice) if slice else None)

    def search(
        self,
        query: str = "",
        *,
        phrases: str | Sequence[str] = (),
        mentions: str | Sequence[str] = (),
        types: str | Sequence[str] | Mapping[str, str] = (),
        size: int = 10,
        facets: int = 10,
    ) -> SearchResult:
        """Documents that match `query`, have the keyphrases `phrases`, and use `mentions`.

        Each of `types` is a type's name or `TYPE=PHRASE`; a mapping gives a phrase for each type.
        """
        if isinstance(types, Mapping):
            types = [f"{name}={phrase}" for name, phrase in types.items()]
        return browse.search(
            self._store,
            self.name,
            query,
            _listed(phrases),
            _listed(mentions),
            size,
            facets,
            _listed(types),
        )

    def vocab(
        self, *, top: int | None = 50, min_docs: int = 1, type: str | None = None
    ) -> list[VocabularyEntry]:
        """The best `top` phrases, or all for `None`."""
        return list(browse.vocabulary(self._store, self.name, top, min_docs, type))

    def trends(
        self,
        *,
        recent: str | None = None,
        query: str | None = None,
        top: int = 20,
        fading: bool = False,
        least_docs: int = 5,
        unit: str | None = None,
        date_field: str | None = None,
        type: str | None = None,
    ) -> list[Trend]:
        """The emerging phrases, or the fading ones, strongest first. Nothing is written."""
        from ucphrase_index._trends.report import Question, find_trends

        question = Question(
            recent, query, top, least_docs, unit, ("fading" if fading else "emerging",), type
        )
        return find_trends(Collection.open(self._store, self.name, date_field), question).trends

    def status(self) -> IndexStatus:
        """Compare every document with its enrichment."""
        from ucphrase_index._catalog.status import status

        return status(self._store, self.name, Progress())

    def clean(self, *, target: str | None = None) -> Summary:
        """Remove the enrichments, the vocabulary and the remembered settings."""
        from ucphrase_index._indexing.clean import clean

        return clean(self._store, self.name, target, Control())


def _listed(names: str | Sequence[str] | None) -> Sequence[str]:
    return [names] if isinstance(names, str) else names or ()
