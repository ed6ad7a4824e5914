"""`dashboards`: makes an index's dashboard, and imports it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.declaring import part_of
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import trends_table
from ucphrase_index._dashboards.config import TrendFacts, chosen_keys, config_of, with_fields
from ucphrase_index._dashboards.importing import import_objects
from ucphrase_index._dashboards.objects import PRODUCTS, saved_objects
from ucphrase_index._facade.handle import OpenIndex
from ucphrase_index._stores.cluster.address import Address
from ucphrase_index._stores.cluster.store import ClusterStore
from ucphrase_index._trends.periods import WIDTHS
from ucphrase_index._trends.report import periods_of
from ucphrase_index._trends.table import refresh_trends


class Dashboard(NamedTuple):
    product: str
    objects: list[dict[str, Any]]  # The dashboard itself is the last.

    def to_ndjson(self) -> bytes:
        return b"".join(jsonio.dumps(item) + b"\n" for item in self.objects)


def make_dashboard(
    index: OpenIndex, product: str | None, phrases: Sequence[str], date_field: str | None
) -> Dashboard:
    if product not in (None, *PRODUCTS):
        raise UsageError(f"--product must be {' or '.join(PRODUCTS)}.")
    if not isinstance(index.store, ClusterStore):
        raise UsageError(
            "Dashboards read from a cluster (--url). Here, run: "
            f"ucphrase-index explore {index.name}"
        )
    collection, connection = index.collection(date_field), index.store.connection
    chosen = chosen_keys(collection, phrases, index.note)
    config = config_of(collection, chosen, _trend_facts(collection, index.note))
    product = product or PRODUCTS[not connection.is_elasticsearch]
    if product != "kibana":
        config = with_fields(config, connection)
    return Dashboard(product, saved_objects(config, product))


def import_dashboard(dashboard: Dashboard, url: str, space: str | None, store: StoreOptions) -> str:
    """Sign in to `url` as to the cluster, and return the imported dashboard's address."""
    address, id_ = part_of(store, Address).moved_to(url), dashboard.objects[-1]["id"]
    return import_objects(address, dashboard.product, space, dashboard.to_ndjson(), id_)


def _trend_facts(collection: Collection, note: Callable[[str], None]) -> TrendFacts:
    """The table of trends is made now if it is missing."""
    tables, name, facts = collection.store.tables, trends_table(collection.index), TrendFacts()
    try:
        width = len(min(periods_of(collection)))
        facts = TrendFacts(next(unit for unit in WIDTHS if WIDTHS[unit] == width))
        if tables.size(name) is None:
            refresh_trends(collection)
        rows = (row for row in tables.rows(name) if row["direction"] == "emerging")
        return TrendFacts(facts.unit, name, [r["phrase"] for r in rows if not r["boilerplate"]])
    except StoreError as error:
        note(f"The panels of trends are left out. {error}")
        return facts
