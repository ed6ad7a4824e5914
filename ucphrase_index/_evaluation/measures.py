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
_MAX_JOINED = 8


def tagging_scores(
    predicted: Iterable[Iterable[tuple[int, int]]],
    gold: Iterable[Sequence[Iterable[Sequence[int]]]],
) -> dict[str, float]:
    """Exact spans, counted against each annotator of each text and summed."""
    right = proposed = wanted = 0
    for spans, annotators in zip(predicted, gold, strict=True):
        found = set(spans)
        for annotation in annotators:
            marked = {(start, end) for start, end in annotation}
            right, proposed, wanted = (
                right + len(found & marked),
                proposed + len(found),
                wanted + len(marked),
            )
    return _percentages(
        right / max(1, proposed), right / max(1, wanted), 2 * right / max(1, proposed + wanted)
    )


def keyphrase_scores(
    predicted: Iterable[Sequence[str]],
    records: Iterable[Mapping[str, Any]],
    language: str = "en",
    multiword: bool = False,
    top: int = TOP,
) -> dict[str, float]:
    """Each document's `top` distinct stems against its `keyphrases`, averaged over documents."""
    stemmer = stemmer_for(language)
    rows = []
    for phrases, record in zip(predicted, records, strict=True):
        is_stemmed = bool(record.get("stemmed"))
        gold = {
            " ".join(words if is_stemmed else stemmer.stemWords(words))
            for words in map(words_of, record["keyphrases"])
            if len(words) > multiword
        }
        best: dict[str, set[str]] = {}
        for words in map(words_of, phrases):
            if len(words) > multiword and len(best) < top:
                stem = " ".join(stemmer.stemWords(words))
                best.setdefault(stem, _hyphenations(words, stemmer) if is_stemmed else {stem})
        if gold:
            right = min(
                sum(bool(forms & gold) for forms in best.values()),
                len(gold & set().union(*best.values())),
            )
            rows.append(
                (right / max(1, len(best)), right / len(gold), 2 * right / (len(best) + len(gold)))
            )
    return _percentages(*(sum(row[i] for row in rows) / max(1, len(rows)) for i in range(3)))


class _Unspaced:
    """Chinese and Japanese have no endings to take off, and their spaces say nothing."""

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
    """Gold that came stemmed had its hyphenated words stemmed whole, so try every hyphenation."""
    forms = set()
    for joints in product(" -" if len(words) <= _MAX_JOINED else " ", repeat=len(words) - 1):
        joined = words[0] + "".join(map(str.__add__, joints, words[1:]))
        forms.add(" ".join(stemmer.stemWords(joined.split())).replace("-", " "))
    return forms


def _percentages(precision: float, recall: float, f1: float) -> dict[str, float]:
    return {
        "precision": round(100 * precision, 1),
        "recall": round(100 * recall, 1),
        "f1": round(100 * f1, 1),
    }
