"""The target field in an index's mapping: whether it is free, and whether its facets work."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import Any

from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.options.enriching import DEFAULT_TARGET
from ucphrase_index._base.results import Enrichment
from ucphrase_index._catalog import preflight
from ucphrase_index._catalog.settings import Settings
from ucphrase_index._stores.base import IndexInfo, Store, View, is_mapped, target_conflict, writable
from ucphrase_index._stores.bookkeeping import exposed_fields, hiding_mapping

_FACETS = ("keyphrases", "phrases")
_MAX_PROBED_DOCUMENTS = 2000


def facet_paths(target: str, slugs: Iterable[str]) -> tuple[str, ...]:
    """The fields that searches and counts depend on."""
    names = (*_FACETS, "topics", "areas", "text_hash", *(f"types.{slug}" for slug in slugs))
    return tuple(f"{target}.{name}" for name in names)


def mapped_targets(info: IndexInfo) -> set[str]:
    """The fields that are mapped as enrichments."""
    names = {path.partition(".")[0] for path in info.fields}
    return {name for name in names if is_mapped(info, name) and f"{name}.recipe" in info.fields}


def facet_problem(info: IndexInfo, target: str, slugs: Iterable[str] = ()) -> str | None:
    """Returns why facets cannot work in this index. A mapping is permanent, so no run can help."""
    if info.is_disabled:
        return (
            f"The mapping of {info.name} has `enabled: false`, so it indexes no field and no facet "
            "can work. `dest=INDEX` writes to a side index instead."
        )
    facets = (*_FACETS, "topics", "areas", "subjects", *(f"types.{slug}" for slug in slugs))
    wanted = {target: "object"} | {f"{target}.{name}": "keyword" for name in facets}
    for path, kind in wanted.items():
        found = info.fields.get(path, kind)
        if found != kind or path in info.uncountable:
            how = f"as {found}" if found != kind else "as disabled or without doc values"
            return (
                f"{info.name} maps {path} {how}, on which facets do not work, and a mapping cannot "
                "change. Reindex into an index that `enrich(like=...)` has prepared, as "
                "docs/reindexing.md shows, or give `target` another name."
            )
    return None


def exposure_problem(info: IndexInfo, target: str) -> str | None:
    """A warning, if searches match the bookkeeping and a plain `enrich` will not mend that."""
    if not (exposed := exposed_fields(info, target)):
        return None
    if info.owner:
        remedy = "Delete this side index, and `enrich` makes it anew."
    elif hiding_mapping(info, target):
        if not info.blocked:
            return None
        remedy = "Lift its write block, and then `enrich` mends that."
    else:
        remedy = (
            "That mapping cannot change. Reindex into an index that `enrich(like=...)` has "
            "prepared, as docs/reindexing.md shows."
        )
    return (
        f"A search of {info.name} that names no field also finds documents by "
        f"{', '.join(exposed)}. {remedy}"
    )


def check_target(
    store: Store, info: IndexInfo, target: str, nested_spans: bool, slugs: Iterable[str] = ()
) -> None:
    """Raise unless `target` is ours or free, in the mapping and in the documents."""
    if not is_mapped(info, target):
        paths = (path for path in (*info.fields, *info.derived) if path.startswith(f"{target}."))
        inside = {path.split(".")[1] for path in paths}
        # A user's own mapping for a reindex may name only the parts that they search.
        is_ours = (
            bool(inside & {*_FACETS, "topics"}) and inside <= Enrichment.__annotations__.keys()
        )
        is_object = info.fields.get(target, "object") == "object" and target not in info.derived
        if not is_object or (inside and not is_ours):
            raise StoreError(
                f"{info.name} already has a field '{target}' that ucphrase-index did not make. "
                "Give `target` another name."
            )
        _check_documents(store, info, target)
    if problem := facet_problem(info, target, slugs):
        raise StoreError(problem)
    if nested_spans and info.fields.get(f"{target}.spans", "nested") != "nested":
        raise StoreError(
            f"{info.name} already maps {target}.spans as stored only, and a mapping cannot change. "
            "Give `nested_spans` a new `target`."
        )


def check_targets(store: Store, indices: Sequence[IndexInfo], settings: Settings) -> None:
    """Check the target of each index that takes writes."""
    for info in writable(indices):
        check_target(store, info, settings.target, settings.nested_spans, settings.type_slugs)


def map_targets(store: Store, indices: Sequence[IndexInfo], settings: Settings) -> None:
    """Add the target to the mapping of each index that takes writes."""
    for info in writable(indices):
        store.prepare(info, settings.target, settings.nested_spans, settings.type_slugs)


def _check_documents(store: Store, info: IndexInfo, target: str) -> None:
    """Raises if a document already uses `target` as an unmapped field.

    Such a document would be refused once the target is mapped. No query finds an unmapped field, so
    every document is read. The default target is unlikely to be in use, so for that name only the
    first documents are read, and only a value that the mapping would refuse counts.
    """
    with closing(store.scan(preflight.select(info.name, [info]), View((target,)))) as pages:
        documents = islice(
            chain.from_iterable(pages), _MAX_PROBED_DOCUMENTS if target == DEFAULT_TARGET else None
        )
        taken = next((d.ref.id for d in documents if _is_taken(d.source, target)), None)
    if taken is not None:
        raise StoreError(
            f"The document {taken} of {info.name} already has a field '{target}' that "
            "ucphrase-index did not make. Give `target` another name."
        )


def _is_taken(source: Mapping[str, Any], target: str) -> bool:
    if target == DEFAULT_TARGET:
        return not isinstance(source.get(target), dict | None)
    return (target in source and source[target] is None) or bool(target_conflict(source, target))
