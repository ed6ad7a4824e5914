"""Counts over the whole corpus, which say what one sentence cannot."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scripts.shipped.modifiers import Modifiers, count_modifiers
from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._training.phrases.casing import Casing, count_casing
from ucphrase_index._training.phrases.corpus import TextBatch


@dataclass(frozen=True)
class Usage:
    modifiers: Modifiers
    before_of: Mapping[str, float]  # How often "of" follows it: "number" and "lack" say little.
    eponyms: frozenset[str]  # Nouns that are named after people: "disease", "law".
    labels: frozenset[str]  # Nouns that a number makes a kind of: "type", "stage".
    casing: Casing


def count_usage(fields: Sequence[Sequence[TextBatch]]) -> Usage:
    corpus, modifiers = [own for field in fields for own in field], count_modifiers(fields)
    uses = modifiers.uses
    before_of: Counter[str] = Counter()
    owned: Counter[tuple[str, str]] = Counter()
    numbered: Counter[tuple[str, str, str]] = Counter()
    for text_batch in corpus:
        words = text_batch.words
        keys = [words.table.singles[number] for number in words.written.tolist()]
        content, folded = words.has(kind.CONTENT), words.folded()
        before_of.update(keys[i - 1] for i, key in enumerate(keys) if key == "of")
        for i in (np.flatnonzero(content[:-2] & ~content[1:-1] & content[2:]) + 1).tolist():
            if folded[i] == "'s" and words.table.flags[words.written[i - 1]] & kind.TITLE:
                owned[keys[i - 1], keys[i + 1]] += 1
            elif folded[i] in ("1", "2", "3", "4") and keys[i + 1] == folded[i + 1]:
                numbered[folded[i - 1], folded[i], keys[i + 1]] += 1
    casing = count_casing([text_batch.words for text_batch in corpus])
    roman = {pair[:-2] for pair in corpus[0].words.table.lexicon.content_pairs if pair[-2:] == " i"}
    return Usage(
        modifiers,
        {word: count / (uses[word] + 5) for word, count in before_of.items()},
        _eponyms(owned, uses),
        frozenset(word for word in _labels(numbered, uses) | roman if casing.share(word) < 0.7),
        casing,
    )


def _eponyms(owned: Counter[tuple[str, str]], uses: Counter[str]) -> frozenset[str]:
    """Those whose owners the corpus hardly mentions without them."""
    bound: dict[str, list[int]] = defaultdict(list)
    totals: Counter[str] = Counter()
    for (name, head), count in owned.items():
        totals[head] += count
        if count >= max(2, 0.3 * uses[name]):
            bound[head].append(count)
    return frozenset(
        head
        for head, own in bound.items()
        if sum(own) >= (0.25 if len(own) > 1 else 0.5) * totals[head] + 1
    )


def _labels(numbered: Counter[tuple[str, str, str]], uses: Counter[str]) -> frozenset[str]:
    """Those that stand, with a number, before several nouns that they return with."""
    heads: dict[str, set[str]] = defaultdict(set)
    totals: Counter[str] = Counter()
    for (word, _, head), count in numbered.items():
        totals[word] += count
        if count > 1:
            heads[word].add(head)
    return frozenset(w for w, own in heads.items() if len(own) > 1 and totals[w] > 0.002 * uses[w])
