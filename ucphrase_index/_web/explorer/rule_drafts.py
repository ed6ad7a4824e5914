"""Turns what a librarian typed into a rule, refuses likely mistakes, and says what it will do."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel

from ucphrase_index._base.errors import UsageError
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._formats.curation import AREA_KEY, Rule, curation_of
from ucphrase_index._search.names import NameIndex
from ucphrase_index._web.explorer.query import SearchQuery

PHRASE_ACTIONS = ("hide", "block", "merge", "relabel", "keep")
AREA_ACTIONS = ("hide", "merge", "relabel")
# For each action, the saved rules about the same value that a new rule takes the place of.
_REPLACED = {
    "hide": ("block", "keep"),
    "block": ("hide", "keep", "merge"),
    "keep": ("hide", "block"),
    "merge": ("merge", "hide", "block"),
    "relabel": ("relabel",),
}


class RuleForm(BaseModel):
    """The fields of the form, as they were typed."""

    phrase: str = ""
    area: bool = False  # Whether `phrase` names an area.
    action: str = ""
    to: str = ""
    edits: str = ""  # The `rule_id` of the saved rule that this one replaces.


class Value(NamedTuple):
    """A phrase or an area, with the searches that find its documents."""

    key: str
    label: str
    in_facet: SearchQuery  # The documents that have it as a topic, or as an area.
    facet_count: int
    in_text: SearchQuery
    text_count: int


class Draft(NamedTuple):
    """A rule that is ready to save, and what it will change."""

    rule: Rule
    replaced: list[Rule]
    value: Value
    target: Value | None  # What it is merged into.
    after: int  # The documents that the target will have at least, or the kept topic at most.


def rule_id(rule: Rule) -> str:
    return "\t".join(rule[:3])


def value_of(collection: Collection, typed: str, is_area: bool) -> Value:
    key = collection.area_key(typed) if is_area else collection.keys([typed])[0]
    labels = collection.area_labels if is_area else collection.labels([key])
    in_facet = SearchQuery().with_filter("areas" if is_area else collection.facet(), key)
    in_text = in_facet if is_area else SearchQuery().with_filter("phrases", key)
    facet_count, text_count = (_count(collection, query) for query in (in_facet, in_text))
    label = labels.get(key, typed) if text_count else typed
    return Value(key, label, in_facet, facet_count, in_text, text_count)


def draft_of(
    collection: Collection, names: NameIndex, form: RuleForm, saved: Sequence[Rule]
) -> Draft:
    """Raises `UsageError` or `InputError` if the form should not become a rule."""
    phrase, to, action = " ".join(form.phrase.split()), " ".join(form.to.split()), form.action
    _check_fields(form, phrase, to)
    edited = [rule for rule in saved if rule_id(rule) == form.edits]
    # A merged phrase leads to its target in the index, so its own rule names it as it was written.
    is_same = bool(edited) and edited[0].phrase == phrase
    value = value_of(collection, phrase, form.area)
    name = phrase if is_same else _name_in_rule(collection, phrase, value.key)
    target = value_of(collection, to, form.area) if action == "merge" else None
    rule = Rule(action, name, _name_in_rule(collection, to, target.key) if target else to, "")
    key = _key_of(collection, name)
    replaced = [
        other
        for other in saved
        if other in edited
        or (other.action in _REPLACED[action] and _key_of(collection, other.phrase) == key)
    ]
    kept = [other for other in saved if other not in replaced]
    if target:
        _check_merge(collection, names, form, key, target, kept)
    _check_others(collection, form, rule, key, kept)
    curation_of([*kept, rule._replace(location="This rule")], collection.splitter.readings)
    return Draft(rule, replaced, value, target, _after(collection, action, value, target))


def _check_fields(form: RuleForm, phrase: str, to: str) -> None:
    if form.action not in (actions := AREA_ACTIONS if form.area else PHRASE_ACTIONS):
        raise UsageError(f"Choose one of {', '.join(actions)}.")
    if not phrase:
        raise UsageError("Give the phrase.")
    if form.action in ("merge", "relabel") and not to:
        raise UsageError(
            f"Say what to {form.action} it {'into' if form.action == 'merge' else 'as'}."
        )
    if to and form.action not in ("merge", "relabel"):
        raise UsageError(f"To turn it into “{to}”, choose Merge or Relabel. Or empty that box.")


def _check_merge(
    collection: Collection,
    names: NameIndex,
    form: RuleForm,
    key: str,
    target: Value,
    kept: Sequence[Rule],
) -> None:
    if target.key == key:
        raise UsageError(f"“{form.phrase}” and “{form.to}” are one value already.")
    for rule in kept:
        if rule.action in ("block", "hide") and _key_of(collection, rule.phrase) == target.key:
            state = "blocked" if rule.action == "block" else "hidden"
            raise UsageError(
                f"“{form.to}” is {state}, so both would vanish. Remove that rule first."
            )
    if form.area and not AREA_KEY.search(key):
        raise UsageError("This area was made by merging others. Edit those rules instead.")
    if not target.text_count:
        similar = [] if form.area else names.completions(form.to, collection.splitter.lexicon, 1)
        hint = f"Did you mean “{similar[0].label}”?" if similar else "Check its spelling."
        raise UsageError(f"No document has “{form.to}”. {hint} To give a new name, choose Relabel.")


def _check_others(
    collection: Collection, form: RuleForm, rule: Rule, key: str, kept: Sequence[Rule]
) -> None:
    if rule.action == "relabel":
        other = value_of(collection, rule.to, form.area)
        if other.key != key and other.text_count:
            raise UsageError(f"“{rule.to}” is another value's name. To join the two, merge them.")
    for merge in (other for other in kept if other.action == "merge" and rule.action == "block"):
        if _key_of(collection, merge.to) == key:
            raise UsageError(
                f"“{merge.phrase}” is merged into it, and would vanish too. Remove that rule first."
            )


def _key_of(collection: Collection, written: str) -> str:
    """The key that a rule's phrase stands for in a file."""
    return written.lower() if AREA_KEY.search(written) else collection.splitter.readings(written)[0]


def _name_in_rule(collection: Collection, typed: str, key: str) -> str:
    """A rule must name a key, and a label may differ from its key after a relabelling."""
    return typed if _key_of(collection, typed) == key else key


def _after(collection: Collection, action: str, value: Value, target: Value | None) -> int:
    if target:
        both = target.in_facet.with_filter(*value.in_facet.filters[0])
        return value.facet_count + target.facet_count - _count(collection, both)
    if action == "keep":
        words = value.label.replace('"', " ")
        return _count(collection, SearchQuery(f'"{words}"'))
    return 0


def _count(collection: Collection, query: SearchQuery) -> int:
    return collection.store.count(query.selection(collection))
