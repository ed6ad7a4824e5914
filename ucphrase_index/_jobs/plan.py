"""Joins the options given with the settings remembered, and checks the result before any write."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from ucphrase_index._enricher import load_curation
from ucphrase_index._errors import ModelError, StoreError, UsageError
from ucphrase_index._jobs import preflight
from ucphrase_index._jobs.settings import Settings, read_settings
from ucphrase_index._stores.base import (
    IndexInfo,
    Selection,
    Store,
    View,
    check_name,
    is_mapped_date,
    span_paths,
)
from ucphrase_index._tagging.loading import choose_tagger
from ucphrase_index._tagging.model import SHIPPED, Model, locate
from ucphrase_index._types.model import TypeModel

M = TypeVar("M", Model, TypeModel)


@dataclass(frozen=True)
class Plan:
    index: str
    indices: Sequence[IndexInfo]
    settings: Settings
    model: Model
    query: str | None = None

    @property
    def selection(self) -> Selection:
        return preflight.select(self.index, self.indices, self.query)

    @property
    def view(self) -> View:
        return view_of(self.settings, self.indices)


def view_of(settings: Settings, indices: Sequence[IndexInfo]) -> View:
    mapped = is_mapped_date(indices, settings.date_field)
    paths = (*settings.fields, settings.target)
    return View(paths, settings.date_field, mapped, span_paths(settings.target))


def make_plan(
    store: Store,
    index: str,
    *,
    fields: Sequence[str] | None = None,
    model: str | os.PathLike[str] | None = None,
    tagger: str | None = None,
    types: str | os.PathLike[str] | None = None,
    query: str | None = None,
    dry_run: bool = False,
    allow_empty: bool = False,
    updates: bool = True,
    **given: Any,
) -> Plan:
    """`given` holds other fields of `Settings`; `None` leaves one as it is remembered.

    Without `updates`, the index need not be one that can be updated.
    """
    indices = preflight.find_indices(store, index)
    past = read_settings(store, index)
    if not fields and not past:
        raise UsageError(
            f"Name the text to tag with --field. '{index}' has not been enriched before."
        )
    preflight.check_readable(store, index, indices, allow_empty)
    location = locate(model) if model else past.model if past else SHIPPED
    if past and not model:
        loaded = _remembered(index, Model.load, location, past.model_id, "--model")
    else:
        loaded = Model.load(location)
    if past and not tagger and past.tagger in loaded.taggers:
        tagger = past.tagger
    changes: dict[str, Any] = {
        name: None if value == "" else value for name, value in given.items() if value is not None
    }
    if changes.get("date_field"):
        changes["date_field"] = preflight.date_field(store, index, indices, changes["date_field"])
    names = (
        preflight.text_fields(store, index, indices, fields)
        if fields
        else past.fields
        if past
        else ()
    )
    if past and set(names) == set(past.fields):
        names = past.fields
    if changes.get("curation"):
        changes["curation"] = os.path.abspath(os.path.expanduser(changes["curation"]))
    if "curation" in changes:
        path = changes["curation"]
        changes["rules"] = load_curation(path, loaded).to_json() if path else None
    elif past and past.curation and os.path.isfile(past.curation):
        changes["rules"] = load_curation(past.curation, loaded).to_json()
    types_at, typed = _type_model(index, past, types)
    changes |= {
        "types": types_at,
        "types_id": typed.id if typed else None,
        "type_names": typed.names if typed else None,
        "fields": names,
        "model": location,
        "model_id": loaded.id,
        "tagger": choose_tagger(loaded, tagger),
    }
    settings = _with_history(replace(past, **changes), past, index) if past else Settings(**changes)
    plan = Plan(index, indices, settings, replace(loaded, types=typed), query)
    _check_names(settings)
    if updates:
        check_plan(store, plan, probe=not dry_run)
    return plan


def check_plan(store: Store, plan: Plan, probe: bool) -> None:
    settings = plan.settings
    vocabulary = settings.vocabulary(plan.index)
    if settings.dest:
        for info in store.describe(settings.dest):
            if (info.owner or {}).get("source") != plan.index:
                raise StoreError(
                    f"--dest {settings.dest} exists and is not the side index of '{plan.index}'. "
                    "Give a new name, and it will be created."
                )
            preflight.check_target(info, settings.target, settings.nested_spans)
        store.check_access([], [vocabulary, settings.dest], probe)
    else:
        preflight.check_writable(plan.indices, settings.target, settings.nested_spans)
        store.check_access(plan.indices, [vocabulary], probe)
    store.tables.check(vocabulary)
    store.count(plan.selection)  # A malformed query fails here.


def _check_names(settings: Settings) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", settings.target or ""):
        raise UsageError(
            "--target must begin with a letter and hold only letters, digits, _ and -."
        )
    if any(
        name.partition(".")[0] == settings.target
        for name in (*settings.fields, settings.date_field or "")
    ):
        raise UsageError(
            f"'{settings.target}' cannot be both read and written. Give --target another name."
        )
    if settings.min_docs < 1:
        raise UsageError("--min-docs must be 1 or more.")
    if settings.dest and settings.dest == settings.vocab_index:
        raise UsageError("--dest and --vocab-index need different names.")
    for name in filter(None, (settings.dest, settings.vocab_index)):
        check_name(name)
    settings.recipe.hash  # noqa: B018 - a recipe checks itself


def _type_model(
    index: str, past: Settings | None, given: str | os.PathLike[str] | None
) -> tuple[str | None, TypeModel | None]:
    """Its location too. An empty name takes types away."""
    if given:
        location = os.path.abspath(os.path.expanduser(given))
        return location, TypeModel.load(location)
    if given is None and past and past.types:
        return past.types, _remembered(index, TypeModel.load, past.types, past.types_id, "--types")
    return None, None


def _remembered(
    index: str, load: Callable[[str], M], location: str, id_: str | None, option: str
) -> M:
    try:
        model = load(location)
    except ModelError as error:
        raise ModelError(
            f"'{index}' was enriched with the model {id_}, which cannot be loaded. {error}"
        ) from error
    if model.id != id_:
        raise ModelError(
            f"'{index}' was enriched with the model {id_}, but {location} now holds "
            f"{model.id}. Give {option} {location} to retag every document with it."
        )
    return model


def _with_history(settings: Settings, past: Settings, index: str) -> Settings:
    def kept(names: tuple[str, ...], old: str | None, new: str | None) -> tuple[str, ...]:
        return tuple(name for name in dict.fromkeys((*names, old)) if name and name != new)

    old_target, new_target = (None if s.dest else s.target for s in (past, settings))
    return replace(
        settings,
        past_targets=kept(past.past_targets, old_target, new_target),
        past_vocabularies=kept(
            past.past_vocabularies, past.vocabulary(index), settings.vocabulary(index)
        ),
        past_dests=kept(past.past_dests, past.dest, settings.dest),
    )
