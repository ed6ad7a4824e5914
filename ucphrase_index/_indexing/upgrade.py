"""Moves an index that an earlier release enriched to today's defaults."""

import os
from typing import Any

from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.options.declaring import given
from ucphrase_index._base.options.enriching import EnrichOptions, UpgradeOptions
from ucphrase_index._base.results import SCHEMA, Summary
from ucphrase_index._base.wording import plural, run_enrich
from ucphrase_index._catalog import preflight
from ucphrase_index._catalog.settings import Settings, read_settings
from ucphrase_index._indexing.enrich import enrich
from ucphrase_index._indexing.job import Job
from ucphrase_index._indexing.preview import preview
from ucphrase_index._models.phrase_model import SHIPPED, SUPERSEDED
from ucphrase_index._stores.base import Store


def upgrade(store: Store, index: str, options: UpgradeOptions, control: Control) -> Summary:
    """It says first what will be rewritten. If it is interrupted, `enrich` does the rest."""
    past = _settings(store, index)
    with Job.planned(store, index, _asked(options, past), control, upgrade=True) as job:
        _announce(job, past)
        return enrich(job)


def preview_upgrade(
    store: Store, index: str, options: UpgradeOptions, control: Control
) -> dict[str, Any]:
    past = _settings(store, index)
    with Job.planned(
        store, index, _asked(options, past), control, dry_run=True, upgrade=True
    ) as job:
        _announce(job, past)
        return preview(job)


def _asked(options: UpgradeOptions, past: Settings) -> EnrichOptions:
    """A model that the user trained stays."""
    return EnrichOptions(**given(options), model=SHIPPED if past.model in SUPERSEDED else None)


def _settings(store: Store, index: str) -> Settings:
    preflight.find_indices(store, index)
    if not (settings := read_settings(store, index)):
        raise StoreError(
            f"'{index}' has not been enriched, so there is nothing to upgrade. "
            f"{run_enrich(index, 'fields=FIELD')}"
        )
    return settings


def _announce(job: Job, past: Settings) -> None:
    note, plan = job.control.progress.note, job.plan
    if past.recipe.hash == plan.settings.recipe.hash:
        note(f"'{plan.index}' has today's defaults. Only new or stale documents will be written.")
        return
    documents = plural(job.store.count(plan.selection), "document")
    note(
        f"This will rewrite the field '{past.target}' of {documents} in "
        f"{past.dest or plan.index}, and then the vocabulary and the trends."
    )
    if past.schema < SCHEMA:
        note(
            "Each document gains topics, which become the default facet. Its phrases will hold "
            "every known term that it uses. Variants of a term will share one key, and boilerplate "
            "will give no keyphrases."
        )
    if not past.language:
        note("Each document's language will be found and stored, and will choose its model.")
    if past.model == plan.settings.model:
        note("The model, the fields and the curation stay.")
        return
    note(
        f"The model changes from {past.model} to {plan.settings.model}, so keyphrases and some "
        "keys will change: check any saved filters. The fields and the curation stay."
    )
    if past.rules and not os.path.isfile(past.curation or ""):
        note(
            f"{past.curation} is not on this machine, so its rules keep the old model's keys. "
            "Give `curation` to `enrich` afterwards, to read them again."
        )
