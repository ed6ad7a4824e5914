"""The servers that run on this machine without Docker."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.servers.from_conda import ServerFromConda
from tests.servers.from_jars import ServerFromJars
from tests.servers.local import LocalServer
from tests.servers.secured import SecuredElasticsearch, SecuredOpenSearch

# How each is set up, its product and version, and the oldest and newest JDK that it runs on.
RELEASES = {
    "elasticsearch-8": (LocalServer, "elasticsearch", "8.19.21", 17, 25),
    "elasticsearch-9": (ServerFromJars, "elasticsearch", "9.5.3", 21, 25),
    "opensearch-3": (LocalServer, "opensearch", "3.6.0", 21, 25),
    "opensearch-2": (LocalServer, "opensearch", "2.19.6", 11, 23),
    "opensearch-full": (ServerFromConda, "opensearch", "3.5.0", 21, 25),
}
SECURED = {
    "secure": (SecuredElasticsearch, "elasticsearch", "8.19.21", 17, 25),
    "secure_opensearch": (SecuredOpenSearch, "opensearch", "3.4.0", 21, 25),
}


@contextmanager
def local_server(name, **options):
    kind, *release = (RELEASES | SECURED)[name]
    with tempfile.TemporaryDirectory(prefix="ucphrase-server-") as folder:
        server = kind(name, release, Path(folder), **options)
        server.start()
        try:
            yield server
        finally:
            server.stop()
