"""Respells a message for the command line.

The library's messages are written for Python callers, with code between backticks:

    `top_k`                                  --top-k
    `device="cpu"`                           --device cpu
    `check=False`                            --no-check
    `enrich(like=OLD)`                       `enrich --like OLD`
    `Index("papers").enrich(fields=FIELD)`   `ucphrase-index enrich papers --field FIELD`
"""

import re
import shlex

from ucphrase_index._base.options import (
    connecting,
    enriching,
    evaluating,
    integrating,
    reading,
    training,
)
from ucphrase_index._base.options.declaring import declared

_GROUPS = (
    *(connecting.StoreOptions, enriching.EnrichOptions, enriching.Schedule),
    *(evaluating.ScoringOptions, evaluating.SampleOptions, integrating.DashboardOptions),
    *(integrating.PipelineOptions, integrating.ServeOptions, integrating.ExploreOptions),
    *(reading.LoadOptions, reading.SearchOptions, reading.TrendOptions, reading.ListingOptions),
    *(
        evaluating.JudgementOptions,
        reading.TagOptions,
        training.TrainOptions,
        training.TypeTrainOptions,
    ),
)
# A user's own text may hold backticks too, so only these names are respelt.
_ARGUMENTS = {option.name for group in _GROUPS for option in declared(group)}
_ARGUMENTS |= {"aux", "base_uri", "filter", "plurals", "ray", "service", "watch"}
_COMMANDS = ("load", "train", "train_types", "enrich", "upgrade", "clean")
_MODES = {"watch()": "enrich --watch", "preview_upgrade()": "upgrade --dry-run"}
_FLAGS = {"fields": "--field", "phrases": "--phrase", "mentions": "--mention", "areas": "--area"}
# Other users of a machine can read a command line, so secrets are better kept out of it.
_SECRETS = {name: f"UCPHRASE_{name.upper()}" for name in ("api_key", "password", "token")}
_ARGUMENT = r'([a-z_]+)(?:=("[^"]*"|[^,)`]+))?'
_COMMAND_ON_INDEX = re.compile(
    r"(?:(?<=`)|(?<=run: ))ucphrase-index "
    r"(?:load|train|enrich|upgrade|clean|pipeline|explore|trends) [^`\n]+"
)
_CALL = r'(?:Index\("([^"]*)"\)\.)?([a-z_]+)\(([^`]*)\)'


def flag_for(name: str) -> str:
    """The command line's flag for the argument `name`, as --top-k is for top_k."""
    return _FLAGS.get(name) or f"--{name.replace('_', '-')}"


def for_command_line(message: str) -> str:
    """`message` with flags in place of arguments, and commands in place of calls."""
    return re.sub(r"`([^`]+)`(?!')", _respelt, message)


def on_store(message: str, store: connecting.StoreOptions) -> str:
    """A command line's `message`, in which each command on an index also names the `store`.

    Credentials are left out, also those in the address.
    """
    flags = ["--db", store.db]
    if store.is_cluster:
        address = re.sub(r"(?:(?<=//)|^)[^/]*@", "", store.url or "")
        flags = ["--url", address] if store.url else ["--cloud-id", store.cloud_id or ""]
        flags += ["--ca-file", store.ca_file] if store.ca_file else []

    def completed(command: re.Match[str]) -> str:
        is_named = re.search(r" --(?:db|url|cloud-id) ", command[0])
        return command[0] if is_named else f"{command[0]} {shlex.join(flags)}"

    return _COMMAND_ON_INDEX.sub(completed, message)


def _respelt(quoted: re.Match[str]) -> str:
    if quoted[1] in _MODES:
        return f"`{_MODES[quoted[1]]}`"
    if (argument := re.fullmatch(_ARGUMENT, quoted[1])) and argument[1] in _ARGUMENTS:
        return _SECRETS.get(quoted[1]) or _flag(argument)
    if (call := re.fullmatch(_CALL, quoted[1])) and call[2] in _COMMANDS:
        index, command = call[1], call[2].replace("_", "-")
        words = [command] if index is None else ["ucphrase-index", command, shlex.quote(index)]
        words += re.findall("^[A-Z]+$", call[3])  # A placeholder for a file has no flag.
        return f"`{' '.join([*words, *map(_flag, re.finditer(_ARGUMENT, call[3]))])}`"
    return quoted[0]


def _flag(argument: re.Match[str]) -> str:
    name, value = argument.groups()
    if value in (None, "True", "..."):
        return flag_for(name)
    if value == "False":
        return f"--no-{flag_for(name)[2:]}"
    is_string = value.startswith('"')
    return f"{flag_for(name)} {shlex.quote(value[1:-1]) if is_string else value}"


def plural(count: int, one: str, many: str = "") -> str:
    """The count and its words, as in "1 document was" and "2,000 documents were"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def run_enrich(index: str, arguments: str = "") -> str:
    """The sentence that tells a user to enrich an index."""
    return f'Run `Index("{index}").enrich({arguments})`.'
