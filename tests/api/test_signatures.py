"""Editors and `help()` show every public name, with its arguments and what they mean."""

import ast
import inspect
import re

import pytest

import ucphrase_index
from scripts.api_stub import STUB, stub
from ucphrase_index import frontend


def functions():
    for name in ucphrase_index.__all__:
        value = getattr(ucphrase_index, name)
        if inspect.isfunction(value):
            yield value
        elif inspect.isclass(value):
            for method, function in inspect.getmembers(value, inspect.isfunction):
                if method[0] != "_" or (method == "__init__" and name in ("Index", "Tagger")):
                    yield function


def test_the_stub_is_current():
    written, expected = (ast.dump(ast.parse(text)) for text in (STUB.read_text(), stub()))
    assert written == expected, "run: python -m scripts.api_stub"


@pytest.mark.parametrize("module", [ucphrase_index, frontend])
def test_every_exported_class_and_function_has_a_docstring(module):
    for name in module.__all__:
        if callable(value := getattr(module, name)):
            # A dataclass that has no docstring is given its signature as one.
            assert value.__doc__ and not value.__doc__.startswith(f"{name}("), name


@pytest.mark.parametrize("function", [*functions()], ids=lambda function: function.__qualname__)
def test_every_argument_is_named_and_described(function):
    assert function.__doc__
    for name, parameter in inspect.signature(function).parameters.items():
        assert parameter.kind is not parameter.VAR_KEYWORD
        assert name == "self" or re.search(rf"`{name}`|\n +{name}: \S", function.__doc__), name
