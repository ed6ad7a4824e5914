"""Gives a method the options of a dataclass as its own arguments."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from ucphrase_index._base.options.declaring import (
    ListOption,
    Location,
    Option,
    PairsOption,
    PathOption,
    declared,
    value_type,
)

P = ParamSpec("P")
Group = TypeVar("Group")
Owner = TypeVar("Owner")
R = TypeVar("R")


def takes(
    kind: Callable[P, Group], remembers: bool = True
) -> Callable[[Callable[[Owner, Group], R]], Callable[Concatenate[Owner, P], R]]:
    """Callers pass the fields of `kind`, and the method gets one `kind` made of them.

    `help()` and type checkers both see the fields. If the method `remembers`, a remembered option
    shows `None` as its default, because leaving it out keeps the earlier value.
    """

    def decorate(method: Callable[[Owner, Group], R]) -> Callable[Concatenate[Owner, P], R]:
        own = inspect.signature(method)
        arguments = [_shown(p, remembers) for p in inspect.signature(kind).parameters.values()]
        signature = own.replace(parameters=[own.parameters["self"], *arguments])

        @wraps(method)
        def call(self: Owner, /, *values: P.args, **named: P.kwargs) -> R:
            try:
                signature.bind(self, *values, **named)
            except TypeError as error:
                raise TypeError(f"{method.__qualname__}() {error}") from None
            return method(self, kind(*values, **named))

        call.__signature__ = signature  # type: ignore[attr-defined]
        call.__annotations__ = {argument.name: argument.annotation for argument in arguments}
        call.__annotations__["return"] = own.return_annotation
        described = (f"{option.name}: {option.help}" for option in declared(kind))
        call.__doc__ = "\n".join([inspect.getdoc(method) or "", "", *described]).strip()
        return call

    return decorate


def _shown(parameter: inspect.Parameter, remembers: bool) -> inspect.Parameter:
    """The parameter with its option's default and type in place of the option itself."""
    if not isinstance(option := parameter.default, Option):
        return parameter
    default = None if option.remembered and remembers else option.default
    accepted = value_type(option, parameter.annotation)
    if isinstance(option, PathOption):
        accepted = Location
    elif isinstance(option, PairsOption):
        accepted = str | Sequence[str] | Mapping[str, str]
    elif isinstance(option, ListOption):
        accepted = str | Sequence[str]
    if option.required:
        return parameter.replace(default=parameter.empty, annotation=accepted)
    return parameter.replace(
        default=default, annotation=accepted | None if default is None else accepted
    )
