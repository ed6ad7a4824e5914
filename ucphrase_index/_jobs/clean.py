"""Removes all that the package wrote for an index, and nothing else."""

import time

from ucphrase_index._errors import StoreError
from ucphrase_index._jobs import preflight
from ucphrase_index._jobs.control import Control
from ucphrase_index._jobs.settings import (
    DEFAULT_TARGET,
    STATE_KINDS,
    default_vocabulary,
    read_settings,
    state_key,
    trends_table,
)
from ucphrase_index._parallel import read_ahead
from ucphrase_index._results import Summary, is_enrichment
from ucphrase_index._stores.base import Document, Status, Store, View

_CONFLICT_ROUNDS = 8


def clean(store: Store, index: str, target: str | None, control: Control) -> Summary:
    started, summary, settings = time.monotonic(), Summary(), read_settings(store, index)
    targets, vocabularies, dests = {target or DEFAULT_TARGET}, [default_vocabulary(index)], []
    if settings:
        targets = {
            *filter(
                None, (target, None if settings.dest else settings.target, *settings.past_targets)
            )
        }
        vocabularies = [settings.vocabulary(index), *settings.past_vocabularies]
        dests = list(filter(None, (settings.dest, *settings.past_dests)))
    if store.state.read(state_key("pipeline", index)):  # First, or it would tag behind the pass.
        from ucphrase_index._jobs.pipeline import remove

        remove(store, index)
    if not settings or store.describe(index):  # What is left of a deleted index can still go.
        for name in sorted(targets):
            _unset_all(store, index, name, summary, control)
    summary.interrupted = control.stop.is_set()
    if not summary.interrupted and not summary.failed:
        for name in (*vocabularies, trends_table(index)):
            store.tables.drop(name)
        for info in (info for name in dests for info in store.describe(name)):
            if (info.owner or {}).get("source") == index:
                store.drop(info.name)
        for kind in STATE_KINDS:
            store.state.delete(state_key(kind, index))
    summary.seconds = round(time.monotonic() - started, 2)
    return summary


def _unset_all(store: Store, index: str, target: str, summary: Summary, control: Control) -> None:
    indices = [i for i in preflight.find_indices(store, index) if f"{target}.text_hash" in i.fields]
    for info in indices:
        if problem := info.unreadable or info.unwritable:
            raise StoreError(f"Will not write to {info.name}: {problem}.")
    if not indices:
        return
    store.refresh(index)
    selection = preflight.select(index, indices)
    view = View(tuple(f"{target}.{name}" for name in ("recipe", "text_hash", "schema")))
    control.progress.begin("Cleaning", store.count(selection))
    for page in control.paced(read_ahead([store.scan(selection, view)]), None, len):
        _unset_page(store, page, target, view, summary, control)
        summary.documents += len(page)
        control.progress.advance(len(page))
    store.refresh(index)


def _unset_page(
    store: Store, page: list[Document], target: str, view: View, summary: Summary, control: Control
) -> None:
    for _ in range(_CONFLICT_ROUNDS):
        refs = [d.ref for d in page if is_enrichment(d.source.get(target))]
        summary.unchanged += len(page) - len(refs)
        conflicts = []
        for ref, outcome in zip(refs, store.unset(target, refs), strict=True):
            summary.written += outcome.status is Status.DONE
            summary.deleted += outcome.status is Status.GONE
            if outcome.status is Status.CHANGED:
                conflicts.append(ref)
            elif outcome.status is Status.FAILED:
                control.fail(summary, ref, outcome.reason)
        page = list(filter(None, store.fetch(conflicts, view)))
        summary.deleted += len(conflicts) - len(page)
        if not page:
            return
    for document in page:
        control.fail(summary, document.ref, "it kept being edited; run `clean` again")
