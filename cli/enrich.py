"""`enrich`, `upgrade` and `clean`."""

from contextlib import closing
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.languages import counted
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.declaring import given
from ucphrase_index._base.options.enriching import RUNNING, EnrichOptions, Schedule, UpgradeOptions

from . import options
from .app import INTERRUPTED, command
from .output import Format, say, show_json, show_record, show_rows
from .running import controlled, finish, opened, show_summary


def _running(help_text: str, *flags: str, **more: Any) -> Any:
    return typer.Option(*flags, help=help_text, rich_help_panel=RUNNING, **more)


@dataclass
class _Manner:
    """The ways to run that the Python API does not have."""

    dry_run: Annotated[
        bool,
        _running("Show the plan, sample results and estimates, and write nothing.", "--dry-run"),
    ] = False
    ray: Annotated[
        str | None,
        _running(
            "Run on the Ray cluster at this address. With no address, start one on this machine.",
            metavar="[ADDRESS]",
        ),
    ] = None
    watch: Annotated[
        bool, _running("Keep running, and tag documents as they are added or edited.", "--watch")
    ] = False

    def check(self, asked: EnrichOptions) -> None:
        values = vars(self) | given(asked)
        for one, others in {
            "watch": ("dry_run", "step", "slice", "ray"),
            "ray": ("slice",),
        }.items():
            for other in others:
                if values[one] and values.get(other):
                    raise UsageError(
                        f"--{one} does not go with --{other.replace('_', '-')}. Leave one out."
                    )


def with_ray_address(arguments: list[str]) -> list[str]:
    """Typer has no optional values, so give a bare `--ray` one."""
    return [
        "--ray=local"
        if word == "--ray"
        and (after[:1] == "-" or not (":" in after or after in ("auto", "local")))
        else word
        for word, after in zip(arguments, [*arguments[1:], ""], strict=False)
    ]


@command("enrich")
def enrich(
    index: options.IndexName,
    *,
    asked: EnrichOptions,
    failures: options.Failures = options.FAILURES,
    form: options.Formatted = Format.TABLE,
    how: _Manner,
    schedule: Schedule,
    store: StoreOptions,
) -> None:
    """Tag an index, write topics and keyphrases into it, and build its vocabulary.

    Settings are remembered, so later runs need only INDEX. They write only what is new or stale.
    """
    from ucphrase_index._facade.enriching import dry_run, enrich_on_ray, watch_cycles

    how.check(asked)
    if asked.part and failures == options.FAILURES:
        failures = failures.with_stem(f"{failures.stem}-{asked.part[0]}")
    with controlled(failures, not how.watch) as control, opened(index, store, control) as handle:
        if how.dry_run:
            return _show_preview(dry_run(handle, asked), form)
        if how.watch:
            with closing(watch_cycles(handle, asked, schedule)) as cycles:
                for cycle, summary in enumerate(cycles):
                    if not cycle or summary.written or summary.failed:
                        show_summary(summary, form)
            raise typer.Exit(INTERRUPTED)
        summary = (
            enrich_on_ray(handle, asked, how.ray) if how.ray else handle.enrich(**given(asked))
        )
    show_summary(summary, form)
    if asked.query:
        say("--query was for this run only. --scope takes the same query and remembers it.")
    if asked.part:
        say(f"When every slice is done, run: ucphrase-index enrich {index} --step vocabulary")
    return finish(summary)


@command("upgrade")
def upgrade(
    index: options.IndexName,
    *,
    asked: UpgradeOptions,
    dry_run: Annotated[
        bool,
        _running("Say what would be rewritten, with estimates, and write nothing.", "--dry-run"),
    ] = False,
    failures: options.Failures = options.FAILURES,
    form: options.Formatted = Format.TABLE,
    store: StoreOptions,
) -> None:
    """Move an index that an earlier release enriched to today's defaults, with topics.

    It says first what will be rewritten. Until then, `enrich` keeps such an index as it is.
    """
    from ucphrase_index._facade.enriching import upgrade_dry_run

    with controlled(failures) as control, opened(index, store, control) as handle:
        if dry_run:
            return _show_preview(upgrade_dry_run(handle, asked), form)
        summary = handle.upgrade(**given(asked))
    show_summary(summary, form)
    if asked.step:
        say(f"To write the documents, run: ucphrase-index enrich {index}")
    return finish(summary)


@command("clean")
def clean(
    index: options.IndexName,
    *,
    target: options.Target = None,
    failures: options.Failures = options.FAILURES,
    form: options.Formatted = Format.TABLE,
    store: StoreOptions,
) -> None:
    """Remove all that ucphrase-index wrote for an index, and nothing else."""
    with controlled(failures) as control, opened(index, store, control) as handle:
        summary = handle.clean(target=target)
    show_summary(
        summary, form, ("documents", "written", "unchanged", "deleted", "failed", "seconds")
    )
    finish(summary)


def _show_preview(plan: dict[str, Any], form: Format) -> None:
    if form is Format.JSON:
        show_json(plan)
    else:
        samples = plan.pop("samples")
        plan["languages"] = counted(plan.get("languages", {})) or None
        show_record(plan, form)
        if form is Format.TABLE:
            names = "id", "topics", "subjects", "keyphrases", "types"
            columns = [name for name in names if not samples or name in samples[0]]
            show_rows(samples, columns, form, "Sample results")
    say("This was a dry run: nothing was written.")
