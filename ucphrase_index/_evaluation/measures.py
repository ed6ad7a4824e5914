"""Phrase tagging and keyphrase extraction, scored against gold labels."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import Stemmer

from ucphrase_index._analysis import segmenting
from ucphrase_index._base.errors import UsageError

TOP = 10
_HYPHENS = re.compile("[-\u2010\u2011]")
_MAX_HYPHENATED_WORDS = 8  # A phrase of n words has 2**(n-1) hyphenations, so there is a limit.


def tagging_scores(
    predicted: Iterable[Iterable[tuple[int, int]]],
    gold: Iterable[Sequence[Iterable[Sequence[int]]]],
) -> dict[str, float]:
    """Returns precision, recall and F1 of exact spans, micro-averaged over texts and annotators."""
    correct = proposed = wanted = 0
    for spans, annotators in zip(predicted, gold, strict=True):
        found = set(spans)
        for annotation in annotators:
            marked = {(start, end) for start, end in annotation}
            correct += len(found & marked)
            proposed += len(found)
            wanted += len(marked)
    return _percentages(
        correct / max(1, proposed),
        correct / max(1, wanted),
        2 * correct / max(1, proposed + wanted),
    )


def keyphrase_scores(
    predicted: Iterable[Sequence[str]],
    records: Iterable[Mapping[str, Any]],
    language: str = "en",
    multiword: bool = False,
    top: int = TOP,
) -> dict[str, float]:
    """Returns precision, recall and F1 of the `top` distinct stemmed phrases, macro-averaged.

    With `multiword`, single words are left out of both the predictions and the gold labels.
    """
    stemmer = stemmer_for(language)
    min_words = 2 if multiword else 1
    rows = []
    for phrases, record in zip(predicted, records, strict=True):
        is_stemmed = bool(record.get("stemmed"))
        gold = {
            " ".join(words if is_stemmed else stemmer.stemWords(words))
            for words in map(words_of, record["keyphrases"])
            if len(words) >= min_words
        }
        best: dict[str, set[str]] = {}
        for words in map(words_of, phrases):
            if len(words) >= min_words and len(best) < top:
                stem = " ".join(stemmer.stemWords(words))
                best.setdefault(stem, _hyphenations(words, stemmer) if is_stemmed else {stem})
        if gold:
            correct = min(
                sum(bool(forms & gold) for forms in best.values()),
                len(gold & set().union(*best.values())),
            )
            rows.append(
                (
                    correct / max(1, len(best)),
                    correct / len(gold),
                    2 * correct / (len(best) + len(gold)),
                )
            )
    return _percentages(*(sum(row[i] for row in rows) / max(1, len(rows)) for i in range(3)))


class _Unspaced:
    """The stemmer for Chinese and Japanese, which only normalises the words and joins them."""

    @staticmethod
    def stemWords(words: Sequence[str]) -> list[str]:
        return [unicodedata.normalize("NFKC", "".join(words))]


def stemmer_for(language: str) -> Any:
    if language in segmenting.LANGUAGES:
        return _Unspaced
    try:
        return Stemmer.Stemmer("porter" if language == "en" else language)
    except KeyError:
        raise UsageError(
            f"There is no stemmer for the language '{language}' to score with."
        ) from None


def words_of(phrase: str) -> list[str]:
    return _HYPHENS.sub(" ", phrase.lower().replace("\u2019", "'")).split()


def _hyphenations(words: list[str], stemmer: Any) -> set[str]:
    """Returns the phrase's stems under every way of hyphenating it.

    In gold labels that come stemmed, a hyphenated word such as "learning-based" was stemmed whole.
    """
    forms = set()
    for joints in product(
        " -" if len(words) <= _MAX_HYPHENATED_WORDS else " ", repeat=len(words) - 1
    ):
        joined = words[0] + "".join(map(str.__add__, joints, words[1:]))
        forms.add(" ".join(stemmer.stemWords(joined.split())).replace("-", " "))
    return forms


def _percentages(precision: float, recall: float, f1: float) -> dict[str, float]:
    return {
        "precision": round(100 * precision, 1),
        "recall": round(100 * recall, 1),
        "f1": round(100 * f1, 1),
    }
