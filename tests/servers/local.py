"""A server from its makers' zip, run on loopback with a local JDK."""

import os
import secrets
import socket
import subprocess
import zipfile

from tests.servers.downloads import SetupError, find_jdk, plugin_zip, server_zip
from tests.servers.http import Server

_NOBODY = 65534


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class LocalServer(Server):
    """With the plugin, which expects a service on `service_port` that takes `token`."""

    def __init__(
        self, name, release, folder, port=None, heap="768m", quick_start=True, usual_service=False
    ):
        self.product, self.version, *jdks = release
        port = port or free_port()
        super().__init__(name, f"http://127.0.0.1:{port}")
        self.jdk = find_jdk(*jdks)
        self.home = folder / f"{self.product}-{self.version}"
        self.unpack()
        (self.home / "tmp").mkdir()
        # Tests are over before the optimising compiler would pay for itself.
        self.java_options = [f"-Xms{heap}", f"-Xmx{heap}"] + [
            "-XX:TieredStopAtLevel=1"
        ] * quick_start
        prefix = "ES" if self.product == "elasticsearch" else "OPENSEARCH"
        self.environment = {
            "PATH": os.environ["PATH"],
            f"{prefix}_JAVA_HOME": str(self.jdk),
            f"{prefix}_TMPDIR": str(self.home / "tmp"),
            f"{prefix}_JAVA_OPTS": " ".join(self.java_options),
        }
        self.settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "node.attr.zone": "a",
            "http.port": port,
            "transport.port": free_port(),
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        self.token = None
        if not usual_service:
            self.service_port, self.token = free_port(), secrets.token_hex(12)
            self.settings["ucphrase.service.url"] = f"http://127.0.0.1:{self.service_port}"
            self.settings["ucphrase.service.timeout_ms"] = 10_000
        self.configure()

    @classmethod
    def download(cls, product, version):
        server_zip(product, version)
        plugin_zip(product, version)

    def unpack(self):
        with zipfile.ZipFile(server_zip(self.product, self.version)) as archive:
            archive.extractall(self.home.parent)
        for script in (self.home / "bin").iterdir():
            script.chmod(0o755)

    def configure(self):
        if self.product == "elasticsearch":
            self.settings["xpack.security.enabled"] = "false"
        self.tool("plugin", "install", "--batch", plugin_zip(self.product, self.version).as_uri())
        if self.token:
            self.tool("keystore", "add", "-x", "-f", "ucphrase.service.token", stdin=self.token)

    def tool(self, name, *arguments, stdin=None):
        command = [self.home / f"bin/{self.product}-{name}", *arguments]
        done = subprocess.run(
            command, env=self.environment, input=stdin, text=True, capture_output=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def command(self):
        return [self.home / "bin" / self.product, *(f"-E{k}={v}" for k, v in self.settings.items())]

    def start(self):
        user, command = {}, self.command()
        (self.home / "logs").mkdir(exist_ok=True)
        if os.geteuid() == 0:  # The servers refuse to run as root.
            for path in (self.home.parent, self.home, *self.home.rglob("*")):
                os.chown(path, _NOBODY, _NOBODY)
            user = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
        with (self.home / "console.log").open("ab") as log:
            self.process = subprocess.Popen(
                command,
                env=self.environment,
                cwd=self.home / "logs",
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
