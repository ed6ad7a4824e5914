"""The public way to train a type model."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ucphrase_index._api.index import Index
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.declaring import Location
from ucphrase_index._base.options.training import TypeTrainOptions
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import TypeTrainingReport
from ucphrase_index._catalog.training_sample import sample_documents
from ucphrase_index._training.types import job


def train_types(
    *files: Location,
    out: Location,
    dev: Location | None = None,
    aux: Mapping[str, Location | Index] | None = None,
    fields: str | Sequence[str] | None = None,
    model: Location | None = None,
    encoder: str | None = None,
    epochs: int | None = None,
    seed: int = TypeTrainOptions.seed.default,
    encoding: str | None = None,
    device: str = TypeTrainOptions.device.default,
) -> TypeTrainingReport:
    """Learn phrases' boundaries and types from labelled files, and write the folder `out`.

    `aux` has a path for each auxiliary task; for `"phrases"`, an `Index`, whose `fields` are read.
    """
    if not isinstance(aux, Mapping | None) or not all(
        isinstance(f, str | os.PathLike) for f in files
    ):
        raise UsageError('Call it as train_types("a.jsonl", "b.jsonl", out=..., aux={TASK: PATH}).')
    options = TypeTrainOptions(
        out=out,
        dev=dev,
        fields=fields,
        model=model,
        encoder=encoder,
        epochs=epochs,
        seed=seed,
        encoding=encoding,
        device=device,
    )
    sources = dict(aux or {})
    indices = {source.name: source for source in sources.values() if isinstance(source, Index)}

    def sample(name: str, count: int) -> list[list[str]]:
        if name not in indices:
            raise UsageError(f'aux["phrases"] takes an Index, such as Index({name!r}).')
        store = indices[name]._store
        found = sample_documents(store, name, options.fields, None, count, seed, Progress())
        return [document.texts for document in found]

    named = [(k, v.name if isinstance(v, Index) else os.fspath(v)) for k, v in sources.items()]
    return job.train_types(list(map(Path, files)), named, sample, options, Progress())
