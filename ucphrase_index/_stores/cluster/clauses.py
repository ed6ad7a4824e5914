"""Turns search clauses into queries that match plurals and accents whatever the analyser."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from ucphrase_index._analysis.searching import ELIDED, letters_pattern
from ucphrase_index._stores.base import Clause, choices_of

_MAX_PATTERN_LENGTH = 1000  # The default of `index.max_regex_length`.


def clause_queries(clauses: Sequence[Clause]) -> list[dict[str, Any]]:
    """Returns queries that a document must all match."""
    wanted = [{"bool": {"should": list(map(_query, choice))}} for choice in choices_of(clauses)]
    excluded = [clause for clause in clauses if clause.is_excluded]
    return wanted + [{"bool": {"must_not": [_query(clause)]}} for clause in excluded]


def _query(clause: Clause) -> dict[str, Any]:
    """An analysed query gives the score, and regular expressions find what the analyser misses."""
    *leading, last = clause.words
    typed = re.sub(r'["\\*]', " ", clause.text).strip()
    if not clause.is_prefix:
        query = " | ".join(f'"{text}"' for text in (typed, *(() if leading else last[1:])))
    else:
        query = " + ".join([*(f'"{forms[0]}"' for forms in leading), f"{last[0]}*"])
    fields = {"fields": clause.fields} if clause.fields else {}
    ways: list[dict[str, Any]] = [
        {"simple_query_string": {"query": query, "lenient": True, **fields}}
    ]
    patterns = [*(_pattern(forms, False) for forms in leading), _pattern(last, clause.is_prefix)]
    if clause.with_patterns and max(map(len, patterns)) < _MAX_PATTERN_LENGTH:
        # The analysed query above does not require the words to be adjacent.
        if clause.is_prefix and leading:
            ways.clear()
        ways += [_in_a_row(field, patterns) for field in clause.with_patterns]
    if not clause.signed:
        return {"bool": {"should": ways}}
    path, word = clause.signed
    escaped = re.sub(r"\W", r"\\\g<0>", word)
    in_key = (
        {"regexp": {path: f"(.* )?{escaped}( .*)?"}}
        if clause.with_patterns
        else {"term": {path: word}}
    )
    return {"bool": {"should": ways, "minimum_should_match": 1, "filter": in_key}}


def _in_a_row(field: str, patterns: list[str]) -> dict[str, Any]:
    if len(patterns) == 1:
        return {"regexp": {field: {"value": patterns[0], "boost": 0.01}}}
    regexps = [{"regexp": {field: {"value": p, "rewrite": "top_terms_200"}}} for p in patterns]
    spans = [{"span_multi": {"match": regexp}} for regexp in regexps]
    return {"span_near": {"clauses": spans, "slop": 0, "in_order": True}}


def _pattern(words: tuple[str, ...], is_prefix: bool) -> str:
    """Returns a regular expression for any of a word's forms, such as `cit(ies|y)`."""
    columns = zip(*words, strict=False)
    start = "".join(column[0] for column in takewhile(lambda c: len(set(c)) == 1, columns))
    start = start.rstrip("sao")  # These may begin a pair of letters that a ligature stands for.
    endings = sorted(word[len(start) :] for word in words)
    rest = "|".join(letters_pattern(ending) for ending in endings if ending)
    rest = f"({rest}){'' if endings[0] else '?'}" if rest else ""
    return (
        f"(({ELIDED})['\u2019])?"
        + letters_pattern(start)
        + rest
        + (".*" if is_prefix else "(['\u2019]s)?")
    )
