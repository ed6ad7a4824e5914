"""Broader and narrower phrases, by their words: a "neural network" is a kind of "network"."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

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


def broader(phrase: str, known: Container[str], lexicon: Lexicon) -> str | None:
    return next((key for key in generalisations(phrase, lexicon) if key in known), None)


def with_relations(entries: Iterable[Mapping[str, Any]], lexicon: Lexicon) -> list[dict[str, Any]]:
    """Returns the entries, each with its nearest `broader` phrase and its `narrower` phrases.

    Between two topics, the tree of topics decides. Otherwise the words do.
    """
    given = {entry["phrase"]: entry for entry in entries}
    rows = {key: {**entry, "broader": [], "narrower": []} for key, entry in given.items()}
    for phrase in sorted(rows, key=lambda key: -rows[key]["doc_count"]):
        if (parent := given[phrase].get("broader")) not in rows:
            parent = broader(phrase, rows, lexicon)
            if parent and given[phrase].get("area") and given[parent].get("area"):
                continue
        if parent:
            rows[phrase]["broader"].append(parent)
            rows[parent]["narrower"].append(phrase)
    return list(rows.values())
