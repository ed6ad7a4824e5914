"""Lays out a command's --help: examples, the common options, and then the rest by heading."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from typer.core import TyperCommand

_COMMON, _OTHER = "Common options", "Other options"


class GroupedCommand(TyperCommand):
    """`common` has the flags that most people need, in the order in which to list them."""

    def __init__(self, *args: Any, examples: Sequence[str], common: Sequence[str], **kwargs: Any):
        super().__init__(*args, **kwargs)
        self.examples, self.common = examples, common

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [p.metavar or "" for p in self.params if p.param_type_name == "argument"]
        return [*arguments, "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        if self.examples:
            with formatter.section("Examples" if self.examples[1:] else "Example"):
                for example in self.examples:
                    formatter.write(f"  ucphrase-index {self.name} {example}\n")
        for heading, rows in self._sections(ctx).items():
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)

    def _sections(self, ctx: Any) -> dict[str, list[tuple[str, str]]]:
        parameters: dict[str, Any] = {p.opts[0]: p for p in self.get_params(ctx)}
        sections: dict[str, list[tuple[str, str]]] = defaultdict(list)
        sections.update({"Arguments": [], _COMMON: [], "Options": []})
        for flag in self.common:
            sections[_COMMON].append(parameters.pop(flag).get_help_record(ctx))
        for parameter in parameters.values():
            if parameter.param_type_name == "argument":
                sections["Arguments"].append((parameter.metavar, parameter.help))
            else:
                heading = parameter.rich_help_panel or (_OTHER if self.common else "Options")
                sections[heading].append(parameter.get_help_record(ctx))
        sections[_OTHER] = sections.pop(_OTHER, [])  # Inserting it again moves it to the end.
        return sections
