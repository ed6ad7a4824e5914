"""Broader and narrower phrases, by their words: a "neural network" is a kind of "network"."""

from collections.abc import Iterable, Mapping
from typing import Any

from ucphrase_index._analysis.folding import fold
from ucphrase_index._analysis.lexicon import Lexicon


def generalisations(phrase: str, lexicon: Lexicon) -> list[str]:
    """Returns the phrase with its modifiers removed one by one, down to the head noun.

    "deep neural network" gives "neural network" and "network".
    """
    words = phrase.split(" ")
    inner = [
        n for n, word in enumerate(words) if word in lexicon.linkers and 0 < n < len(words) - 1
    ]
    if lexicon.head_first:
        options = [words[:n] for n in range(len(words) - 1, 0, -1)]
    else:  # In "quality of service" the head comes before the linker.
        options = [words[n:] for n in range(1, len(words)) if not inner or n < inner[0]]
    return [" ".join(o) for o in options if lexicon.stop_words.isdisjoint((o[0], o[-1]))]


def broader(phrase: str, keys: Mapping[str, str], lexicon: Lexicon) -> str | None:
    """`keys` maps each known name to its key."""
    found = (keys.get(name, phrase) for name in generalisations(phrase, lexicon))
    return next((key for key in found if key != phrase), None)


def _keys_by_name(entries: Mapping[str, Mapping[str, Any]]) -> dict[str, str]:
    """Maps each key to itself, and an acronym to the one entry that counts it as a spelling."""
    acronyms: dict[str, list[str]] = {}
    for key, entry in entries.items():
        for short in set(map(fold, entry.get("acronyms", ()))):
            if short in map(fold, entry["variants"]):
                acronyms.setdefault(short, []).append(key)
    unambiguous = {short: keys[0] for short, keys in acronyms.items() if len(keys) == 1}
    return unambiguous | {key: key for key in entries}


def with_relations(entries: Iterable[Mapping[str, Any]], lexicon: Lexicon) -> list[dict[str, Any]]:
    """Returns the entries, each with its nearest `broader` phrase and its `narrower` phrases.

    Between two topics, the tree of topics decides. Otherwise the words do.
    """
    given = {entry["phrase"]: entry for entry in entries}
    rows = {key: {**entry, "broader": [], "narrower": []} for key, entry in given.items()}
    keys = _keys_by_name(given)
    for phrase in sorted(rows, key=lambda key: -rows[key]["doc_count"]):
        if (parent := given[phrase].get("broader")) not in rows:
            parent = broader(phrase, keys, lexicon)
            if parent and given[phrase].get("area") and given[parent].get("area"):
                continue
        if parent:
            rows[phrase]["broader"].append(parent)
            rows[parent]["narrower"].append(phrase)
    return list(rows.values())
