"""All that a worker has to hand while it does its part of a job."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from ucphrase_index._base.options.enriching import RunOptions
from ucphrase_index._catalog.destination import InPlace, destination_for
from ucphrase_index._catalog.plan import view_of
from ucphrase_index._catalog.settings import Settings
from ucphrase_index._execution.spill_file import Shelf
from ucphrase_index._execution.tagging_tasks import Context
from ucphrase_index._execution.workers import Tagging
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._pipeline.languages import Languages
from ucphrase_index._stores.base import IndexInfo, Store, View
from ucphrase_index._topics.snapshot import Snapshot

R = TypeVar("R")


class Assignment(NamedTuple):
    """What all the tasks of a pass have in common. It holds no credentials."""

    name: str  # Of the index, as the user gave it.
    indices: Sequence[IndexInfo]
    settings: Settings
    options: RunOptions
    snapshot: Snapshot | None = None
    terms_changed: bool = False  # So a document that is current by its recipe may not be.


@dataclass(frozen=True)
class Office:
    """What a worker makes of an assignment, once."""

    assignment: Assignment
    store: Store
    tagging: Tagging
    model: Model

    @cached_property
    def languages(self) -> Languages:
        return Languages(self.model, self.assignment.settings.recipe)

    @cached_property
    def destination(self) -> InPlace:
        own = self.assignment
        return destination_for(self.store, own.name, own.indices, own.settings)

    @cached_property
    def context(self) -> Context:
        return Context(self.assignment.settings.recipe, self.assignment.snapshot)

    @cached_property
    def view(self) -> View:
        return view_of(self.assignment.settings, self.assignment.indices)


class Desk(NamedTuple):
    office: Office
    shelf: Shelf


# It must pickle, and do no harm if it is run twice, as it is after a worker has been lost.
Task = Callable[[Desk], R]


def attend(task: Task[R], desk: Desk) -> tuple[R, bool]:
    """The task's result, and whether the store showed signs of strain meanwhile."""
    before = desk.office.store.strain
    return task(desk), desk.office.store.strain > before
