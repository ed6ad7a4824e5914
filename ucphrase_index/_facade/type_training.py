"""`train-types`, whose auxiliary tasks come as TASK=PATH and may repeat."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.training import TypeTrainOptions
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import TypeTrainingReport
from ucphrase_index._catalog.training_sample import sample_documents
from ucphrase_index._stores.opening import open_store
from ucphrase_index._training.types import job


def train_types(
    files: Sequence[Path],
    auxiliary: Sequence[str],
    options: TypeTrainOptions,
    store_options: StoreOptions,
    progress: Progress,
) -> TypeTrainingReport:
    def sample(index: str, count: int) -> list[list[str]]:
        with closing(open_store(store_options)) as store:
            found = sample_documents(
                store, index, options.fields, None, count, options.seed, progress
            )
            return [document.texts for document in found]

    return job.train_types(files, list(map(_task_and_source, auxiliary)), sample, options, progress)


def _task_and_source(text: str) -> tuple[str, str]:
    task, _, source = text.partition("=")
    if not source:
        raise UsageError(f"--aux takes TASK=PATH, such as chunking=train.txt; not '{text}'.")
    return task, source
