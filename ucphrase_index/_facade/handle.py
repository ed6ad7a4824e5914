"""An `Index` as a command holds it."""

from ucphrase_index._api.index import Index
from ucphrase_index._base.control import Control
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.declaring import given
from ucphrase_index._catalog.collection import Collection


class OpenIndex(Index):
    """Its jobs report to the command's `control`, and the facade can reach its store."""

    def __init__(self, name: str, options: StoreOptions, control: Control | None = None) -> None:
        super().__init__(name, **given(options))
        self._control = self.control = control or self._control
        self.store, self.store_options = self._store, options

    def note(self, message: str) -> None:
        self.control.progress.note(message)

    def collection(self, date_field: str | None = None) -> Collection:
        return Collection.open(self.store, self.name, date_field)
