"""--help is quick, and can be read."""

import re
import shlex
import subprocess
import sys

import pytest
import typer.main
from typer.testing import CliRunner

from ucphrase_index.cli import _application

COMMANDS = typer.main.get_command(_application()).commands


def help_of(*words):
    return CliRunner().invoke(_application(), [*words, "--help"]).output


def test_enrich_starts_with_examples_and_a_few_common_options():
    text = help_of("enrich")
    assert re.findall(r"^(\w.*):$", text, re.MULTILINE)[:3] == [
        "Examples",
        "Arguments",
        "Common options",
    ]
    common = text.partition("Common options:\n")[2].partition("\n\n")[0]
    flags = re.findall(r"^  (--\S+)", common, re.MULTILINE)
    assert flags[0] == "--field" and len(flags) <= 7


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_listed_once_with_a_metavar_of_one_style(name):
    text = help_of(name)
    assert not re.search(r"<\w+>", text)
    for option in COMMANDS[name].params:
        if option.param_type_name == "option":
            assert len(re.findall(rf"^  {option.opts[0]}\s", text, re.MULTILINE)) == 1
            assert option.is_flag or re.fullmatch(r"[A-Z/=\[\]]+|[a-z0-9|-]+", option.metavar)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_parse(name):
    command = COMMANDS[name]
    for example in command.examples:
        words = shlex.split(example.partition(" > ")[0])
        command.make_context(name, words)


def test_no_command_summary_is_cut_short():
    assert "..." not in help_of().partition("Commands:")[2]


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "ucphrase_index", "enrich", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not {"numpy", "torch", "elastic_transport"} & set(imported.split())
