"""SQL that lists a selection's documents in the order of a search."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log

from ucphrase_index._stores.base import Clause, Ranking, Search, Selection
from ucphrase_index._stores.embedded import queries
from ucphrase_index._stores.embedded.counts import EmbeddedCounts
from ucphrase_index._stores.embedded.full_text import BITS
from ucphrase_index._stores.embedded.queries import FIELD_IDS, Condition

# BM25 gives a keyword of a field with many values about this many times its IDF.
_KEYWORD_FACTOR = 1.6


def ordered_rows(selection: Selection, search: Search, counts: EmbeddedCounts) -> Condition:
    """Returns a SELECT of each document's row and score, which is 0 if nothing ranks them."""
    condition = queries.selected(selection)
    every = f"SELECT d.row, 0 FROM documents d WHERE {condition.sql} ORDER BY"
    value = f"(SELECT value FROM terms WHERE row = d.row AND field_id IN {FIELD_IDS})"
    if search.by_keyword:
        return Condition(f"{every} {value}", (*condition.values, search.by_keyword))
    if search.by_date:
        order = f"{value} {'DESC' if search.newest_first else 'ASC'} NULLS LAST, d.row"
        return Condition(f"{every} {order}", (*condition.values, search.by_date.field))
    wanted = [clause for clause in selection.clauses if not clause.is_excluded]
    if selection.ranking:
        parts = list(_ranking_scores(selection, selection.ranking, counts))
    elif wanted:
        parts = [_word_scores(wanted, 1)]
        if len(selection.clauses) == 1 and not wanted[0].signed:  # The join applies a lone clause.
            condition = queries.selected(replace(selection, clauses=()))
    else:
        return Condition(f"{every} d.row", condition.values)
    # LIMIT -1 stops SQLite from flattening the subquery into the sum, where FTS5 has no `rank`.
    scored = f"({' UNION ALL '.join(part.sql for part in parts)} LIMIT -1) t"
    # The SQL index is far smaller than the table, whose rows hold whole documents.
    documents = "documents d INDEXED BY documents_by_index ON d.row = t.row"
    return Condition(
        f"SELECT d.row, sum(t.score) FROM {scored} CROSS JOIN {documents} WHERE {condition.sql} "
        "GROUP BY d.row ORDER BY 2 DESC, d.row",
        (*(value for part in parts for value in part.values), *condition.values),
    )


def _word_scores(clauses: Sequence[Clause], weight: float) -> Condition:
    found = queries.matches(clauses)
    select = f"SELECT rowid >> {BITS} AS row, -rank * ? AS score FROM {found.sql}"
    return Condition(select, (weight, *found.values))


def _ranking_scores(
    selection: Selection, ranking: Ranking, counts: EmbeddedCounts
) -> Iterator[Condition]:
    yield _word_scores(ranking.clauses, 1 - ranking.content_weight)
    if ranking.content_weight:
        yield _word_scores(ranking.content_clauses, ranking.content_weight)
    everything = Selection(selection.index, selection.within)
    total = counts.documents(queries.selected(everything)) if ranking.boosts else 0
    for path in sorted({boost.path for boost in ranking.boosts}):
        boosts = [boost for boost in ranking.boosts if boost.path == path]
        documents = counts.of(everything, path, list({boost.key for boost in boosts}))
        for _, key, weight in boosts:
            if count := documents.get(key):
                idf = log(1 + (total - count + 0.5) / (count + 0.5))
                select = f"SELECT row, ? FROM terms WHERE field_id IN {FIELD_IDS} AND value = ?"
                yield Condition(select, (_KEYWORD_FACTOR * weight * idf, path, key))
