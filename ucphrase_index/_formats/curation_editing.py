"""Adds and removes a curation file's rules. The rest of it stays as it is, comments included."""

import csv
import io
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from ucphrase_index._base.errors import InputError, reason
from ucphrase_index._base.locks import lock_for
from ucphrase_index._formats.curation import Rule, is_yaml, read_curation, read_rules
from ucphrase_index._formats.curation_removal import row_of, without_row, without_yaml_rule
from ucphrase_index._formats.decoding import lines_of, open_text
from ucphrase_index._formats.delimited import normalise_name

_COLUMNS = ("action", "phrase", "to")


def check_editable(path: str) -> None:
    if not is_yaml(path) and not path.lower().endswith((".csv", ".tsv")):
        raise InputError(f"Rules can be edited only in YAML or CSV, and {path} is neither.")
    if not Path(path).parent.is_dir():
        raise InputError(f"There is no folder {Path(path).parent} for the curation file. Make it.")


@contextmanager
def editing(path: str) -> Iterator[None]:
    """Lock the file at `path` against other threads and processes, waiting if one has it."""
    try:
        with lock_for(path):
            yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {reason(error)}. Check its permissions.") from None


def change_rules(
    path: str,
    readings: Callable[[str], Sequence[str]],
    added: Rule | None = None,
    removed: Sequence[Rule] = (),
) -> None:
    """Remove some rules from the file at `path` and add one, creating the file if need be.

    The file is replaced only after the new text is read back with the right rules and no conflict.
    """
    before, gone, text = saved_rules(path), {rule[:3] for rule in removed}, ""
    if os.path.isfile(path):
        with open_text(path) as file:
            text = file.read()
    expected = [rule[:3] for rule in before if rule[:3] not in gone]
    # An edited row keeps its other cells, such as a note.
    old = next((rule for rule in before if rule[:3] in gone and not is_yaml(path)), None)
    cells = row_of(text, old)[0] if old else []
    # The last is removed first, so that the line numbers of the others stay right.
    for rule in reversed([rule for rule in before if rule[:3] in gone]):
        text = (without_yaml_rule if is_yaml(path) else without_row)(text, rule)
    if added and added[:3] not in expected:
        text = _add_to_yaml(text, added) if is_yaml(path) else _add_to_table(text, added, cells)
        expected.append(added[:3])
    if expected == [rule[:3] for rule in before]:
        return

    def check(draft: str) -> None:
        if sorted(rule[:3] for rule in saved_rules(draft)) != sorted(expected):
            raise InputError(f"{path} is laid out in a way that cannot be edited. Do it by hand.")
        read_curation(draft, readings)

    # A CSV file gets a byte-order mark, because without one Excel does not read it as UTF-8.
    replace_file(path, text.encode("utf-8" if is_yaml(path) else "utf-8-sig"), check)


def saved_rules(path: str) -> list[Rule]:
    """The rules of a file that may be empty, or may not exist yet."""
    return read_rules(path) if os.path.isfile(path) and os.path.getsize(path) else []


def replace_file(path: str, content: bytes, check: Callable[[str], None] | None = None) -> None:
    """Replace a file atomically, so that no reader sees half of it. Call this inside `editing`.

    `check` gets the path of the new file before the rename, and may raise to keep the old one.
    """
    real = Path(path).resolve()
    try:
        if real.exists() and not os.access(real, os.W_OK):
            raise PermissionError(13, "it is read-only")
        with tempfile.TemporaryDirectory(prefix=".curating-", dir=real.parent) as folder:
            (draft := Path(folder, Path(path).name)).write_bytes(content)
            if check:
                check(str(draft))
            if real.exists():
                shutil.copymode(real, draft)
            draft.replace(real)
    except InputError as error:
        raise InputError(str(error).replace(str(draft), path)) from None


def _add_to_table(text: str, rule: Rule, others: Sequence[str]) -> str:
    """Append a row for `rule`. Its other columns get the cells in those places of `others`."""
    text = text if text.strip() else ",".join(_COLUMNS) + "\n"
    header = next((line for line in lines_of(text) if "action" in line.lower()), "")
    delimiter = max(",;\t|", key=header.count)
    values = dict(zip(_COLUMNS, rule, strict=False))
    cells = [
        values.get(normalise_name(name), "".join(others[place : place + 1]))
        for place, name in enumerate(next(csv.reader([header], delimiter=delimiter)))
    ]
    # A leading space stops a spreadsheet from running a cell as a formula. `read_rules` strips it.
    cells = [f" {cell}" if re.match(r"[=+\-@]", cell) else cell for cell in cells]
    csv.writer(
        row := io.StringIO(), delimiter=delimiter, lineterminator=_line_ending(text)
    ).writerow(cells)
    return _with_final_newline(text) + row.getvalue()


def _add_to_yaml(text: str, rule: Rule) -> str:
    """Insert `rule` into the YAML `text`, in the style of the entries that are already there."""
    ending = _line_ending(text)
    root: Any = yaml.compose(text, yaml.SafeLoader)
    entry = _quoted(rule.phrase) + (f": {_quoted(rule.to)}" if rule.to else "")
    pairs = root.value if root and root.id == "mapping" else []
    node = next((value for name, value in pairs if str(name.value).lower() == rule.action), None)
    if node is None and root and getattr(root, "flow_style", False):
        whole = f"{{{entry}}}" if rule.to else f"[{entry}]"
        return _add_in_brackets(text, root, f"{rule.action}: {whole}")
    if node is None:
        start = (
            "- "
            if root and root.id == "sequence"
            else " " * (root.start_mark.column if root else 0)
        )
        lines = (
            f"{start}{rule.action}:",
            f"{' ' * len(start)}  {'' if rule.to else '- '}{entry}",
            "",
        )
        return _with_final_newline(text) + ending.join(lines)
    start, end = node.start_mark.index, node.end_mark.index
    if node.id == "scalar" and node.value:
        return f"{text[:start]}[{text[start:end]}, {entry}]{text[end:]}"
    if node.id == "scalar":
        return _insert_after_line(text, start, f"  {'' if rule.to else '- '}{entry}")
    if node.flow_style:
        return _add_in_brackets(text, node, entry)
    last = node
    while last.id != "scalar" and not last.flow_style:
        last = last.value[-1][1] if last.id == "mapping" else last.value[-1]
    line = " " * node.start_mark.column + "- " * (node.id == "sequence") + entry
    return _insert_after_line(text, last.end_mark.index - 1, line)


def _add_in_brackets(text: str, node: Any, entry: str) -> str:
    """Add `entry` to a `[...]` or `{...}` node, after its last item and before any comment."""
    if not node.value:
        place = node.start_mark.index + 1
        return text[:place] + entry + text[place:]
    last = node.value[-1][1] if node.id == "mapping" else node.value[-1]
    return f"{text[: last.end_mark.index]}, {entry}{text[last.end_mark.index :]}"


def _insert_after_line(text: str, position: int, line: str) -> str:
    """Insert `line` after the line of `text` that holds the offset `position`."""
    end = re.compile(r"[^\r\n]*").match(text, position).end()  # type: ignore[union-attr]
    return text[:end] + _line_ending(text) + line + text[end:]


def _quoted(text: str) -> str:
    """Return `text` as a YAML string, in quotes only if it needs them."""
    is_plain = re.fullmatch(r"[^\W\d_][\w .'-]*", text) and yaml.safe_load(text) == text
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def _line_ending(text: str) -> str:
    return match[0] if (match := re.search(r"\r\n?|\n", text)) else "\n"


def _with_final_newline(text: str) -> str:
    return text + _line_ending(text) * (text[-1:] not in "\r\n")
