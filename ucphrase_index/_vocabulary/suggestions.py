"""Rules that a librarian may want: topics to block, to merge and to relabel."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ucphrase_index._analysis.folding import fold

_EACH = 12
_LEAST_USES = 10

Entry = Mapping[str, Any]


class Suggestion(NamedTuple):
    action: str
    phrase: str  # Its label.
    to: str
    why: str
    key: str


def suggest(
    topics: Sequence[Entry], stem: Callable[[str], str], ruled: set[str]
) -> dict[str, list[Suggestion]]:
    """`topics` are the vocabulary's first entries. No key that has a rule is suggested again."""
    free = [entry for entry in topics if entry["phrase"] not in ruled]
    found = {"block": _blocks(free), "merge": _merges(free, stem), "relabel": _relabels(free)}
    return {action: list(own)[:_EACH] for action, own in found.items()}


def _blocks(topics: Sequence[Entry]) -> Iterator[Suggestion]:
    """Words that many documents use, and that few of them are about."""
    words = [
        entry
        for entry in topics[: 15 * _EACH]
        if entry.get("topic_count") and entry["doc_count"] >= _LEAST_USES
        if entry["label"].isalpha() and entry["label"].islower()
    ]
    for entry in sorted(words, key=lambda own: own["topic_count"] / own["doc_count"]):
        why = f"Only {entry['topic_count'] / entry['doc_count']:.0%} of its documents are about it."
        if 2 * entry["topic_count"] < entry["doc_count"]:
            yield Suggestion("block", entry["label"], "", why, entry["phrase"])


def _merges(topics: Sequence[Entry], stem: Callable[[str], str]) -> Iterator[Suggestion]:
    firsts: dict[tuple[str, ...], Entry] = {}
    long_forms = {fold(short): own for own in reversed(topics) for short in own["acronyms"]}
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
        spelt_out = [own for own in entry["variants"] if " " in own]
        lower = [own for own in entry["variants"] if own == label.lower()]
        if entry["acronyms"] and " " not in label and spelt_out:
            why = "Readers may not know the acronym."
            yield Suggestion("relabel", label, f"{spelt_out[0]} ({label})", why, key)
        elif " " in label and label.istitle() and lower:
            yield Suggestion("relabel", label, lower[0], "It is written in lower case too.", key)
