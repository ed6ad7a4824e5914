"""`enrich` and `clean`."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Annotated, Any

import typer

from ucphrase_index._base.errors import UsageError

from . import options
from .app import INTERRUPTED, command
from .output import Format, say, show_json, show_record, show_rows
from .running import controlled, finish, show_summary


def _stored(help_text: str) -> Any:
    return typer.Option(help=help_text, rich_help_panel="What is stored", show_default=False)


def _running(help_text: str, *flags: str, **more: Any) -> Any:
    return typer.Option(*flags, help=help_text, rich_help_panel="How to run", **more)


@dataclass
class _Stored:
    target: Annotated[str | None, _stored("The field to write. Default: ucphrase.")] = None
    date_field: Annotated[str | None, _stored("Gives each phrase its first-seen date.")] = None
    nested_spans: Annotated[bool | None, _stored("Index spans as nested objects.")] = None
    vocab_index: Annotated[str | None, _stored("Default: ucphrase-vocab-INDEX.")] = None
    min_docs: Annotated[
        int | None, _stored("Keep rarer phrases out of the vocabulary. Default: 1.")
    ] = None
    scope: Annotated[
        str | None, _stored("As --query, but remembered: only these documents are ever enriched.")
    ] = None
    like: Annotated[
        str | None, _stored("Take this index's settings and statistics, as before a reindex.")
    ] = None
    dest: Annotated[str | None, _stored("Write to this side index and leave INDEX untouched.")] = (
        None
    )


@dataclass
class _Running:
    dry_run: Annotated[
        bool, _running("Show the plan, samples and estimates; write nothing.", "--dry-run")
    ] = False
    force: Annotated[bool, _running("Write current documents too.", "--force")] = False
    rerank: Annotated[bool, _running("Rank again from exact counts.", "--rerank")] = False
    max_rate: Annotated[float | None, _running("The most documents to write a second.")] = None
    step: Annotated[
        str | None, _running("Only this step: statistics, documents or vocabulary.")
    ] = None
    slice: Annotated[str | None, _running("Only this part of the documents.", metavar="I/N")] = None
    ray: Annotated[
        str | None, _running("Run on Ray; with no address, on this machine.", metavar="[ADDRESS]")
    ] = None
    watch: Annotated[bool, _running("Keep tagging new and edited documents.", "--watch")] = False
    interval: Annotated[float, _running("Seconds between the cycles of --watch.")] = 10
    full_every: Annotated[float, _running("Seconds between its full comparisons.")] = 21600
    modified_field: Annotated[str | None, _running("A date field for --watch to follow.")] = None

    def check(self) -> None:
        for one, others in {
            "watch": ("dry_run", "step", "slice", "ray"),
            "ray": ("slice",),
        }.items():
            for other in others:
                if getattr(self, one) and getattr(self, other):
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
    field: options.Fields = None,
    recipe: options.RecipeOptions,
    query: options.Query = None,
    failures: options.Failures = options.FAILURES,
    form: options.Formatted = Format.TABLE,
    stored: _Stored,
    how: _Running,
    machine: options.HardwareOptions,
    workers: options.Workers = None,
    where: options.StoreOptions,
) -> None:
    """Tag an index, write ranked keyphrases into it, and build its vocabulary.

    Settings are remembered, so later runs need only INDEX. They write only what is new or stale.
    """
    from ucphrase_index._catalog.plan import make_plan
    from ucphrase_index._indexing.enrich import Job, parse_slice
    from ucphrase_index._indexing.on_ray import RayJob
    from ucphrase_index._indexing.passes import Mode
    from ucphrase_index._indexing.preview import preview
    from ucphrase_index._indexing.watch import Schedule, watch
    from ucphrase_index._stores.opening import open_store

    how.check()
    part, hardware = parse_slice(how.slice) if how.slice else None, machine.hardware(workers)
    schedule = Schedule(how.interval, how.full_every, how.modified_field)
    if part and failures == options.FAILURES:
        failures = failures.with_stem(f"{failures.stem}-{part[0]}")
    with where.open() as store:
        given = asdict(recipe) | asdict(stored)
        plan = make_plan(
            store,
            index,
            fields=field,
            query=query,
            dry_run=how.dry_run,
            allow_empty=how.watch,
            **given,
        )
        kind = RayJob if how.ray and not how.dry_run else Job
        mode = Mode(how.force, how.rerank, how.max_rate)
        with (
            controlled(failures, not how.watch) as control,
            kind(store, plan, hardware, control, mode) as job,
        ):
            if how.dry_run:
                return _show_preview(preview(job), form)
            if how.watch:
                for cycle, summary in enumerate(watch(job, schedule)):
                    if not cycle or summary.written or summary.failed:
                        show_summary(summary, form)
                raise typer.Exit(INTERRUPTED)
            if isinstance(job, RayJob):
                job.connect(how.ray or "", partial(open_store, *where.location()))
            summary = job.run(how.step, part)
    show_summary(summary, form)
    if query:
        say("--query was for this run only. --scope takes the same query and remembers it.")
    if part:
        say(f"When every slice is done, run: ucphrase-index enrich {index} --step vocabulary")
    return finish(summary)


@command("clean")
def clean(
    index: options.IndexName,
    *,
    target: options.Target = None,
    failures: options.Failures = options.FAILURES,
    form: options.Formatted = Format.TABLE,
    where: options.StoreOptions,
) -> None:
    """Remove all that ucphrase-index wrote for an index, and nothing else."""
    from ucphrase_index._indexing.clean import clean

    with where.open() as store, controlled(failures) as control:
        summary = clean(store, index, target, control)
    show_summary(
        summary, form, ("documents", "written", "unchanged", "deleted", "failed", "seconds")
    )
    finish(summary)


def _show_preview(plan: dict[str, Any], form: Format) -> None:
    if form is Format.JSON:
        show_json(plan)
    else:
        samples = plan.pop("samples")
        show_record(plan, form)
        if form is Format.TABLE:
            columns = ("id", "keyphrases", "types") if "types" in plan else ("id", "keyphrases")
            show_rows(samples, columns, form, "Sample results")
    say("This was a dry run: nothing was written.")
