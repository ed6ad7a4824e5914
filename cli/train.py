"""`train`."""

from dataclasses import asdict

from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.declaring import given
from ucphrase_index._base.options.training import TrainOptions

from . import options
from .app import command
from .output import Format, say, show_record
from .running import opened


@command("train")
def train(
    index: options.IndexName,
    *,
    asked: TrainOptions,
    form: options.Formatted = Format.TABLE,
    store: StoreOptions,
) -> None:
    """Train a model on an index's own text. No labels are needed."""
    with opened(index, store) as handle:
        report = handle.train(**given(asked))
    show_record(asdict(report), form)
    say(f"Give --model {asked.out} to `enrich` or `tag` to use it.")
