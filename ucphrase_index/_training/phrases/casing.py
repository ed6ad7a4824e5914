"""Learns from a corpus's capitals which words are names, and which stop words are in terms."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.words import Words

_MIN_USES = 3
_MIN_NAME_SHARE = 0.8  # A word becomes a name if this share of its uses have a capital.
_MAX_COMMON_WORD_SHARE = 0.5  # A known name is dropped if a smaller share has a capital.
_MIN_LABELLED_SHARE = 0.01  # The share of a word's uses that precede "B", "II" or the like.


@dataclass(frozen=True)
class Casing:
    """Counts of words and word pairs by case, in mid-sentence, where a capital is informative."""

    capital: Counter[str]
    lower: Counter[str]

    def share(self, text: str) -> float:
        return self.capital[text] / max(1, self.capital[text] + self.lower[text])


def count_casing(corpus: Sequence[Words]) -> Casing:
    """A pair is counted by the case of its opening stop word, or else of its second word."""
    casing = Casing(Counter(), Counter())
    for words in corpus:
        folded, flags = np.array(words.folded(), object), words.table.flags[words.written]
        is_word = flags & (kind.CONTENT | kind.STOP) != 0
        sentence = np.cumsum(words.opens) - 1
        has_lower = words.has(kind.CONTENT) & (flags & kind.CAPITAL == 0)
        is_informative = is_word & ~words.opens & (np.bincount(sentence, has_lower) > 1)[sentence]
        is_informative &= np.roll(is_word, 1) | (np.roll(folded, 1) == ",")
        is_title = flags & kind.TITLE != 0
        opens_pair = words.has(kind.STOP) & np.roll(has_lower, -1) & ~np.roll(words.opens, -1)
        ends_pair = np.roll(words.has(kind.CONTENT), 1)
        for counts, has_case in (
            (casing.capital, is_title),
            (casing.lower, flags & kind.CAPITAL == 0),
        ):
            counts.update(folded[is_informative & has_case])
            for firsts in (
                np.flatnonzero(is_informative & has_case & opens_pair),
                (np.flatnonzero(is_informative & has_case & ends_pair) - 1),
            ):
                counts.update(folded[firsts] + " " + folded[firsts + 1])
    return casing


def with_names(lexicon: Lexicon, corpus: Sequence[Words]) -> Lexicon:
    """Adds the names and content pairs of `corpus`. Drops names that it writes in lower case."""
    casing, stop_words = count_casing(corpus), lexicon.stop_words
    often = [text for text, count in casing.capital.items() if count >= _MIN_USES]
    capitalised = {text for text in often if casing.share(text) >= _MIN_NAME_SHARE}
    names = {word for word in capitalised if word.isalpha() and word not in stop_words}
    common = {
        word
        for word in lexicon.names
        if casing.lower[word] >= _MIN_USES and casing.share(word) < _MAX_COMMON_WORD_SHARE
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
    """Finds pairs such as "vitamin a" and "type i", from uses of "vitamin B" and "type II"."""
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
        if count >= min(10, max(2, _MIN_LABELLED_SHARE * uses[word]))
    }
