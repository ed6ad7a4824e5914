"""Users' values survive to the byte, through every command that writes them."""

import json
import random
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.servers.proxy import once
from tests.support import TOPICS, assert_matches_its_text, corpus, only_on, run
from ucphrase_index import StoreError
from ucphrase_index._base.splice import with_member
from ucphrase_index._stores.base import Ref
from ucphrase_index._stores.cluster.partial import changed_number

pytestmark = pytest.mark.every_server

SEMANTIC = {"type": "semantic_text"}
NUMBERS = (
    "12345678901234567.89 1e400 -1E-400 1.10 1700000000.5 -0 -0.0 0.1000000000000000055 1E+2 1e2 "
    "123456789012345678901234567890 100000000.0 0.00001 2.50e-3 9007199254740993 0 1.5 1.0E7"
).split()
STRINGS = [
    *('"caf\\u00E9"', '"café \U0001f30d"', '"\\ud83c\\udf0d"', '"\\ud800"', '"a\\/b"', '""'),
    *('"\\",\\"ucphrase\\":{"', '"} ] \\\\"', '"NaN"', '"\u2028"', '"\\u0000\\n"'),
]
LINE = (
    '{"id": "1", "title":"Coral reefs",  "price": 12345678901234567.89, "far": [1e400, -0], '
    '"version": 1.10, "name": "caf\\u00E9"}'
)


def arbitrary_document(chance, spaces):
    """A JSON object's text, with a title somewhere among whatever else."""

    def spaced(text):
        return chance.choice(spaces) + text + chance.choice(spaces)

    def members(depth, more=()):
        names = [
            f'"k{n}{chance.choice(["", "é", chr(92) + "t"])}"' for n in range(chance.randrange(4))
        ]
        pairs = [*((name, value(depth)) for name in names), *more]
        chance.shuffle(pairs)
        return "{" + (",".join(f"{spaced(k)}:{spaced(v)}" for k, v in pairs) or spaced("")) + "}"

    def value(depth):
        kind = chance.randrange(6 if depth < 3 else 4)
        if kind == 4:
            return (
                "[" + ",".join(spaced(value(depth + 1)) for _ in range(chance.randrange(4))) + "]"
            )
        if kind == 5:
            return members(depth + 1, [('"ucphrase"', "1.0")] * chance.randrange(2))
        digits = f"{chance.randrange(10**9)}.{chance.randrange(10**12):012}"
        return chance.choice([NUMBERS, STRINGS, ["true", "false", "null"], [digits]][kind])

    title = [('"title"', json.dumps(f"We study {chance.choice(TOPICS)}."))]
    return spaced(members(0, title * (chance.random() < 0.9))).encode()


def put(place, documents):
    if not place.server:
        place.store.create(place.name)
        place.store.put([(Ref(place.name, id_), data) for id_, data in documents.items()])
        return
    for id_, data in documents.items():
        place.server("PUT", f"/{place.name}/_doc/{quote(id_, safe='')}", data)
    place.server("POST", f"/{place.name}/_refresh")


def stored_bytes(place, id_):
    if place.server:
        return place.server.exchange("GET", f"/{place.name}/_source/{quote(id_, safe='')}")[1]
    return place.store.database.read("SELECT source FROM documents WHERE id = ?", id_)[0][0]


def outside_our_field(data):
    """Found without the code under test: our field is the last member."""
    text = data.decode()
    start = text.rindex('"ucphrase":{')
    end = json.JSONDecoder().raw_decode(text, start + len('"ucphrase":'))[1]
    return (text[:start].removesuffix(",") + text[end:]).encode()


def test_arbitrary_documents_keep_their_bytes_through_enrich_and_clean(place):
    chance = random.Random(12)
    documents = {
        f"{n}/é +?#": arbitrary_document(chance, ["", "", " ", "\t"] + ["\n", "\r\n  "] * (n < 12))
        for n in range(80)
    }
    if place.server:
        place.create(mappings={"dynamic": False, "properties": {"title": {"type": "text"}}})
    put(place, documents)
    for top_k in (10, 1):
        assert place.enrich(fields="title", top_k=top_k).written == 80
        assert {id_: outside_our_field(stored_bytes(place, id_)) for id_ in documents} == documents
    assert place.index.clean().written == 80
    assert {id_: stored_bytes(place, id_) for id_ in documents} == documents


def test_a_member_is_set_and_removed_wherever_it_stands():
    for text, without in (
        ('{"x":1,"a":1.10}', '{"a":1.10}'),
        ('{ "a":1.10 , "x" : [{"x":1}] ,"b":2 }', '{ "a":1.10 ,"b":2 }'),
        ('{"\\u0078":1}', "{}"),
        ('{"x":1,"a":1.10,"x":2}', '{"a":1.10}'),
    ):
        assert with_member(text.encode(), "x", None) == without.encode()
        changed = with_member(text.encode(), "x", b"7")
        assert json.loads(changed, object_pairs_hook=list).count(("x", 7)) == 1
        assert with_member(changed, "x", None) == without.encode()


def test_numbers_in_keyword_and_date_fields_still_match(cluster):
    fields = {"version": {"type": "keyword"}, "at": {"type": "date", "format": "epoch_second"}}
    cluster.create(mappings={"properties": fields})
    put(cluster, {"1": b'{"title":"Coral reefs","version":1.10,"at":1700000000.5}'})
    assert cluster.enrich(fields="title").written == 1
    query = {"query": {"term": {"version": "1.10"}}}
    assert cluster.server("POST", f"/{cluster.name}/_count", query)["count"] == 1


@pytest.mark.parametrize("place", ["embedded", "elasticsearch-8"], indirect=True)
def test_load_stores_a_record_as_it_is_written(place):
    if place.server:
        place.create(mappings={"dynamic": False})
    Path("a.jsonl").write_text(LINE + "\r\n")
    Path("b.json").write_text(
        '{"rows": [\n  {\n    "ID": 2101.10,\n    "date": "3 May 2021",\n'
        '    "n": [1.10, NaN]\n  }\n]}'
    )
    place.index.load("a.jsonl", "b.json")
    assert stored_bytes(place, "1") == LINE.encode()
    mended = b'{"id": 2101.10,"date": "2021-05-03","n": [1.10, null]}'
    assert stored_bytes(place, "2101.10") == mended


def test_tag_adds_its_field_to_the_line_as_it_is():
    own = '{"title": "Sea ice", "ucphrase": [], "n": 1.10}'
    done = run("tag", "-", "--field", "title", "--workers", 1, stdin=f"{LINE}\n{own}\n", code=3)
    tagged, refused = done.stdout.splitlines()
    assert (outside_our_field(tagged.encode()), refused) == (LINE.encode(), own)


@only_on("opensearch-3")
def test_neither_pipeline_runs_and_a_number_that_an_update_would_change_is_named(cluster):
    name, server = cluster.name, cluster.server
    cluster.create(mappings={"dynamic": False})
    plain, odd = b'{"title":"Coral reefs","n":[1.5,1.0E-5]}', b'{"title":"Sea ice","n":1.10}'
    put(cluster, {"plain": plain, "odd": odd})
    server(
        "PUT", f"/_ingest/pipeline/{name}", {"processors": [{"set": {"field": "n", "value": 0}}]}
    )

    server("PUT", f"/{name}/_settings", {"index.final_pipeline": name})
    summary = cluster.enrich(fields="title")
    assert (summary.written, [failure.id for failure in summary.failures]) == (1, ["odd"])
    assert "final pipeline" in summary.failures[0].reason
    assert "1.10" in summary.failures[0].reason
    assert outside_our_field(stored_bytes(cluster, "plain")) == plain
    assert cluster.index.clean().written == 1
    assert [stored_bytes(cluster, id_) for id_ in ("plain", "odd")] == [plain, odd]

    pipelines = {"index.final_pipeline": None, "index.default_pipeline": name}
    server("PUT", f"/{name}/_settings", pipelines)
    assert cluster.enrich(fields="title").written == 2
    assert outside_our_field(stored_bytes(cluster, "odd")) == odd


@only_on("elasticsearch-9", "opensearch-3")
def test_a_number_is_called_safe_for_an_update_only_if_the_server_keeps_it(cluster):
    chance = random.Random(3)
    floats = [repr(chance.uniform(-1, 1) * 10 ** chance.randint(-9, 22)) for _ in range(200)]
    numbers = [*NUMBERS, *floats, *(n.replace("e+", "E").replace("e-0", "E-") for n in floats)]
    cluster.create(mappings={"dynamic": False})
    put(cluster, {"1": f'{{"n":[{",".join(numbers)}]}}'.encode()})
    cluster.server("POST", f"/{cluster.name}/_update/1", {"doc": {"x": 1}})
    printed = json.loads(stored_bytes(cluster, "1"), parse_float=str, parse_int=str)["n"]
    for written, kept in zip(numbers, printed, strict=True):
        assert (changed_number(f'{{"n":{written}}}'.encode(), "x") is None) == (written == kept)


@only_on("elasticsearch-8", "elasticsearch-9")
def test_vectors_survive_whether_or_not_they_are_in_the_source(cluster):
    cluster.create(mappings={"properties": {"v": {"type": "dense_vector", "dims": 2}}})
    put(cluster, {"1": b'{"title":"Coral reefs","v":[1e-05,0.5]}'})
    query = {"knn": {"field": "v", "query_vector": [0, 1], "k": 1, "num_candidates": 5}}
    for job in (lambda: cluster.enrich(fields="title"), cluster.index.clean):
        assert job().written == 1
        assert len(cluster.server("POST", f"/{cluster.name}/_search", query)["hits"]["hits"]) == 1


@pytest.mark.parametrize(("legacy", "verb"), [("true", "index"), ("false", "update")])
@pytest.mark.parametrize("field", [SEMANTIC, {"type": "text", "fields": {"semantic": SEMANTIC}}])
def test_semantic_text_gets_the_one_kind_of_write_that_its_format_allows(
    elastic, legacy, verb, field
):
    """No test server has the field, so the proxy claims it and refuses as documented."""
    elastic.add(corpus(3))
    verbs = set()

    def rule(exchange):
        if exchange.path.startswith(f"/{elastic.name}?"):
            status, found = exchange.forward()
            index = found[elastic.name]
            index["mappings"]["properties"]["meaning"] = field
            index["settings"]["index.mapping.semantic_text.use_legacy_format"] = legacy
            return status, found
        if exchange.is_update:
            verbs.update(json.loads(exchange.body.partition(b"\n")[0]))
        elif exchange.path.startswith("/_bulk") and b'"doc"' in exchange.body and legacy == "true":
            reason = "Field [title] must be specified on an update request to calculate inference"
            return 200, {"items": [{"update": {"status": 400, "error": reason}}]}
        return None

    assert (elastic.enrich_through(rule).written, verbs) == (3, {verb})


def test_a_document_too_large_to_send_whole_is_updated_if_that_is_safe(elastic):
    elastic.create(mappings={"dynamic": False})
    start = b'{"title":"Coral reefs","abstract":"Sea ice","scan":"%b","n":' % (b"x" * 80_000)
    put(elastic, {"plain": start + b"1.5}", "odd": start + b"1.50}"})
    summary = elastic.enrich_through(lambda e: (413, {}) if len(e.body) > 50_000 else None)
    assert (summary.written, [failure.id for failure in summary.failures]) == (1, ["odd"])
    assert outside_our_field(stored_bytes(elastic, "plain")) == start + b"1.5}"
    assert stored_bytes(elastic, "odd") == start + b"1.50}"


def test_a_source_with_comments_is_named_and_left(elastic):
    elastic.add(corpus(3))
    put(elastic, {"odd": (odd := b'{"title":"Sea ice" /* why not */}')})
    summary = elastic.enrich()
    assert (summary.written, [failure.id for failure in summary.failures]) == (3, ["odd"])
    assert stored_bytes(elastic, "odd") == odd


@only_on("opensearch-3")
def test_a_final_pipeline_added_during_the_run_does_not_run(cluster):
    name, server = cluster.name, cluster.server
    cluster.add(corpus(5))
    server("PUT", f"/_ingest/pipeline/{name}", {"processors": [{"remove": {"field": "pages"}}]})

    def attach(_):
        server("PUT", f"/{name}/_settings", {"index.final_pipeline": name})

    cluster.enrich_through(once(lambda exchange: b"ucphrase_pin" in exchange.body, attach))
    for source in cluster.sources().values():
        assert_matches_its_text(source)
        assert "pages" in source


@pytest.mark.parametrize("value", [["heat"], [], "", None, 0, {}, {"mine": 1}])
def test_an_unmapped_field_of_the_users_is_neither_mapped_nor_overwritten(elastic, value):
    elastic.create(mappings={"dynamic": False})
    documents = elastic.add(corpus(30) | {"own": {"title": "Sea ice", "keywords": value}})
    with pytest.raises(StoreError, match=r"The document own of .* has a field 'keywords'"):
        elastic.enrich(target="keywords")
    elastic.assert_untouched(documents)
    elastic.add({"later": {"keywords": ["heat"]}})


@pytest.mark.parametrize("value", [[], "", 0])
def test_an_empty_value_of_the_users_that_comes_later_is_named(embedded, value):
    embedded.add(corpus(2))
    embedded.enrich()
    embedded.add({"own": (own := {"title": "Sea ice", "ucphrase": value})})
    assert [failure.id for failure in embedded.enrich().failures] == ["own"]
    assert embedded.sources()["own"] == own
