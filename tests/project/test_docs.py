"""The manual matches the product: its reference is generated, and its requests are run."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.command_reference import MARK, reference
from tests.dated import dated_corpus
from tests.support import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*/README.md")]


def test_the_command_reference_is_current():
    page = (ROOT / "docs/commands.md").read_text()
    assert page.partition(MARK)[2] == reference(), "run: python -m scripts.command_reference"


def test_links_and_the_pages_that_messages_name_exist():
    for page in PAGES:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), (page, link)
    for source in (*ROOT.glob("ucphrase_index/**/*.py"), *ROOT.glob("cli/*.py")):
        for name in re.findall(r"docs/\w+\.md", source.read_text()):
            assert (ROOT / name).exists(), source


def test_the_search_engineers_requests_run(cluster):
    cluster.add(dated_corpus())
    cluster.enrich(date_field="date")
    page = (ROOT / "docs/searching.md").read_text().replace("papers", cluster.name)
    requests = re.findall(r"```http\nPOST (\S+)\n(.*?)```", page, re.DOTALL)
    two_levels, sampled, completed, filtered = (
        cluster.server("POST", path, json.loads(body)) for path, body in requests
    )
    buckets = two_levels["aggregations"]["areas"]["buckets"]
    areas = {area["key"]: area["count"] for area in cluster.index.areas()}
    assert {own["key"]: own["doc_count"] for own in buckets} == areas
    assert "quantum sensor" in [t["key"] for own in buckets for t in own["topics"]["buckets"]]
    assert sampled["aggregations"]["best"]["values"]["buckets"][0]["key"] == "quantum sensor"
    assert completed["suggest"]["phrases"][0]["options"][0]["text"] == "quantum sensors"
    assert cluster.index.keys("cheap Quantum-Sensors")[0]["filter_by"][-1] == "sensor"
    assert "quantum sensor" in filtered["hits"]["hits"][0]["_source"]["ucphrase"]["phrases"]

    settings = json.loads(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1])["searchQuery"]
    fields = cluster.store.describe(cluster.name)[0].fields
    assert {fields[name] for name in settings["facets"]} == {"keyword"}
    assert {*settings["search_fields"], *settings["result_fields"]} <= fields.keys()


def test_the_python_examples_run(capsys):
    shutil.copy(ROOT / "tests/stored/format-1/records.jsonl", "papers.jsonl")
    [example, *_] = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL
    )
    exec(example, {})
    assert "tidal energy" in capsys.readouterr().out


def test_the_compose_file_publishes_on_loopback_only():
    command = ["docker", "compose", "-f", ROOT / "compose.yaml"]
    if (
        not shutil.which("docker")
        or subprocess.run([*command[:2], "version"], capture_output=True).returncode
    ):
        pytest.skip("Docker Compose is not installed")
    config = json.loads(
        subprocess.check_output(
            [*command, "config", "--format", "json"], env=os.environ | {"UCPHRASE_TOKEN": "x"}
        )
    )
    assert {
        port["host_ip"] for service in config["services"].values() for port in service["ports"]
    } == {"127.0.0.1"}


@pytest.mark.slow
def test_the_tutorials_commands_run_and_show_what_it_says():
    """Its `shell` blocks install the product and start the explorer, which have their own tests."""
    page = (ROOT / "docs/tutorial.md").read_text()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    tagged, _, _, again, found, narrowed, vocabulary, trends, curated, _ = (
        subprocess.check_output(["bash", "-ec", block], env=os.environ | {"PATH": path}, text=True)
        for block in re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    )
    assert "solar panel" in json.loads(tagged)["ucphrase"]["keyphrases"]
    assert re.search(r"written +0", again) and "unchanged" in again
    assert "health insurance" in found and "medicare" in found
    assert 0 < int(narrowed.split()[0]) < int(found.split()[0])
    assert "energy" in vocabulary and "social security" in vocabulary
    assert "Audience members" in trends and "Audience members" not in curated
