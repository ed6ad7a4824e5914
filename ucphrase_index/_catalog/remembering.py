"""Stores a plan's settings as a job begins, and warns of what follows from them."""

from collections.abc import Callable
from dataclasses import replace

from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.neighbours import conflict_warning
from ucphrase_index._catalog.plan import Plan, with_history
from ucphrase_index._catalog.rule_changes import pending_after
from ucphrase_index._catalog.settings import read_settings, state_key, write_settings
from ucphrase_index._catalog.thesauri import write_thesaurus
from ucphrase_index._stores.base import Store

_MIN_DOCUMENTS_FOR_LEAN_ADVICE = 200_000


def lean_advice(store: Store, plan: Plan) -> str | None:
    if (
        plan.settings.lean
        or plan.settings.nested_spans
        or store.count(plan.selection) < _MIN_DOCUMENTS_FOR_LEAN_ADVICE
    ):
        return None
    return (
        "This is a large index. If you only facet and do not highlight, `lean=True` stores about "
        "a third less, and is quicker to write. Changing it later rewrites every document."
    )


def remember(store: Store, plan: Plan, note: Callable[[str], None], is_slice: bool = False) -> Plan:
    """Returns the plan with its settings as they were stored."""
    index, past = plan.index, read_settings(store, plan.index)
    # Another run may have written to other names since this one was planned.
    settings = with_history(plan.settings, past, index)
    if plan.like and (known := snapshot.read_snapshot(store, plan.like, settings)):
        snapshot.write_snapshot(store, index, settings, known)
    name = plan.like or index
    earlier = read_settings(store, name) if plan.like else past
    if earlier and (pending := pending_after(store, name, earlier, settings)):
        snapshot.add_pending(store, index, pending)
    write_thesaurus(store, index, settings, plan.model.thesaurus)
    if past != settings:
        write_settings(store, index, settings)
    if is_slice and past and past.recipe.hash != settings.recipe.hash:
        note("These options change the whole index's settings, so every slice must run again.")
    has_moved = past and (past.fields, past.target) != (settings.fields, settings.target)
    if has_moved and store.state.read(state_key("pipeline", index)):
        note(
            f"New documents are not tagged at ingest until you run: ucphrase-index pipeline {index}"
        )
    if not past and (advice := lean_advice(store, plan)):
        note(advice)
    if problem := conflict_warning(store, index, plan.indices, settings):
        note(problem)
    if settings.scope and not store.count(replace(plan.selection, query=None)):
        note('No document matches the scope. `scope=""` clears it.')
    return replace(plan, settings=settings)
