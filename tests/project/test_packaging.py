"""The installed package, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from tests.servers.choice import is_local
from tests.support import ROOT, corpus, write_lines

PIP = [sys.executable, "-m", "pip", "--quiet"]


def committed_copy():
    ignored = shutil.ignore_patterns(
        ".*", "__pycache__", "*.egg-info", "target", "*.db*", "ucphrase-demo"
    )
    folder = shutil.copytree(ROOT, Path("source").resolve(), ignore=ignored)
    shutil.rmtree(folder / "build", ignore_errors=True)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.mark.parametrize("route", ["wheel", "git"])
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


def test_the_shipped_model_is_at_most_10_mb():
    assert sum(path.stat().st_size for path in (ROOT / "models/en-1").iterdir()) <= 10_000_000
