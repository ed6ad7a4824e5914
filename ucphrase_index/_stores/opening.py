"""Opens the store that the options name."""

from pathlib import Path
from typing import Any

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.declaring import part_of
from ucphrase_index._stores.base import Store
from ucphrase_index._stores.cluster.address import Address


def open_store(options: StoreOptions, client: Any = None) -> Store:
    if client is None and not options.is_cluster:
        from ucphrase_index._stores.embedded.store import EmbeddedStore

        return EmbeddedStore(Path(options.db))
    from ucphrase_index._stores.cluster.connection import Connection
    from ucphrase_index._stores.cluster.store import ClusterStore

    if client is not None and not hasattr(getattr(client, "transport", None), "node_pool"):
        raise UsageError(
            "`client` must be an elasticsearch.Elasticsearch, version 8 or later. Or give `url`."
        )
    address = part_of(options, Address)
    if client is not None:
        return ClusterStore(Connection.through(client, address))
    return ClusterStore(Connection.to(address), part_of(options, StoreOptions))
