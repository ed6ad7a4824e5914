"""Scores a facet and a vocabulary against the subjects that indexers gave the same documents."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import islice, product

from ucphrase_index._base.errors import InputError
from ucphrase_index._evaluation.measures import stemmer_for, words_of

# A subject is scored only if it is neither very rare nor very common.
_MIN_SUBJECT_DOCUMENTS = 8
_MAX_SUBJECT_SHARE = 0.1
# How many of the facet's commonest values each measure looks at.
_RECOVERY_VALUES = 300
_FIT_VALUES = 50
_REACH_VALUES = 100
_BROAD_VALUES = 24
_BROAD_SHARES = (0.03, 0.5)
VOCABULARY_ENTRIES = 200  # The top entries that `vocabulary_score` looks at.


def facet_scores(
    values: Sequence[Collection[str]], subjects: Sequence[Collection[str]]
) -> dict[str, float]:
    """Returns recovery, fit and reach, from each document's values and subjects.

    A value and a subject are compared by the F1 of their sets of documents, so their names need not
    match. Recovery is the mean of each subject's best F1, and fit is the mean of each top value's
    best F1. Reach is the percentage of documents that have a top value.
    """
    counts = Counter(subject for given in subjects for subject in given)
    max_documents = _MAX_SUBJECT_SHARE * len(subjects)
    scored = {
        subject: n for subject, n in counts.items() if _MIN_SUBJECT_DOCUMENTS <= n <= max_documents
    }
    if not scored:
        raise InputError(
            f"No subject is on {_MIN_SUBJECT_DOCUMENTS} or more documents and at most a tenth of "
            f"the {len(subjects):,}, so there is nothing to score against. Check `subjects`."
        )
    sizes = Counter(value for document_values in values for value in document_values)
    ranked = sorted(sizes, key=lambda value: (-sizes[value], value))
    recovery_values = set(ranked[:_RECOVERY_VALUES])
    shared = Counter(
        (value, subject)
        for document_values, given in zip(values, subjects, strict=True)
        for value in recovery_values.intersection(document_values)
        for subject in given
        if subject in scored
    )
    recovery, fit = dict.fromkeys(scored, 0.0), dict.fromkeys(ranked[:_FIT_VALUES], 0.0)
    for (value, subject), both in shared.items():
        f1 = 2 * both / (sizes[value] + scored[subject])
        recovery[subject] = max(recovery[subject], f1)
        if value in fit:
            fit[value] = max(fit[value], f1)
    reach_values = set(ranked[:_REACH_VALUES])
    return {
        "subjects": len(scored),
        "recovery": _percent(recovery.values()),
        "fit": _percent(fit.values()),
        "reach": _percent(
            [not reach_values.isdisjoint(document_values) for document_values in values]
        ),
    }


def broad_recovery(
    values: Sequence[Collection[str]], subjects: Sequence[Collection[str]]
) -> float | None:
    """Returns the mean of each broad subject's best F1 among the 24 commonest values.

    A broad subject is on 3% to 50% of the documents. If there is none, the result is None.
    """
    counts = Counter(subject for given in subjects for subject in given)
    low, high = (share * len(subjects) for share in _BROAD_SHARES)
    best = {subject: 0.0 for subject, count in counts.items() if low <= count <= high}
    sizes = Counter(value for document_values in values for value in document_values)
    commonest = set(sorted(sizes, key=lambda value: (-sizes[value], value))[:_BROAD_VALUES])
    shared = Counter(
        pair
        for document_values, given in zip(values, subjects, strict=True)
        for pair in product(commonest.intersection(document_values), best.keys() & given)
    )
    for (value, subject), both in shared.items():
        best[subject] = max(best[subject], 2 * both / (sizes[value] + counts[subject]))
    return _percent(best.values()) if best else None


def vocabulary_score(entries: Iterable[str], subjects: Iterable[str], language: str) -> float:
    """Returns the percentage of the top entries whose stems equal those of some subject."""
    stemmer = stemmer_for(language)

    def stem(phrase: str) -> str:
        return " ".join(stemmer.stemWords(words_of(phrase)))

    known = set(map(stem, subjects))
    return _percent([stem(entry) in known for entry in islice(entries, VOCABULARY_ENTRIES)])


def _percent(shares: Collection[float]) -> float:
    return round(100 * sum(shares) / max(1, len(shares)), 1)
