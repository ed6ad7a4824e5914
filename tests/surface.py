"""Lists all that a program can rely on, one fact a line. `python -m` of this module prints it."""

import dataclasses
import inspect
import re
import typing
from unittest.mock import Mock

import typer.main

import ucphrase_index
from ucphrase_index._web.explorer.app import make_app as make_explorer
from ucphrase_index._web.service.app import make_app as make_service
from ucphrase_index._web.service.protocol import CompletionRequest, TagRequest
from ucphrase_index.cli import _application


def surface():
    return sorted({*_names(), *_flags(), *_routes()})


def _names():
    for name in ucphrase_index.__all__:
        value = getattr(ucphrase_index, name)
        yield name
        if typing.is_typeddict(value):
            yield from (f"{name}[{key}]" for key in value.__annotations__)
        elif inspect.isclass(value) and issubclass(value, Exception):
            yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:-2])
        else:
            yield from _parameters(name, value)
        if inspect.isclass(value) and not dataclasses.is_dataclass(value):
            for method, function in inspect.getmembers(value, inspect.isfunction):
                if re.fullmatch("[a-z].*|__enter__|__exit__", method):
                    yield from _parameters(f"{name}.{method}", function)


def _parameters(name, function):
    parameters = inspect.signature(function).parameters.values()
    is_variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    required = [p.name for p in parameters if p.default is p.empty and p.kind not in is_variadic]
    yield f"{name}() requires {sorted(required)}"
    for position, parameter in enumerate(parameters):
        place = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {position}"
        yield f"{name}({parameter.replace(annotation=parameter.empty)}){place}"


def _flags():
    for name, command in typer.main.get_command(_application()).commands.items():
        yield f"{name} requires {[p.name for p in command.params if p.required]}"
        for position, parameter in enumerate(command.params):
            if parameter.param_type_name == "argument":
                yield f"{name} {parameter.metavar} at {position}"
                continue
            kind = "flag" if parameter.is_flag else "values" if parameter.multiple else "value"
            spellings = [
                *parameter.opts,
                *parameter.secondary_opts,
                *filter(None, [parameter.envvar]),
            ]
            yield from (f"{name} {spelling} {kind}" for spelling in spellings)


def _routes():
    apps = {
        "serve": make_service(Mock(), Mock(), Mock()),
        "explore": make_explorer(Mock(), "a", None, Mock()),
    }
    for name, app in apps.items():
        for route in app.routes:
            yield from (f"{name} {method} {route.path}" for method in route.methods)
    for request in (TagRequest, CompletionRequest):
        yield from (f"serve {request.__name__}.{field}" for field in request.model_fields)


if __name__ == "__main__":
    print("\n".join(surface()))
