"""`Index`: the methods that write to an index, on top of those that read it.

Each method imports its job when it is called, so that a search does not wait for NumPy.
"""

from collections.abc import Callable, Generator
from dataclasses import replace
from typing import Any

from ucphrase_index._api.reader import IndexReader
from ucphrase_index._api.signatures import expand_options
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.declaring import Location
from ucphrase_index._base.options.enriching import (
    EnrichOptions,
    FieldsOption,
    Schedule,
    UpgradeOptions,
)
from ucphrase_index._base.options.integrating import DashboardOptions, PipelineOptions
from ucphrase_index._base.options.reading import LoadOptions
from ucphrase_index._base.options.training import TrainOptions
from ucphrase_index._base.results import Failure, Summary, TrainingReport


class Index(IndexReader):
    """An index, alias or pattern, in a cluster or in the embedded store.

    Its methods and their arguments match the commands and their options.
    """

    @expand_options
    def load(self, *files: Location, options: LoadOptions) -> Summary:
        """Index the records of files. The index is created if it is new.

        Args:
            files: Files or folders. "-" is standard input.
        """
        from ucphrase_index._indexing.load import load

        return load(self._store, self.name, files, options, self._control)

    @expand_options
    def train(self, options: TrainOptions) -> TrainingReport:
        """Train on a sample of the index and write a model to the folder `out`."""
        from ucphrase_index._training.phrases.job import train

        return train(self._store, self.name, options, self._control.progress)

    @expand_options
    def enrich(
        self,
        *,
        options: EnrichOptions,
        ray: str | None = None,
        on_failure: Callable[[Failure], None] | None = None,
    ) -> Summary:
        """Enrich what is new or stale. A setting that is left out keeps its remembered value.

        Args:
            ray: Run on the Ray cluster at this address. "local" starts one on this machine.
            on_failure: Called for each document that fails, in place of the one in `control`.
        """
        from ucphrase_index._indexing.enrich import enrich
        from ucphrase_index._indexing.job import Job

        if ray and options.slice:
            raise UsageError("`ray` does not go with `slice`. Leave one out.")
        self._searcher.forget()
        control = replace(self._control, on_failure=on_failure or self._control.on_failure)
        with Job.planned(self._store, self.name, options, control) as job:
            if ray:
                job.use_ray(ray)
            return enrich(job)

    @expand_options
    def preview(self, *, options: EnrichOptions) -> dict[str, Any]:
        """A dry run of `enrich`: its plan, estimates and sample results. Nothing is written."""
        from ucphrase_index._indexing.job import Job
        from ucphrase_index._indexing.preview import preview

        with Job.planned(self._store, self.name, options, self._control, dry_run=True) as job:
            return preview(job)

    @expand_options
    def watch(
        self, *, options: EnrichOptions, schedule: Schedule
    ) -> Generator[Summary, None, None]:
        """Enrich documents as they are added or edited, and yield a summary of each cycle.

        The first cycle is a full pass. It ends when the generator is closed or `control` is
        stopped. It always covers the whole index, so `step` and `slice` are refused.
        """
        from ucphrase_index._indexing.job import Job
        from ucphrase_index._indexing.watch import watch

        if options.step or options.slice:
            other = "step" if options.step else "slice"
            raise UsageError(f"`watch` does not go with `{other}`. Leave one out.")
        with Job.planned(self._store, self.name, options, self._control, allow_empty=True) as job:
            yield from watch(job, schedule)

    @expand_options
    def upgrade(self, *, options: UpgradeOptions) -> Summary:
        """Bring an index that an earlier release enriched up to date, as `enrich` does."""
        from ucphrase_index._indexing.upgrade import upgrade

        self._searcher.forget()
        return upgrade(self._store, self.name, options, self._control)

    @expand_options
    def preview_upgrade(self, *, options: UpgradeOptions) -> dict[str, Any]:
        """A dry run of `upgrade`: what `preview` gives, and the `changed_keys`, old to new."""
        from ucphrase_index._indexing.upgrade import preview_upgrade

        return preview_upgrade(self._store, self.name, options, self._control)

    def clean(self, *, target: str | None = None) -> Summary:
        """Remove the enrichments, the vocabulary and the remembered settings.

        Args:
            target: The field that holds the enrichment, if the index no longer remembers it.
        """
        from ucphrase_index._indexing.clean import clean

        self._searcher.forget()
        return clean(self._store, self.name, target, self._control)

    @expand_options
    def create_dashboard(self, *, options: DashboardOptions) -> dict[str, Any]:
        """Import a dashboard into `kibana`, signing in as to the cluster, or write it to `out`.

        Returns its `product`, its number of `objects`, and its `dashboard` address or `file`.
        """
        from ucphrase_index._dashboards.building import create_dashboard

        return create_dashboard(self._store, self.name, options, self._store_options, self._note)

    @expand_options
    def create_pipeline(self, *, options: PipelineOptions) -> dict[str, Any]:
        """Create the ingest pipeline that tags new documents. The cluster needs the plugin.

        Returns the `pipeline`'s name, its `fields`, and the indices that it is the `default_for`.
        """
        from ucphrase_index._ingest.setup import set_up

        return set_up(
            self._store,
            self.name,
            options.fields,
            options.set_default,
            options.fail_closed,
            options.check,
            self._note,
        )

    def remove_pipeline(self) -> bool:
        """Detach the ingest pipeline and delete it. Returns whether there was one."""
        from ucphrase_index._ingest.setup import remove

        return remove(self._store, self.name)

    @expand_options
    def prepare_ingest(self, service: str, *, options: FieldsOption) -> dict[str, str]:
        """Prepare the index for tagging at ingest with no plugin. Returns a set-up by platform.

        Args:
            service: The address at which the platform reaches the tagging service.
        """
        from ucphrase_index._ingest.setup import prepare, settings_for
        from ucphrase_index._ingest.without_plugin import setups_without_plugin

        settings = settings_for(self._store, self.name, options.fields, self._note)
        setups = setups_without_plugin(self._store, self.name, settings, service)
        prepare(self._store, self.name, settings)
        return setups
