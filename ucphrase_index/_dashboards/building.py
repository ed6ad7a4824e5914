"""Makes an index's dashboard, and imports it or writes it to a file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.declaring import part_of
from ucphrase_index._base.options.integrating import DashboardOptions
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import trends_table
from ucphrase_index._dashboards.config import (
    TrendFacts,
    chosen_keys,
    config_of,
    with_fields,
    with_labels,
)
from ucphrase_index._dashboards.importing import import_objects
from ucphrase_index._dashboards.objects import PRODUCTS, saved_objects
from ucphrase_index._stores.base import Store
from ucphrase_index._stores.cluster.address import Address
from ucphrase_index._stores.cluster.store import ClusterStore
from ucphrase_index._trends.periods import WIDTHS
from ucphrase_index._trends.report import periods_of
from ucphrase_index._trends.table import refresh_trends


def create_dashboard(
    store: Store,
    index: str,
    options: DashboardOptions,
    credentials: StoreOptions,
    note: Callable[[str], None],
) -> dict[str, Any]:
    if not options.kibana and not options.out:
        raise UsageError(
            "Give `kibana=URL` to import the dashboard, or `out=FILE.ndjson` to write it."
        )
    if options.product not in (None, *PRODUCTS):
        raise UsageError(f"`product` must be {' or '.join(PRODUCTS)}.")
    if not isinstance(store, ClusterStore):
        raise UsageError(
            f"Dashboards read from a cluster (`url`). Here, run: ucphrase-index explore {index}"
        )
    collection = Collection.open(store, index, options.date_field)
    chosen = chosen_keys(collection, options.phrases, note)
    product = options.product or PRODUCTS[not store.connection.is_elasticsearch]
    config = config_of(collection, product, chosen, _trend_facts(collection, note))
    config = with_labels(config, collection, store.connection)
    if not config.is_kibana:
        config = with_fields(config, store.connection)
    objects = saved_objects(config)
    ndjson = b"".join(jsonio.dumps(item) + b"\n" for item in objects)
    report = {"product": product, "objects": len(objects)}
    if options.out:
        Path(options.out).write_bytes(ndjson)
        return report | {"file": options.out}
    address = part_of(credentials, Address).moved_to(options.kibana or "")
    dashboard_id = objects[-1]["id"]
    return report | {
        "dashboard": import_objects(address, product, options.space, ndjson, dashboard_id)
    }


def _trend_facts(collection: Collection, note: Callable[[str], None]) -> TrendFacts:
    """The table of trends is made now if it is missing, or so old that it has no `change`."""
    tables, name, facts = collection.store.tables, trends_table(collection.index), TrendFacts()
    try:
        width = len(min(periods_of(collection)))
        facts = TrendFacts(next(unit for unit in WIDTHS if WIDTHS[unit] == width))
        if not tables.size(name) or "change" not in next(tables.rows(name)):
            refresh_trends(collection)
        rows = (row for row in tables.rows(name) if row["direction"] == "emerging")
        return TrendFacts(facts.unit, name, [r["phrase"] for r in rows if not r["boilerplate"]])
    except StoreError as error:
        note(f"The panels of trends are left out. {error}")
        return facts
