"""The public way to train a type model."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ucphrase_index._api.index import Index, _listed
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import TypeTrainingReport
from ucphrase_index._catalog.sample import sample_texts
from ucphrase_index._taggers.registry import Hardware
from ucphrase_index._training.types import job

_Path = str | os.PathLike[str]


def train_types(
    *files: _Path,
    out: _Path,
    dev: _Path | None = None,
    aux: Mapping[str, _Path | Index] | None = None,
    fields: str | Sequence[str] | None = None,
    model: _Path | None = None,
    encoder: str | None = None,
    epochs: int | None = None,
    seed: int = 0,
    encoding: str | None = None,
    device: str = "auto",
) -> TypeTrainingReport:
    """Learn phrases' boundaries and types from labelled files, and write the folder `out`.

    `aux` has a path for each auxiliary task; for `"phrases"`, an `Index`, whose `fields` are read.
    """
    if not isinstance(aux, Mapping | None) or not all(
        isinstance(f, str | os.PathLike) for f in files
    ):
        raise UsageError('Call it as train_types("a.jsonl", "b.jsonl", out=..., aux={TASK: PATH}).')
    given = dict(aux or {})
    indices = {source.name: source for source in given.values() if isinstance(source, Index)}

    def sample(name: str, count: int) -> list[list[str]]:
        if name not in indices:
            raise UsageError(f'aux["phrases"] takes an Index, such as Index({name!r}).')
        store = indices[name]._store
        return sample_texts(store, name, _listed(fields), None, count, seed, Progress())

    return job.train_types(
        list(map(Path, files)),
        Path(out),
        dev=Path(dev) if dev else None,
        auxiliary=[(k, v.name if isinstance(v, Index) else os.fspath(v)) for k, v in given.items()],
        sample=sample,
        model=model,
        encoder=encoder,
        epochs=epochs,
        seed=seed,
        encoding=encoding,
        hardware=Hardware(device),
        progress=Progress(),
    )
