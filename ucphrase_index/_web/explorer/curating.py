"""The page on which a librarian blocks, merges and relabels phrases, and the file it writes."""

import os
import secrets
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ucphrase_index._analysis.words import Splitter
from ucphrase_index._base.errors import InputError, UsageError
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._formats.curation import Rule, curation_of, read_rules
from ucphrase_index._formats.curation_editing import add_rule, check_editable, editing, replace_file
from ucphrase_index._topics.shapes import stemming
from ucphrase_index._vocabulary.suggestions import suggest

_ACTIONS = ("block", "merge", "relabel")
_MAX_ENTRIES_FOR_SUGGESTIONS = 1000  # Rules are suggested for the vocabulary's top entries only.


class _SavedRule(NamedTuple):
    """A saved rule, with the curation file's content before and after, so that it can be undone."""

    rule: Rule
    before: bytes
    after: bytes


class Curator:
    def __init__(self, path: str, command: str) -> None:
        """`path` is the curation file. The page shows `command` as the way to apply the file."""
        check_editable(path)
        self.path, self._command = path, command
        # A CSRF token. Only the explorer's pages hold it, so no other site can send a change.
        self.token = secrets.token_urlsafe()
        self._changes: list[_SavedRule] = []

    def page(self, collection: Collection, phrase: str) -> dict[str, Any]:
        splitter, tables = Splitter(collection.splitter.lexicon), collection.store.tables
        rules = read_rules(self.path) if self._content() else []
        rows = tables.rows(collection.vocabulary) if tables.size(collection.vocabulary) else ()
        keys_with_rules = {splitter.readings(rule.phrase)[0] for rule in rules}
        stem = stemming(splitter.lexicon.language)
        applied = collection.settings.rules if collection.settings else None
        last = self._changes[-1].rule if self._changes else None
        return {
            "curator": self,
            "phrase": phrase,
            "rules": rules,
            "suggested": suggest(
                list(islice(rows, _MAX_ENTRIES_FOR_SUGGESTIONS)), stem, keys_with_rules
            ),
            "last": last,
            "is_unknown": last and not collection.entries(collection.keys([last.phrase])),
            "command": self._command,
            "is_pending": bool(rules or applied) and not _are_applied(rules, applied, splitter),
        }

    def add(self, collection: Collection, action: str, phrase: str, to: str) -> None:
        if action not in _ACTIONS:
            raise UsageError(f"Choose one of {', '.join(_ACTIONS)}.")
        splitter = Splitter(collection.splitter.lexicon)
        phrase, to = " ".join(phrase.split()), " ".join(to.split())
        if action == "block" and to:
            raise UsageError(f"To turn it into '{to}', choose Merge or Relabel. Block takes none.")
        if action == "block" and not phrase:
            raise UsageError("Give the phrase.")
        if action != "block" and not (phrase and to):
            raise UsageError(f"Give the phrase, and what to {action} it to.")

        def name_in_rule(typed: str) -> str:
            """Returns the typed text if it analyses to the phrase's key, and otherwise the key.

            A rule must name a key, and a label may differ from its key after a relabelling.
            """
            key = collection.keys([typed])[0]
            return typed if splitter.readings(typed)[0] == key else key

        rule = Rule(action, name_in_rule(phrase), name_in_rule(to) if action == "merge" else to, "")
        self._check(collection, splitter, rule)
        with editing(self.path):
            before = self._content()
            add_rule(self.path, rule, splitter.readings)
            if (after := self._content()) != before:
                self._changes.append(_SavedRule(rule, before, after))

    def _check(self, collection: Collection, splitter: Splitter, rule: Rule) -> None:
        """Refuses a rule that is valid in a file but, typed on this page, is probably a mistake."""
        key, other = collection.keys([rule.phrase, rule.to or rule.phrase])
        if rule.action == "relabel" and other != key and collection.entries([other]):
            raise UsageError(f"'{rule.to}' is another phrase's name. To join the two, merge them.")
        for saved in read_rules(self.path) if self._content() and rule.action == "block" else ():
            if saved.action == "merge" and key in splitter.readings(saved.to):
                raise UsageError(
                    f"'{saved.phrase}' is merged into '{saved.to}', and would be blocked with it. "
                    f"Remove that rule from {self.path} first."
                )

    def undo(self) -> None:
        with editing(self.path):
            if not self._changes or self._changes[-1].after != self._content():
                self._changes.clear()
                raise InputError(f"{self.path} has been edited since, so nothing was undone.")
            replace_file(self.path, self._changes[-1].before)
            self._changes.pop()

    def _content(self) -> bytes:
        return Path(self.path).read_bytes() if os.path.isfile(self.path) else b""


def _are_applied(rules: list[Rule], applied: dict[str, Any] | None, splitter: Splitter) -> bool:
    if not rules or not applied:
        return False
    # Keys depend on each document's language, so the rules are compared as they were written.
    if "written" in applied:
        return [list(rule[:3]) for rule in rules] == list(map(list, applied["written"]))
    return curation_of(rules, splitter.readings).to_json() == applied
