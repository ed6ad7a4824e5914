"""The page on which a librarian corrects the facet, and the curation file that it edits."""

import secrets
from itertools import islice
from typing import Any

from ucphrase_index._base.errors import InputError, UsageError
from ucphrase_index._catalog.areas import learnt_labels
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.explaining import explain, turned_down
from ucphrase_index._formats.curation import AREA_KEY, Rule, curation_of
from ucphrase_index._formats.curation_editing import (
    change_rules,
    check_editable,
    editing,
    saved_rules,
)
from ucphrase_index._search.names import NameIndex
from ucphrase_index._vocabulary.suggestions import MAX_PER_ACTION, Suggestion, suggest
from ucphrase_index._web.explorer.applying import Applier
from ucphrase_index._web.explorer.rule_drafts import (
    AREA_ACTIONS,
    PHRASE_ACTIONS,
    RuleForm,
    draft_of,
    rule_id,
    value_of,
)

_MAX_ENTRIES_FOR_SUGGESTIONS = 1000  # Rules are suggested for the vocabulary's top entries only.


class Curator:
    def __init__(self, path: str, applier: Applier) -> None:
        """`path` is the curation file."""
        check_editable(path)
        self.path, self.applier = path, applier
        # A CSRF token. Only the explorer's pages hold it, so no other site can send a change.
        self.token = secrets.token_urlsafe()

    def overview(self, collection: Collection) -> dict[str, Any]:
        """The values for curate.html: the rules, their progress, and those that may be wanted."""
        collection.require_enriched()
        rules, status = saved_rules(self.path), self.applier.status
        names = learnt_labels(collection)
        return {
            "curator": self,
            "status": status,
            "is_pending": not status.is_running and self.is_pending(collection),
            "rules": [_listed(collection, rule, names) for rule in rules],
            "suggested": _suggestions(collection, rules),
        }

    def rule_page(self, collection: Collection, names: NameIndex, form: RuleForm) -> dict[str, Any]:
        """The values for rule.html: the form as it was typed, and its preview or its refusal."""
        values: dict[str, Any] = {"curator": self, "form": form, "areas": collection.area_labels}
        values["area_names"] = learnt_labels(collection)
        values["actions"] = AREA_ACTIONS if form.area else PHRASE_ACTIONS
        try:
            if form.phrase.strip():
                values["value"] = value = value_of(collection, form.phrase, form.area)
                if not form.area and collection.has_topics and value.key.strip():
                    found = explain(collection, value.key)
                    values["reason"] = found["reason"]
                    values["is_known"] = found["doc_count"] or "curation" in found["reason"]
            if form.action:
                values["draft"] = draft_of(collection, names, form, saved_rules(self.path))
        except (InputError, UsageError) as error:
            values["problem"] = str(error)
        return values

    def save(self, collection: Collection, names: NameIndex, form: RuleForm) -> None:
        with editing(self.path):
            draft = draft_of(collection, names, form, saved_rules(self.path))
            change_rules(self.path, collection.splitter.readings, draft.rule, draft.replaced)
        self.applier.start()

    def remove(self, collection: Collection, id_: str) -> None:
        with editing(self.path):
            removed = [rule for rule in saved_rules(self.path) if rule_id(rule) == id_]
            change_rules(self.path, collection.splitter.readings, removed=removed)
        self.applier.start()

    def is_pending(self, collection: Collection) -> bool:
        """Whether the index lacks a rule of the file, or has one that the file lacks."""
        rules = saved_rules(self.path)
        applied = (collection.settings and collection.settings.rules) or {}
        # Keys depend on each document's language, so the rules are compared as they were written.
        if "written" in applied or not rules:
            is_same = [list(rule[:3]) for rule in rules] == [*map(list, applied.get("written", ()))]
            return not is_same or (not rules and any(applied.values()))
        return curation_of(rules, collection.splitter.readings).to_json() != applied


def _listed(collection: Collection, rule: Rule, area_names: dict[str, str]) -> dict[str, Any]:
    """A saved rule as the page lists it. An area is shown by the label that it was learnt with."""
    labels = collection.area_labels
    is_area = bool(AREA_KEY.search(rule.phrase)) or rule.phrase.lower() in labels
    is_merge = rule.action == "merge"
    return {
        "id": rule_id(rule),
        "rule": rule,
        "phrase": area_names.get(rule.phrase, rule.phrase),
        "is_area": is_area,
        "to": labels.get(rule.to.lower(), rule.to) if is_area and is_merge else rule.to,
        "is_editable": rule.action in PHRASE_ACTIONS,
    }


def _suggestions(collection: Collection, rules: list[Rule]) -> dict[str, list[Suggestion]]:
    tables, splitter = collection.store.tables, collection.splitter
    rows = tables.rows(collection.vocabulary) if tables.size(collection.vocabulary) else ()
    settled = {splitter.readings(name)[0] for rule in rules for name in rule[1:3] if name}
    found = suggest(list(islice(rows, _MAX_ENTRIES_FOR_SUGGESTIONS)), splitter.lexicon, settled)
    found["keep"] = [
        Suggestion(
            "keep",
            term["label"],
            "",
            f"In {term['titles']:,} titles. {term['reason']}",
            term["phrase"],
        )
        for term in (turned_down(collection, MAX_PER_ACTION) if collection.has_topics else ())
        if not term["is_topic"]  # It may be one in another of the index's languages.
    ]
    return {action: found[action] for action in ("hide", "merge", "keep", "relabel")}
