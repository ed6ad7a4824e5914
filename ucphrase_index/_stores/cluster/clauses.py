"""A query's clause as a cluster's query, which needs no analyser for plurals or accents."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from ucphrase_index._analysis.searching import ALIKE
from ucphrase_index._stores.base import Clause, choices_of

_LONGEST_PATTERN = 1000  # The servers' limit.


def clause_queries(clauses: Sequence[Clause]) -> list[dict[str, Any]]:
    """All of these must match."""
    wanted = [{"bool": {"should": list(map(_query, own))}} for own in choices_of(clauses)]
    return wanted + [{"bool": {"must_not": [_query(own)]}} for own in clauses if own.is_excluded]


def _query(clause: Clause) -> dict[str, Any]:
    """The field's own analyser ranks. The patterns find what it may miss."""
    *leading, last = clause.words
    typed = re.sub(r'["\\*]', " ", clause.text).strip()
    if not clause.is_prefix:
        query = " | ".join(f'"{own}"' for own in (typed, *(() if leading else last[1:])))
    else:
        query = " + ".join([*(f'"{own[0]}"' for own in leading), f"{last[0]}*"])
    fields = {"fields": clause.fields} if clause.fields else {}
    ways: list[dict[str, Any]] = [
        {"simple_query_string": {"query": query, "lenient": True, **fields}}
    ]
    patterns = [*(_pattern(own, False) for own in leading), _pattern(last, clause.is_prefix)]
    if clause.with_patterns and max(map(len, patterns)) < _LONGEST_PATTERN:
        if clause.is_prefix and leading:  # The words above need not stand in a row.
            ways.clear()
        ways += [_in_a_row(field, patterns) for field in clause.with_patterns]
    return {"bool": {"should": ways}}


def _in_a_row(field: str, patterns: list[str]) -> dict[str, Any]:
    if len(patterns) == 1:
        return {"regexp": {field: {"value": patterns[0], "boost": 0.01}}}
    each = [{"regexp": {field: {"value": own, "rewrite": "top_terms_200"}}} for own in patterns]
    spans = [{"span_multi": {"match": own}} for own in each]
    return {"span_near": {"clauses": spans, "slop": 0, "in_order": True}}


def _pattern(words: tuple[str, ...], is_prefix: bool) -> str:
    start = "".join(
        own[0] for own in takewhile(lambda own: len(set(own)) == 1, zip(*words, strict=False))
    )
    endings = sorted(word[len(start) :] for word in words)
    rest = "|".join(_letters(ending) for ending in endings if ending)
    rest = f"({rest}){'' if endings[0] else '?'}" if rest else ""
    return _letters(start) + rest + (".*" if is_prefix else "(['\u2019]s)?")


def _letters(text: str) -> str:
    alike = ALIKE | {"'": "'\u2019", ".": "."}
    return "".join(f"[{alike[own]}]" if own in alike else own for own in text)
