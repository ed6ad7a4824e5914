"""Reads what earlier releases stored about an index, and says what `enrich` will bring up to date.

Nothing is ever written in an old format. The recipe of an old index is read as today's, so its
documents are stale, and `enrich` writes them again as it does any stale document.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from ucphrase_index._base.results import SCHEMA
from ucphrase_index._stores.base import IndexInfo
from ucphrase_index._stores.bookkeeping import exposed_fields, hiding_mapping, indexed_as

_RETIRED_MODELS = ("shipped:en-1",)


def migrated_settings(stored: dict[str, Any]) -> dict[str, Any]:
    """Stored settings as today's `Settings` takes them."""
    settings = {"schema": 1} | stored  # The first release did not store its enrichments' schema.
    if settings["model"] in _RETIRED_MODELS:
        settings |= {"retired_model": settings["model"]} | _shipped_model()
    return settings


@cache
def _shipped_model() -> dict[str, str]:
    from ucphrase_index._models.phrase_model import SHIPPED, Model  # It imports NumPy.

    return {"model": SHIPPED, "model_id": Model.load(SHIPPED).id}


def outdated_settings(schema: int, retired_model: str | None, has_old_terms: bool) -> list[str]:
    """A sentence for each way in which an index's enrichments differ from today's."""
    problems = []
    if 1 < schema < SCHEMA:
        problems.append(
            "An earlier release enriched this index, so it has no areas, and its topics are no "
            "tree. `enrich` writes every document again with them."
        )
    elif schema < SCHEMA:
        problems.append(
            "An earlier release enriched this index, so it has no topics or languages. `enrich` "
            "writes every document again with them, and gives all variants of a term one key."
        )
    if retired_model:
        problems.append(
            f"The model {retired_model} is no longer shipped. `enrich` writes every document again "
            "with today's, which changes some keys; `preview_upgrade()` lists them. If the index's "
            "curation file is not on this machine, give it to `curation` again."
        )
    if has_old_terms:
        problems.append(
            "An earlier release learnt the terms, so a document that has only an acronym may have "
            "been given its long form from another. `enrich` learns them again; "
            "`preview_upgrade()` lists the keys that change."
        )
    return problems


def outdated_mappings(indices: Sequence[IndexInfo], target: str) -> list[str]:
    """A sentence for each index in which `enrich` will take the bookkeeping out of searches."""
    return [
        f"A search of {info.name} that names no field also finds documents by "
        f"{', '.join(exposed)}. `enrich` mends that by writing every document again. From then "
        f"on, facet on {indexed_as(f'{target}.language')} in place of {target}.language."
        for info in indices
        if (exposed := exposed_fields(info, target)) and hiding_mapping(info, target)
    ]
