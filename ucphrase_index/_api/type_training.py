"""`train_types`: trains a type model from labelled files."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ucphrase_index._api.index import Index
from ucphrase_index._api.signatures import expand_options
from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.declaring import Location
from ucphrase_index._base.options.training import TypeTrainOptions
from ucphrase_index._base.results import TypeTrainingReport
from ucphrase_index._catalog.training_sample import sample_documents
from ucphrase_index._training.types import job


@expand_options
def train_types(
    *files: Location,
    options: TypeTrainOptions,
    aux: Mapping[str, Location | Index | Sequence[Location | Index]] | None = None,
    control: Control | None = None,
) -> TypeTrainingReport:
    """Learn phrases' boundaries and types from labelled files, and write the folder `out`.

    Args:
        files: Labels as brat, CoNLL, JSONL or ACL RD-TEC XML: files, folders or archives.
        aux: The corpus of each auxiliary task, or a list of them. For the task "phrases" it is an
            `Index`, whose `fields` are read.
        control: Receives the progress.
    """
    if not isinstance(aux, Mapping | None) or not all(
        isinstance(f, str | os.PathLike) for f in files
    ):
        raise UsageError('Call it as train_types("a.jsonl", "b.jsonl", out=..., aux={TASK: PATH}).')
    progress = (control or Control()).progress
    sources = [
        (task, source)
        for task, value in (aux or {}).items()
        for source in ([value] if isinstance(value, str | os.PathLike | Index) else value)
    ]
    indices = {source.name: source for _, source in sources if isinstance(source, Index)}

    def sample(name: str, count: int) -> list[list[str]]:
        if name not in indices:
            raise UsageError(f'aux["phrases"] takes an Index, such as Index({name!r}).')
        store = indices[name]._store
        found = sample_documents(store, name, options.fields, None, count, options.seed, progress)
        return [document.texts for document in found]

    named = [(k, v.name if isinstance(v, Index) else os.fspath(v)) for k, v in sources]
    return job.train_types(list(map(Path, files)), named, sample, options, progress)
