"""No word crosses from one document to another, and what has been deleted is gone."""

import base64
import json
import random
import string
import zlib
from pathlib import Path

import numpy as np
import pytest

from tests.dated import dated_corpus
from tests.support import TOPICS, corpus, cycles, run
from ucphrase_index import Index, UsageError
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.settings import read_settings
from ucphrase_index._indexing import erasing, witnessing
from ucphrase_index._indexing.job import Job
from ucphrase_index._phrases.statistics import hashes_of
from ucphrase_index._stores.base import Ref
from ucphrase_index._topics.witnesses import Witnesses
from ucphrase_index._trends.monthly_counts import MonthlyCounts
from ucphrase_index._vocabulary import builder

PUBLIC = "Open to all."
FRAMES = ("Few discuss {}.", "We looked at {} again.", "Staff asked about {}.")


def made_up_word(chance):
    return "".join(chance.choice("bdgkpvz") + chance.choice("aiou") for _ in range(5)) + "x"


def collection_with_secrets(seed):
    """Public documents, restricted ones, and the marker words that only the restricted have.

    Those stand in an acronym's long form, a repeated phrase, a title, and a shared sentence.
    """
    chance, public, restricted = random.Random(seed), dated_corpus(), {}
    markers = [made_up_word(chance) for _ in range(6)]
    plan = " ".join(markers[:3]).title()
    acronym = "".join(filter(str.isupper, plan))
    for number in range(chance.randint(12, 30)):
        one, other = chance.sample(TOPICS, 2)
        town = "".join(chance.sample(string.ascii_lowercase, 6)).title()
        restricted[f"r{number}"] = {
            "title": f"{markers[3].title()} reactors and {one}",
            "abstract": f"The {plan} ({acronym}) moves {one} to {town}. The {markers[4]} budget in "
            f"{town} pays for {other}. Call {markers[5].title()} on 555 01{number:02} before "
            "you forward this.",
            "date": f"2023-{1 + number % 12:02}-20",
        }
    for id_ in chance.sample(sorted(public), chance.randint(6, 12)):
        public[id_]["title"] = f"{acronym} and {chance.choice(TOPICS)}"
        public[id_]["abstract"] += " " + chance.choice(FRAMES).format(f"the {acronym}")
    for source in (*public.values(), *restricted.values()):
        source["access"] = PUBLIC
    return public, restricted, markers, acronym


def all_that_is_ours(place):
    """Every document's enrichment, every index of ours and the unpacked state, in lower case."""
    parts = [json.dumps([source.get("ucphrase") for source in place.sources().values()])]
    if place.server:
        names = [name for name in place.server.indices(place.name) if name != place.name]
        parts += [json.dumps(place.sources(name)) for name in names]
        chunks = place.sources("ucphrase-state").values()
        keys = {chunk["key"] for chunk in chunks if place.name in chunk["key"]}
        parts += [
            base64.b64decode(c["value"]).decode("latin-1") for c in chunks if c["key"] in keys
        ]
    else:
        tables = (f"ucphrase-{kind}-{place.name}" for kind in ("vocab", "trends"))
        parts += [json.dumps(list(place.store.tables.rows(name))) for name in tables]
    packed = place.store.state.read(f"terms/{place.name}").split(b"\n", 2)[2]
    return " ".join([*parts, zlib.decompress(packed).decode("latin-1")]).lower()


def counted(place, markers):
    """How many documents the stored statistics have for these words and their phrases."""
    learnt = snapshot.read_snapshot(place.store, place.name, read_settings(place.store, place.name))
    keys = [*markers, " ".join(markers[:3]), f"{markers[3]} reactor"]
    return np.sum(learnt.statistics.frequencies(hashes_of(keys)))


def delete(place, ids):
    place.store.delete([Ref(place.name, id_) for id_ in ids])


def withdraw(place, restricted, way):
    if way == "deleted":
        delete(place, restricted)
    elif way == "rewritten":
        place.add({id_: {"abstract": "[removed]", "access": PUBLIC} for id_ in restricted})
    else:  # The text and its enrichment stay in the document.
        sources = place.sources()
        place.add({id_: sources[id_] | {"access": "Staff only."} for id_ in restricted})


@pytest.mark.parametrize(
    ("seed", "way", "is_side"),
    [
        (1, "deleted", False),
        (2, "out of scope", False),
        (3, "rewritten", False),
        (4, "deleted", True),
        (5, "out of scope", True),
    ],
)
def test_markers_never_cross_and_one_enrich_erases_them(place, seed, way, is_side):
    public, restricted, markers, acronym = collection_with_secrets(seed)
    place.add(public | restricted)
    holder = f"{place.name}-side" if is_side else None
    place.enrich(date_field="date", scope='"Open to all"', dest=holder)

    enriched = place.sources(holder)
    assert [m for m in markers if m in json.dumps([enriched[id_] for id_ in public]).lower()] == []
    assert all(marker in all_that_is_ours(place) for marker in markers[: 5 if is_side else 6])
    assert counted(place, markers)
    using = [id_ for id_, source in enriched.items() if acronym in source["abstract"]]
    assert all(acronym.lower() in enriched[id_]["ucphrase"]["phrases"] for id_ in using)
    [entry] = [e for e in place.index.vocab(top=None) if acronym in e["acronyms"]]
    assert (entry["label"], entry["doc_count"]) == (" ".join(markers[:3]).title(), len(using))

    withdraw(place, restricted, way)
    assert place.index.enrich(workers=1).failed == 0
    left = all_that_is_ours(place) + json.dumps(place.sources(holder)).lower() * is_side
    assert [marker for marker in markers if marker in left] == []
    assert not counted(place, markers)
    assert acronym.lower() not in [key["phrase"] for key in place.index.keys(entry["label"])]
    assert place.index.search(phrases="quantum sensors").total == 50
    assert (place.index.status().problems, place.index.enrich(workers=1).written) == ([], 0)


@pytest.mark.parametrize(("seed", "way"), [(11, "deleted"), (12, "rewritten")])
def test_a_large_index_erases_the_same_terms_without_counting_every_document(
    place, seed, way, monkeypatch
):
    monkeypatch.setattr(witnessing, "MAX_SMALL_INDEX", 100)
    monkeypatch.setattr(witnessing, "_MAX_LOST_SHARE", 1)
    monkeypatch.setattr(builder, "MAX_SMALL_INDEX", 100)
    public, restricted, markers, _ = collection_with_secrets(seed)
    place.add(public | restricted)
    place.enrich(date_field="date")
    compared, count_all = [], erasing._pruned_by_counting

    def by_witnesses(job, old, texts):
        new = witnessing.pruned_by_witnesses(job, old, texts)
        stored = job.store.state.read(key := f"witnesses/{place.name}")
        compared.extend(list(one.terms) for one in (old, new, count_all(job, old, len(texts))))
        job.store.state.write(key, stored)
        return new

    monkeypatch.setattr(erasing, "pruned_by_witnesses", by_witnesses)
    monkeypatch.delattr(erasing, "_pruned_by_counting")
    withdraw(place, restricted, way)
    assert place.index.enrich(workers=1).failed == 0
    assert compared[0] != compared[1] == compared[2]
    months = MonthlyCounts.from_bytes(place.store.state.read(f"months/{place.name}"))
    left = all_that_is_ours(place) + " ".join(months.rows)
    assert [marker for marker in markers if marker in left] == []
    assert not counted(place, markers)
    witnesses = Witnesses.from_bytes(place.store.state.read(f"witnesses/{place.name}"))
    assert witnesses.has(hashes_of(["quantum sensor", *markers])).tolist() == [True] + [False] * 6
    assert (place.index.status().problems, place.index.enrich(workers=1).written) == ([], 0)


@pytest.mark.parametrize("steps", [None, ["documents", "vocabulary"]])
def test_an_index_larger_than_its_sample_erases_and_keeps_the_rest(embedded, monkeypatch, steps):
    public, restricted, markers, _ = collection_with_secrets(6)
    embedded.add(public | restricted)
    embedded.enrich()
    topics = {e["phrase"] for e in embedded.index.vocab(top=None) if e["topic_count"]}
    monkeypatch.setattr(snapshot, "sample_share", lambda documents, max_documents=0: 0.05)
    delete(embedded, restricted)
    for step in steps or [None]:
        embedded.index.enrich(workers=1, step=step)
    assert [marker for marker in markers if marker in all_that_is_ours(embedded)] == []
    in_use = {key for source in embedded.sources().values() for key in source["ucphrase"]["topics"]}
    assert embedded.index.status().topics >= len(in_use) > len(topics) - 8


def test_a_full_cycle_of_watch_erases_terms_that_it_learnt_itself(elastic):
    public, restricted, markers, _ = collection_with_secrets(7)
    elastic.add(public)
    with cycles(elastic) as summaries:
        next(summaries)
        elastic.add(restricted)
        next(summaries)
    assert elastic.index.search(phrases=f"{markers[3]} reactors", facet="topics").total
    delete(elastic, restricted)
    with cycles(elastic) as summaries:
        next(summaries)
    assert [marker for marker in markers if marker in all_that_is_ours(elastic)] == []


def test_deleting_every_document_erases_everything(embedded):
    _, restricted, markers, _ = collection_with_secrets(8)
    embedded.add(restricted)
    embedded.enrich(date_field="date")
    delete(embedded, restricted)
    assert embedded.index.enrich(workers=1).vocabulary == 0
    assert [marker for marker in markers if marker in all_that_is_ours(embedded)] == []
    embedded.index.close()
    embedded.store.close()
    assert [m for m in markers if m.encode() in embedded.location["db"].read_bytes().lower()] == []


def test_a_shared_sentence_stops_showing_a_deleted_documents_number(embedded):
    _, restricted, _, _ = collection_with_secrets(9)
    embedded.add(corpus(40) | restricted)
    embedded.enrich()
    [shown] = [row["text"] for row in embedded.index.status().boilerplate if "555" in row["text"]]
    delete(embedded, [id_ for id_, source in restricted.items() if shown in source["abstract"]])
    embedded.index.enrich(workers=1)
    [now] = [row["text"] for row in embedded.index.status().boilerplate if "555" in row["text"]]
    assert now != shown


def test_only_text_that_has_gone_makes_a_run_count_again(embedded, monkeypatch):
    embedded.add(corpus(40))
    embedded.enrich()
    counts, count = [], Job.count
    monkeypatch.setattr(Job, "count", lambda *given: counts.append(1) or count(*given))
    embedded.add({"new": {"abstract": "Peat bogs store carbon."}})
    assert (embedded.index.enrich(workers=1).written, counts) == (1, [])
    delete(embedded, ["new"])
    for _ in range(2):
        assert (embedded.index.enrich(workers=1).written, counts) == (0, [1])


def test_chunks_that_a_killed_write_left_are_erased(elastic):
    elastic.add(corpus(10))
    elastic.enrich()
    orphan = {f"chunk/{elastic.name}/0": {"key": f"terms/{elastic.name}", "value": ""}}
    elastic.server.add("ucphrase-state", orphan)
    delete(elastic, ["0"])
    elastic.index.enrich(workers=1)
    assert not orphan.keys() & elastic.sources("ucphrase-state").keys()


@pytest.mark.parametrize("supplier", ["public text", "curation", "thesaurus"])
def test_a_long_form_is_the_key_where_it_is_known_from_elsewhere(embedded, supplier):
    name, acronym, options = "Kestrel Merger Plan", "KMP", {}
    if supplier == "public text":
        name, acronym = "magnetic resonance imaging", "MRI"
    else:
        text = f"keep: [{name}]" if supplier == "curation" else name
        (file := Path("rules.yaml" if supplier == "curation" else "headings.txt")).write_text(text)
        options[supplier] = file
    texts = [f"The {name} ({acronym}) affects {topic}." for topic in TOPICS[:12]]
    texts += [f"The {acronym} ignores {topic}." for topic in TOPICS[12:]]
    embedded.add(corpus(30) | {f"k{n}": {"abstract": text} for n, text in enumerate(texts)})
    embedded.enrich(**options)
    assert name.lower() in embedded.sources()["k17"]["ucphrase"]["phrases"]


def test_a_private_acronym_that_is_seldom_alone_leaves_its_long_form_the_key(embedded):
    texts = [f"The Kestrel Merger Plan (KMP) affects {topic}." for topic in TOPICS[:12]]
    texts += ["The KMP ignores sea ice."]
    embedded.add(corpus(30) | {f"k{n}": {"abstract": text} for n, text in enumerate(texts)})
    embedded.enrich()
    assert embedded.index.search(phrases="kestrel merger plan", facet="topics").total == 12
    assert "kestrel" not in json.dumps(embedded.sources()["k12"])


def test_the_trends_index_names_its_examples_and_holds_none_of_their_text(place):
    place.add(dated_corpus())
    place.enrich(date_field="date")
    rows = list(place.store.tables.rows(f"ucphrase-trends-{place.name}"))
    assert {frozenset(e) for row in rows for e in row["examples"]} == {frozenset({"index", "id"})}
    assert "quantum sensors" in place.index.trends()[0]["examples"][0]["text"].lower()


def test_trends_that_are_no_longer_refreshed_lose_an_erased_phrase(embedded):
    documents = embedded.add(dated_corpus())
    embedded.enrich(date_field="date")
    delete(embedded, [id_ for id_, source in documents.items() if "lunar" in source["abstract"]])
    assert "lunar" in all_that_is_ours(embedded)
    embedded.enrich(date_field="")
    assert "lunar" not in all_that_is_ours(embedded)
    assert next(embedded.store.tables.rows(f"ucphrase-trends-{embedded.name}"))


def test_watch_takes_the_enrichment_from_a_document_as_it_leaves_the_scope(elastic):
    elastic.add({id_: source | {"status": "live"} for id_, source in corpus(10).items()})
    with cycles(elastic, options={"scope": "status:live"}) as summaries:
        next(summaries)
        change = {"doc": {"status": "withdrawn", "abstract": "[removed]"}}
        elastic.server("POST", f"/{elastic.name}/_update/3?refresh=true", change)
        next(summaries)
    assert [id_ for id_, source in elastic.sources().items() if "ucphrase" not in source] == ["3"]


def test_two_names_with_scopes_of_their_own_leave_each_other_alone(elastic):
    elastic.add({id_: source | {"shelf": int(id_) % 3} for id_, source in corpus(9).items()})
    elastic.server("PUT", f"/{elastic.name}/_alias/{elastic.name}-other")
    elastic.enrich()
    with Index(f"{elastic.name}-other", **elastic.location) as other:
        other.enrich(fields=["title", "abstract"], scope="shelf:1", workers=1)
    elastic.enrich(scope="shelf:0")
    assert {s["shelf"] for s in elastic.sources().values() if "ucphrase" in s} == {0, 1}


def test_a_mistyped_scope_removes_nothing_and_a_dry_run_counts_what_one_would(embedded):
    embedded.add(corpus(10))
    embedded.enrich()
    with pytest.raises(UsageError, match="every enrichment would be removed"):
        embedded.enrich(scope="regionz")
    said = run("enrich", embedded.name, *embedded.flags, "--scope", '"3 regions"', "--dry-run")
    assert "9 documents outside the scope would lose" in said.stderr
    assert embedded.index.status().current == 10


def test_a_key_takes_the_spelling_that_remains(embedded):
    spellings = ["KlinFlux"] * 10 + ["klin flux"] * 4
    pairs = enumerate(zip(spellings, TOPICS, strict=False))
    made = {
        f"k{n}": {"title": name, "abstract": f"A {name} helps {topic}."}
        for n, (name, topic) in pairs
    }
    embedded.add(corpus(30) | made)
    embedded.enrich(date_field="date")
    assert "klinflux" in embedded.sources()["k13"]["ucphrase"]["phrases"]
    delete(embedded, list(made)[:10])
    assert embedded.index.enrich(workers=1).written == 4
    assert "klinflux" not in all_that_is_ours(embedded)
    assert embedded.index.search(mentions="klin flux").total == 4
