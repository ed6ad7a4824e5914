"""Checks the plugin and the service with a simulated document, and says what is missing."""

from typing import Any

from ucphrase_index._base.errors import StoreError
from ucphrase_index._catalog.settings import Settings
from ucphrase_index._ingest.pipelines import lacks_processor, processor
from ucphrase_index._stores.base import OWN_PREFIX
from ucphrase_index._stores.cluster.connection import Connection, describe

_SAMPLE = "Solar panels lower the cost of electricity."
_TRIES = 3  # The service may be loading the index's model.


def check_plugin(connection: Connection, index: str, settings: Settings) -> None:
    reply = connection.send("POST", "/_ingest/pipeline/_simulate", _body(index, settings, False))
    if lacks_processor(reply, "ucphrase"):
        raise StoreError(
            "The cluster lacks the ucphrase plugin. Build it with `ucphrase-index plugin`, which "
            "asks the cluster for its version, and install it on every node. If the cluster takes "
            "no plugins, `service=URL` prints other set-ups."
        )
    connection.expect(reply, "simulating a pipeline")


def check_path(connection: Connection, index: str, settings: Settings) -> list[str]:
    """Tags a sample document through the plugin and the service, and returns its keyphrases."""
    for _ in range(_TRIES):
        [result] = connection.call(
            "POST", "/_ingest/pipeline/_simulate", _body(index, settings, True)
        )["docs"]
        if "timed out" not in str(result.get("error")):
            break
    if "error" in result:
        problem = describe(result["error"], 500).rpartition("ucphrase: ")[2]
        raise StoreError(
            f"The plugin is installed, but {problem} `check=False` goes on regardless."
        )
    enrichment = result["doc"]["_source"][settings.target]
    if enrichment["recipe"] not in (settings.recipe.hash, settings.recipe.hash_alone):
        raise StoreError(
            f"The service does not tag as '{index}' is enriched. Start it with this cluster's "
            "`url`."
        )
    return list(enrichment["keyphrases"])


def follows_cluster(connection: Connection, settings: Settings) -> bool:
    """Whether the service reads this cluster. Such a service refuses an unknown index."""
    body = _body(f"{OWN_PREFIX}no-such-index", settings, True)
    return "error" in connection.call("POST", "/_ingest/pipeline/_simulate", body)["docs"][0]


def _body(index: str, settings: Settings, fail_closed: bool) -> dict[str, Any]:
    return {
        "pipeline": {"processors": [processor(index, settings, fail_closed)]},
        "docs": [{"_source": {settings.fields[0]: _SAMPLE}}],
    }
