"""Takes the enrichment out of documents."""

from dataclasses import dataclass

from ucphrase_index._base.control import Control
from ucphrase_index._base.results import Summary, is_enrichment
from ucphrase_index._stores.base import Document, Guard, Status, Store, View, blocked_reason

_MAX_CONFLICT_ROUNDS = 8


@dataclass
class Removal:
    """Finds enrichments in each document's source, as a reindex may have left them unmapped."""

    store: Store
    target: str
    guard: Guard
    summary: Summary
    control: Control

    @property
    def view(self) -> View:
        """What `unset` needs of each document."""
        return View(tuple(f"{self.target}.{name}" for name in ("recipe", "text_hash", "schema")))

    def unset(self, page: list[Document]) -> None:
        summary = self.summary
        summary.documents += len(page)
        for _ in range(_MAX_CONFLICT_ROUNDS):
            refs = [d.ref for d in page if is_enrichment(d.source.get(self.target))]
            summary.unchanged += len(page) - len(refs)
            conflicts = []
            outcomes = self.store.unset(self.target, refs, self.guard)
            for ref, outcome in zip(refs, outcomes, strict=True):
                summary.written += outcome.status is Status.DONE
                summary.deleted += outcome.status is Status.GONE
                if outcome.status is Status.CHANGED:
                    conflicts.append(ref)
                elif outcome.status is Status.BLOCKED:
                    self.control.fail(summary, ref.failure(blocked_reason(outcome.reason)))
                elif outcome.status is Status.FAILED:
                    self.control.fail(summary, ref.failure(outcome.reason))
            page = list(filter(None, self.store.fetch(conflicts, self.view)))
            summary.deleted += len(conflicts) - len(page)
            if not page:
                return
        for document in page:
            self.control.fail(summary, document.ref.failure("it kept being edited; run again"))
