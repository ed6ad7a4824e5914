"""Builds the plugin for one server version, from the sources that the package holds."""

import re
import shutil
import subprocess
import tempfile
from importlib.resources import as_file, files
from pathlib import Path

from ucphrase_index._base.errors import StoreError, UCPhraseError, UsageError
from ucphrase_index._stores.cluster.connection import Connection

_MAJOR_VERSIONS = {"elasticsearch": "[89]", "opensearch": "[23]"}


def server_release(connection: Connection) -> tuple[str, str]:
    """Returns the cluster's product, and the version that all its nodes run."""
    reply = connection.send("GET", "/_nodes/_all/process", filter_path="nodes.*.version")
    product = "elasticsearch" if connection.is_elasticsearch else "opensearch"
    versions = sorted(
        {n["version"] for n in reply.body.get("nodes", {}).values()} if reply.ok else ()
    )
    if len(versions) != 1:
        cause = f"its nodes run {' and '.join(versions)}" if versions else reply.problem
        raise StoreError(
            f"Cannot tell which version {connection.name} runs: {cause}. "
            f"Name it: ucphrase-index plugin {product} VERSION"
        )
    return product, versions[0]


def build_plugin(product: str, version: str, folder: Path) -> Path:
    """Builds the plugin, and returns the path of its zip file in `folder`."""
    major = _MAJOR_VERSIONS.get(product)
    if not major or not re.fullmatch(rf"{major}\.\d+\.\d+", version):
        raise UsageError(
            "The plugin is for elasticsearch 8 or 9, or opensearch 2 or 3, by its exact version, "
            "as in: ucphrase-index plugin elasticsearch 8.19.21"
        )
    if not shutil.which("sh"):
        raise UCPhraseError("The build needs a POSIX shell. On Windows, use WSL or Git Bash.")
    folder.mkdir(parents=True, exist_ok=True)
    with (
        as_file(files("ucphrase_index.plugin") / "build") as script,
        tempfile.TemporaryDirectory(prefix="ucphrase-") as scratch,
    ):
        # The installed package may be read-only, so the build runs on a copy.
        skipped = shutil.ignore_patterns("target", "__pycache__")
        copy = shutil.copytree(script.parent, Path(scratch, "plugin"), ignore=skipped)
        done = subprocess.run(
            ["sh", Path(copy, "build"), product, version], capture_output=True, text=True
        )
        if done.returncode:
            raise UCPhraseError(
                f"The plugin was not built for {product} {version}. {_cause(done.stderr)}"
            )
        built = Path(done.stdout.strip())
        return Path(shutil.copyfile(built, folder.resolve() / built.name))


def _cause(output: str) -> str:
    lines = re.sub(r"\x1b\[[0-9;]*m", "", output).strip().splitlines() or ["Maven said nothing."]
    if errors := [line.removeprefix("[ERROR] ") for line in lines if line.startswith("[ERROR] ")]:
        # A repository's address may hold a password.
        first = re.sub(r"//[^/@\s]+@", "//", errors[0])[:400]
        return f"Check the version, and that Maven can reach its repository. It said: {first}"
    return lines[-1]
