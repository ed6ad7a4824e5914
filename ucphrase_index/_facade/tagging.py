"""`tag`: enriches files or a string, with no store."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import BinaryIO

from ucphrase_index._base.control import Control
from ucphrase_index._base.options.enriching import Hardware, RecipeOptions
from ucphrase_index._base.results import Summary
from ucphrase_index._execution.process_executor import local_executor
from ucphrase_index._execution.tag_records import tag_records
from ucphrase_index._formats.records import read_records
from ucphrase_index._formats.source import Record
from ucphrase_index._pipeline.recipe import recipe_for


def tag(
    source: Sequence[str] | str,
    out: BinaryIO,
    target: str,
    encoding: str | None,
    options: RecipeOptions,
    hardware: Hardware,
    control: Control,
) -> Summary:
    """Write a JSON line to `out` for each record of the files, or for the one string."""
    started, summary = time.monotonic(), Summary()
    if isinstance(source, str):
        options, hardware = replace(options, fields="text"), replace(hardware, workers=1)
    model, recipe = recipe_for(replace(options, fields=options.fields or "text"))
    with local_executor(model, recipe, hardware, control.progress) as workers:
        if isinstance(source, str):
            records = iter([Record({"text": source}, "--text", 1)])
        else:
            records = read_records(source, recipe.fields, encoding, control.progress)
            control.progress.begin("Tagging", None)
        out.writelines(tag_records(records, recipe.fields, target, workers, control, summary))
    summary.seconds = time.monotonic() - started
    return summary
