"""`eval`."""

from pathlib import Path
from typing import Annotated

import typer

import ucphrase_index
from ucphrase_index import (
    UsageError,
)
from ucphrase_index.frontend import (
    Hardware,
    JudgementOptions,
    RecipeOptions,
    SampleOptions,
    ScoringOptions,
    StoreOptions,
    given,
)

from . import options
from .app import command
from .output import Format, say, show_record, show_rows
from .running import metered, opened


@command(
    "eval",
    examples=[
        "gold.jsonl",
        "papers --subjects keywords",
        "papers --judgements queries.jsonl",
        "--sample papers > to-judge.csv",
    ],
)
def evaluate(
    file: Annotated[
        str | None,
        typer.Argument(metavar="[FILE]", help="A gold file or a judged sample, or else an index."),
    ] = None,
    *,
    scoring: ScoringOptions,
    judged: JudgementOptions,
    sample: Annotated[
        str | None,
        typer.Option(
            metavar="INDEX", help="Print a sample of this index's phrases as CSV, for you to judge."
        ),
    ] = None,
    sampling: SampleOptions,
    recipe: RecipeOptions,
    form: options.Formatted = Format.TABLE,
    hardware: Hardware,
    store: StoreOptions,
) -> None:
    """Score phrase tagging, keyphrase extraction or phrase ranking, as the UCPhrase paper does.

    The file's fields choose the task: `annotations`, `keyphrases` or `good`. With --types,
    any other file is read as labels for typed phrases. With --subjects, it scores the
    collection: how well its topics match your own cataloguing.
    With --judgements, it scores an index's ranking against a plain search's.
    """
    if judged.judgements:
        if not file or sample or scoring.subjects:
            raise UsageError("--judgements scores an index: eval INDEX --judgements FILE.")
        with metered() as control, opened(file, store, control) as handle:
            scored = handle.evaluate_ranking(judged.judgements, queries=judged.queries)
        return show_record(scored, form)
    if scoring.subjects and (sample or not file):
        raise UsageError("--subjects scores an index or a file: eval INDEX --subjects FIELD.")
    if bool(file) == bool(sample):
        raise UsageError("Give a file to score, or --sample INDEX to draw phrases to judge.")
    if sample:
        with opened(sample, store) as handle:
            rows = handle.sample_phrases(**given(sampling))
        show_rows(rows, ("phrase", "good", "sample"), Format.CSV)
        return say("Write y or n under 'good' for each phrase, then run: ucphrase-index eval FILE")
    assert file
    if scoring.subjects and file != "-" and not Path(file).is_file():
        with opened(file, store) as handle:
            found = handle.evaluate(scoring.subjects, facet=scoring.facet)
        return show_record(found, form)
    with metered() as control:
        scores = ucphrase_index.evaluate(file, **given(scoring, recipe, hardware), control=control)
    if isinstance(scores, list):
        return show_rows(scores, ("task", "top", "judged", "precision"), form)
    return show_record(scores, form)
