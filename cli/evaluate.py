"""`eval`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ucphrase_index._base.errors import InputError, UsageError

from . import options
from .app import command
from .output import Format, say, show_record, show_rows
from .running import metered

_RANKED = 60  # Enough to leave ten distinct stems of two or more words.


@command("eval")
def evaluate(
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="A gold file, or a judged sample.")
    ] = None,
    *,
    sample: Annotated[
        str | None, typer.Option(metavar="INDEX", help="Print phrases to judge, as CSV.")
    ] = None,
    sample_size: Annotated[int, typer.Option(min=1, help="Phrases from above each cut-off.")] = 200,
    seed: Annotated[int, typer.Option(help="For the sample.")] = 0,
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
    field: options.Fields = None,
    recipe: options.RecipeOptions,
    form: options.Formatted = Format.TABLE,
    machine: options.HardwareOptions,
    where: options.StoreOptions,
) -> None:
    """Score phrase tagging, keyphrase extraction or phrase ranking, as the UCPhrase paper does.

    The file's fields choose the task: `annotations`, `keyphrases` or `good`. With --types,
    any other file is read as labels for typed phrases.
    """
    from ucphrase_index._catalog.search import vocabulary
    from ucphrase_index._engine.enricher import Enricher
    from ucphrase_index._evaluation import gold, judging, typed
    from ucphrase_index._formats.labels.reading import read_labels
    from ucphrase_index._formats.records import read_records

    if bool(file) == bool(sample):
        raise UsageError("Give a file to score, or --sample INDEX to draw phrases to judge.")
    if sample:
        with where.open() as store:
            rows = judging.draw_sample(vocabulary(store, sample, None, 1), sample_size, seed)
        show_rows(rows, judging.COLUMNS, Format.CSV)
        return say("Write y or n under 'good' for each phrase, then run: ucphrase-index eval FILE")
    fields = field or ["title", "text"]
    if recipe.types and not gold.is_gold(file or ""):
        with metered() as progress:
            documents = read_labels([Path(file or "")], progress)
            enricher = Enricher(*recipe.load(["text"]), machine.hardware())
            tally = typed.tally_types(enricher, documents, progress)
        return show_record({"task": "types", "documents": len(documents), **tally.details()}, form)
    records = list(
        read_records([file or ""], (*fields, "annotations", "keyphrases", *judging.COLUMNS))
    )
    if not records:
        raise InputError(f"{file} holds no records. docs/evaluation.md shows what it should hold.")
    if "sample" in records[0].values:
        return show_rows(
            judging.score_sample(records), ("task", "top", "judged", "precision"), form
        )
    enricher = Enricher(
        *replace(recipe, top_k=_RANKED, types=None).load(fields), machine.hardware()
    )
    return show_record(gold.evaluate(enricher, records, multiword, own_statistics), form)
