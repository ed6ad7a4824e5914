"""An index's thesaurus, kept in its store, so that no other machine needs the file."""

import os
from pathlib import Path
from typing import Any

import xxhash

from ucphrase_index._analysis.lexicon import analysis_version
from ucphrase_index._base.errors import StoreError
from ucphrase_index._catalog.settings import Settings, state_key
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._pipeline.recipe import load_thesaurus
from ucphrase_index._stores.base import Store
from ucphrase_index._subjects.thesaurus import FORMAT, Thesaurus


def resolved(
    store: Store, index: str, path: str | None, past: Settings | None, model: Model
) -> tuple[Thesaurus | None, dict[str, Any]]:
    """The thesaurus to use, and the settings that name it. `past` are the settings of `index`.

    A remembered file is read again if it is on this machine and has changed.
    """
    if path is None and past:
        path = past.thesaurus
    if not path:
        return None, {"thesaurus": None, "thesaurus_id": None, "thesaurus_digest": None}
    path = os.path.abspath(os.path.expanduser(path))
    is_remembered = past is not None and (past.thesaurus, past.model_id) == (path, model.id)
    digest = _digest(Path(path).read_bytes()) if os.path.isfile(path) else None
    is_same = past and is_remembered and digest in (None, past.thesaurus_digest)
    if past and is_same and (stored := _stored(store, index, past)):
        return stored, {}
    if past and past.thesaurus == path and digest is None:
        raise StoreError(
            f"The thesaurus of '{index}' must be read again, and {path} is not on this machine. "
            'Give `thesaurus` its file, or `thesaurus=""` to take the subjects away.'
        )
    thesaurus = load_thesaurus(path, model)
    return thesaurus, {"thesaurus": path, "thesaurus_id": thesaurus.id, "thesaurus_digest": digest}


def read_thesaurus(store: Store, index: str, settings: Settings) -> Thesaurus | None:
    """Returns the stored thesaurus, or None if the index uses no thesaurus."""
    thesaurus = _stored(store, index, settings) if settings.thesaurus_id else None
    if settings.thesaurus_id and not thesaurus:
        raise StoreError(f"The stored thesaurus of '{index}' is missing. Run `enrich` again.")
    return thesaurus


def write_thesaurus(
    store: Store, index: str, settings: Settings, thesaurus: Thesaurus | None
) -> None:
    if thesaurus is None:
        if store.state.version(state_key("thesaurus", index)):
            store.state.delete(state_key("thesaurus", index))
    elif not _stored(store, index, settings):
        store.state.write(state_key("thesaurus", index), _header(settings) + thesaurus.to_bytes())


def _digest(content: bytes) -> str:
    """A hash of a file, which also changes when a release would read the file differently."""
    return xxhash.xxh3_64_hexdigest(f"{FORMAT} {analysis_version()}".encode() + content)


def _stored(store: Store, index: str, settings: Settings) -> Thesaurus | None:
    data, header = store.state.read(state_key("thesaurus", index)) or b"", _header(settings)
    return Thesaurus.from_bytes(data[len(header) :]) if data.startswith(header) else None


def _header(settings: Settings) -> bytes:
    """The first line of a stored thesaurus. It names the model, whose analyser made the keys."""
    return f"{settings.model_id} {settings.thesaurus_id}\n".encode()
