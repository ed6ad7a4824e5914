"""Gathers a collection's topics and its indexers' subjects, and scores one against the other."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from ucphrase_index._analysis.fields import values_at
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.progress import Progress
from ucphrase_index._catalog import preflight, snapshot
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.destination import destination_for
from ucphrase_index._evaluation.facets import (
    VOCABULARY_ENTRIES,
    broad_recovery,
    facet_scores,
    vocabulary_score,
)
from ucphrase_index._stores.base import View, span_paths


def subjects_of(source: Mapping[str, Any], field: str) -> set[str]:
    """Returns a document's subjects. Each value is one subject, as in a keyword field.

    A string that is not in a list is split at semicolons and bars, as in a spreadsheet's cell.
    """
    values = list(map(str, values_at(source, field)))
    if len(values) == 1 and not isinstance(source.get(field), list):
        values = [part.strip() for part in values[0].replace("|", ";").split(";")]
    return {value for value in values if value.strip()}


def scores(
    values: Sequence[Sequence[str]],
    subjects: Sequence[set[str]],
    entries: Iterable[str],
    language: str,
) -> dict[str, Any]:
    known = set[str]().union(*subjects)
    return {
        "documents": len(values),
        **facet_scores(values, subjects),
        "broad_recovery": broad_recovery(values, subjects),
        "vocabulary": vocabulary_score(entries, known, language),
    }


def score_index(
    collection: Collection, field: str, facet: str | None, progress: Progress
) -> dict[str, Any]:
    """Scores the facet on documents that have a subject in `field`. A large index is sampled."""
    collection.require_enriched()
    store, index, settings = collection.store, collection.index, collection.settings
    if not settings:
        raise UsageError(f"'{index}' was tagged elsewhere, and has no vocabulary. Run `enrich`.")
    if field in settings.fields:
        progress.note(f"'{field}' is among the fields that were tagged, so the scores flatter.")
    indices, facet = preflight.find_indices(store, index), collection.facet(facet)
    selection = replace(preflight.select(index, indices), scope=settings.scope)
    share = snapshot.sample_share(total := store.count(selection))
    view = View((field, settings.target), without=span_paths(settings.target))
    destination, values, subjects = destination_for(store, index, indices, settings), [], []
    progress.begin("Reading", round(total * share))
    for page in store.scan(replace(selection, share=share), view):
        for document, item in zip(page, destination.items(page), strict=True):
            if document_subjects := subjects_of(document.source, field):
                values.append((item.stored or {}).get(facet) or [])
                subjects.append(document_subjects)
        progress.advance(len(page))
    if not subjects:
        raise UsageError(f"No document of '{index}' has a value in '{field}'. Check `subjects`.")
    rows = (
        store.tables.rows(collection.vocabulary) if store.tables.size(collection.vocabulary) else ()
    )
    entries = (row["phrase"] for row in islice(rows, VOCABULARY_ENTRIES))
    language = collection.splitter.lexicon.language
    return {"task": "collection", "facet": facet, **scores(values, subjects, entries, language)}
