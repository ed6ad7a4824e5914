"""Rules that a librarian may want: topics to hide, to merge and to relabel."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ucphrase_index._analysis.folding import fold
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.word_lists import read_table
from ucphrase_index._topics.shapes import stemming

MAX_PER_ACTION = 8
_MAX_HIDE_CANDIDATES = 150  # Only the commonest topics are suggested for hiding.
_MIN_GENERAL_SHARE = 0.004  # A word in this share of general text's passages is an everyday one.

Entry = Mapping[str, Any]


class Suggestion(NamedTuple):
    action: str
    phrase: str  # The phrase's label, as the page shows it.
    to: str
    why: str
    key: str


def suggest(
    entries: Sequence[Entry], lexicon: Lexicon, keys_with_rules: set[str]
) -> dict[str, list[Suggestion]]:
    """Returns suggestions by action for the top-ranked `entries`, except keys with a rule."""
    candidates = [entry for entry in entries if entry["phrase"] not in keys_with_rules]
    found = {
        "hide": _too_general(candidates, read_table(lexicon.language)),
        "merge": _merges(candidates, stemming(lexicon.language)),
        "relabel": _relabels(candidates),
    }
    return {action: list(suggestions)[:MAX_PER_ACTION] for action, suggestions in found.items()}


def _too_general(entries: Sequence[Entry], usage: Mapping[str, Any]) -> Iterator[Suggestion]:
    """The topics of one word that every field uses, or that few of their documents are about."""
    topics = sorted(entries, key=lambda entry: -entry.get("topic_count", 0))[:_MAX_HIDE_CANDIDATES]
    scored = []
    for entry in (e for e in topics if e.get("topic_count") and e["phrase"].isalpha()):
        general = usage.get(entry["phrase"], (0,))[0]
        about = entry["topic_count"] / max(entry["doc_count"], entry["topic_count"])
        why = f"Only {about:.0%} of the documents that use it are about it."
        why = "It is an everyday word in every field." if general >= _MIN_GENERAL_SHARE else why
        if general >= _MIN_GENERAL_SHARE or about < 0.5:
            suggestion = Suggestion("hide", entry["label"], "", why, entry["phrase"])
            scored.append(((general + _MIN_GENERAL_SHARE / 4) * (1.5 - about), suggestion))
    return (suggestion for _, suggestion in sorted(scored, reverse=True))


def _merges(entries: Sequence[Entry], stem: Callable[[str], str]) -> Iterator[Suggestion]:
    """Phrases with the same stems in the same order. "Storage of carbon" is "carbon storage"."""
    firsts: dict[str, Entry] = {}
    long_forms = {fold(short): entry for entry in reversed(entries) for short in entry["acronyms"]}
    for entry in entries:
        key = entry["phrase"]
        head, _, rest = key.partition(" of ")
        first = firsts.setdefault(stem(f"{rest.removeprefix('the ')} {head}"), entry)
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
        if entry["acronyms"] and " " not in label and not label.islower() and spelt_out:
            why = "Readers may not know the acronym."
            yield Suggestion("relabel", label, f"{spelt_out[0]} ({label})", why, key)
        elif " " in label and label.istitle() and lower:
            yield Suggestion("relabel", label, lower[0], "It is written in lower case too.", key)
