"""`upgrade`: an `enrich` that insists on an enriched index, with a preview of the changed keys."""

from typing import Any

from ucphrase_index._analysis.segmenting import closed
from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._analysis.words import Splitter
from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.options.declaring import given
from ucphrase_index._base.options.enriching import EnrichOptions, UpgradeOptions
from ucphrase_index._base.results import Summary
from ucphrase_index._base.wording import run_enrich
from ucphrase_index._catalog import preflight
from ucphrase_index._catalog.settings import read_settings
from ucphrase_index._indexing.enrich import enrich
from ucphrase_index._indexing.job import Job
from ucphrase_index._indexing.learning import learn
from ucphrase_index._indexing.preview import preview
from ucphrase_index._phrases.statistics import hashes_of
from ucphrase_index._stores.base import Store


def upgrade(store: Store, index: str, options: UpgradeOptions, control: Control) -> Summary:
    with _planned(store, index, options, control, dry_run=False) as job:
        return enrich(job)


def preview_upgrade(
    store: Store, index: str, options: UpgradeOptions, control: Control
) -> dict[str, Any]:
    with _planned(store, index, options, control, dry_run=True) as job:
        return preview(job) | {"changed_keys": _changed_keys(job) if job.plan.outdated else {}}


def _planned(
    store: Store, index: str, options: UpgradeOptions, control: Control, dry_run: bool
) -> Job:
    preflight.find_indices(store, index)
    if not read_settings(store, index):
        raise StoreError(
            f"'{index}' has not been enriched, so there is nothing to upgrade. "
            f"{run_enrich(index, 'fields=FIELD')}"
        )
    job = Job.planned(store, index, EnrichOptions(**given(options)), control, dry_run=dry_run)
    if not job.plan.outdated:
        control.progress.note(f"'{index}' is up to date. Only stale documents will be written.")
    return job


def _changed_keys(job: Job) -> dict[str, str]:
    """The new key of each phrase that two or more documents have, if that key differs.

    The terms are learnt to find that out, unless the preview has done so, and are not stored.
    """
    plan, tables = job.plan, job.store.tables
    past, vocabulary = read_settings(job.store, plan.index), plan.settings.vocabulary(plan.index)
    total = job.store.count(plan.selection)
    learnt = job.snapshot or learn(job, ("statistics",), plan.selection, total)[0]
    if past is None or learnt is None or tables.size(vocabulary) is None:
        return {}
    splitter, changed = Splitter(plan.model.lexicon), {}
    languages = [
        (part.terms, Spellings(model.lexicon))
        for code, part in {job.languages.main: learnt, **learnt.others}.items()
        if (model := job.languages.model_of(code))
    ]
    term_keys = {closed(key) for terms, _ in languages for key in terms.keys}
    assert learnt.statistics
    for entry in tables.rows(vocabulary, min_docs=2):
        key = entry["phrase"]
        if past.retired_model:  # "Bill Gates" can be read as a name or as a plural: count each.
            readings = splitter.readings(entry["variants"][0])
            key = readings[learnt.statistics.frequencies(hashes_of(readings)).argmax()]
        for terms, spellings in () if key in term_keys else languages:
            if (number := terms.numbers([key], spellings)[0]) >= 0:
                key = closed(terms.keys[number]) if terms.columns["is_counted"][number] else key
                break
        if key != entry["phrase"]:
            changed[entry["phrase"]] = key
    return changed
