"""Expands a parameter that is a group of options into one argument for each option.

`scripts/api_stub.py` writes the expanded signatures to `__init__.pyi`, which editors read.
"""

import dataclasses
import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from inspect import Parameter
from typing import Any, TypeVar

from ucphrase_index._base.options.declaring import (
    ListOption,
    Location,
    Option,
    PairsOption,
    PathOption,
    declared,
    value_type,
)

R = TypeVar("R")
_DOCSTRING_WIDTH = 92


def expand_options(function: Callable[..., R]) -> Callable[..., R]:
    """Let callers of `f(*, options: LoadOptions)` write `f(id_field="key", encoding="utf-8")`.

    Each option's help is added to the "Args:" section, which must end the docstring.
    """
    written = inspect.signature(function)
    groups: dict[str, Any] = {
        name: parameter.annotation
        for name, parameter in written.parameters.items()
        if dataclasses.is_dataclass(parameter.annotation)
    }
    options = {name: declared(group) for name, group in groups.items()}
    expanded = []
    for name, parameter in written.parameters.items():
        expanded += _members(parameter) if name in groups else [parameter]
    signature = written.replace(parameters=expanded)

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> R:
        try:
            values = signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise TypeError(f"{function.__qualname__}() {error}") from None
        for name, group in groups.items():
            passed = [option.name for option in options[name] if option.name in values]
            values[name] = group(**{member: values.pop(member) for member in passed})
        bound = inspect.BoundArguments(written, values)
        return function(*bound.args, **bound.kwargs)

    call.__signature__ = signature  # type: ignore[attr-defined]
    call.__annotations__ = {p.name: p.annotation for p in expanded if p.annotation is not p.empty}
    call.__annotations__["return"] = written.return_annotation
    call.__doc__ = _documented(function, [option for group in options.values() for option in group])
    return call


def _members(parameter: Parameter) -> list[Parameter]:
    """The options of a group. All are keyword-only if the group's own parameter is."""
    group = parameter.annotation
    return [
        _with_plain_type(member, group).replace(kind=max(member.kind, parameter.kind))
        for member in inspect.signature(group).parameters.values()
    ]


def _with_plain_type(member: Parameter, group: type) -> Parameter:
    """The parameter with its option's default and type in place of the `Option` itself."""
    option: Option[Any] = member.default
    accepted = value_type(option, member.annotation)
    if isinstance(option, PathOption):
        accepted = Location
    elif isinstance(option, PairsOption):
        accepted = str | Sequence[str] | Mapping[str, str]
    elif isinstance(option, ListOption):
        accepted = str | Sequence[str]
    if option.required:
        return member.replace(default=member.empty, annotation=accepted)
    # Where an index remembers an option, leaving it out means "as before", which `None` stands for.
    default = None if option.remembered and getattr(group, "REMEMBERS", False) else option.default
    return member.replace(
        default=default, annotation=accepted | None if default is None else accepted
    )


def _documented(function: Callable[..., Any], options: Sequence[Option[Any]]) -> str:
    text = inspect.getdoc(function) or ""
    lines = [text if "\nArgs:\n" in text else f"{text}\n\nArgs:"]
    for option in options:
        lines += textwrap.wrap(
            f"{option.name}: {option.help}",
            _DOCSTRING_WIDTH,
            initial_indent=" " * 4,
            subsequent_indent=" " * 8,
        )
    return "\n".join(lines)
