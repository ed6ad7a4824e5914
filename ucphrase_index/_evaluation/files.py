"""Scores a model against a file's labels or subject headings."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ucphrase_index._base.errors import InputError, UsageError
from ucphrase_index._base.options.enriching import Hardware, RecipeOptions
from ucphrase_index._base.options.evaluating import ScoringOptions
from ucphrase_index._base.progress import Progress
from ucphrase_index._evaluation import gold, judging, subjects
from ucphrase_index._evaluation.typed import score_types
from ucphrase_index._formats.labels.reading import read_labels
from ucphrase_index._formats.records import read_records
from ucphrase_index._pipeline.enricher import Enricher
from ucphrase_index._pipeline.in_memory import enrich_together
from ucphrase_index._pipeline.recipe import recipe_for
from ucphrase_index._pipeline.router import Router
from ucphrase_index._vocabulary.entries import Totals, ranked_entries
from ucphrase_index._vocabulary.tally import Tally, Use

# Keyphrases to rank for each document: enough to leave ten distinct stems of two or more words.
_RANKED = 60


def score_subjects(
    file: str,
    scoring: ScoringOptions,
    options: RecipeOptions,
    hardware: Hardware,
    progress: Progress,
) -> dict[str, Any]:
    """As if the file had been loaded and enriched."""
    fields, facet = options.fields or ("title", "text"), scoring.facet or "topics"
    field = scoring.subjects or ""
    records = list(read_records([file], (*fields, field), progress=progress))
    if facet == "subjects" and not options.thesaurus:
        raise UsageError('`facet="subjects"` needs a `thesaurus`.')
    given = [subjects.subjects_of(record.values, field) for record in records]
    if not any(given):
        raise InputError(f"No record in {file} has a value in '{field}'. Check `subjects`.")
    router = Router(*recipe_for(replace(options, fields=fields, types=None)), hardware)
    enrichments, snapshot = enrich_together(router, gold.documents_of(records, fields))
    uses = [Use(done["phrases"], done["evidence"], topics=done["topics"]) for done in enrichments]
    totals = Totals.of(Tally.of(uses), 1, snapshot.weights)
    entries = [entry["phrase"] for entry in ranked_entries(totals, {}, {}, {})]
    values = [done[facet] for done, known in zip(enrichments, given, strict=True) if known]
    language = gold.commonest_language(enrichments)
    found = subjects.scores(values, list(filter(None, given)), entries, language)
    return {"task": "collection", "facet": facet, **found}


def score_labels(
    file: str,
    scoring: ScoringOptions,
    options: RecipeOptions,
    hardware: Hardware,
    progress: Progress,
) -> dict[str, Any] | list[dict[str, Any]]:
    """The scores. A judged sample has a row of them for each cut-off."""
    if options.types and not gold.is_gold(file):
        documents = read_labels([Path(file)], progress)
        enricher = Enricher(*recipe_for(replace(options, fields="text")), hardware)
        scores = score_types(enricher, documents, progress)
        return {"task": "types", "documents": len(documents), **scores.details()}
    fields = options.fields or ("title", "text")
    wanted = (*fields, "annotations", "keyphrases", *judging.COLUMNS)
    if not (records := list(read_records([file], wanted, progress=progress))):
        raise InputError(f"{file} holds no records. docs/evaluation.md shows what it should hold.")
    if "sample" in records[0].values:
        return judging.score_sample(records)
    ranking = replace(options, fields=fields, top_k=_RANKED, types=None)
    router = Router(*recipe_for(ranking), hardware)
    return gold.evaluate(router, records, scoring.multiword, scoring.own_statistics, hardware)
