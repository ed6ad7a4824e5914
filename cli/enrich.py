"""`enrich`, `upgrade` and `clean`."""

from contextlib import closing
from typing import Annotated, Any

import typer

from ucphrase_index import (
    UsageError,
)
from ucphrase_index.frontend import (
    EnrichOptions,
    Schedule,
    StoreOptions,
    UpgradeOptions,
    given,
    language_counts,
)

from . import options
from .app import INTERRUPTED, command
from .output import Format, say, show_json, show_record, show_rows
from .running import controlled, finish, opened, show_summary


def _running(help_text: str, *flags: str, **more: Any) -> Any:
    return typer.Option(*flags, help=help_text, rich_help_panel=EnrichOptions.force.panel, **more)


def with_ray_address(arguments: list[str]) -> list[str]:
    """Typer has no optional values, so give a bare `--ray` one."""
    return [
        "--ray=local"
        if word == "--ray"
        and (after[:1] == "-" or not (":" in after or after in ("auto", "local")))
        else word
        for word, after in zip(arguments, [*arguments[1:], ""], strict=False)
    ]


@command(
    "enrich",
    examples=[
        "papers --field title --field abstract --dry-run",
        "papers --field abstract --url https://localhost:9200",
        "papers --watch",
    ],
    common=["--field", "--url", "--date-field", "--language", "--dry-run", "--watch"],
)
def enrich(
    index: options.IndexName,
    *,
    asked: EnrichOptions,
    dry_run: Annotated[
        bool,
        _running("Show the plan, sample results and estimates, and write nothing.", "--dry-run"),
    ] = False,
    ray: Annotated[
        str | None,
        _running(
            "Run on the Ray cluster at this address. With no address, start one on this machine.",
            metavar="[ADDRESS]",
        ),
    ] = None,
    watch: Annotated[
        bool, _running("Keep running, and tag documents as they are added or edited.", "--watch")
    ] = False,
    schedule: Schedule,
    failures: options.Failures = options.FAILURES,
    form: options.Formatted = Format.TABLE,
    store: StoreOptions,
) -> None:
    """Tag an index, write topics and keyphrases into it, and build its vocabulary.

    Settings are remembered, so later runs need only INDEX. They write only what is new or stale.
    """
    if watch and (dry_run or ray):
        other = "--dry-run" if dry_run else "--ray"
        raise UsageError(f"--watch does not go with {other}. Leave one out.")
    if asked.part and failures == options.FAILURES:
        failures = failures.with_stem(f"{failures.stem}-{asked.part[0]}")
    with controlled(failures, not watch) as control, opened(index, store, control) as handle:
        if dry_run:
            return _show_preview(handle.preview(**given(asked)), form)
        if watch:
            with closing(handle.watch(**given(asked, schedule))) as cycles:
                for cycle, summary in enumerate(cycles):
                    if not cycle or summary.written or summary.failed:
                        show_summary(summary, form)
            raise typer.Exit(INTERRUPTED)
        summary = handle.enrich(**given(asked), ray=ray)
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
    """Bring an index that an earlier release enriched up to date, as `enrich` does.

    With --dry-run it also lists the keys that will change.
    """
    with controlled(failures) as control, opened(index, store, control) as handle:
        if dry_run:
            return _show_preview(handle.preview_upgrade(**given(asked)), form)
        summary = handle.upgrade(**given(asked))
    show_summary(summary, form)
    if asked.step:
        say(f"To write the documents, run: ucphrase-index enrich {index}")
    return finish(summary)


@command("clean")
def clean(
    index: options.IndexName,
    *,
    target: Annotated[
        str | None,
        typer.Option(
            metavar="FIELD", help="The field that holds the enrichment. Default: ucphrase."
        ),
    ] = None,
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
        samples, changed_keys = plan.pop("samples"), plan.pop("changed_keys", {})
        facets = {name: plan.pop(name) for name in ("areas", "topics")}
        plan["languages"] = language_counts(plan.get("languages", {})) or None
        show_record(plan, form)
        if form is Format.TABLE:
            names = "id", "topics", "subjects", "keyphrases", "types"
            columns = [name for name in names if not samples or name in samples[0]]
            show_rows(samples, columns, form, "Sample results")
            for name, values in facets.items():
                if values:
                    show_rows(
                        values, ("value", "before", "after"), form, f"Documents by {name[:-1]}"
                    )
            if changed_keys:
                rows = [{"key": key, "becomes": new} for key, new in changed_keys.items()]
                show_rows(rows, ("key", "becomes"), form, "Keys that will change")
    say("This was a dry run: nothing was written.")
