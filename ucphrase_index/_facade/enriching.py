"""What only the command line has of `enrich` and `upgrade`: a dry run, watching, and Ray."""

from collections.abc import Generator
from typing import Any

from ucphrase_index._base.options.enriching import EnrichOptions, Schedule, UpgradeOptions
from ucphrase_index._base.results import Summary
from ucphrase_index._facade.handle import OpenIndex
from ucphrase_index._indexing.enrich import enrich
from ucphrase_index._indexing.job import Job
from ucphrase_index._indexing.preview import preview
from ucphrase_index._indexing.upgrade import preview_upgrade
from ucphrase_index._indexing.watch import watch


def dry_run(index: OpenIndex, options: EnrichOptions) -> dict[str, Any]:
    """The plan, with estimates and sample results."""
    with Job.planned(index.store, index.name, options, index.control, dry_run=True) as job:
        return preview(job)


def watch_cycles(
    index: OpenIndex, options: EnrichOptions, schedule: Schedule
) -> Generator[Summary, None, None]:
    with Job.planned(index.store, index.name, options, index.control, allow_empty=True) as job:
        yield from watch(job, schedule)


def enrich_on_ray(index: OpenIndex, options: EnrichOptions, address: str) -> Summary:
    with Job.planned(index.store, index.name, options, index.control) as job:
        job.use_ray(address)
        return enrich(job)


def upgrade_dry_run(index: OpenIndex, options: UpgradeOptions) -> dict[str, Any]:
    return preview_upgrade(index.store, index.name, options, index.control)
