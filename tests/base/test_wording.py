"""Python callers are told of arguments, and the command line's users of flags."""

import ast
import re

import pytest
import typer.main

from tests.support import ROOT, corpus, run
from ucphrase_index import Index, Tagger, UCPhraseError
from ucphrase_index._base.wording import for_command_line
from ucphrase_index.cli import _application

# Modules that may hold flags, such as the service, whose HTTP answers are for its operator.
COMMANDS_ONLY = re.compile(r"_web/service/|_base/(options|wording)|launching|_ingest/pipelines")


def messages():
    for path in (*ROOT.glob("ucphrase_index/**/*.py"), *ROOT.glob("cli/*.py")):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.Constant) and node not in docstrings:
                yield path.relative_to(ROOT).as_posix(), str(node.value)


@pytest.mark.parametrize(
    ("python", "command_line"),
    [
        ("Give `top_k` or `fields`.", "Give --top-k or --field."),
        ('Use `device="cpu"`, or `dest=INDEX`.', "Use --device cpu, or --dest INDEX."),
        ('Try `scope="NOT a"` or `scope=""`.', "Try --scope 'NOT a' or --scope ''."),
        (
            "Run `enrich(like=...)`, `clean` or `train_types()`.",
            "Run `enrich --like`, `clean` or `train-types`.",
        ),
        (
            'Run `Index("logs-*").enrich(fields=A, date_field=B)`.',
            "Run `ucphrase-index enrich 'logs-*' --field A --date-field B`.",
        ),
        ("Try `check=False` or `watch()`.", "Try --no-check or `enrich --watch`."),
        ("They have: `body`, `f(x)`, '`top_k`'.", "They have: `body`, `f(x)`, '`top_k`'."),
        ("Check `api_key`, and see `ray status`.", "Check UCPHRASE_API_KEY, and see `ray status`."),
    ],
)
def test_arguments_are_respelt_as_flags(python, command_line):
    assert for_command_line(python) == command_line
    assert for_command_line(command_line) == command_line


def test_every_argument_that_a_message_names_has_a_flag():
    commands = typer.main.get_command(_application()).commands.values()
    flags = {
        flag
        for command in commands
        for option in command.params
        for flag in (*option.opts, *option.secondary_opts)
    }
    named = {
        flag
        for path, text in messages()
        if not path.endswith("protocol.py")  # Its descriptions name the fields of a request.
        for quoted in re.findall(r"`[^`]+`", text)
        for flag in re.findall(r"--[a-z-]+", for_command_line(quoted))
    }
    assert len(named) > 25
    assert named <= flags


def test_every_name_that_a_message_quotes_is_respelt_or_is_a_command():
    commands = typer.main.get_command(_application()).commands
    left = {
        name
        for path, text in messages()
        # A piece of an f-string may begin or end between two backticks.
        if not path.endswith("protocol.py") and not text.count("`") % 2
        for name in re.findall(r"`([a-z_]+)[`=]", for_command_line(text))
    }
    assert left - set(commands) == {"client"}


def test_no_message_that_python_callers_can_get_names_a_flag():
    named = {
        flag
        for path, text in messages()
        if path.startswith("ucphrase_index/") and not COMMANDS_ONLY.search(path)
        for flag in re.findall(r"(?<![\w-])--[a-z][a-z-]+", text)
    }
    assert not named


def test_one_fault_is_worded_for_each_caller(embedded):
    embedded.add(corpus(2))
    with pytest.raises(UCPhraseError, match=r"with `fields`\."):
        embedded.index.enrich()
    assert "with --field." in run("enrich", embedded.name, *embedded.flags, code=2).stderr
    for call in (embedded.index.vocab, Index("none").search, lambda: Tagger("none")):
        with pytest.raises(UCPhraseError) as refused:
            call()
        assert "--" not in str(refused.value)
