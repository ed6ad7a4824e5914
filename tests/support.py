"""What many tests share: documents, a place to put them, and the checks that always hold."""

import gzip
import json
import os
import random
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest

from tests.servers.choice import server_names
from tests.servers.proxy import Proxy
from ucphrase_index import Index
from ucphrase_index._analysis.fields import text_hash, texts_of
from ucphrase_index._base.control import Control
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.enriching import EnrichOptions, Schedule
from ucphrase_index._catalog.preflight import select
from ucphrase_index._indexing.job import Job
from ucphrase_index._indexing.watch import watch
from ucphrase_index._stores.base import Ref, View
from ucphrase_index._stores.opening import open_store

ROOT = Path(__file__).parents[1]
STORED = ROOT / "tests/stored"
FIRST_MODEL = STORED / "model-1"  # The first shipped model, cut down to the words of these tests.
DATA = Path(os.environ.get("UCPHRASE_TEST_DATA", ROOT.parent / "shared/data"))
COMMAND = [sys.executable, "-m", "ucphrase_index"]
FULL_SERVER = "opensearch-full"
FIELDS = ["title", "abstract"]
FIELD_FLAGS = ["--field", "title", "--field", "abstract"]

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason=f"the corpora are not in {DATA}")


def only_on(*names):
    """Runs a test that takes `cluster` on these servers alone."""
    chosen = [name for name in server_names() if name in names]
    return lambda test: pytest.mark.every_server(
        pytest.mark.parametrize("cluster", chosen, indirect=True)(test)
    )


def on_the_full_server(test):
    """Runs a test that takes `cluster` on the server that has analysers, joins and scripts."""
    return pytest.mark.full_server(only_on(FULL_SERVER)(test))


TOPICS = (
    "solar panels, wind turbines, soil moisture sensors, coral reefs, neural networks, oral "
    "history, "
    "carbon storage, tidal energy, rare books, speech recognition, air pollution, gene therapy, "
    "supply chains, coastal erosion, heat pumps, machine translation, urban planning, sea ice"
).split(", ")


def corpus(count, seed=0):
    """Made-up abstracts by id."""
    chance, documents = random.Random(seed), {}
    for number in range(count):
        first, second, third = chance.sample(TOPICS, 3)
        documents[str(number)] = {
            "title": f"{first.capitalize()} and {second}",
            "abstract": f"We study {first} in {number} regions \U0001f30d. "
            f"The effect of {second} on "
            f"{first} is large. We compare it with {third}.",
            "date": f"{2015 + number % 9}-03-01",
            "pages": [number, 2**40],
        }
    return documents


@cache
def gold(name):
    with gzip.open(DATA / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@contextmanager
def cycles(place, name=None, notes=None, options=None, **schedule):
    """The summaries of `--watch`. Its notes are passed to `notes`."""
    options = EnrichOptions(fields=FIELDS, workers=1, **options or {})
    control = Control()
    if notes:
        control.progress.note = notes
    with Job.planned(place.store, name or place.name, options, control) as job:
        yield watch(job, Schedule(interval=0.01, **schedule))


def write_lines(path, records):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(path)


def run(*arguments, code=0, stdin=None, env=None):
    """Run the command as a user would. It must never show a traceback."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        env=os.environ | (env or {}),
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == code, done.stderr
    return done


def start(*arguments):
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the awaited state never came"
        time.sleep(0.05)


def assert_matches_its_text(source, fields=FIELDS, target="ucphrase"):
    enrichment, texts = source[target], texts_of(source, fields)
    values = {(text.field, text.item): text.value for text in texts}
    assert enrichment["text_hash"] == text_hash(texts)
    assert set(enrichment["keyphrases"]) <= set(enrichment["phrases"])
    reached = {}
    for span in enrichment["spans"]:
        place = span["field"], span["item"]
        assert values[place][span["start"] : span["end"]] == span["text"], span
        assert span["start"] >= reached.get(place, 0), "spans overlap"
        assert span["phrase"] in enrichment["phrases"]
        reached[place] = span["end"]


def without_enrichment(sources, target="ucphrase"):
    return {
        id_: {k: v for k, v in source.items() if k != target} for id_, source in sources.items()
    }


class Place:
    """One index name in one store."""

    def __init__(self, name, server, db):
        self.name, self.server = name, server
        self.location = {"url": server.url} if server else {"db": db}
        self.flags = [
            word for option, value in self.location.items() for word in (f"--{option}", value)
        ]
        self.store = open_store(StoreOptions(**self.location))
        self.index = Index(name, **self.location)

    def close(self):
        self.index.close()
        self.store.close()
        for name in self.server.indices(self.name) if self.server else ():
            self.server.request("DELETE", f"/{name}")

    def create(self, shards=1, mappings=None, **settings):
        settings |= {"number_of_shards": shards, "number_of_replicas": 0}
        self.server("PUT", f"/{self.name}", {"settings": settings, "mappings": mappings or {}})

    def add(self, documents, name=None):
        name = name or self.name
        if self.server:
            self.server.add(name, documents)
        else:
            self.store.create(name)
            self.store.put(
                [(Ref(name, id_), json.dumps(d).encode()) for id_, d in documents.items()]
            )
        return documents

    def restore(self, folder):
        """Take on the index "papers" that a release left in one of the folders of `stored`."""
        if not self.server:
            self.location["db"].write_bytes(
                gzip.decompress((folder / "store.sqlite.gz").read_bytes())
            )
            self.name, self.index = "papers", Index("papers", **self.location)
            return self.index
        dump = json.loads((folder / "cluster.json").read_text().replace("papers", self.name))
        for name, index in dump.items():
            self.server.request("PUT", f"/{name}", {k: index[k] for k in ("mappings", "aliases")})
            if index["documents"]:
                self.server.add(name, index["documents"])
        return self.index

    def sources(self, name=None):
        name = name or self.name
        if self.server:
            return self.server.sources(name)
        pages = self.store.scan(select(name, self.store.describe(name)), View())
        return {document.ref.id: document.source for page in pages for document in page}

    def enrich(self, **options):
        return self.index.enrich(**{"fields": FIELDS, "workers": 1, **options})

    def enrich_through(self, rule, name=None, options=None, **address):
        """Through a proxy that follows `rule`."""
        with (
            Proxy(self.server.url, rule) as proxy,
            Index(name or self.name, url=proxy.url, **address) as index,
        ):
            return index.enrich(fields=FIELDS, workers=1, **options or {})

    def facet(self, name=None, field="ucphrase.keyphrases"):
        """What a search application would count."""
        self.server("POST", f"/{name or self.name}/_refresh")
        body = {"size": 0, "aggs": {"k": {"terms": {"field": field, "size": 1000}}}}
        found = self.server("POST", f"/{name or self.name}/_search", body)["aggregations"]["k"]
        return {bucket["key"]: bucket["doc_count"] for bucket in found["buckets"]}

    def assert_enriched(self, originals):
        sources = self.sources()
        assert without_enrichment(sources) == originals
        for source in sources.values():
            assert_matches_its_text(source)

    def assert_untouched(self, originals):
        assert self.sources() == originals
        assert self.store.state.read(f"settings/{self.name}") is None
        assert "ucphrase.recipe" not in self.store.describe(self.name)[0].fields
        assert self.store.tables.size(f"ucphrase-vocab-{self.name}") is None
