"""Removes all that the package wrote for an index, and nothing else."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ucphrase_index._base import jsonio
from ucphrase_index._base.control import Control
from ucphrase_index._base.options.enriching import DEFAULT_TARGET
from ucphrase_index._base.parallel import read_ahead
from ucphrase_index._base.results import Summary
from ucphrase_index._catalog import preflight
from ucphrase_index._catalog.neighbours import Neighbour, neighbours
from ucphrase_index._catalog.settings import (
    DERIVED_KINDS,
    Settings,
    SettingsChangedError,
    default_vocabulary,
    read_settings,
    state_key,
    trends_table,
    write_settings,
)
from ucphrase_index._catalog.target import mapped_targets
from ucphrase_index._indexing.removal import Removal
from ucphrase_index._stores.base import Guard, IndexInfo, Selection, Store


def clean(store: Store, index: str, target: str | None, control: Control) -> Summary:
    started, summary, settings = time.monotonic(), Summary(), read_settings(store, index)
    # The ingest pipeline goes first, or it would tag new documents after the pass.
    if store.state.read(state_key("pipeline", index)):
        from ucphrase_index._ingest.setup import remove

        remove(store, index)
    if settings:
        write_settings(store, index, settings := replace(settings, cleaning=True))
    # The settings and tables of a deleted index can still be removed.
    if not settings or store.describe(index):
        indices = [i for i in preflight.find_indices(store, index) if not (i.unreadable or i.owner)]
        try:
            for name in (
                sorted(_targets(store, index, indices, settings, target)) if indices else ()
            ):
                removal = Removal(store, name, Guard(indices), summary, control)
                _remove_all(removal, index, bool(settings))
        finally:
            store.release(index)
    summary.interrupted = control.stop.is_set()
    if not summary.interrupted and not summary.failed:
        if read_settings(store, index) not in (settings, None):
            raise SettingsChangedError(
                f"Another run began to enrich '{index}' while it was being cleaned. Stop that run, "
                "then run `clean` again."
            )
        drop_derived(store, index, settings)
        store.state.delete(state_key("settings", index))
    summary.seconds = round(time.monotonic() - started, 2)
    return summary


def drop_derived(store: Store, index: str, settings: Settings | None) -> None:
    """Drops the tables, side indices and state that were made for `index`, but not its settings."""
    tables, dests = [default_vocabulary(index)], []
    if settings:
        tables = [settings.vocabulary(index), *settings.past_vocabularies]
        dests = list(filter(None, (settings.dest, *settings.past_dests)))
    for name in (*tables, trends_table(index)):
        store.tables.drop(name)
    for info in (info for name in dests for info in store.describe(name)):
        if (info.owner or {}).get("source") == index:
            store.drop(info.name)
    for kind in DERIVED_KINDS:
        store.state.delete(state_key(kind, index))


def _targets(
    store: Store,
    index: str,
    indices: Sequence[IndexInfo],
    settings: Settings | None,
    given: str | None,
) -> set[str]:
    """Returns the fields to remove. With no settings, the mapping shows which were written."""
    if settings or given:
        return (settings.targets if settings else set()) | ({given} if given else set())
    mapped = {target for info in indices for target in mapped_targets(info)}
    return {DEFAULT_TARGET} | {t for t in mapped if not any(neighbours(store, index, indices, t))}


def _selections(
    index: str, indices: Sequence[IndexInfo], target: str, others: Sequence[Neighbour]
) -> Iterator[Selection]:
    """The documents to clean, less those that `others` still need."""
    shared = {other.info.name for other in others if not other.filter}
    unshared = [info for info in indices if info.name not in shared]
    spared = [
        {"bool": {"filter": [{"term": {"_index": other.info.name}}, other.filter]}}
        for other in others
        if other.filter
    ]
    if unshared:
        yield preflight.select(index, unshared, _none_of(spared))
    # An enriched document may have been edited so that the alias's filter no longer matches it.
    for info in (info for info in unshared if info.aliases.get(index)):
        outside = _none_of([*spared, info.aliases[index]])
        yield replace(preflight.select(info.name, [info], outside), enriched=target)


def _none_of(queries: Sequence[Any]) -> str | None:
    return jsonio.dumps({"bool": {"must_not": queries}}).decode() if queries else None


def _remove_all(removal: Removal, index: str, is_remembered: bool) -> None:
    """Removes one target field, except from the documents that another name still enriches.

    A name that has neither settings nor an alias filter is cleaned in full.
    """
    store, indices, progress = removal.store, removal.guard.indices, removal.control.progress
    others = list(neighbours(store, index, indices, removal.target))
    if not is_remembered and not any(info.aliases.get(index) for info in indices):
        others = []
    for name in dict.fromkeys(other.name for other in others):
        progress.note(f"The documents of '{name}' keep their enrichments until it is cleaned.")
    store.refresh(index)
    for selection in _selections(index, indices, removal.target, others):
        progress.begin("Cleaning", store.count(selection))
        pages = read_ahead([store.scan(selection, removal.view)])
        for page in removal.control.paced(pages, None, len):
            removal.unset(page)
            progress.advance(len(page))
    store.refresh(index)
