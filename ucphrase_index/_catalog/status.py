"""Compares every document with its enrichment, and with what the facets really count."""

from collections import Counter
from dataclasses import replace
from typing import Any

from ucphrase_index._analysis.boilerplate import Boilerplate
from ucphrase_index._base.parallel import read_ahead
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import IndexStatus
from ucphrase_index._catalog import preflight, snapshot
from ucphrase_index._catalog.destination import destination_for
from ucphrase_index._catalog.drift import drift_since
from ucphrase_index._catalog.neighbours import conflict_warning
from ucphrase_index._catalog.plan import outdated_parts, view_of
from ucphrase_index._catalog.settings import BUILDING, read_settings, state_key
from ucphrase_index._catalog.target import exposure_problem, facet_problem
from ucphrase_index._stores.base import Store
from ucphrase_index._stores.bookkeeping import exposed_fields, indexed_as


def status(store: Store, index: str, progress: Progress) -> IndexStatus:
    indices, settings = preflight.find_indices(store, index), read_settings(store, index)
    everything = preflight.select(index, indices)
    total = store.count(everything)
    if not settings:
        return IndexStatus(
            documents=total,
            current=0,
            stale=0,
            missing=total,
            unsupported=0,
            vocabulary=None,
            settings=None,
        )

    selection = replace(everything, scope=settings.scope)
    in_scope = store.count(selection) if settings.scope else total
    broken = {
        info.name: problem
        for info in ([] if settings.dest else indices)
        if (problem := facet_problem(info, settings.target, settings.type_slugs))
    }
    destination = destination_for(store, index, indices, settings)
    counts: Counter[str] = Counter()
    blocked: Counter[str] = Counter()
    languages: Counter[str | None] = Counter()
    holders = store.describe(settings.dest) if settings.dest else indices
    view = view_of(settings, indices)
    exposures = [
        problem
        for info in holders
        if info.name not in broken and (problem := exposure_problem(info, settings.target))
    ]
    if any(exposed_fields(info, settings.target) for info in holders):
        # An earlier release's mapping has no copies of the bookkeeping fields, so a document that
        # lacks those copies is not stale.
        facets = (path for path in view.facets if indexed_as(path) == path)
        view = replace(view, facets=tuple(facets))
    progress.begin("Comparing", in_scope)
    for page in read_ahead([store.scan(selection, view)]):
        for item in destination.items(page):
            is_usable = item.ref.index_name not in broken
            is_current = item.is_current and is_usable
            counts["current" if is_current else "stale" if item.stored else "missing"] += 1
            counts["unsupported"] += bool(item.stored and item.stored.get("unsupported"))
            languages[(item.stored and item.stored.get("language")) or None] += 1
            counts["unindexed"] += item.is_unindexed and is_usable
            if not is_current and destination.block_on(item.ref):
                blocked[item.ref.index_name] += 1
        progress.advance(len(page))

    problems = [*broken.values(), *exposures, *outdated_parts(store, index, indices, settings)]
    if counts["unindexed"]:
        problems.append(
            f"{counts['unindexed']:,} documents hold an enrichment that the facets do not count, "
            "because it was not mapped when they were indexed. `enrich` mends that."
        )
    problems += [
        f"{name} has a write block, so {count:,} of its documents cannot be brought up to date. "
        "Lift it, or leave them out with `enrich(scope=...)`."
        for name, count in blocked.items()
    ]
    if problem := conflict_warning(store, index, indices, settings):
        problems.append(problem)
    if settings.cleaning:
        problems.append("A `clean` has begun and not finished. Run `clean` again, or `enrich`.")
    if snapshot.read_pending(store, index):
        problems.append(
            "The index's terms or rules have changed, and not every document has been compared "
            "with them. "
            "`enrich` does that, and writes only those that change."
        )
    if store.state.read(state_key("vocabulary", index)) == BUILDING:
        problems.append(
            "The vocabulary is being built, or its run was stopped. `enrich` finishes it."
        )
    learnt = snapshot.read_terms(store, index, settings)
    if learnt and drift_since(learnt.baseline, store, index, settings, selection).needs_revision:
        problems.append(
            "The collection has changed much since its topics and areas were learnt. `enrich` "
            "revises them, and writes only the documents that change."
        )
    hidden = ("past_", "rules", "cleaning", "thesaurus_digest")
    return IndexStatus(
        documents=counts["current"] + counts["stale"] + counts["missing"],
        current=counts["current"],
        stale=counts["stale"],
        missing=counts["missing"],
        unsupported=counts["unsupported"],
        vocabulary=store.tables.size(settings.vocabulary(index)),
        settings={k: v for k, v in settings.to_json().items() if not k.startswith(hidden)},
        out_of_scope=max(0, total - in_scope),
        problems=problems,
        topics=len(learnt.weights) if learnt else 0 if settings.has_topics else None,
        boilerplate=_boilerplate_rows(learnt.boilerplate) if learnt else [],
        languages={code: count for code, count in languages.most_common() if code},
    )


def _boilerplate_rows(boilerplate: Boilerplate) -> list[dict[str, Any]]:
    examples = (*boilerplate.sentences.values(), *boilerplate.endings.values())
    rows = [{"text": text, "share": share} for text, share in examples]
    return sorted(rows, key=lambda row: -float(row["share"]))
