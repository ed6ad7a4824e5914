"""Rewrites ucphrase_index/__init__.pyi, which editors read: python -m scripts.api_stub.

The API's arguments are declared once, as options, and added to its functions at import. An editor
runs no code, so the stub spells out each signature with its docstring.
"""

import inspect
import re
import subprocess
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ucphrase_index

STUB = Path(__file__).parents[1] / "ucphrase_index/__init__.pyi"
_HEADER = """\
# Written by `python -m scripts.api_stub`. The code is in `_api/`.
# ruff: noqa: I001, UP043

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, Self
"""
_PUBLIC_METHOD = re.compile("[a-z].*|__init__|__enter__|__exit__")
_MODULE_PREFIX = re.compile(r"\b(?:collections\.abc|typing|os|pathlib|ucphrase_index[\w.]*)\.")


def stub() -> str:
    imports, definitions = [], []
    for name in ucphrase_index.__all__:
        value = getattr(ucphrase_index, name)
        if "._api." not in value.__module__:
            imports.append(f"from {value.__module__} import {name}")
        else:
            definitions.append(_class(value) if inspect.isclass(value) else _function(value))
    exports = ["__version__: str", f"__all__ = {ucphrase_index.__all__}"]
    return "\n".join([_HEADER, *sorted(imports), "", *exports, "", *definitions])


def _class(value: type) -> str:
    methods = [
        _function(method)
        for name, method in inspect.getmembers(value, inspect.isfunction)
        if _PUBLIC_METHOD.fullmatch(name)
    ]
    body = "\n".join([_docstring(value), *methods])
    return f"class {value.__name__}:\n{textwrap.indent(body, '    ')}"


def _function(function: Callable[..., Any]) -> str:
    signature = _MODULE_PREFIX.sub("", str(inspect.signature(function)))
    body = _docstring(function) if function.__doc__ else "..."
    return f"def {function.__name__}{signature}:\n{textwrap.indent(body, '    ')}"


def _docstring(value: Any) -> str:
    text = inspect.getdoc(value) or ""
    return f'"""{text}\n"""' if "\n" in text else f'"""{text}"""'


if __name__ == "__main__":
    STUB.write_text(stub())
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", STUB], check=True)
