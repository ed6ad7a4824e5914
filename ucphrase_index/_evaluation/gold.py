"""Runs a model over a gold file, for whichever task its records are labelled for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ucphrase_index._analysis.fields import Text, characters, texts_of
from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import InputError
from ucphrase_index._base.options.enriching import Hardware
from ucphrase_index._base.parallel import in_order, text_batches
from ucphrase_index._evaluation.measures import keyphrase_scores, tagging_scores
from ucphrase_index._execution.process_executor import local_executor
from ucphrase_index._formats.records import read_records
from ucphrase_index._formats.source import Record
from ucphrase_index._pipeline.in_memory import enrich_together
from ucphrase_index._pipeline.router import Router


def is_gold(file: str) -> bool:
    """Returns whether the file is labelled for a task of the UCPhrase paper. Stdin ("-") counts."""
    if not Path(file).is_file():
        return file == "-"
    try:
        first = next(read_records([file]), None)
    except InputError:
        return False
    return first is not None and bool(first.values.keys() & {"annotations", "keyphrases", "good"})


def evaluate(
    router: Router,
    records: Sequence[Record],
    multiword: bool | None,
    own_statistics: bool,
    hardware: Hardware,
) -> dict[str, Any]:
    """Scores tagging if the records have `annotations`, and otherwise keyphrases.

    `multiword` leaves out single words. It defaults to true for stemmed gold labels, as the paper
    scores KP20k. `own_statistics` ranks by corpus statistics of these records.
    """
    is_tagging = "annotations" in records[0].values
    gold = [_annotations(record) if is_tagging else _keyphrases(record) for record in records]
    if is_tagging:
        enrichments = _enriched(router, documents_of(records, ("text",)), hardware)
        spans = ([(span["start"], span["end"]) for span in doc["spans"]] for doc in enrichments)
        return {"task": "tagging", "documents": len(records), **tagging_scores(spans, gold)}
    documents = documents_of(records, router.recipe.fields)
    done = (
        enrich_together(router, documents)[0]
        if own_statistics
        else _enriched(router, documents, hardware)
    )
    multiword = bool(gold[0].get("stemmed")) if multiword is None else multiword
    ranked = [enrichment["keyphrases"] for enrichment in done]
    scores = keyphrase_scores(ranked, gold, commonest_language(done), multiword)
    return {"task": "keyphrases", "documents": len(records), **scores}


def _enriched(
    router: Router, documents: list[list[Text]], hardware: Hardware
) -> list[dict[str, Any]]:
    """Gold files are mostly small, so worker processes are started only if they are asked for."""
    if (hardware.workers or 1) == 1:
        return list(router.enrich_all(documents))
    with local_executor(router.main.model, router.recipe, hardware) as executor:
        batches = in_order(
            executor.enrich, text_batches(documents, characters), executor.queue_depth
        )
        results = [result for _, batch in batches for result in batch]
    if problem := next(filter(None, (result.problem for result in results)), None):
        raise InputError(f"A record cannot be tagged: {problem}.")
    return [jsonio.loads(result.data) for result in results]


def commonest_language(enrichments: Sequence[Mapping[str, Any]]) -> str:
    """Returns the commonest language, whose stemmer is used to score every document."""
    return str(Counter(enrichment["language"] for enrichment in enrichments).most_common(1)[0][0])


def documents_of(records: Sequence[Record], fields: Sequence[str]) -> list[list[Text]]:
    documents = [texts_of(record.values, fields) for record in records]
    if not any(documents):
        raise InputError(f"No record has text in {' or '.join(fields)}. Check `fields`.")
    return documents


def _annotations(record: Record) -> Any:
    annotators, text = record.values.get("annotations"), record.values.get("text")
    try:
        if (
            isinstance(text, str)
            and annotators
            and all(0 <= i < j <= len(text) for a in annotators for i, j in a)
        ):
            return annotators
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"{record.location}: needs 'text', and 'annotations' with a list of [start, end] inside it "
        "for each annotator."
    )


def _keyphrases(record: Record) -> Any:
    phrases = record.values.get("keyphrases")
    if isinstance(phrases, str):
        phrases = phrases.split(";")
    if not isinstance(phrases, list) or not all(isinstance(phrase, str) for phrase in phrases):
        raise InputError(
            f"{record.location}: needs a list of 'keyphrases', or 'annotations' for tagging. "
            "Labels of typed phrases need `types`."
        )
    return {"keyphrases": phrases, "stemmed": record.values.get("stemmed")}
