"""How a language's words are used across many fields, which tells filler from subjects."""

from collections.abc import Sequence

import numpy as np

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.word_lists import read_table
from ucphrase_index._base.arrays import Floats
from ucphrase_index._phrases.statistics import hashes_of
from ucphrase_index._ranking.network import General

USUAL_REPEAT = 0.25
_EXTRA_WORD_FACTOR = 0.5  # Each word after a phrase's second multiplies its share by this.
# The share and repeat rate of an unlisted, so probably technical, word.
_UNLISTED_USAGE = (0.0, 0.3)


def general_usage(
    terms: Sequence[Sequence[str]], lexicon: Lexicon, general: General | None
) -> tuple[Floats, Floats]:
    """Returns two numbers for each term, both taken from the term's most specific word.

    The first is the share of passages that use the word, in any field. The second is how often a
    passage that uses it repeats it: "protein" is often repeated, and "overview" hardly ever.
    """
    usage = _by_word(sorted({word for term in terms for word in term}), lexicon, general)
    shares, repeats = np.zeros(len(terms)), np.zeros(len(terms))
    for number, term in enumerate(terms):
        words = [word for word in term if word not in lexicon.stop_words and not word.isdigit()]
        word_shares, word_repeats = zip(
            *(usage.get(w, _UNLISTED_USAGE) for w in words or [""]), strict=True
        )
        shares[number] = min(word_shares) * _EXTRA_WORD_FACTOR ** max(0, len(words) - 2)
        repeats[number] = max(word_repeats)
    return shares, repeats


def _by_word(
    words: list[str], lexicon: Lexicon, general: General | None
) -> dict[str, Sequence[float]]:
    """English has a table of its own. Any other language's is that of its model's ranker."""
    if general and lexicon.analyser.usage_is_in_ranker:
        rows = general.words.columns(hashes_of(words)).T.tolist()
        return {word: row[1:] for word, row in zip(words, rows, strict=True) if row[0]}
    return dict(read_table(lexicon.language))
