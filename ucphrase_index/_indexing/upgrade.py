"""Moves an index that an earlier release enriched to today's defaults."""

from typing import Any

from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.options.declaring import given
from ucphrase_index._base.options.enriching import EnrichOptions, UpgradeOptions
from ucphrase_index._base.results import SCHEMA, Summary
from ucphrase_index._base.wording import plural, run_enrich
from ucphrase_index._catalog import preflight
from ucphrase_index._catalog.settings import Settings, read_settings
from ucphrase_index._indexing.enrich import Job
from ucphrase_index._indexing.preview import preview
from ucphrase_index._stores.base import Store


def upgrade(store: Store, index: str, options: UpgradeOptions, control: Control) -> Summary:
    """It says first what will be rewritten. If it is interrupted, `enrich` does the rest."""
    past = _settings(store, index)
    with Job.planned(store, index, EnrichOptions(**given(options)), control, upgrade=True) as job:
        _announce(job, past)
        return job.run()


def preview_upgrade(
    store: Store, index: str, options: UpgradeOptions, control: Control
) -> dict[str, Any]:
    past, asked = _settings(store, index), EnrichOptions(**given(options))
    with Job.planned(store, index, asked, control, dry_run=True, upgrade=True) as job:
        _announce(job, past)
        return preview(job)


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
    if past.schema == SCHEMA:
        note(f"'{plan.index}' has today's defaults. Only new or stale documents will be written.")
        return
    documents = plural(job.store.count(plan.selection), "document")
    note(
        f"This will rewrite the field '{past.target}' of {documents} in "
        f"{past.dest or plan.index}, and then the vocabulary and the trends."
    )
    note(
        "Each document gains topics, which become the default facet. Its phrases will hold "
        "every known term that it uses. Variants of a term will share one key, and boilerplate "
        "will give no keyphrases. The model, the fields and the curation stay."
    )
