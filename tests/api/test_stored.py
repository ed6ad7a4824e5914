"""What earlier releases wrote still opens, and still counts as current."""

import gzip
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support import FIELDS, ROOT, run
from ucphrase_index import Index, Tagger
from ucphrase_index._base.options.enriching import RecipeOptions
from ucphrase_index._engine.recipe import recipe_for

STORED = ROOT / "tests/stored/format-1"


def first_recipe(**options):
    """The hash that an index of the first release has with these options."""
    return replace(recipe_for(RecipeOptions(**options))[1], schema=1, language=None).hash


def test_the_embedded_store_with_its_config_and_curation_files():
    Path("old.db").write_bytes(gzip.decompress((STORED / "store.sqlite.gz").read_bytes()))
    shutil.copy(STORED / "ucphrase.yaml", ".")
    assert json.loads(run("status", "papers").stdout)["current"] == 3
    with Index("papers", db="old.db") as index:
        assert index.search("tidal", phrases="tidal energy").total == 2
        assert "Sea Ice" in [entry["label"] for entry in index.vocab()]
        assert index.enrich(curation=STORED / "rules.yaml", workers=1).written == 0
        assert index.upgrade(workers=1).written == 3
        assert index.search("tidal", phrases="tidal energy").total == 2
        assert index.status().settings["schema"] == 2
        assert index.clean().written == 3


def test_a_clusters_documents_state_and_vocabulary(elastic):
    dump = json.loads((STORED / "cluster.json").read_text().replace("papers", elastic.name))
    for name, index in dump.items():
        elastic.server.request(
            "PUT", f"/{name}", {key: index[key] for key in ("mappings", "aliases")}
        )
        if index["documents"]:
            elastic.server.add(name, index["documents"])
    assert "Sea Ice" in [entry["label"] for entry in elastic.index.vocab()]
    assert elastic.index.enrich(workers=1).unchanged == 3
    assert elastic.index.upgrade(workers=1).written == 3
    assert elastic.store.describe(elastic.name)[0].fields["ucphrase.topics"] == "keyword"
    assert "Sea Ice" in [entry["label"] for entry in elastic.index.vocab()]


def test_the_first_shipped_model_gives_the_keys_and_spans_that_it_gave():
    options = {"model": "shipped:en-1", "fields": FIELDS, "curation": STORED / "rules.yaml"}
    tagger = Tagger(**options)
    for source in json.loads((STORED / "cluster.json").read_text())["papers"]["documents"].values():
        old, new = source["ucphrase"], tagger.tag(source)
        assert (first_recipe(**options), new["text_hash"]) == (old["recipe"], old["text_hash"])
        assert [s | {"score": 0} for s in new["spans"]] == [s | {"score": 0} for s in old["spans"]]


@pytest.mark.parametrize(
    ("encoder", "recipe"), [("transformer", "be6a83ef62f39b13"), ("bilstm", "6f98f5c55343e48d")]
)
@pytest.mark.torch
def test_the_first_type_models(encoder, recipe):
    """Tiny ones, over a made-up encoder and the sentences of `tests.labelled`."""
    folder = STORED.parent / "types-1" / encoder
    assert Tagger(types=folder).tag("We study sea ice.")["types"] == {"old": ["sea ice"]}
    assert first_recipe(model="shipped:en-1", types=folder, fields=["text"]) == recipe


@pytest.mark.torch
def test_the_first_model_with_another_classifier():
    tagger = Tagger(STORED.parent / "model-2", precision="fp32")
    assert [
        span["text"] for span in tagger.tag("Old reports show neural networks rising.")["spans"]
    ] == ["neural networks"]
