"""`pipeline` and `plugin`: setting a cluster up to tag at ingest."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._facade.handle import OpenIndex
from ucphrase_index._ingest import setup
from ucphrase_index._ingest.building import build_plugin, server_release
from ucphrase_index._ingest.without_plugin import setups_without_plugin
from ucphrase_index._stores.cluster.store import ClusterStore
from ucphrase_index._stores.opening import open_store

__all__ = ["build_plugin", "create_pipeline", "other_setups", "release_of", "remove_pipeline"]


def create_pipeline(
    index: OpenIndex,
    fields: Sequence[str],
    set_default: bool,
    fail_closed: bool | None,
    check: bool,
) -> dict[str, Any]:
    """Returns a report of what was made."""
    store, name = index.store, index.name
    return setup.set_up(store, name, fields, set_default, fail_closed, check, index.note)


def remove_pipeline(index: OpenIndex) -> bool:
    """Returns whether there was one."""
    return setup.remove(index.store, index.name)


def other_setups(index: OpenIndex, fields: Sequence[str], service: str) -> dict[str, str]:
    """Prepare the index, and return the set-ups that need no plugin, by platform."""
    settings = setup.settings_for(index.store, index.name, fields, index.note)
    texts = setups_without_plugin(index.store, index.name, settings, service)
    setup.prepare(index.store, index.name, settings)
    return texts


def release_of(options: StoreOptions) -> tuple[str, str]:
    """The cluster's product and version."""
    with closing(open_store(options)) as store:
        if not isinstance(store, ClusterStore):
            raise UsageError(
                "Give the cluster's --url, or name the server, as in: "
                "ucphrase-index plugin elasticsearch 8.19.21"
            )
        return server_release(store.connection)
