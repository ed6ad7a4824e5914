"""Reads `ucphrase.yaml`. It gives defaults, which the environment and the command line override."""

import difflib
from pathlib import Path
from typing import Any

import typer

from ucphrase_index import (
    UCPhraseError,
    UsageError,
)
from ucphrase_index.frontend import (
    open_text,
)

from .output import say

FORMAT = 1
_USUAL = ("ucphrase.yaml", "ucphrase.yml")


def apply_config(context: typer.Context, path: Path | None) -> Path | None:
    path = path or next((Path(name) for name in _USUAL if Path(name).exists()), None)
    if path:
        group: Any = context.find_root().command
        flags = {flag for c in group.commands.values() for p in c.params for flag in p.opts}
        commands = {name: _options(command, flags) for name, command in group.commands.items()}
        try:
            context.default_map = _defaults(path, commands, context.command.name or "")
        except UCPhraseError as error:
            say(f"Error: {error}")
            raise typer.Exit(2) from None
    return path


def _options(command: Any, taken: set[str]) -> dict[str, Any]:
    """An option that repeats may be written in the plural, unless that is another's flag."""
    options = {
        flag[2:]: option
        for option in command.params
        for flag in option.opts
        if flag.startswith("--")
    }
    return options | {
        f"{name}s": option
        for name, option in options.items()
        if option.multiple and f"--{name}s" not in taken
    }


def _defaults(path: Path, commands: dict[str, dict[str, Any]], running: str) -> dict[str, Any]:
    """Top-level keys apply to every command that has them; a section to its own command."""
    import yaml

    with open_text(str(path)) as text:
        try:
            root = yaml.compose(text.read(), yaml.SafeLoader)
        except yaml.YAMLError as error:
            # Not the error's own text, which quotes the line and so perhaps a password.
            mark = getattr(error, "problem_mark", None)
            raise UsageError(
                f"{path}, line {mark.line + 1 if mark else 1}: not valid YAML. Indent with spaces, "
                "and put single quotes round values that hold : # * or a backslash."
            ) from None
    every = {name: option for options in commands.values() for name, option in options.items()}
    shared: dict[str, Any] = {}
    for_command: dict[str, Any] = {}
    for name, node in _entries(path, root).items():
        if name == "version":
            if node.value != str(FORMAT):
                raise UsageError(
                    f"{_at(path, node)}: this release reads version {FORMAT}. "
                    "Upgrade ucphrase-index."
                )
        elif name in commands and (node.id == "mapping" or name not in every):
            section = {
                k: _value(path, k, v, commands[name]) for k, v in _entries(path, node).items()
            }
            for_command = section if name == running else for_command
        else:
            shared[name] = _value(path, name, node, every | commands[running])
    options = commands[running]
    values = shared | for_command
    return {options[k].name: v for k, v in values.items() if k in options and v is not None}


def _entries(path: Path, node: Any) -> dict[str, Any]:
    if node is None or node.tag.endswith(":null"):
        return {}
    if node.id != "mapping":
        raise UsageError(
            f"{_at(path, node)}: expected lines such as `url: https://localhost:9200`."
        )
    entries = {}
    for key, value in node.value:
        name = str(key.value).strip().lower().replace("_", "-").removeprefix("--")
        if name in entries:
            raise UsageError(
                f"{_at(path, key)}: '{name}' is given twice. Keep one, or make it a list."
            )
        entries[name] = value
    return entries


def _value(path: Path, name: str, node: Any, options: dict[str, Any]) -> Any:
    """As text, for the option to convert: `language: no` is Norwegian, and not false."""
    if name not in options:
        close = difflib.get_close_matches(name, options, 1)
        hint = f"Did you mean '{close[0]}'?" if close else "docs/commands.md lists them."
        raise UsageError(f"{_at(path, node)}: there is no option '{name}'. {hint}")
    if node.tag.endswith(":null"):
        return None
    items = node.value if node.id == "sequence" and options[name].multiple else [node]
    if any(item.id != "scalar" for item in items):
        form = (
            "a list of values, each as on the command line"
            if options[name].multiple
            else "one value. Put JSON in single quotes"
        )
        raise UsageError(f"{_at(path, node)}: '{name}' takes {form}.")
    return [item.value for item in items] if options[name].multiple else node.value


def _at(path: Path, node: Any) -> str:
    return f"{path}, line {node.start_mark.line + 1}"
