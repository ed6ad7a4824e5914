"""Rewrites the options in docs/commands.md: python -m scripts.command_reference."""

from pathlib import Path
from typing import Any

import typer.main

from ucphrase_index.cli import _application

MARK = "<!-- The rest is written by scripts/command_reference.py. -->\n"
_SHARED = ("Store", "Hardware")


def reference() -> str:
    group: Any = typer.main.get_command(_application())
    shared: dict[str, dict[str, str]] = {panel: {} for panel in _SHARED}
    parts = []
    for name, command in group.commands.items():
        arguments = [p.metavar for p in command.params if p.param_type_name == "argument"]
        rows, panels = [], {}
        for option in command.params:
            if option.param_type_name == "argument" or option.name == "config":
                continue
            if option.rich_help_panel in shared:
                shared[option.rich_help_panel][option.name] = _row(option)
                panels[
                    f"[{option.rich_help_panel.lower()}](#{option.rich_help_panel.lower()}-options)"
                ] = 1
            else:
                rows.append(_row(option))
        also = f" It takes the {' and '.join(panels)} options." if panels else ""
        if "device" in (names := {p.name for p in command.params}) and "workers" not in names:
            also += " It runs in one process, and so has no `--workers`."
        about = " ".join(command.help.split())
        parts.append(f"## {' '.join([name, *arguments])}\n\n{about}{also}\n\n{_table(rows)}")
    parts += [
        f"## {panel} options\n\n{_table(list(rows.values()))}" for panel, rows in shared.items()
    ]
    return "\n" + "\n".join(parts)


def _row(option: Any) -> str:
    flags = ", ".join(f"`{flag}`" for flag in (*option.opts, *option.secondary_opts))
    flags += "" if option.is_flag else " `{}`".format(option.metavar.replace("|", r"\|"))
    default = (
        ""
        if option.default is None or isinstance(option.default, bool)
        else f" Default: {option.default}."
    )
    return (
        f"| {flags} | {option.help}{default}{f' Or `{option.envvar}`.' if option.envvar else ''} "
        "|\n"
    )


def _table(rows: list[str]) -> str:
    return "| option | meaning |\n|---|---|\n" + "".join(rows)


if __name__ == "__main__":
    page = Path(__file__).parents[1] / "docs/commands.md"
    page.write_text(page.read_text().partition(MARK)[0] + MARK + reference())
