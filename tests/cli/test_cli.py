"""The commands, run as a user runs them."""

import csv
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, assert_matches_its_text, corpus, run, write_lines
from ucphrase_index.cli.output import Format, show_rows


@pytest.fixture
def papers():
    run(
        "load",
        "papers",
        write_lines("in.jsonl", [d | {"id": id_} for id_, d in corpus(12).items()]),
    )


def as_json(*arguments, **options):
    return json.loads(run(*arguments, "--format", "json", **options).stdout)


@pytest.mark.slow
def test_from_a_file_to_facets_in_every_format(papers):
    assert as_json("enrich", "papers", "--field", "abstract")["written"] == 12
    assert as_json("status", "papers")["current"] == 12
    found = as_json("search", "papers", "study", "--size", 2)
    assert (found["total"], len(found["hits"]), set(found["facets"][0])) == (
        12,
        2,
        {"phrase", "count"},
    )
    best = as_json("vocab", "papers", "--top", 3)
    rows = csv.DictReader(io.StringIO(run("vocab", "papers", "--top", 3, "--format", "csv").stdout))
    assert [row["phrase"] for row in rows] == [entry["phrase"] for entry in best]
    assert best[0]["label"] in run("vocab", "papers").stdout
    assert found["facets"][0]["phrase"] in run("search", "papers").stdout
    assert as_json("clean", "papers")["written"] == 12
    assert "enrich papers" in run("vocab", "papers", code=1).stderr


def test_a_dry_run_estimates_and_writes_nothing(place):
    documents = place.add(corpus(20))
    plan = as_json("enrich", place.name, "--field", "abstract", "--dry-run", *place.flags)
    assert (plan["documents"], plan["estimated_writes"], len(plan["samples"])) == (20, 20, 5)
    assert plan["estimated_added_bytes"] > 5000
    assert plan["samples"][0]["keyphrases"]
    place.assert_untouched(documents)


def test_tag_keeps_records_and_their_order():
    records = [*corpus(250).values(), {}, {"abstract": None, "big": 2**70}]
    lines = run("tag", "-", "--field", "abstract", stdin="\n".join(map(json.dumps, records))).stdout
    tagged = list(map(json.loads, lines.splitlines()))
    for record in tagged:
        assert_matches_its_text(record, ["abstract"])
    assert [{k: v for k, v in record.items() if k != "ucphrase"} for record in tagged] == records


def test_tag_text_is_the_apis_result(tagger):
    text = "Coral reefs protect sandy beaches."
    assert json.loads(run("tag", "--text", text).stdout) == {
        "text": text,
        "ucphrase": tagger.tag(text),
    }


def test_tag_names_a_misspelt_field_and_keeps_the_output_before_a_bad_line():
    file = write_lines("in.jsonl", corpus(200).values())
    done = run("tag", file, "--field", "abstrct", code=1)
    assert (done.stdout, "Did you mean 'abstract'" in done.stderr) == ("", True)
    Path(file).write_text(Path(file).read_text() + "{oops\n")
    done = run("tag", file, "--field", "abstract", code=1)
    assert (len(done.stdout.splitlines()), "line 201" in done.stderr) == (200, True)


@pytest.mark.parametrize(
    "arguments",
    [
        ["tag"],
        ["tag", "--text", "a", "--device", "gpu"],
        ["enrich", "a", "--slice", "5/2"],
        ["enrich", "a", "--watch", "--ray"],
        ["eval"],
    ],
)
def test_wrong_usage_exits_2(arguments):
    assert run(*arguments, code=2).stderr.startswith("Error: ")


@pytest.mark.parametrize("damaged", ["model.json", "fast.safetensors", "lexicon.json.gz"])
def test_a_damaged_model_gets_one_line_and_nothing_is_written(papers, damaged):
    file = shutil.copytree(ROOT / "tests/stored/model-1", Path("model")) / damaged
    file.write_bytes(file.read_bytes()[:100])
    [line] = run(
        "enrich", "papers", "--field", "title", "--model", "model", code=1
    ).stderr.splitlines()
    assert f"is damaged: cannot use {damaged}" in line
    assert as_json("status", "papers")["settings"] is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.slow
def test_the_config_file_gives_defaults_that_options_override(papers, encoding):
    text = (
        "# café\r\nversion: 1\r\nFields: [title, abstract]\r\ntop_k: 2\r\nenrich:\r\n  date-field: "
        "date\r\n  ranker:\r\n"
    )
    Path("ucphrase.yaml").write_bytes(text.encode(encoding))
    run("enrich", "papers", "--top-k", 3)
    settings = as_json("status", "papers")["settings"]
    assert (settings["fields"], settings["top_k"], settings["date_field"]) == (
        ["title", "abstract"],
        3,
        "date",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("url: x\ntopk: 3", "line 2: there is no option 'topk'. Did you mean 'top-k'"),
        ("url: x\npassword: 'hunter2", "line 2: not valid YAML"),
        ("db: a\ndb: b", "line 2: 'db' is given twice"),
        ("version: 2", "Upgrade"),
        ("- a list", "line 1: expected lines"),
    ],
)
def test_a_bad_config_file_is_named_by_line_without_its_secrets(text, message):
    Path("ucphrase.yaml").write_text(text)
    errors = run("status", "papers", code=2).stderr
    assert message in errors
    assert "hunter2" not in errors


def test_users_text_stays_text(capsys):
    rows = [{"a": "=cmd|x", "b": -1.5}, {"a": "[bold]\x1b[2J", "b": 2}]
    show_rows(rows, ("a", "b"), Format.CSV)
    assert "'=cmd|x,-1.5" in capsys.readouterr().out
    show_rows(rows, ("a", "b"), Format.TABLE)
    assert "[bold] [2J" in capsys.readouterr().out


def test_the_fast_path_never_imports_the_heavy_libraries(papers):
    script = (
        "import sys, ucphrase_index as u; i = u.Index('papers'); "
        "i.enrich(fields='title', workers=1); "
        "i.search(); print({'torch', 'spacy', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_reading_commands_make_no_store_and_respect_other_files():
    assert "no index 'papers'" in run("search", "papers", code=1).stderr
    assert not list(Path().iterdir())
    Path("notes.db").write_text("These are my notes, and not a database at all.")
    assert (
        "not a database"
        in run("load", "a", write_lines("a.jsonl", [{"id": 1}]), "--db", "notes.db", code=1).stderr
    )
    assert Path("notes.db").read_text().startswith("These are")


@pytest.mark.slow
def test_the_demo_uses_the_shipped_model():
    done = run("demo", "--no-explore")
    assert "energy" in done.stdout and "Emerging in 2021..2030" in done.stdout
    status = as_json("status", "sotu")
    assert (status["settings"]["model"], status["current"] > 1000) == ("shipped:en-2", True)
    assert not Path("ucphrase-demo").exists()
