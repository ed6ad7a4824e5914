"""`eval`."""

from pathlib import Path
from typing import Annotated

import typer

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.enriching import DeviceOptions, RecipeOptions
from ucphrase_index._base.options.reading import FacetOption

from . import options
from .app import command
from .output import Format, say, show_record, show_rows
from .running import metered, opened


@command("eval")
def evaluate(
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE]", help="A gold file or a judged sample, or with --subjects an index."
        ),
    ] = None,
    *,
    subjects: Annotated[
        str | None,
        typer.Option(
            metavar="FIELD",
            help="Score the facet and the vocabulary against the subjects in this field.",
        ),
    ] = None,
    facet: FacetOption,
    sample: Annotated[
        str | None,
        typer.Option(
            metavar="INDEX", help="Print a sample of this index's phrases as CSV, for you to judge."
        ),
    ] = None,
    sample_size: Annotated[
        int,
        typer.Option(
            min=1, help="How many phrases to draw from the best 5,000, and from the best 50,000."
        ),
    ] = 200,
    seed: Annotated[int, typer.Option(help="The random seed of that sample.")] = 0,
    multiword: Annotated[
        bool | None,
        typer.Option(
            help="Score only keyphrases of two or more words. Default: if the gold is stemmed.",
            show_default=False,
        ),
    ] = None,
    own_statistics: Annotated[
        bool,
        typer.Option(
            "--own-statistics", help="Rank with the file's statistics, as `enrich` would."
        ),
    ] = False,
    recipe: RecipeOptions,
    form: options.Formatted = Format.TABLE,
    device: DeviceOptions,
    store: StoreOptions,
) -> None:
    """Score phrase tagging, keyphrase extraction or phrase ranking, as the UCPhrase paper does.

    The file's fields choose the task: `annotations`, `keyphrases` or `good`. With --types,
    any other file is read as labels for typed phrases. With --subjects, it scores the
    collection: how well its topics match your own cataloguing.
    """
    from ucphrase_index._facade import evaluating
    from ucphrase_index._facade.evaluating import SAMPLE_COLUMNS, sample_to_judge, score_file

    if subjects and (sample or not file):
        raise UsageError("--subjects scores an index or a file: eval INDEX --subjects FIELD.")
    if subjects and file and (file == "-" or Path(file).is_file()):
        with metered() as progress:
            found = evaluating.score_file_subjects(
                file, subjects, facet.facet, recipe, device, progress
            )
        return show_record(found, form)
    if subjects and file:
        with opened(file, store) as handle:
            found = evaluating.score_subjects(handle, subjects, facet.facet)
        return show_record(found, form)
    if bool(file) == bool(sample):
        raise UsageError("Give a file to score, or --sample INDEX to draw phrases to judge.")
    if sample:
        with opened(sample, store) as handle:
            show_rows(sample_to_judge(handle, sample_size, seed), SAMPLE_COLUMNS, Format.CSV)
        return say("Write y or n under 'good' for each phrase, then run: ucphrase-index eval FILE")
    with metered() as progress:
        scores = score_file(file or "", recipe, device, multiword, own_statistics, progress)
    if isinstance(scores, list):
        return show_rows(scores, ("task", "top", "judged", "precision"), form)
    return show_record(scores, form)
