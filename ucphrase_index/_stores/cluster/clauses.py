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
    patterns = [*(_patterns(forms, False) for forms in leading), _patterns(last, clause.is_prefix)]
    if clause.with_patterns and all(patterns):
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


def _in_a_row(field: str, patterns: list[list[str]]) -> dict[str, Any]:
    """`patterns` has, for each word, the regular expressions that it may match."""
    if len(patterns) == 1:
        return {
            "dis_max": {"queries": [{"regexp": {field: p}} for p in patterns[0]], "boost": 0.01}
        }

    def span(pattern: str) -> dict[str, Any]:
        return {
            "span_multi": {
                "match": {"regexp": {field: {"value": pattern, "rewrite": "top_terms_200"}}}
            }
        }

    spans = [{"span_or": {"clauses": list(map(span, choices))}} for choices in patterns]
    return {"span_near": {"clauses": spans, "slop": 0, "in_order": True}}


def _patterns(words: tuple[str, ...], is_prefix: bool) -> list[str]:
    """Divides a word's forms among patterns that a server accepts. A very long word has none."""
    if len(pattern := _pattern(words, is_prefix)) < _MAX_PATTERN_LENGTH:
        return [pattern]
    forms, half = tuple(sorted(words)), len(words) // 2
    return _patterns(forms[:half], is_prefix) + _patterns(forms[half:], is_prefix) if half else []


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
