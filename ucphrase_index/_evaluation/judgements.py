"""Scores the ranking of `query` against a plain search, by a user's own relevance judgements."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import log2
from statistics import fmean
from typing import Any, NamedTuple

from ucphrase_index._base.errors import InputError, UsageError
from ucphrase_index._base.progress import Progress
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import ORIGIN
from ucphrase_index._formats.decoding import open_text
from ucphrase_index._formats.records import read_records
from ucphrase_index._search.ranking import ranked
from ucphrase_index._stores.base import Search, Selection

_DEPTH = 10


class JudgedQuery(NamedTuple):
    text: str
    grades: Mapping[str, float]  # By document id.


def ndcg(ids: Sequence[str], grades: Mapping[str, float]) -> float:
    """nDCG@10, in percent, with the grades as linear gains."""

    def gain(values: Sequence[float]) -> float:
        return sum(max(0, value) / log2(place + 2) for place, value in enumerate(values[:_DEPTH]))

    ideal = gain(sorted(grades.values(), reverse=True))
    return 100 * gain([grades.get(id_, 0) for id_ in ids]) / ideal


def score_ranking(
    collection: Collection, judgements: str, queries: str | None, progress: Progress
) -> dict[str, Any]:
    collection.require_enriched()
    judged = [
        q for q in read_judgements(judgements, queries) if max(q.grades.values(), default=0) > 0
    ]
    if not judged:
        raise InputError(f"No query in {judgements} has a relevant document. Check the grades.")

    def score(selection: Selection, query: JudgedQuery) -> float:
        search = Search(collection.target, _DEPTH, facets=0, paths=(f"{ORIGIN}.id",))
        hits = collection.store.search(selection, search).hits
        return ndcg(
            [hit.source.get(ORIGIN, {}).get("id", hit.ref.id) for hit in hits], query.grades
        )

    pairs = []
    progress.begin("Searching", len(judged), "queries")
    for query in judged:
        selection = ranked(collection, query.text, collection.selection)
        assert selection.ranking
        plain = replace(selection, ranking=selection.ranking.plain())
        pairs.append((score(plain, query), score(selection, query)))
        progress.advance(1)
    if not any(map(any, pairs)):
        progress.note("No hit was judged relevant. Check that the ids are the index's own.")
    before, after = (fmean(column) for column in zip(*pairs, strict=True))
    return {
        "task": "ranking",
        "queries": len(judged),
        "plain_ndcg_at_10": round(before, 1),
        "ndcg_at_10": round(after, 1),
        "gain": round(after - before, 1),
        "better": sum(new > old for old, new in pairs),
        "worse": sum(new < old for old, new in pairs),
    }


def read_judgements(judgements: str, queries: str | None) -> list[JudgedQuery]:
    """Reads JSONL that has both, or TREC qrels with the texts in a second file."""
    with open_text(judgements) as file:
        lines = file.read().splitlines()
    if next(filter(str.strip, lines), "{").lstrip().startswith(("{", "[")):
        return list(_from_records(judgements))
    if not queries:
        raise UsageError("TREC qrels have no queries' texts. Name a file of those with `queries`.")
    grades: dict[str, dict[str, float]] = {}
    for number, parts in enumerate(map(str.split, lines), 1):
        is_graded = len(parts) in (3, 4) and parts[-1].lstrip("-").replace(".", "", 1).isdigit()
        if is_graded:
            grades.setdefault(parts[0], {})[parts[-2]] = float(parts[-1])
        elif parts and (grades or len(parts) != 3):  # BEIR's files have three columns and a header.
            raise InputError(f"{judgements}, line {number}: expected QUERY 0 DOCUMENT GRADE.")
    texts = _query_texts(queries)
    if missing := sorted(grades.keys() - texts.keys()):
        raise InputError(f"{queries} has no query with the id '{missing[0]}'. Add it.")
    return [JudgedQuery(texts[id_], found) for id_, found in grades.items()]


def _from_records(name: str) -> Iterator[JudgedQuery]:
    for record in read_records([name], ("text", "query", "relevant")):
        text = record.values.get("text") or record.values.get("query")
        grades = record.values.get("relevant")
        if isinstance(grades, list):
            grades = dict.fromkeys(map(str, grades), 1)
        is_graded = isinstance(grades, dict) and all(
            isinstance(g, int | float) for g in grades.values()
        )
        if not (isinstance(text, str) and isinstance(grades, dict) and is_graded):
            raise InputError(
                f'{record.location}: expected {{"text": "...", "relevant": {{"ID": GRADE}}}}.'
            )
        yield JudgedQuery(text, grades)


def _query_texts(name: str) -> dict[str, str]:
    """By id, from JSONL, or from lines that each have an id and then the text."""
    with open_text(name) as file:
        lines = list(filter(str.strip, file.read().splitlines()))
    if lines and lines[0].lstrip().startswith(("{", "[")):
        rows = (record.values for record in read_records([name], ("id", "_id", "text")))
        return {
            str(row.get("id", row.get("_id"))): str(row["text"]) for row in rows if "text" in row
        }
    return {parts[0]: parts[1] for line in lines if len(parts := line.split(None, 1)) == 2}
