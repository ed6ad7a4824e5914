"""Turns a declared option into a parameter that Typer makes a flag of."""

import inspect
import os
import sys
from dataclasses import replace
from typing import Annotated, Any, get_args

import typer

from ucphrase_index.frontend import (
    ListOption,
    Option,
    PathOption,
    StoreOptions,
    flag_for,
    for_command_line,
    value_type,
)

# What --help calls an option's value, where its type or its choices do not say enough.
_METAVARS = {
    "FIELD": "fields id_field date_field modified_field target keywords subjects",
    "INDEX": "vocab_index like dest",
    "QUERY": "query scope",
    "PHRASE": "phrases mentions",
    "URL": "url kibana",
    "SECONDS": "timeout interval full_every",
    "CODE": "language",
    "PERIOD": "recent",
    "NAME": "device encoder encoding tagger type space product username aws_region host",
}


def as_flag(parameter: inspect.Parameter) -> inspect.Parameter:
    """A field that is no `Option` is Typer's already, and is returned as it is."""
    if not isinstance(option := parameter.default, Option):
        return parameter
    kind, default, text = value_type(option, parameter.annotation), option.default, option.help
    text = for_command_line(text)
    if option.remembered and not isinstance(default, bool | None):
        text += f" Default: {default}."
    if option.remembered or isinstance(option, ListOption):
        default = None  # So that what was not typed can be told from what was.
    if option.positional:
        details = typer.Argument(metavar=option.metavar, help=text)
    else:
        flag = option.flag or flag_for(option.name)
        details = typer.Option(
            f"{flag}/--no-{flag[2:]}" if kind is bool and option.remembered else flag,
            help=text,
            metavar=option.metavar or _metavar(option, kind),
            envvar=f"UCPHRASE_{option.name.upper()}" if option.from_environment else None,
            rich_help_panel=option.panel,
        )
    if option.required:
        return parameter.replace(default=parameter.empty, annotation=Annotated[kind, details])
    kind = kind | None if default is None else kind
    return parameter.replace(default=default, annotation=Annotated[kind, details])


def _metavar(option: Option[Any], kind: Any) -> str:
    if option.choices:
        return "|".join(option.choices)
    if isinstance(option, PathOption):
        return "PATH"
    named = (metavar for metavar, names in _METAVARS.items() if option.name in names.split())
    return next(named, "N" if {int, float} & {kind, *get_args(kind)} else "TEXT")


def typed_store_flags() -> set[str]:
    """Which of the flags that name a store are on the command line."""
    return {"--db", "--url", "--cloud-id"} & {word.partition("=")[0] for word in sys.argv[1:]}


def as_typed(options: StoreOptions) -> StoreOptions:
    """A --db on the command line means the embedded store, whatever the environment names."""
    if typed_store_flags() == {"--db"}:
        options = replace(options, url=None, cloud_id=None)
    return replace(options, db=os.path.abspath(os.path.expanduser(options.db)))
