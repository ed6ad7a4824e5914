"""Joins the options given with the settings remembered, and checks the result before any write."""

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._base.options.enriching import EnrichOptions
from ucphrase_index._base.results import SCHEMA
from ucphrase_index._catalog import preflight, snapshot, thesauri
from ucphrase_index._catalog.destination import InPlace
from ucphrase_index._catalog.migrations import outdated_mappings, outdated_settings
from ucphrase_index._catalog.resolving import (
    curation_rules,
    field_names,
    models,
    remembered_options,
)
from ucphrase_index._catalog.settings import Settings, read_settings
from ucphrase_index._catalog.target import check_target, check_targets, facet_paths
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._stores.base import (
    IndexInfo,
    Selection,
    Store,
    View,
    check_name,
    is_mapped_date,
    span_paths,
    writable,
)
from ucphrase_index._topics.snapshot import FORMAT as TERMS_FORMAT


@dataclass(frozen=True)
class Plan:
    index: str
    indices: Sequence[IndexInfo]
    settings: Settings
    model: Model
    query: str | None = None
    like: str | None = None  # The index whose statistics this one starts with.
    outdated: Sequence[str] = ()  # What an earlier release left that this plan will change.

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
    facets = facet_paths(settings.target, settings.type_slugs)
    if settings.thesaurus_id:
        facets += (f"{settings.target}.subjects",)
    if settings.language:
        facets += (f"{settings.target}.language",)
    return View(
        paths,
        settings.date_field,
        mapped,
        span_paths(settings.target),
        () if settings.dest else facets,
    )


def make_plan(
    store: Store,
    index: str,
    options: EnrichOptions,
    *,
    dry_run: bool = False,
    allow_empty: bool = False,
    updates: bool = True,
) -> Plan:
    """Returns a checked plan. If `updates` is false, the index need not be writable."""
    indices = preflight.find_indices(store, index)
    stored = read_settings(store, index)
    past = _settings_like(store, options.like, stored, options.dest) if options.like else stored
    if not options.fields and not past:
        raise UsageError(
            f"Name the text to tag with `fields`. '{index}' has not been enriched before."
        )
    preflight.check_readable(store, index, indices, allow_empty or bool(past))
    model, changes = models(index, options, past)
    changes = remembered_options(options) | changes
    changes |= curation_rules(options, past, model, changes["language"])
    thesaurus, named = thesauri.resolved(
        store, options.like or index, options.thesaurus, past, model
    )
    model, changes = replace(model, thesaurus=thesaurus), changes | named
    changes |= field_names(store, index, indices, options, past)
    changes |= {"cleaning": False, "schema": SCHEMA, "retired_model": None}
    settings = with_history(
        replace(past, **changes) if past else Settings(**changes), stored, index
    )
    outdated = outdated_parts(store, index, indices, stored) if stored else []
    plan = Plan(index, indices, settings, model, options.query, options.like, outdated)
    _check_names(settings)
    if updates:
        check_plan(store, plan, probe=not dry_run)
        if stored and settings.scope and settings.scope != stored.scope:
            _check_new_scope(store, plan)
        if not stored and not settings.dest:
            _check_blocks(store, plan)
    return plan


def outdated_parts(
    store: Store, index: str, indices: Sequence[IndexInfo], settings: Settings
) -> list[str]:
    """What an earlier release stored for the index that `enrich` will bring up to date."""
    has_old_terms = snapshot.terms_format(store, index) < TERMS_FORMAT
    problems = outdated_settings(settings.schema, settings.retired_model, has_old_terms)
    return problems + outdated_mappings([] if settings.dest else writable(indices), settings.target)


def check_plan(store: Store, plan: Plan, probe: bool) -> None:
    settings = plan.settings
    vocabulary = settings.vocabulary(plan.index)
    if settings.dest:
        for info in store.describe(settings.dest):
            if (info.owner or {}).get("source") != plan.index:
                raise StoreError(
                    f"The index {settings.dest} exists and is not the side index of "
                    f"'{plan.index}'. Give `dest` a new name, and it will be created."
                )
            check_target(store, info, settings.target, settings.nested_spans)
        store.check_access([], [vocabulary, settings.dest], probe)
    else:
        preflight.check_writable(writable(plan.indices))
        check_targets(store, plan.indices, settings)
        store.check_access(writable(plan.indices), [vocabulary], probe)
    store.tables.check(vocabulary)
    store.count(plan.selection)  # A malformed query fails here.


def _check_new_scope(store: Store, plan: Plan) -> None:
    if not store.count(replace(plan.selection, query=None)):
        raise UsageError(
            "No document matches the new `scope`, so every enrichment would be removed. Check its "
            f'spelling. To remove them all, run `Index("{plan.index}").clean()`.'
        )


def _check_blocks(store: Store, plan: Plan) -> None:
    """Refuses a first run that a write block would keep from finishing.

    A later run goes on, and reports the blocked documents as failures.
    """
    in_place = InPlace(store, plan.index, plan.indices, plan.settings)
    for info in (info for info in plan.indices if info.blocked):
        with closing(store.scan(replace(plan.selection, within=(info.name,)), plan.view)) as pages:
            is_done = all(item.is_current for page in pages for item in in_place.items(page))
        if not is_done:
            raise StoreError(
                f"Will not write to {info.name}: it has a write block ({info.blocked}). Lift it, "
                f'leave the index out with `scope="NOT _index:{info.name}"`, or write to a side '
                "index with `dest=INDEX`."
            )


def _settings_like(store: Store, like: str, stored: Settings | None, dest: str | None) -> Settings:
    """Returns the settings of the index `like`, without its side index and vocabulary names."""
    if not (settings := read_settings(store, like)):
        raise StoreError(f"'{like}' has not been enriched, so `like` finds no settings to take.")
    if settings.dest and dest is None and not (stored and stored.dest):
        raise UsageError(f"'{like}' is enriched into a side index. Give `dest` a new one.")
    return replace(
        settings,
        dest=stored.dest if stored else None,
        vocab_index=stored.vocab_index if stored else None,
        like=like,
        past_targets=(),
        past_vocabularies=(),
        past_dests=(),
    )


def _check_names(settings: Settings) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", settings.target):
        raise UsageError(
            "`target` must begin with a letter and hold only letters, digits, _ and -."
        )
    if any(
        name.partition(".")[0] == settings.target
        for name in (*settings.fields, settings.date_field or "")
    ):
        raise UsageError(
            f"'{settings.target}' cannot be both read and written. Give `target` another name."
        )
    if settings.lean and settings.nested_spans:
        raise UsageError("`lean` stores no spans for `nested_spans` to map. Leave one out.")
    if settings.dest and settings.dest == settings.vocab_index:
        raise UsageError("`dest` and `vocab_index` need different names.")
    for name in filter(None, (settings.dest, settings.vocab_index)):
        check_name(name)


def with_history(settings: Settings, past: Settings | None, index: str) -> Settings:
    """Returns `settings` with every field and index that `past` wrote to, for `clean` to find."""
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
