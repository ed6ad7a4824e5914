"""Learns from a corpus's capitals which words are names, and which stop words are in terms."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.words import Words

_LEAST_USES = 3
_NAME, _NO_NAME = 0.8, 0.5  # Shares of a word's uses that have a capital.
_OFTEN_LABELLED = 0.01  # Of a word's uses: before "B" or "II".


@dataclass(frozen=True)
class Casing:
    """Uses inside sentences, where a capital says something. Each counts words and pairs."""

    capital: Counter[str]
    lower: Counter[str]

    def share(self, text: str) -> float:
        return self.capital[text] / max(1, self.capital[text] + self.lower[text])


def count_casing(corpus: Sequence[Words]) -> Casing:
    """A pair goes by its second word's capital, or by its stop word's if it opens with one."""
    casing = Casing(Counter(), Counter())
    for words in corpus:
        folded, flags = np.array(words.folded(), object), words.table.flags[words.written]
        is_word = flags & (kind.CONTENT | kind.STOP) != 0
        sentence = np.cumsum(words.opens) - 1
        has_lower = words.has(kind.CONTENT) & (flags & kind.CAPITAL == 0)
        tells = is_word & ~words.opens & (np.bincount(sentence, has_lower) > 1)[sentence]
        tells &= np.roll(is_word, 1) | (np.roll(folded, 1) == ",")
        is_title = flags & kind.TITLE != 0
        opens_pair = words.has(kind.STOP) & np.roll(has_lower, -1) & ~np.roll(words.opens, -1)
        ends_pair = np.roll(words.has(kind.CONTENT), 1)
        for counts, own in ((casing.capital, is_title), (casing.lower, flags & kind.CAPITAL == 0)):
            counts.update(folded[tells & own])
            for firsts in (
                np.flatnonzero(tells & own & opens_pair),
                (np.flatnonzero(tells & own & ends_pair) - 1),
            ):
                counts.update(folded[firsts] + " " + folded[firsts + 1])
    return casing


def with_names(lexicon: Lexicon, corpus: Sequence[Words]) -> Lexicon:
    """`lexicon` with the names and the content pairs of `corpus`, which overrules it."""
    casing, stop_words = count_casing(corpus), lexicon.stop_words
    often = [text for text, count in casing.capital.items() if count >= _LEAST_USES]
    capitalised = {text for text in often if casing.share(text) >= _NAME}
    names = {word for word in capitalised if word.isalpha() and word not in stop_words}
    common = {
        word
        for word in lexicon.names
        if casing.lower[word] >= _LEAST_USES and casing.share(word) < _NO_NAME
    }
    opened = set()
    for pair in capitalised:
        first, _, second = pair.partition(" ")
        is_opener = first in stop_words and len(first) > 3 and first not in lexicon.linkers
        # A word that often opens a sentence may have its capital because a full stop is missing.
        if second and is_opener and casing.capital[pair] >= max(5, 0.3 * casing.capital[first]):
            opened.add(f"{first} {lexicon.singular(second)}")
    return replace(
        lexicon,
        names=(lexicon.names | names) - common,
        content_pairs=lexicon.content_pairs | opened | _labelled(corpus),
    )


def _labelled(corpus: Sequence[Words]) -> set[str]:
    """A word that is followed by "B" has an "A" too, and one that has a "II" has a "I"."""
    uses: Counter[str] = Counter()
    labels: Counter[tuple[str, str]] = Counter()
    firsts = {"B": "a", "C": "a", "D": "a", "II": "i", "III": "i"}
    for words in corpus:
        folded, spellings = words.folded(), words.table.spellings
        uses.update(folded)
        follows = np.roll(words.has(kind.CONTENT) & ~words.has(kind.INITIAL), 1) & ~words.opens
        for place in np.flatnonzero(follows & words.has(kind.CAPITAL)).tolist():
            if first := firsts.get(spellings[words.written[place]]):
                labels[folded[place - 1], first] += 1
    return {
        f"{word} {first}"
        for (word, first), count in labels.items()
        if count >= min(10, max(2, _OFTEN_LABELLED * uses[word]))
    }
