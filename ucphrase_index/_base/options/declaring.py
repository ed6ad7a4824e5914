"""How an option is declared, once, for the Python API, the command line and the stored settings.

An option is a field of a dataclass. The modules beside this one have the declarations.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Generic, Self, TypeVar, cast, get_args, overload

from ucphrase_index._base.errors import UsageError

T = TypeVar("T")
Location = str | os.PathLike[str]


@dataclass(eq=False)
class Option(Generic[T]):
    """Declares one option: its default, its help and its allowed values.

    On an instance of an options class, it reads as the value given, or as `default` for `None`.
    """

    default: Any
    help: str
    remembered: bool = False  # An index keeps it, so that later runs can leave it out.
    hashed: bool = False  # It changes results, so changing it makes every document stale.
    choices: Sequence[str] = ()
    least: float | None = None
    most: float | None = None
    above: float | None = None
    required: bool = False
    # The rest is for the command line.
    flag: str | None = None  # Only if it does not follow from the name.
    metavar: str | None = None
    panel: str | None = None  # The heading that `--help` lists it under.
    from_environment: bool = False  # As UCPHRASE_ and its name.
    positional: bool = False

    def __set_name__(self, _owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, group: None, _owner: type) -> Self: ...
    @overload
    def __get__(self, group: object, _owner: type) -> T: ...
    def __get__(self, group: object, _owner: type) -> Self | T:
        if group is None:
            return self
        value = vars(group)[self.name]
        return self._read(self.default if value is None else value)

    def _read(self, value: Any) -> T:
        return cast("T", value)

    def __set__(self, group: object, value: T | None) -> None:
        # A dataclass passes the field's default, which is this object, for what was left out.
        vars(group)[self.name] = None if value is self or value is None else self._checked(value)
        if self.required and vars(group)[self.name] is None:
            raise TypeError(f"missing the required argument {self.name!r}")

    def _checked(self, value: Any) -> Any:
        if self.choices and value not in self.choices:
            problem = f"one of {', '.join(self.choices)}; not '{value}'"
        elif self.most is not None and not (self.least or 0) <= value <= self.most:
            problem = f"from {self.least or 0} to {self.most}"
        elif self.least is not None and value < self.least:
            problem = f"{self.least} or more"
        elif self.above is not None and value <= self.above:
            problem = f"above {self.above}"
        else:
            return value
        raise UsageError(f"`{self.name}` must be {problem}.")


class PathOption(Option[T]):
    """Takes a `Path` too, and reads as a string."""

    def __set__(self, group: object, value: Location | T | None) -> None:
        super().__set__(group, os.fspath(value) if isinstance(value, os.PathLike) else value)  # type: ignore[arg-type]


class ListOption(Option[tuple[str, ...]]):
    """Takes one string or several. Its flag may be repeated."""

    def __set__(self, group: object, value: str | Sequence[str] | None) -> None:
        super().__set__(group, None if value is self or value is None else as_tuple(value))  # type: ignore[comparison-overlap]

    def _read(self, value: Any) -> tuple[str, ...]:
        return as_tuple(value or ())


class PairsOption(ListOption):
    """Takes a mapping too, and reads it as `name=value` strings."""

    def __set__(self, group: object, value: str | Sequence[str] | Mapping[str, str] | None) -> None:
        if isinstance(value, Mapping):
            value = [f"{name}={item}" for name, item in value.items()]
        super().__set__(group, value)


def as_tuple(value: str | Sequence[str]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


def declared(group: Any) -> list[Option[Any]]:
    """The options of a dataclass, or of an instance of one."""
    return [field.default for field in fields(group) if isinstance(field.default, Option)]


def given(*groups: Any) -> dict[str, Any]:
    """The values in `groups` that were not left to their defaults, as keyword arguments."""
    values = {o.name: vars(group)[o.name] for group in groups for o in declared(group)}
    return {name: value for name, value in values.items() if value is not None}


def part_of(group: Any, kind: type[T], **changes: Any) -> T:
    """A `kind`, made of those options of `group` that it declares too."""
    names = {option.name for option in declared(kind)}
    return kind(**{k: v for k, v in given(group).items() if k in names} | changes)


def value_type(option: Option[Any], annotation: Any) -> Any:
    """The type that an option reads as, given the annotation of its field."""
    return list[str] if isinstance(option, ListOption) else get_args(annotation)[0]
