"""Keeps a collection equal to the files that `open` was given. It goes by the first one's path."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import count
from pathlib import Path

import xxhash

from ucphrase_index._base import jsonio
from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.options.reading import LoadOptions
from ucphrase_index._base.progress import Silent
from ucphrase_index._base.results import Summary
from ucphrase_index._catalog.settings import state_key
from ucphrase_index._formats.records import files_at
from ucphrase_index._indexing.load import load
from ucphrase_index._stores.base import Ref, Store

FORMAT = 2  # Version 1 was the bare digest.


@dataclass(frozen=True)
class _Loaded:
    """What `open` last put into a collection."""

    digest: str  # Empty until every record is in.
    path: str = ""
    ids: Sequence[str] = ()


class Mirror:
    """Use it under a lock on the store, so that two of them never take one name."""

    def __init__(self, store: Store, files: Sequence[str], options: LoadOptions) -> None:
        self._store, self._files, self._options = store, files, options
        self._path, self._digest = Path(files[0]).resolve(), _digest(files, options)
        self.predecessor: str | None = None  # A collection of this name whose file is not known.
        self.name, self._loaded = self._find()
        self.has_changed = self._loaded is not None and self._loaded.digest != self._digest

    def update(self, control: Control) -> Summary | None:
        """None if these very files are there already. Records that `load` added stay."""
        old = self._loaded
        if old and not self.has_changed:
            if old.path and not Path(old.path).exists():  # The files have been moved.
                self._remember(replace(old, path=str(self._path)))
            return None
        loading = _Loaded("", str(self._path))

        def remove_old(ids: list[str]) -> None:
            nonlocal loading
            if old:
                self._remember(replace(old, digest=""))
                self._store.delete([Ref(self.name, id_) for id_ in old.ids])
            self._remember(loading := replace(loading, ids=ids))

        summary = load(
            self._store, self.name, self._files, self._options, control, True, remove_old
        )
        if not summary.interrupted:
            self._remember(replace(loading, digest=self._digest))
        return summary

    def _find(self) -> tuple[str, _Loaded | None]:
        """The collection of this path, or else that of a copy of these files, or a free name."""
        stem = self._path.name.lower().partition(".")[0]
        stem = re.sub(r"[\W_]+", "-", stem).strip("-").removeprefix("ucphrase-")[:40] or "records"
        copy = None
        for name in (stem if number == 1 else f"{stem}-{number}" for number in count(1)):
            if not self._store.describe(name):
                break
            if loaded := self._recall(name):
                if loaded.path == str(self._path):
                    return name, loaded
                copy = (name, loaded) if loaded.digest == self._digest else copy
                self.predecessor = None if loaded.path else name
        return copy or (name, None)

    def _recall(self, name: str) -> _Loaded | None:
        if (data := self._store.state.read(state_key("opened", name))) is None:
            return None
        if not data.startswith(b"{"):
            return _Loaded(data.decode())
        stored = jsonio.loads(data)
        if stored.pop("format") > FORMAT:
            raise StoreError(f"A newer release opened '{name}'. Upgrade ucphrase-index.")
        return _Loaded(**stored)

    def _remember(self, loaded: _Loaded) -> None:
        value = jsonio.dumps({"format": FORMAT, **asdict(loaded)})
        self._store.state.write(state_key("opened", self.name), value)


def _digest(files: Sequence[str], options: LoadOptions) -> str:
    """Of the files that are read. In a folder their names count too, since those are ids."""
    digest = xxhash.xxh3_64(
        repr((options.date_field, options.date_order, options.encoding)).encode()
    )
    for given in files:
        for path, id_ in files_at(given, Silent()):
            digest.update(id_.encode(errors="surrogateescape") * (path != given))
            with suppress(OSError), open(path, "rb") as content:  # `load` reports such a file.
                digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()
