"""Respells a message for the command line.

The library's messages are written for Python callers, with code between backticks:

    `top_k`                                  --top-k
    `device="cpu"`                           --device cpu
    `enrich(like=OLD)`                       `enrich --like OLD`
    `Index("papers").enrich(fields=FIELD)`   `ucphrase-index enrich papers --field FIELD`
"""

import re
import shlex

from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.declaring import declared
from ucphrase_index._base.options.enriching import EnrichOptions
from ucphrase_index._base.options.reading import LoadOptions, SearchOptions, TrendOptions
from ucphrase_index._base.options.training import TrainOptions, TypeTrainOptions

_GROUPS = (EnrichOptions, StoreOptions, LoadOptions, SearchOptions, TrendOptions)
# A user's own text may hold backticks too, so only these names are respelt.
_ARGUMENTS = {"aux"} | {
    option.name
    for group in (*_GROUPS, TrainOptions, TypeTrainOptions)
    for option in declared(group)
}
_COMMANDS = ("load", "train", "train_types", "enrich", "upgrade", "clean")
_FLAGS = {"fields": "--field", "phrases": "--phrase", "mentions": "--mention"}
# Other users of a machine can read a command line, so secrets are better kept out of it.
_SECRETS = {"api_key": "UCPHRASE_API_KEY", "password": "UCPHRASE_PASSWORD"}
_ARGUMENT = r'([a-z_]+)(?:=("[^"]*"|[^,)`]+))?'
_CALL = r'(?:Index\("([^"]*)"\)\.)?([a-z_]+)\(([^`]*)\)'


def flag_for(name: str) -> str:
    return _FLAGS.get(name) or f"--{name.replace('_', '-')}"


def for_command_line(message: str) -> str:
    """`message` with flags in place of arguments, and commands in place of calls."""
    return re.sub(r"`([^`]+)`(?!')", _respelt, message)


def _respelt(quoted: re.Match[str]) -> str:
    if (argument := re.fullmatch(_ARGUMENT, quoted[1])) and argument[1] in _ARGUMENTS:
        return _SECRETS.get(quoted[1]) or _flag(argument)
    if (call := re.fullmatch(_CALL, quoted[1])) and call[2] in _COMMANDS:
        index, command = call[1], call[2].replace("_", "-")
        words = [command] if index is None else ["ucphrase-index", command, shlex.quote(index)]
        return f"`{' '.join([*words, *map(_flag, re.finditer(_ARGUMENT, call[3]))])}`"
    return quoted[0]


def _flag(argument: re.Match[str]) -> str:
    name, value = argument.groups()
    if value in (None, "True", "..."):
        return flag_for(name)
    is_string = value.startswith('"')
    return f"{flag_for(name)} {shlex.quote(value[1:-1]) if is_string else value}"


def plural(count: int, one: str, many: str = "") -> str:
    """The count and its words, as in "1 document was" and "2,000 documents were"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def run_enrich(index: str, arguments: str = "") -> str:
    """The sentence that tells a user to enrich an index."""
    return f'Run `Index("{index}").enrich({arguments})`.'
