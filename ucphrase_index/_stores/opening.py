"""Opens the store that the options name."""

from pathlib import Path
from typing import Any

from ucphrase_index._base.errors import UsageError
from ucphrase_index._stores.base import Store
from ucphrase_index._stores.cluster.address import Address

DEFAULT_DB = "ucphrase.db"


def open_store(address: Address, db: Path, client: Any = None) -> Store:
    if address.timeout <= 0 or address.retries < 0:
        raise UsageError("--timeout must be above zero, and --retries zero or more.")
    if client is None and not (address.url or address.cloud_id):
        from ucphrase_index._stores.embedded.store import EmbeddedStore

        return EmbeddedStore(db)
    from ucphrase_index._stores.cluster.connection import Connection
    from ucphrase_index._stores.cluster.store import ClusterStore

    if client is not None and not hasattr(getattr(client, "transport", None), "node_pool"):
        raise UsageError(
            "`client` must be an elasticsearch.Elasticsearch, version 8 or later. Or give `url`."
        )
    return ClusterStore(
        Connection.to(address) if client is None else Connection.through(client, address)
    )
