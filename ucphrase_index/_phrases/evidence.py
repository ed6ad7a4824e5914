"""The stored `evidence` string: what the vocabulary needs to know of each phrase of a document.

It has one entry for each key in `phrases`, joined by `|`. An entry is `count;mean
logit;spelling;acronym`, without any empty parts at its end. No word holds either separator. It is
one string because a server updates that faster than a list.

A logit of `0`, with no decimals, means that the tagger marked no use. A count is negative if every
use is in boilerplate or code.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Ints, Texts, grouped, text_array
from ucphrase_index._phrases.analysis import Analysis
from ucphrase_index._phrases.candidates import pairs_of, rows_of


class PhraseEvidence(NamedTuple):
    """One entry of the `evidence` string, parsed."""

    phrase: str
    occurrences: int
    logit: float | None
    label: str
    acronym: str


class TermUses(NamedTuple):
    """One row for each document and each known term that it uses, tagged or not, in text order."""

    document: Ints = np.zeros(0, int)
    key: Ints = np.zeros(0, int)
    uses: Ints = np.zeros(0, int)  # Negative if every use is in boilerplate or code.
    spelling: Texts = np.zeros(0, object)


def phrases_and_evidence(
    analysis: Analysis, keyphrases: Ints, terms: TermUses, label: Callable[[str], str] | None = None
) -> Iterator[tuple[list[str], str]]:
    """Yield each document's `phrases` list and `evidence` string.

    The tagged phrases come first, then other keyphrases, curated nouns and terms. `keyphrases`
    holds row numbers of the candidates. `label` turns a spelling into the form that is shown.
    """
    candidates = analysis.candidates
    listed = np.concatenate(
        [np.flatnonzero(candidates.is_phrase), keyphrases, np.flatnonzero(candidates.is_wanted)]
    )
    used = pairs_of(terms.document, terms.key)
    pairs = np.append(candidates.pairs[listed], used)
    pairs = pairs[grouped(pairs)[0]]
    pairs = pairs[np.argsort(pairs >> 32, kind="stable")]
    keys = analysis.keys[pairs & 0xFFFFFFFF]
    row = rows_of(candidates.pairs, pairs)
    use = rows_of(used, pairs)
    # A missing row is -1, so it selects the default that is appended to each column.
    is_phrase = np.append(candidates.is_phrase, False)[row]
    tagged = np.append(candidates.uses, 0)[row]
    found = np.append(terms.uses, 0)[use]
    from_candidate = is_phrase | (found <= 0) & (row >= 0)
    counts = np.where(from_candidate, np.maximum(tagged, found), found)
    spellings = np.append(candidates.spelling, terms.spelling)[
        np.where(from_candidate, row, len(candidates.key) + use)
    ]
    if label:
        spellings = text_array(list(map(label, spellings.tolist())))

    distinct, count = np.unique(counts, return_inverse=True)
    entries = text_array([f"{n};0" for n in distinct.tolist()])[count]
    at = np.flatnonzero(is_phrase)
    means = candidates.logit_sum[row[at]] / tagged[at]
    entries[at] = list(
        map("%d;%.2f".__mod__, zip(counts[at].tolist(), means.tolist(), strict=True))
    )
    tails, at = np.full(len(pairs), "", object), np.flatnonzero(spellings != keys)
    tails[at] = [f";{' '.join(spelling.split())}" for spelling in spellings[at].tolist()]
    defined = np.array([a.document << 32 | a.key for a in analysis.acronyms], np.int64)
    for place, acronym in zip(rows_of(pairs, defined).tolist(), analysis.acronyms, strict=True):
        tails[place] = f";{spellings[place]};{acronym.spelling}"
    phrases, written = keys.tolist(), (entries + tails).tolist()
    return ((phrases[part], "|".join(written[part])) for part in analysis.parts(pairs >> 32))


def read_entry(entry: str) -> tuple[int, float | None, str, str]:
    """Parse one entry into its count, mean logit, spelling and acronym."""
    count, logit, spelling, acronym, *_ = (entry + ";;").split(";")
    return int(count), None if logit == "0" else float(logit), spelling, acronym


def read_evidence(phrases: Sequence[str], evidence: str) -> Iterator[PhraseEvidence]:
    for phrase, entry in zip(phrases, evidence.split("|"), strict=False):
        count, logit, spelling, acronym = read_entry(entry)
        yield PhraseEvidence(phrase, count, logit, spelling or phrase, acronym)
