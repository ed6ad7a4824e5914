"""`tag_files`: enriches files with no store."""

import os
import time
from dataclasses import replace
from typing import BinaryIO

from ucphrase_index._api.output import open_output
from ucphrase_index._api.signatures import expand_options
from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.declaring import Location
from ucphrase_index._base.options.enriching import Hardware, RecipeOptions
from ucphrase_index._base.options.reading import TagOptions
from ucphrase_index._base.results import Summary
from ucphrase_index._execution.process_executor import local_executor
from ucphrase_index._execution.tag_records import tag_records
from ucphrase_index._formats.records import read_records
from ucphrase_index._formats.source import Record
from ucphrase_index._pipeline.recipe import recipe_for


@expand_options
def tag_files(
    *files: Location,
    out: Location | BinaryIO,
    options: TagOptions,
    recipe_options: RecipeOptions,
    hardware: Hardware,
    control: Control | None = None,
) -> Summary:
    """Write each record of the files as a JSON line with its enrichment, using every core.

    Args:
        files: Files or folders. "-" is standard input.
        out: A path, or a file that is open for writing bytes.
        control: Receives the progress and the failures, and stops the job.
    """
    if (options.text is None) == (not files):
        raise UsageError("Give files to tag, or - for standard input, or `text`, but not both.")
    if isinstance(out, str | os.PathLike) and os.path.realpath(out) in map(os.path.realpath, files):
        raise UsageError("`out` is one of the files to tag, and would be emptied. Name another.")
    started, summary, control = time.monotonic(), Summary(), control or Control()
    fields = recipe_options.fields if files and recipe_options.fields else "text"
    model, recipe = recipe_for(replace(recipe_options, fields=fields))
    hardware = hardware if files else replace(hardware, workers=1)
    executor = local_executor(model, recipe, hardware, control.progress)
    with executor as workers, open_output(out) as file:
        if files:
            names = [os.fspath(name) for name in files]
            records = read_records(names, recipe.fields, options.encoding, control.progress)
            control.progress.begin("Tagging", None)
        else:
            records = iter([Record({"text": options.text}, "text", 1)])
        file.writelines(
            tag_records(records, recipe.fields, options.target, workers, control, summary)
        )
    summary.seconds = time.monotonic() - started
    return summary
