"""Chooses how servers are had: the user's own, the official images, or the Maven zips."""

import os
import shutil
import subprocess
from contextlib import contextmanager, nullcontext
from functools import cache

from tests.servers.downloads import SetupError
from tests.servers.http import Server
from tests.servers.releases import RELEASES, local_server

IMAGES = {
    "elasticsearch-8": "elasticsearch:8.19.21",
    "elasticsearch-9": "elasticsearch:9.5.3",
    "opensearch-3": "opensearchproject/opensearch:3.6.0",
    "opensearch-2": "opensearchproject/opensearch:2.19.6",
    "opensearch-full": "opensearchproject/opensearch:3.5.0",
}


@cache
def has_docker():
    return (
        bool(shutil.which("docker"))
        and subprocess.run(["docker", "info"], capture_output=True).returncode == 0
    )


def is_local():
    """Whether the servers are those of `RELEASES`, which have the plugin."""
    return not os.environ.get("UCPHRASE_TEST_URL") and not has_docker()


def server_names():
    if os.environ.get("UCPHRASE_TEST_URL"):
        return ["own"]
    return list(IMAGES if has_docker() else RELEASES)


def running(name):
    if url := os.environ.get("UCPHRASE_TEST_URL"):
        return nullcontext(Server(name, url.rstrip("/")))
    return _container(name) if has_docker() else local_server(name)


@contextmanager
def _container(name):
    from testcontainers.core.container import DockerContainer

    container = DockerContainer(IMAGES[name]).with_env("discovery.type", "single-node")
    container.with_env("node.attr.zone", "a").with_bind_ports(9200, ("127.0.0.1", None))
    if name.startswith("elasticsearch"):
        container.with_env("xpack.security.enabled", "false").with_env(
            "ES_JAVA_OPTS", "-Xms1g -Xmx1g"
        )
    else:
        container.with_env("DISABLE_SECURITY_PLUGIN", "true").with_env(
            "DISABLE_INSTALL_DEMO_CONFIG", "true"
        )
    with container:
        server = Server(name, f"http://127.0.0.1:{container.get_exposed_port(9200)}")
        if not server.wait():
            raise SetupError(f"{IMAGES[name]} did not start: {container.get_logs()}")
        yield server
