"""Joins the options given with the settings remembered, and checks the result before any write."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from ucphrase_index._base.errors import ModelError, StoreError, UsageError
from ucphrase_index._catalog import preflight
from ucphrase_index._catalog.destination import InPlace
from ucphrase_index._catalog.settings import Settings, read_settings
from ucphrase_index._catalog.target import check_target, facet_paths
from ucphrase_index._engine.enricher import load_curation
from ucphrase_index._models.phrase_model import SHIPPED, Model, locate
from ucphrase_index._models.type_model import TypeModel
from ucphrase_index._stores.base import (
    IndexInfo,
    Selection,
    Store,
    View,
    check_name,
    is_mapped_date,
    span_paths,
)
from ucphrase_index._taggers.registry import choose_tagger

M = TypeVar("M", Model, TypeModel)


@dataclass(frozen=True)
class Plan:
    index: str
    indices: Sequence[IndexInfo]
    settings: Settings
    model: Model
    query: str | None = None
    like: str | None = None  # The index whose statistics this one starts with.

    @property
    def selection(self) -> Selection:
        selection = preflight.select(self.index, self.indices, self.query)
        return replace(selection, scope=self.settings.scope)

    @property
    def view(self) -> View:
        return view_of(self.settings, self.indices)


def view_of(settings: Settings, indices: Sequence[IndexInfo]) -> View:
    mapped = is_mapped_date(indices, settings.date_field)
    paths = (*settings.fields, settings.target)
    facets = () if settings.dest else facet_paths(settings.target, settings.type_slugs)
    return View(paths, settings.date_field, mapped, span_paths(settings.target), facets)


def make_plan(
    store: Store,
    index: str,
    *,
    fields: Sequence[str] | None = None,
    model: str | os.PathLike[str] | None = None,
    tagger: str | None = None,
    types: str | os.PathLike[str] | None = None,
    query: str | None = None,
    like: str | None = None,
    dry_run: bool = False,
    allow_empty: bool = False,
    updates: bool = True,
    **given: Any,
) -> Plan:
    """`given` holds other fields of `Settings`; `None` leaves one as it is remembered.

    Without `updates`, the index need not be one that can be updated.
    """
    indices = preflight.find_indices(store, index)
    own = read_settings(store, index)
    past = _borrowed(store, like, own, given.get("dest")) if like else own
    if not fields and not past:
        raise UsageError(
            f"Name the text to tag with --field. '{index}' has not been enriched before."
        )
    preflight.check_readable(store, index, indices, allow_empty or bool(like))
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
        "cleaning": False,
        "model": location,
        "model_id": loaded.id,
        "tagger": choose_tagger(loaded, tagger),
    }
    settings = with_history(replace(past, **changes) if past else Settings(**changes), own, index)
    plan = Plan(index, indices, settings, replace(loaded, types=typed), query, like)
    _check_names(settings)
    if updates:
        check_plan(store, plan, probe=not dry_run)
        if not own and not settings.dest:
            _check_blocks(store, plan)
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
            check_target(store, info, settings.target, settings.nested_spans)
        store.check_access([], [vocabulary, settings.dest], probe)
    else:
        writable = [info for info in plan.indices if not info.blocked]
        preflight.check_writable(writable)
        for info in writable:
            check_target(store, info, settings.target, settings.nested_spans, settings.type_slugs)
        store.check_access(writable, [vocabulary], probe)
    store.tables.check(vocabulary)
    store.count(plan.selection)  # A malformed query fails here.


def _check_blocks(store: Store, plan: Plan) -> None:
    """A first run does not begin what it cannot finish. Later ones name the documents and go on."""
    where = InPlace(store, plan.index, plan.indices, plan.settings)
    for info in (info for info in plan.indices if info.blocked):
        with closing(store.scan(replace(plan.selection, within=(info.name,)), plan.view)) as pages:
            is_done = all(item.is_current for page in pages for item in where.items(page))
        if not is_done:
            raise StoreError(
                f"Will not write to {info.name}: it has a write block ({info.blocked}). Lift it, "
                f"leave the index out with --scope 'NOT _index:{info.name}', or write to a side "
                "index with --dest INDEX."
            )


def _borrowed(store: Store, like: str, own: Settings | None, dest: str | None) -> Settings:
    """The settings of the index `like`, less the names of what belongs to it."""
    if not (settings := read_settings(store, like)):
        raise StoreError(f"'{like}' has not been enriched, so --like finds no settings to take.")
    if settings.dest and dest is None and not (own and own.dest):
        raise UsageError(f"'{like}' is enriched into a side index. Give --dest a new one.")
    return replace(
        settings,
        dest=own.dest if own else None,
        vocab_index=own.vocab_index if own else None,
        like=like,
        past_targets=(),
        past_vocabularies=(),
        past_dests=(),
    )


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


def with_history(settings: Settings, past: Settings | None, index: str) -> Settings:
    """`settings`, remembering every name that `past` has written to."""
    if past is None:
        return settings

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
