"""Reads a curation file, in YAML or CSV."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from ucphrase_index._analysis.boilerplate import segments, wording_of
from ucphrase_index._analysis.folding import fold
from ucphrase_index._analysis.segmenting import closed
from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.decoding import open_text
from ucphrase_index._formats.records import read_records
from ucphrase_index._phrases.curation import Curation

# The highest `version` of a YAML curation file that can be read.
FORMAT_VERSION = 3
# These actions name one phrase, and apply to every spelling that has the phrase's key.
_PHRASE_ACTIONS = ("block", "hide", "keep", "merge", "relabel")
_ACTIONS = (*_PHRASE_ACTIONS, "block-pattern", "boilerplate", "not-boilerplate")
# An area's key lists several topics, or is numbered. No phrase's key has a comma and a space.
AREA_KEY = re.compile(r", |^area \d+$", re.IGNORECASE)
# A last word that ends in "s", as in the pattern "* results".
_FINAL_PLURAL = re.compile(r"\b([^\W\d]+s)\*?$")
# The longest phrase that a rule may name.
_MAX_PHRASE_CHARACTERS = 200
# The longest text that a boilerplate rule may name.
_MAX_BOILERPLATE_CHARACTERS = 5000


class Rule(NamedTuple):
    """One rule of a curation file. `to` is the target of a merge or the new label, or else ""."""

    action: str
    phrase: str
    to: str
    location: str


def is_yaml(path: str) -> bool:
    return path.lower().endswith((".yaml", ".yml"))


def read_rules(path: str) -> list[Rule]:
    """Read the rules of a YAML or CSV file, without checking their actions or conflicts."""
    return list(_from_yaml(path) if is_yaml(path) else _from_table(path))


def read_curation(path: str, readings: Callable[[str], Sequence[str]]) -> Curation:
    return curation_of(read_rules(path), readings)


def curation_of(rules: Sequence[Rule], readings: Callable[[str], Sequence[str]]) -> Curation:
    """Check `rules` and compile them. Conflicting rules raise `InputError`.

    `readings` returns the keys that a phrase may stand for, the likeliest first.
    """

    def key_of(phrase: str) -> str:
        return phrase.lower() if AREA_KEY.search(phrase) else readings(phrase)[0]

    chosen: dict[str, dict[str, Rule]] = {action: {} for action in _PHRASE_ACTIONS}
    for rule in rules:
        _check(rule, key_of)
    for rule in (rule for rule in rules if rule.action in _PHRASE_ACTIONS):
        earlier = chosen[rule.action].setdefault(key_of(rule.phrase), rule)
        if key_of(earlier.to) != key_of(rule.to):
            raise InputError(
                f"{rule.location}: '{rule.phrase}' already goes to '{earlier.to}'. Keep one rule."
            )
    for key, rule in chosen["block"].items():
        if key in chosen["keep"] or (
            key in chosen["merge"] and key_of(chosen["merge"][key].to) != key
        ):
            raise InputError(
                f"{rule.location}: '{rule.phrase}' is blocked, and also kept or merged. "
                "Keep one rule."
            )
    steps = {key: rule for key, rule in chosen["merge"].items() if key_of(rule.to) != key}
    merge, area_merge, labels = dict[str, str](), dict[str, str](), dict[str, str]()
    for key, rule in steps.items():
        for _ in steps:
            rule = steps.get(key_of(rule.to), rule)
        if key_of(rule.to) in steps:
            raise InputError(
                f"{rule.location}: the merges of '{rule.phrase}' go in a circle. Remove one."
            )
        (area_merge if AREA_KEY.search(key) else merge)[key] = key_of(rule.to)
        if not AREA_KEY.search(rule.to):
            labels[key_of(rule.to)] = rule.to
    targets = merge | area_merge
    labels |= {targets.get(key, key): rule.to for key, rule in chosen["relabel"].items()}

    # A rule for "windows" also applies to the name "Windows", which has a different key, unless
    # another rule names that key.
    blocked, hidden = set(chosen["block"]), {targets.get(key, key) for key in chosen["hide"]}
    hidden |= set(filter(AREA_KEY.search, blocked))
    keys_with_rules = {key for by_key in chosen.values() for key in by_key}
    keys_with_rules |= set(merge.values())
    for action in ("block", "hide", "merge", "relabel"):
        for key, rule in chosen[action].items():
            for name in (
                set(() if AREA_KEY.search(key) else readings(rule.phrase)) - keys_with_rules
            ):
                if action in ("block", "hide"):
                    (blocked if action == "block" else hidden).add(name)
                elif key in merge:
                    merge[name] = merge[key]
                elif action == "relabel":
                    labels[name] = rule.to

    def phrases_with(action: str) -> list[str]:
        return [rule.phrase for rule in rules if rule.action == action]

    return Curation(
        frozenset(blocked),
        frozenset(chosen["keep"]),
        merge,
        {closed(key): label for key, label in labels.items()},
        frozenset(
            pattern for text in phrases_with("block-pattern") for pattern in _patterns(text, key_of)
        ),
        frozenset(part.wording for text in phrases_with("boilerplate") for part in segments(text)),
        frozenset(map(wording_of, phrases_with("not-boilerplate"))),
        frozenset(hidden),
        area_merge,
    )


def _patterns(text: str, key_of: Callable[[str], str]) -> Iterator[str]:
    """Yield a block pattern in folded case, and its singular too if it ends in a plural.

    Patterns are matched against keys, and a key's last word is singular.
    """
    yield (pattern := " ".join(map(fold, text.split())))
    if plural := _FINAL_PLURAL.search(pattern):
        yield pattern[: plural.start()] + key_of(plural[1])


def _check(rule: Rule, key_of: Callable[[str], str]) -> None:
    if rule.action not in _ACTIONS:
        raise InputError(
            f"{rule.location}: the action must be {', '.join(_ACTIONS)}; not '{rule.action}'."
        )
    longest = (
        _MAX_BOILERPLATE_CHARACTERS
        if rule.action.endswith("boilerplate")
        else _MAX_PHRASE_CHARACTERS
    )
    is_empty = not (wording_of if rule.action.endswith("boilerplate") else key_of)(rule.phrase)
    is_wildcard = rule.action == "not-boilerplate" and rule.phrase == "*"
    is_wildcard |= rule.action == "block-pattern" and bool(rule.phrase.strip("*"))
    if (is_empty and not is_wildcard) or max(len(rule.phrase), len(rule.to)) > longest:
        raise InputError(f"{rule.location}: give a phrase of 1 to {longest} characters.")
    if rule.action == "block-pattern" and rule.phrase.count("[") != rule.phrase.count("]"):
        raise InputError(f"{rule.location}: a set of characters needs both brackets, as in [0-9].")
    if rule.action in ("merge", "relabel") and not key_of(rule.to):
        raise InputError(
            f"{rule.location}: say what to {rule.action} '{rule.phrase}' to. docs/curation.md "
            "shows how."
        )


def _from_table(path: str) -> Iterator[Rule]:
    for record in read_records([path], ("action", "phrase", "to")):
        if "action" not in record.values:
            raise InputError(
                f"{path} needs the columns action, phrase and to, or a name that ends in .yaml."
            )
        action, phrase, to = (
            " ".join(str(record.values.get(name) or "").split())
            for name in ("action", "phrase", "to")
        )
        if action:  # In an exported vocabulary, the user fills in only some rows' actions.
            yield Rule(action.lower().replace("_", "-"), phrase, to, record.location)


def _from_yaml(path: str) -> Iterator[Rule]:
    import yaml

    def at(node: Any) -> str:
        return f"{path}, line {node.start_mark.line + 1}"

    def texts(node: Any) -> Iterator[tuple[str, str]]:
        for item in node.value if node.id == "sequence" else [node]:
            if item.id != "scalar":
                raise InputError(
                    f"{at(item)}: expected a phrase. Put quotes round one that holds a colon."
                )
            yield " ".join(item.value.split()), at(item)

    def pairs(node: Any) -> Iterator[tuple[Any, Any]]:
        for item in node.value if node.id == "sequence" else [node]:
            if item.id != "mapping":
                raise InputError(
                    f"{at(item)}: expected `name: value` lines. docs/curation.md shows how."
                )
            yield from item.value

    with open_text(path) as text:
        try:
            root = yaml.compose(text.read(), yaml.SafeLoader)
        except yaml.YAMLError as error:
            line = mark.line + 1 if (mark := getattr(error, "problem_mark", None)) else 1
            raise InputError(
                f"{path}, line {line}: not valid YAML. Indent with spaces, and put quotes round "
                "phrases that hold : # or *."
            ) from None
    for name, node in pairs(root) if root else ():
        action = str(name.value).strip().lower().replace("_", "-")
        if action == "version":
            if node.value not in map(str, range(1, FORMAT_VERSION + 1)):
                raise InputError(
                    f"{at(node)}: this release reads up to version {FORMAT_VERSION}. "
                    "Upgrade ucphrase-index."
                )
        elif action not in _ACTIONS:
            yield Rule(action, "", "", at(name))
        elif node.id == "scalar" and not node.value:
            continue
        elif node.id == "scalar" and not node.style and "," in node.value:
            raise InputError(f"{at(node)}: put a list in brackets, as in {action}: [one, two].")
        elif action not in ("merge", "relabel"):
            yield from (Rule(action, phrase, "", location) for phrase, location in texts(node))
        else:
            for left, right in pairs(node):
                # An entry is `phrase: target`, or `target: [phrase, phrase]` to merge several.
                phrases, to = (right, left) if right.id == "sequence" else (left, right)
                for target, _ in texts(to):
                    yield from (
                        Rule(action, phrase, target, location)
                        for phrase, location in texts(phrases)
                    )
