"""The installed package, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from pathlib import Path

import pytest

from tests.servers.choice import is_local
from tests.support import ROOT, corpus, write_lines

UV = [Path(sys.executable).with_name("uv"), "--quiet"]
PIP = [sys.executable, "-m", "pip", "--quiet"]


def committed_copy():
    ignored = shutil.ignore_patterns(
        ".*", "__pycache__", "*.egg-info", "target", "*.db*", "ucphrase-demo"
    )
    folder = shutil.copytree(ROOT, Path("source").resolve(), symlinks=True, ignore=ignored)
    shutil.copy(ROOT / ".gitattributes", folder)
    for build in ("build", "slim/build"):
        shutil.rmtree(folder / build, ignore_errors=True)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.mark.parametrize("route", ["wheel", "git"])
@pytest.mark.long
def test_an_installed_copy_runs_the_main_job(route, elastic):
    source, site = committed_copy(), Path("site").resolve()
    package = f"git+{source.as_uri()}"
    if route == "wheel":
        subprocess.run([*PIP, "wheel", "--no-deps", source], check=True)
        [package] = Path().glob("*.whl")
    subprocess.run([*PIP, "install", "--no-deps", "--target", site, package], check=True)
    shutil.rmtree(source)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {
        "bin",
        "ucphrase_index",
    }

    def installed(*arguments):
        # -S leaves out the checkout's editable install; its dependencies come by the path.
        env = os.environ | {
            "PYTHONPATH": os.pathsep.join([str(site), sysconfig.get_path("purelib")])
        }
        command = [sys.executable, "-S", site / "bin/ucphrase-index", *arguments]
        return subprocess.check_output(command, env=env, text=True)

    installed("load", "papers", write_lines("in.jsonl", corpus(5).values()))
    options = ["--field", "abstract", "--workers", "1", "--format", "json"]
    assert json.loads(installed("enrich", "papers", *options))["written"] == 5
    assert json.loads(installed("vocab", "papers", "--format", "json"))
    if route == "wheel" and is_local():
        built = Path(installed("plugin", *elastic.flags).strip())
        assert built == Path(f"ucphrase-elasticsearch-{elastic.server.version}.zip").resolve()
        assert "plugin-descriptor.properties" in zipfile.ZipFile(built).namelist()
    for data in (
        "_web/explorer/templates/base.html",
        "_web/explorer/static/explorer.js",
        "mappings/dashboards/trend.json",
    ):
        assert (site / "ucphrase_index" / data).exists()


@pytest.mark.parametrize("name", ["en-2"])
def test_a_shipped_model_is_at_most_10_mb(name):
    assert sum(path.stat().st_size for path in (ROOT / "models" / name).iterdir()) <= 10_000_000


def test_the_slim_wheel_runs_the_main_job_in_an_empty_environment(type_model):
    source, folder = committed_copy(), Path("empty").resolve()
    env = os.environ | {"UV_SYSTEM_CERTS": "1"}
    subprocess.run([*UV, "build", "--wheel", "-o", ".", source / "slim"], check=True, env=env)
    [wheel] = Path().glob("ucphrase_index_slim-*.whl")
    shutil.rmtree(source)
    subprocess.run([*UV, "venv", "--python", sys.executable, folder], check=True)
    install = [*UV, "pip", "install", "--python", folder, "--compile-bytecode"]
    subprocess.run([*install, "-c", ROOT / "constraints.txt", wheel], check=True, env=env)
    files = [path for path in (folder / "lib").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 300_000_000
    assert not {"spacy", "torch", "transformers"} & {
        path.parent.name
        for path in files
        if path.name == "__init__.py" and path.parents[1].name == "site-packages"
    }
    assert "Wikinews" in next(folder.rglob("ucphrase_index_slim-*/licenses/NOTICE")).read_text()

    def slim(*arguments):
        command = [folder / "bin/ucphrase-index", *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    slim("load", "papers", write_lines("in.jsonl", corpus(5).values()))
    enriched = slim("enrich", "papers", "--field", "abstract", "--format", "json")
    assert json.loads(enriched.stdout)["written"] == 5
    tagged = json.loads(slim("tag", "--text", "We study sea ice.", "--types", type_model).stdout)
    assert tagged["ucphrase"]["types"]["subject"] == ["sea ice"]
    tagged = json.loads(slim("tag", "--text", "Nous étudions les réseaux de neurones.").stdout)
    assert "réseau de neurones" in tagged["ucphrase"]["phrases"]
    assert "./slim[cjk]" in slim("tag", "--text", "我们研究神经网络。").stderr
    for extra, *arguments in (
        ("torch", "enrich", "papers", "--types", type_model, "--type-tagger", "full"),
        ("torch", "train", "papers", "--out", "model"),
        ("torch", "train-types", "in.jsonl", "--out", "model"),
        ("torch", "enrich", "papers", "--tagger", "attention"),
        ("torch", "enrich", "papers", "--types", ROOT / "tests/stored/types-1/bilstm"),
        ("torch", "tag", "in.jsonl", "--device", "cuda"),
        ("serve", "explore", "papers"),
        ("map", "map", "papers"),
    ):
        refused = slim(*arguments)
        [line] = refused.stderr.splitlines()
        assert (refused.returncode, line.rpartition(": ")[2]) == (
            2,
            f"pip install './slim[{extra}]'",
        )
    assert json.loads(slim("status", "papers", "--format", "json").stdout)["current"] == 5


@pytest.mark.long
def test_the_slim_distribution_installs_from_git():
    package = f"git+{committed_copy().as_uri()}#subdirectory=slim"
    subprocess.run([*PIP, "install", "--no-deps", "--target", "site", package], check=True)
    for name in ("cli/app.py", "models/en-2/model.json", "_tagging/torch/attention.py"):
        assert Path("site/ucphrase_index", name).exists()
    assert list(Path("site").glob("ucphrase_index_slim-*.dist-info"))


def test_the_two_distributions_hold_the_same_code_and_ranges():
    full, slim = (
        tomllib.loads((ROOT / folder / "pyproject.toml").read_text()) for folder in (".", "slim")
    )
    extras = slim["project"]["optional-dependencies"]
    needed = sum(
        map(extras.pop, ("torch", "office", "map", "cjk")), slim["project"]["dependencies"]
    )
    assert sorted(needed) == full["project"]["dependencies"]
    assert extras.items() <= full["project"]["optional-dependencies"].items()
    for name in ("packages", "package-data", "dynamic"):
        assert slim["tool"]["setuptools"][name] == full["tool"]["setuptools"][name]
    folders = (path.parent.relative_to(ROOT) for path in ROOT.glob("ucphrase_index/**/__init__.py"))
    assert {".".join(folder.parts) for folder in folders} <= {
        *full["tool"]["setuptools"]["packages"]
    }


def test_a_checkout_made_as_on_windows_has_the_same_files():
    """Git there turns line ends into CRLF, and links into stubs."""
    source = committed_copy()
    settings = ["-c", "core.autocrlf=true", "-c", "core.symlinks=false"]
    subprocess.run(["git", *settings, "clone", "--quiet", source, "clone"], check=True)
    assert Path("clone/plugin/build").read_bytes() == (ROOT / "plugin/build").read_bytes()
    assert Path("clone/slim/NOTICE").read_bytes() == (ROOT / "NOTICE").read_bytes()
