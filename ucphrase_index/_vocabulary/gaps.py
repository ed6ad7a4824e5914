"""The phrases that a library's own thesaurus lacks."""

import heapq
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ucphrase_index._formats.terms import forms_of


def missing(
    entries: Iterable[Mapping[str, Any]],
    terms: Iterable[str],
    key_of: Callable[[str], str],
    rising: Mapping[str, float],
    top: int | None,
) -> list[dict[str, Any]]:
    """Returns the entries that are not among `terms`.

    Rising phrases come first and fill up to half of the list. The rest follow, commonest first.
    """
    known = {key_of(form) for term in terms for form in forms_of(term)}
    lacking = [
        {**entry, "rising": rising.get(entry["phrase"])}
        for entry in entries
        if entry["phrase"] not in known and (_is_a_subject(entry) or entry["phrase"] in rising)
    ]
    order = {phrase: rank for rank, phrase in enumerate(rising)}
    size = len(lacking) if top is None else top
    risen = sorted((e for e in lacking if e["rising"]), key=lambda e: order[e["phrase"]])
    risen = risen[: (size + 1) // 2]
    rest = (entry for entry in lacking if not entry["rising"] or entry not in risen)
    return risen + heapq.nsmallest(
        size - len(risen), rest, lambda e: (-e.get("topic_count", 0), -e["doc_count"], e["phrase"])
    )


def _is_a_subject(entry: Mapping[str, Any]) -> bool:
    """Returns whether the entry is a topic, or a phrase that the tagger marked."""
    return bool(entry.get("termhood") or entry["quality"])
