"""Servers from their makers' zips on Maven Central, run on loopback with a local JDK."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

from tests.servers.http import Server

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "ucphrase-index-tests")
RELEASES = {  # Product, version, and the oldest and newest JDK that it runs on.
    "elasticsearch-8": ("elasticsearch", "8.19.21", 17, 25),
    "opensearch-3": ("opensearch", "3.6.0", 21, 25),
    "opensearch-2": ("opensearch", "2.19.6", 11, 23),
}
_NOBODY = 65534
_PLUGIN = Path(__file__).parents[2] / "plugin"


class SetupError(Exception):
    pass


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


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


def fetch(product, version):
    archive = CACHE / f"{product}-{version}.zip"
    if not archive.exists():
        if not shutil.which("mvn"):
            raise SetupError("The server tests need Docker, or Maven and JDK 21. Install either.")
        CACHE.mkdir(parents=True, exist_ok=True)
        artifact = f"org.{product}.distribution.integ-test-zip:{product}:{version}:zip"
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            command = [
                "mvn",
                "-q",
                "-B",
                "dependency:copy",
                f"-Dartifact={artifact}",
                f"-DoutputDirectory={folder}",
            ]
            subprocess.run(command, cwd=folder, check=True)
            Path(folder, archive.name).rename(archive)
    return archive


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


class LocalServer(Server):
    """With the plugin, which expects a service on `service_port` that takes `token`."""

    def __init__(
        self,
        name,
        folder,
        secure=False,
        port=None,
        heap="768m",
        quick_start=True,
        usual_service=False,
    ):
        self.product, self.version, *jdks = RELEASES[name]
        port = port or free_port()
        super().__init__(name, f"{'https' if secure else 'http'}://127.0.0.1:{port}")
        self.jdk = find_jdk(*jdks)
        with zipfile.ZipFile(fetch(self.product, self.version)) as archive:
            archive.extractall(folder)
        self.home = next(folder.iterdir())
        for script in (self.home / "bin").iterdir():
            script.chmod(0o755)
        (self.home / "tmp").mkdir()
        prefix = "ES" if self.product == "elasticsearch" else "OPENSEARCH"
        # Tests are over before the optimising compiler would pay for itself.
        compiler = " -XX:TieredStopAtLevel=1" if quick_start else ""
        self.environment = {
            "PATH": os.environ["PATH"],
            f"{prefix}_JAVA_HOME": str(self.jdk),
            f"{prefix}_TMPDIR": str(self.home / "tmp"),
            f"{prefix}_JAVA_OPTS": f"-Xms{heap} -Xmx{heap}{compiler}",
        }
        self.settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        if self.product == "elasticsearch":
            self.settings["xpack.security.enabled"] = str(secure).lower()
        self.tool("plugin", "install", "--batch", plugin_zip(self.product, self.version).as_uri())
        if not usual_service:
            self.service_port, self.token = free_port(), secrets.token_hex(12)
            self.settings["ucphrase.service.url"] = f"http://127.0.0.1:{self.service_port}"
            self.settings["ucphrase.service.timeout_ms"] = 10_000
            self.tool("keystore", "add", "-x", "-f", "ucphrase.service.token", stdin=self.token)
        if secure:
            self._secure()

    def tool(self, name, *arguments, stdin=None):
        command = [self.home / f"bin/{self.product}-{name}", *arguments]
        done = subprocess.run(
            command, env=self.environment, input=stdin, text=True, capture_output=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        user = {}
        if os.geteuid() == 0:  # The servers refuse to run as root.
            for path in (self.home.parent, self.home, *self.home.rglob("*")):
                os.chown(path, _NOBODY, _NOBODY)
            user = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
        command = [
            self.home / "bin" / self.product,
            *(f"-E{k}={v}" for k, v in self.settings.items()),
        ]
        with (self.home / "console.log").open("ab") as log:
            self.process = subprocess.Popen(
                command,
                env=self.environment,
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **user,
            )
        if not self.wait(lambda: self.process.poll() is None):
            self.stop()
            raise SetupError(
                f"{self.name} did not start:\n{(self.home / 'console.log').read_text()[-3000:]}"
            )

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def _secure(self):
        import trustme

        authority, config = trustme.CA(), self.home / "config"
        certificate = authority.issue_cert("127.0.0.1")
        authority.cert_pem.write_to_path(config / "ca.pem")
        certificate.private_key_pem.write_to_path(config / "key.pem")
        (config / "chain.pem").write_bytes(
            certificate.cert_chain_pems[0].bytes() + authority.cert_pem.bytes()
        )
        self.ca_file, self.password = str(config / "ca.pem"), os.urandom(12).hex()
        self.settings |= {
            "xpack.security.http.ssl.enabled": "true",
            "xpack.security.http.ssl.key": "key.pem",
            "xpack.security.http.ssl.certificate": "chain.pem",
        }
        self.tool("keystore", "add", "-x", "-f", "bootstrap.password", stdin=self.password)
        self._add_analysers()

    def _add_analysers(self):
        plugin, classes = self.home / "plugins/security-analysers", self.home / "tmp/classes"
        source = Path(__file__).with_name("SecurityAnalysers.java")
        plugin.mkdir(parents=True)
        subprocess.run(
            [
                self.jdk / "bin/javac",
                "-proc:none",
                "-cp",
                self.home / "lib/*",
                "-d",
                classes,
                source,
            ],
            check=True,
        )
        subprocess.run(
            [self.jdk / "bin/jar", "cf", plugin / "analysers.jar", "-C", classes, "."], check=True
        )
        (plugin / "plugin-descriptor.properties").write_text(
            "name=security-analysers\ndescription=For tests\nversion=1\njava.version=17\n"
            f"classname=ucphrase.test.SecurityAnalysers\nelasticsearch.version={self.version}\n"
        )


@contextmanager
def local_server(name, **options):
    with tempfile.TemporaryDirectory(prefix="ucphrase-server-") as folder:
        server = LocalServer(name, Path(folder), **options)
        server.start()
        try:
            yield server
        finally:
            server.stop()
