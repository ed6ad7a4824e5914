"""Rules that a librarian may want: topics to block, to merge and to relabel."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ucphrase_index._analysis.folding import fold

_MAX_PER_ACTION = 12
_MIN_DOCS_TO_BLOCK = 10
_MAX_BLOCK_CANDIDATES = 180  # Only the top-ranked topics are suggested for blocking.

Entry = Mapping[str, Any]


class Suggestion(NamedTuple):
    action: str
    phrase: str  # The phrase's label, as the page shows it.
    to: str
    why: str
    key: str


def suggest(
    topics: Sequence[Entry], stem: Callable[[str], str], keys_with_rules: set[str]
) -> dict[str, list[Suggestion]]:
    """Returns suggestions by action for the top-ranked `topics`, except keys with a rule."""
    candidates = [entry for entry in topics if entry["phrase"] not in keys_with_rules]
    found = {
        "block": _blocks(candidates),
        "merge": _merges(candidates, stem),
        "relabel": _relabels(candidates),
    }
    return {action: list(suggestions)[:_MAX_PER_ACTION] for action, suggestions in found.items()}


def _blocks(topics: Sequence[Entry]) -> Iterator[Suggestion]:
    """Suggests blocking the words that many documents use but few of them are about."""
    words = [
        entry
        for entry in topics[:_MAX_BLOCK_CANDIDATES]
        if entry.get("topic_count") and entry["doc_count"] >= _MIN_DOCS_TO_BLOCK
        if entry["label"].isalpha() and entry["label"].islower()
    ]
    for entry in sorted(words, key=lambda word: word["topic_count"] / word["doc_count"]):
        why = f"Only {entry['topic_count'] / entry['doc_count']:.0%} of its documents are about it."
        if 2 * entry["topic_count"] < entry["doc_count"]:
            yield Suggestion("block", entry["label"], "", why, entry["phrase"])


def _merges(topics: Sequence[Entry], stem: Callable[[str], str]) -> Iterator[Suggestion]:
    firsts: dict[tuple[str, ...], Entry] = {}
    long_forms = {fold(short): topic for topic in reversed(topics) for short in topic["acronyms"]}
    for entry in topics:
        key = entry["phrase"]
        first = firsts.setdefault(tuple(sorted(set(stem(key).split()) - {"of", "the"})), entry)
        other, why = long_forms.get(key, entry), "Some documents define it as this acronym."
        if other is entry:
            other, why = first, "Their words have the same stems."
        if other is not entry:
            yield Suggestion("merge", entry["label"], other["label"], why, key)


def _relabels(topics: Sequence[Entry]) -> Iterator[Suggestion]:
    for entry in topics:
        label, key = entry["label"], entry["phrase"]
        spelt_out = [variant for variant in entry["variants"] if " " in variant]
        lower = [variant for variant in entry["variants"] if variant == label.lower()]
        if entry["acronyms"] and " " not in label and spelt_out:
            why = "Readers may not know the acronym."
            yield Suggestion("relabel", label, f"{spelt_out[0]} ({label})", why, key)
        elif " " in label and label.istitle() and lower:
            yield Suggestion("relabel", label, lower[0], "It is written in lower case too.", key)
