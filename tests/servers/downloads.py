"""What the local servers are made from: their makers' files on Maven Central, and a local JDK."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "ucphrase-index-tests")
_PLUGIN = Path(__file__).parents[2] / "plugin"


class SetupError(Exception):
    pass


def find_jdk(oldest, newest):
    homes = [
        *Path("/usr/lib/jvm").glob("*"),
        *Path("/Library/Java/JavaVirtualMachines").glob("*/Contents/Home"),
    ]
    homes += [Path(home) for home in [os.environ.get("JAVA_HOME")] if home]
    homes += [Path(java).resolve().parents[1] for java in [shutil.which("java")] if java]
    found = []
    for home in homes:
        if (home / "bin/javac").exists() and (home / "release").exists():
            version = int(re.search(r'JAVA_VERSION="(\d+)', (home / "release").read_text())[1])
            if oldest <= version <= newest:
                found.append((version, home))
    if not found:
        raise SetupError(
            f"The server tests need Docker, or Maven and a JDK from {oldest} to {newest} (21 suits "
            "every server). Install either, or set UCPHRASE_TEST_URL to a disposable server."
        )
    return min(found)[1]


def maven(folder, *arguments):
    if not shutil.which("mvn"):
        raise SetupError("The server tests need Docker, or Maven and JDK 21. Install either.")
    subprocess.run(["mvn", "-q", "-B", *arguments], cwd=folder, check=True)


def cached(name, make):
    """`make(folder)` leaves `name` in an empty folder, from which it is moved once it is whole."""
    if not (CACHE / name).exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            make(Path(folder))
            Path(folder, name).rename(CACHE / name)
    return CACHE / name


def maven_zip(group, artifact, version):
    def download(folder):
        wanted = f"-Dartifact={group}:{artifact}:{version}:zip"
        maven(folder, "dependency:copy", wanted, f"-DoutputDirectory={folder}")

    return cached(f"{artifact}-{version}.zip", download)


def server_zip(product, version):
    return maven_zip(f"org.{product}.distribution.integ-test-zip", product, version)


def plugin_zip(product, version):
    """Built again if a source file is newer."""
    built = _PLUGIN / f"target/ucphrase-{product}-{version}.zip"
    sources = [_PLUGIN / "pom.xml", *(_PLUGIN / "src").rglob("*")]
    if not built.exists() or built.stat().st_mtime < max(p.stat().st_mtime for p in sources):
        done = subprocess.run([_PLUGIN / "build", product, version], capture_output=True, text=True)
        if done.returncode:
            raise SetupError(f"The plugin did not build:\n{done.stderr[-3000:]}")
        built.touch()
    return built


def compile_jar(jdk, source, jar, libraries, manifest=""):
    """`source` is a Java file beside this one, and `libraries` a folder of jars."""
    with tempfile.TemporaryDirectory() as folder:
        classes, header = Path(folder, "classes"), Path(folder, "manifest")
        header.write_text(manifest)
        options = ["-proc:none", "-nowarn", "-cp", libraries / "*", "-d", classes]
        subprocess.run([jdk / "bin/javac", *options, Path(__file__).with_name(source)], check=True)
        jar.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([jdk / "bin/jar", "cfm", jar, header, "-C", classes, "."], check=True)
