import os
import secrets
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from tests.labelled import labelled_records
from tests.servers.choice import is_local, running, server_names
from tests.servers.downloads import SetupError
from tests.servers.releases import RELEASES, SECURED, local_server
from tests.support import FULL_SERVER, Place, write_lines
from ucphrase_index import Tagger, train_types
from ucphrase_index._analysis.words import Splitter
from ucphrase_index._models.phrase_model import SHIPPED, Model

if "PYTEST_XDIST_WORKER" in os.environ:  # PyTorch's threads would spin on the other worker's core.
    os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=150,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


# These import PyTorch, or a tool that only the server and browser tests need.
_NEVER_FAST = """
    dashboards ingest training web test_cluster.py test_devices.py test_networks.py
    test_packaging.py test_ray.py test_security.py test_workers.py""".split()


def pytest_addoption(parser):
    parser.addoption("--fast", action="store_true", help="only what needs no server or PyTorch")
    parser.addoption(
        "--full", action="store_true", help="add the long tests, and use every server for all"
    )
    parser.addoption("--one-server", action="store_true", help="only the first server")


def pytest_ignore_collect(collection_path, config):
    return (config.getoption("--fast") and collection_path.name in _NEVER_FAST) or None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Keep one tier. Tests of one server go to one worker process, so that it is started once."""
    if config.getoption("--fast"):
        items[:] = filter(_is_fast, items)
    elif not config.getoption("--full"):
        items[:] = filter(_is_usual, items)
    if config.getoption("--one-server"):
        items[:] = [item for item in items if set(_servers_of(item)) <= {server_names()[0]}]
    for item in items:
        if used := _servers_of(item) + ["explorer"] * ("explorer" in item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(used[0]))


def _servers_of(item):
    named = [name for name in dict.fromkeys((*RELEASES, *server_names())) if name in item.name]
    first = [server_names()[0]] * ("elastic" in item.fixturenames)
    return named + first + [name for name in SECURED if name in item.fixturenames]


def _is_usual(item):
    """What does not depend on the server runs on the first one, to keep `make test` short."""
    is_on_another = set(_servers_of(item)) - {server_names()[0], "secure"}
    if FULL_SERVER in is_on_another:
        return bool(item.get_closest_marker("full_server"))
    return not item.get_closest_marker("long") and (
        not is_on_another or item.get_closest_marker("every_server")
    )


def _is_fast(item):
    is_marked = any(map(item.get_closest_marker, ("long", "slow", "torch")))
    return not (is_marked or _servers_of(item) or "type_model" in item.fixturenames)


@pytest.fixture(autouse=True)
def _clean_surroundings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in os.environ:
        if name.startswith("UCPHRASE_") and not name.startswith("UCPHRASE_TEST_"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def shipped():
    return Model.load(SHIPPED)


@pytest.fixture(scope="session")
def splitter(shipped):
    return Splitter(shipped.lexicon)


@pytest.fixture(scope="session")
def tagger():
    return Tagger()


@pytest.fixture(scope="session")
def type_model(tmp_path_factory):
    """The folder of a BiLSTM that knows the frames of `tests.labelled`."""
    folder = tmp_path_factory.mktemp("types")
    labels = write_lines(folder / "labels.jsonl", labelled_records(300))
    with pytest.MonkeyPatch.context() as patch:  # The student needs little to learn these.
        patch.setattr("ucphrase_index._training.types.distillation._VARIANTS", 2)
        return train_types(labels, out=folder / "model", encoder="bilstm").model


@pytest.fixture(scope="session")
def start_server(request):
    """Starts each server once, when the first test asks for it."""
    started = {}

    def start(name, with_plugin=False):
        if name in SECURED or (with_plugin and not is_local()):
            name, manager = (name, "local"), local_server(name)
        else:
            manager = running(name)
        if name not in started:
            try:
                started[name] = manager.__enter__()
                request.addfinalizer(lambda: manager.__exit__(None, None, None))
            except SetupError as error:
                started[name] = error
        if isinstance(started[name], SetupError):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(started[name]))
        return started[name]

    return start


def _place(kind, start_server, tmp_path):
    server = None if kind == "embedded" else start_server(kind)
    return closing(Place(f"t{secrets.token_hex(5)}", server, tmp_path / "store.db"))


@pytest.fixture(params=["embedded", *server_names()])
def place(request, start_server, tmp_path):
    """An unused index name in each store."""
    with _place(request.param, start_server, tmp_path) as made:
        yield made


@pytest.fixture(params=server_names())
def cluster(request, start_server, tmp_path):
    """An unused index name on each server."""
    with _place(request.param, start_server, tmp_path) as made:
        yield made


@pytest.fixture
def elastic(start_server, tmp_path):
    """An unused index name on the first server, for what does not depend on the server."""
    with _place(server_names()[0], start_server, tmp_path) as made:
        yield made


@pytest.fixture(scope="session")
def secure(start_server):
    """Elasticsearch with TLS and security on."""
    return start_server("secure")


@pytest.fixture(scope="session")
def secure_opensearch(start_server):
    """OpenSearch with TLS and its security plugin."""
    return start_server("secure_opensearch")


@pytest.fixture
def embedded(start_server, tmp_path):
    with _place("embedded", start_server, tmp_path) as made:
        yield made
