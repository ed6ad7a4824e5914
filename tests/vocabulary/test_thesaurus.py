"""Exports, relations, and the gaps in another thesaurus."""

import json
from pathlib import Path

import pytest
import rdflib

from tests.dated import dated_corpus
from tests.support import run
from ucphrase_index import InputError
from ucphrase_index._formats.terms import read_terms

TEXTS = [
    "Life cycle assessment (LCA) helps. We use deep neural networks.",
    "Latent class analysis (LCA) helps. A neural network is fast.",
    "We study machine translation (MT) and information technology (IT).",
]


@pytest.fixture
def vocab(embedded):
    embedded.add({str(n): {"text": text} for n, text in enumerate(TEXTS)})
    embedded.enrich(fields="text")
    return lambda *options: run("vocab", embedded.name, *options, *embedded.flags).stdout


@pytest.mark.slow
def test_skos_parses_with_its_hierarchy_and_leaves_no_gap(vocab):
    Path("own.ttl").write_text(vocab("--format", "skos", "--base-uri", "https://library.example/"))
    graph, base = rdflib.Graph().parse("own.ttl"), rdflib.Namespace("https://library.example/")
    assert (base["deep%20neural%20network"], rdflib.SKOS.broader, base["neural%20network"]) in graph
    assert rdflib.Literal("MT", "en") in set(
        graph.objects(base["machine%20translation"], rdflib.SKOS.altLabel)
    )
    graph.serialize("own.rdf", "xml")
    assert json.loads(vocab("--missing-from", "own.rdf", "--format", "json")) == []
    [entry] = json.loads(vocab("--phrase", "Neural Networks", "--format", "json"))
    assert entry["narrower"] == ["deep neural network"]


@pytest.mark.parametrize("server", ["opensearch-3"])
def test_synonyms_hold_only_unambiguous_acronyms_and_load_into_a_server(
    vocab, start_server, server
):
    lines = vocab("--format", "synonyms").splitlines()
    assert "machine translation, MT" in lines
    assert not any("LCA" in line or "IT" in line for line in lines)
    analysis = {
        "tokenizer": "standard",
        "filter": ["lowercase", {"type": "synonym_graph", "synonyms": lines, "lenient": False}],
        "text": "MT",
    }
    tokens = start_server(server, with_plugin=True)("POST", "/_analyze", analysis)["tokens"]
    assert {token["token"] for token in tokens} == {"machine", "translation", "mt"}


def test_missing_phrases_come_rising_first_and_then_by_frequency(embedded):
    embedded.add(dated_corpus())
    embedded.enrich(date_field="date")
    Path("terms.csv").write_text(
        'ID;Preferred Term;Used for\n1;"Greenhouses, Lunar";\n2;Ice (Water);Sea-ice | Coral Reef\n'
    )
    found = json.loads(
        run(
            "vocab",
            embedded.name,
            "--missing-from",
            "terms.csv",
            "--format",
            "json",
            *embedded.flags,
        ).stdout
    )
    phrases = [entry["phrase"] for entry in found]
    assert phrases[:2] == ["quantum sensor", "floppy disk"]
    assert (found[0]["rising"] > 10, found[1]["rising"]) == (True, None)
    assert not {"lunar greenhouse", "sea ice", "coral reef"} & set(phrases)


def test_a_bare_list_keeps_its_first_line_and_broken_skos_is_named():
    Path("list.csv").write_text("sea ice\ncoral reefs\n")
    assert set(read_terms("list.csv")) == {"sea ice", "coral reefs"}
    Path("broken.ttl").write_text("<a> <b")
    with pytest.raises(InputError, match="not valid SKOS"):
        read_terms("broken.ttl")
