"""Sets an index up to be tagged at ingest, and undoes that."""

from collections.abc import Callable, Sequence
from typing import Any

from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._base.options.enriching import EnrichOptions
from ucphrase_index._catalog import preflight
from ucphrase_index._catalog.plan import make_plan
from ucphrase_index._catalog.settings import Settings, read_settings, state_key, write_settings
from ucphrase_index._catalog.target import check_targets, map_targets
from ucphrase_index._ingest.checking import check_path, check_plugin, follows_cluster
from ucphrase_index._ingest.pipelines import Pipelines, processor
from ucphrase_index._stores.base import Store, writable
from ucphrase_index._stores.cluster.store import ClusterStore


def settings_for(
    store: Store, index: str, fields: Sequence[str] | None, note: Callable[[str], None]
) -> Settings:
    """Returns the index's stored settings or, if never enriched, the defaults with `fields`."""
    indices, settings = preflight.find_indices(store, index), read_settings(store, index)
    if settings is None or (fields and store.state.version(state_key("statistics", index)) is None):
        settings = make_plan(
            store, index, EnrichOptions(fields=fields), allow_empty=True, updates=False
        ).settings
        for name in settings.fields:
            if not any(name in info.fields for info in indices):
                note(
                    f"'{index}' does not map the field '{name}' yet. If it is misspelt, run "
                    "this again."
                )
    elif fields and set(fields) != set(settings.fields):
        raise UsageError(
            f"'{index}' is enriched from {', '.join(settings.fields)}. "
            "Change that with `enrich(fields=...)`, or leave out `fields`."
        )
    if settings.dest:
        raise StoreError(f"'{index}' is enriched into {settings.dest}. Use `watch()` for it.")
    return settings


def prepare(store: Store, index: str, settings: Settings) -> None:
    """Maps the target before dynamic mapping can, and stores the settings for the service."""
    indices = preflight.find_indices(store, index)
    check_targets(store, indices, settings)
    map_targets(store, indices, settings)
    if read_settings(store, index) != settings:
        write_settings(store, index, settings)


def set_up(
    store: Store,
    index: str,
    fields: Sequence[str] | None,
    set_default: bool,
    fail_closed: bool | None,
    check: bool,
    note: Callable[[str], None],
) -> dict[str, Any]:
    cluster = _cluster(store)
    settings, pipelines = settings_for(store, index, fields, note), Pipelines(cluster, index)
    check_plugin(cluster.connection, index, settings)
    fail_closed = pipelines.fails_closed() if fail_closed is None else fail_closed
    prepare(store, index, settings)
    keyphrases = check_path(cluster.connection, index, settings) if check else None
    if check and not follows_cluster(cluster.connection, settings):
        note(
            "The service was started without this cluster's `url`, so it gives no topics, and "
            "ranks keyphrases without the index's statistics."
        )
    pipelines.create(step := processor(index, settings, fail_closed))
    if set_default:
        pipelines.attach(writable(preflight.find_indices(store, index)), step)
    indices = preflight.find_indices(store, index)
    return {
        "pipeline": pipelines.name,
        "fields": list(settings.fields),
        "fails": "closed" if fail_closed else "open",
        "default_for": [info.name for info in indices if pipelines.owns(info.default_pipeline)],
        "simulated_keyphrases": keyphrases,
    }


def remove(store: Store, index: str) -> bool:
    return Pipelines(_cluster(store), index).remove(store.describe(index))


def _cluster(store: Store) -> ClusterStore:
    if not isinstance(store, ClusterStore):
        raise UsageError("Pipelines need a cluster (`url`). On the embedded store, use `watch()`.")
    return store
