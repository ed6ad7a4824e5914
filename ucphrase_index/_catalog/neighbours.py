"""The other names under which the same documents are enriched: an alias, or the index itself."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from ucphrase_index._catalog.settings import Settings, read_settings
from ucphrase_index._stores.base import IndexInfo, Store


class Neighbour(NamedTuple):
    name: str
    settings: Settings
    info: IndexInfo  # The concrete index that both names stand for.

    @property
    def filter(self) -> Any:
        """The alias's filter, or None if the name stands for the whole index."""
        return self.info.aliases.get(self.name)


def neighbours(
    store: Store, index: str, indices: Sequence[IndexInfo], target: str
) -> Iterator[Neighbour]:
    """Yields the other names for `indices` that write to `target`.

    A name is left out if it is being cleaned, or took its settings from `index` with `like`.
    """
    settings_of = cache(partial(read_settings, store))  # One alias may stand for many indices.
    for info in indices:
        for name in (name for name in (info.name, *info.aliases) if name != index):
            settings = settings_of(name)
            if not settings or settings.cleaning or settings.like == index:
                continue
            if target in settings.targets:
                yield Neighbour(name, settings, info)


def conflict_warning(
    store: Store, index: str, indices: Sequence[IndexInfo], settings: Settings
) -> str | None:
    """A warning, if another name writes other values to the same field of the same documents."""
    for other in () if settings.dest else neighbours(store, index, indices, settings.target):
        index_filter, theirs = other.info.aliases.get(index), other.settings
        may_be_apart = (index_filter and other.filter and index_filter != other.filter) or (
            settings.scope and theirs.scope and settings.scope != theirs.scope
        )
        is_in_use = theirs.target == settings.target and not theirs.dest
        differs = (theirs.recipe.hash, theirs.rules) != (settings.recipe.hash, settings.rules)
        if is_in_use and differs and not may_be_apart:
            return (
                f"'{other.name}' stands for documents of '{index}' too, and writes to the same "
                "field with other settings, so each undoes the other's work. Give one of them "
                f'another `target`, or run `Index("{other.name}").clean()`.'
            )
    return None
