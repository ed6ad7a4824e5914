"""Scores a facet and a vocabulary against the subjects that indexers gave the same documents."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from ucphrase_index._base.errors import InputError
from ucphrase_index._evaluation.measures import stemmer_for, words_of

_LEAST_DOCUMENTS, _MOST_SHARE = 8, 0.1
_RECOVERY_VALUES, _FIT_VALUES, _REACH_VALUES = 300, 50, 100
VOCABULARY_ENTRIES = 200


def facet_scores(
    values: Sequence[Collection[str]], subjects: Sequence[Collection[str]]
) -> dict[str, float]:
    """Recovery, fit and reach, from each document's distinct values and distinct subjects.

    A value and a subject are compared by their documents, so their names need not match.
    """
    counts = Counter(subject for own in subjects for subject in own)
    most = _MOST_SHARE * len(subjects)
    scored = {subject: n for subject, n in counts.items() if _LEAST_DOCUMENTS <= n <= most}
    if not scored:
        raise InputError(
            f"No subject is on {_LEAST_DOCUMENTS} or more documents and at most a tenth of the "
            f"{len(subjects):,}, so there is nothing to score against. Check `subjects`."
        )
    sizes = Counter(value for own in values for value in own)
    ranked = sorted(sizes, key=lambda value: (-sizes[value], value))
    first = set(ranked[:_RECOVERY_VALUES])
    shared = Counter(
        (value, subject)
        for own, given in zip(values, subjects, strict=True)
        for value in first.intersection(own)
        for subject in given
        if subject in scored
    )
    recovery, fit = dict.fromkeys(scored, 0.0), dict.fromkeys(ranked[:_FIT_VALUES], 0.0)
    for (value, subject), both in shared.items():
        f1 = 2 * both / (sizes[value] + scored[subject])
        recovery[subject] = max(recovery[subject], f1)
        if value in fit:
            fit[value] = max(fit[value], f1)
    leading = set(ranked[:_REACH_VALUES])
    return {
        "subjects": len(scored),
        "recovery": _percent(recovery.values()),
        "fit": _percent(fit.values()),
        "reach": _percent([not leading.isdisjoint(own) for own in values]),
    }


def vocabulary_score(entries: Iterable[str], subjects: Iterable[str], language: str) -> float:
    """The share of the first entries that are some document's subject, by stem."""
    stemmer = stemmer_for(language)

    def stem(phrase: str) -> str:
        return " ".join(stemmer.stemWords(words_of(phrase)))

    known = set(map(stem, subjects))
    return _percent([stem(entry) in known for entry in islice(entries, VOCABULARY_ENTRIES)])


def _percent(shares: Collection[float]) -> float:
    return round(100 * sum(shares) / max(1, len(shares)), 1)
