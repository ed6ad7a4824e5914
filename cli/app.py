"""The Typer application, and what every command shares: options, the config file and errors."""

import dataclasses
import functools
import inspect
import os
import sqlite3
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

import ucphrase_index
from ucphrase_index import (
    UCPhraseError,
    UsageError,
)
from ucphrase_index.frontend import (
    StoreOptions,
    reason,
)

from .config import apply_config
from .flags import as_flag, as_typed, typed_store_flags
from .help import GroupedCommand
from .output import say, typed_store

FAILED, WRONG_USAGE, SOME_FAILED, INTERRUPTED = 1, 2, 3, 130

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 100},
)

_Config = Annotated[
    Path | None,
    typer.Option(
        metavar="PATH",
        envvar="UCPHRASE_CONFIG",
        callback=apply_config,
        is_eager=True,
        help="A file of options. Default: ucphrase.yaml, if there is one.",
    ),
]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(ucphrase_index.__version__)
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    """Phrase spans, keyphrase facets and a ranked vocabulary for a search index, without labels."""


def command(
    name: str, examples: Sequence[str] = (), common: Sequence[str] = ()
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Register a command. A parameter that is a dataclass stands for the options in its fields.

    Its --help shows `examples` of what may follow its name, and lists the flags in `common` first.
    """

    def register(function: Callable[..., None]) -> Callable[..., None]:
        groups = {}
        parameters: list[inspect.Parameter] = []
        for parameter in inspect.signature(function).parameters.values():
            if isinstance(parameter.annotation, type) and dataclasses.is_dataclass(
                parameter.annotation
            ):
                members = inspect.signature(parameter.annotation).parameters
                groups[parameter.name] = parameter.annotation, list(members)
                parameters += map(as_flag, members.values())
            else:
                parameters.append(parameter)
        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters.append(inspect.Parameter("config", keyword, default=None, annotation=_Config))

        @functools.wraps(function)
        def run(config: Path | None, **values: Any) -> None:
            arguments = {}
            with _explaining_errors():
                for group, (kind, names) in groups.items():
                    made = kind(**{member: values.pop(member) for member in names})
                    arguments[group] = as_typed(made) if isinstance(made, StoreOptions) else made
                    if isinstance(made, StoreOptions):
                        typed_store.set(as_typed(made) if typed_store_flags() else None)
                function(**arguments, **values)

        signature = inspect.Signature([parameter.replace(kind=keyword) for parameter in parameters])
        run.__signature__ = signature  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        layout: Any = functools.partial(GroupedCommand, examples=examples, common=common)
        summary = (function.__doc__ or "").partition("\n")[0]
        app.command(name, cls=layout, short_help=summary)(run)
        return function

    return register


@contextmanager
def _explaining_errors() -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()
    except KeyboardInterrupt:
        say("Interrupted.")
        raise typer.Exit(INTERRUPTED) from None
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (UCPhraseError, OSError, sqlite3.Error, MemoryError) as error:
        if isinstance(error, UCPhraseError):
            say(f"Error: {error}")
        else:
            path = f" ({error.filename})" if isinstance(error, OSError) and error.filename else ""
            is_path = isinstance(error, FileNotFoundError | PermissionError | IsADirectoryError)
            fix = "the path" if is_path else "free memory, and disk space there and in TMPDIR"
            say(f"Error: {reason(error)}{path}. Check {fix}.")
        raise typer.Exit(WRONG_USAGE if isinstance(error, UsageError) else FAILED) from None
