"""Turns a declared option into a parameter that Typer makes a flag of."""

import inspect
import os
import sys
from dataclasses import replace
from typing import Annotated

import typer

from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.declaring import ListOption, Option, PathOption, value_type
from ucphrase_index._base.wording import flag_for

_METAVARS: dict[type, str] = {PathOption: "PATH", ListOption: "TEXT"}


def as_flag(parameter: inspect.Parameter) -> inspect.Parameter:
    """A field that is no `Option` is Typer's already, and is returned as it is."""
    if not isinstance(option := parameter.default, Option):
        return parameter
    kind, default, text = value_type(option, parameter.annotation), option.default, option.help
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
            metavar=option.metavar or _METAVARS.get(type(option)),
            envvar=f"UCPHRASE_{option.name.upper()}" if option.from_environment else None,
            rich_help_panel=option.panel,
        )
    if option.required:
        return parameter.replace(default=parameter.empty, annotation=Annotated[kind, details])
    kind = kind | None if default is None else kind
    return parameter.replace(default=default, annotation=Annotated[kind, details])


def as_typed(options: StoreOptions) -> StoreOptions:
    """A --db on the command line means the embedded store, whatever the environment names."""
    typed = {argument.partition("=")[0] for argument in sys.argv[1:]}
    if "--db" in typed and not typed & {"--url", "--cloud-id"}:
        options = replace(options, url=None, cloud_id=None)
    return replace(options, db=os.path.abspath(os.path.expanduser(options.db)))
