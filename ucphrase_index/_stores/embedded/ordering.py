"""SQL that lists a selection's documents in the order of a search."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ucphrase_index._stores.base import Clause, Ranking, Search, Selection
from ucphrase_index._stores.embedded import queries
from ucphrase_index._stores.embedded.full_text import BITS
from ucphrase_index._stores.embedded.queries import FIELD_IDS, Condition


def ordered_rows(selection: Selection, search: Search) -> Condition:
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
        parts = list(_ranking_scores(selection.ranking))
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


def _ranking_scores(ranking: Ranking) -> Iterator[Condition]:
    yield _word_scores(ranking.clauses_of(ranking.text), 1 - ranking.content_weight)
    if ranking.content_weight:
        yield _word_scores(ranking.clauses_of(ranking.content), ranking.content_weight)
    for path, key, weight in ranking.boosts:
        select = f"SELECT row, ? FROM postings WHERE field_id IN {FIELD_IDS} AND value = ?"
        yield Condition(select, (weight, path, key))
