"""The stored `evidence` string: what the vocabulary needs to know of each of a document's phrases.

One entry for each of `phrases`, joined by `|`: `count;mean logit;spelling;acronym`, less any empty
parts at its end. No word holds either separator. A server updates one string faster than a list.

A logit of `0`, with no decimals, means that the tagger marked no use. A count is negated if every
use is in boilerplate or code.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Ints, Texts, grouped, text_array
from ucphrase_index._phrases.analysis import Analysis
from ucphrase_index._phrases.candidates import pairs_of, rows_of


class Evidence(NamedTuple):
    phrase: str
    occurrences: int
    logit: float | None
    label: str
    acronym: str


class TermUses(NamedTuple):
    """A row for each document and known term, tagged or not, in the order of the text."""

    document: Ints = np.zeros(0, int)
    key: Ints = np.zeros(0, int)
    uses: Ints = np.zeros(0, int)  # Negated if all of them are set aside.
    spelling: Texts = np.zeros(0, object)


def phrases_and_evidence(
    analysis: Analysis, keyphrases: Ints, terms: TermUses, label: Callable[[str], str] | None = None
) -> Iterator[tuple[list[str], str]]:
    """For each document: its tagged phrases, and then its keyphrases, wanted nouns and terms.

    `keyphrases` are rows of the candidates. `label` turns a spelling into one that is fit to show.
    """
    own = analysis.candidates
    listed = np.concatenate(
        [np.flatnonzero(own.is_phrase), keyphrases, np.flatnonzero(own.is_wanted)]
    )
    used = pairs_of(terms.document, terms.key)
    pairs = np.append(own.pairs[listed], used)
    pairs = pairs[grouped(pairs)[0]]
    pairs = pairs[np.argsort(pairs >> 32, kind="stable")]
    keys, row, use = (
        analysis.keys[pairs & 0xFFFFFFFF],
        rows_of(own.pairs, pairs),
        rows_of(used, pairs),
    )
    # The row -1 of these stands for none.
    is_phrase, tagged = np.append(own.is_phrase, False)[row], np.append(own.uses, 0)[row]
    found = np.append(terms.uses, 0)[use]
    is_own = is_phrase | (found <= 0) & (row >= 0)
    counts = np.where(is_own, np.maximum(tagged, found), found)
    spellings = np.append(own.spelling, terms.spelling)[np.where(is_own, row, len(own.key) + use)]
    if label:
        spellings = text_array(list(map(label, spellings.tolist())))

    distinct, count = np.unique(counts, return_inverse=True)
    entries, at = (
        text_array([f"{n};0" for n in distinct.tolist()])[count],
        np.flatnonzero(is_phrase),
    )
    means = own.logit_sum[row[at]] / tagged[at]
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
    count, logit, spelling, acronym, *_ = (entry + ";;").split(";")
    return int(count), None if logit == "0" else float(logit), spelling, acronym


def read_evidence(phrases: Sequence[str], evidence: str) -> Iterator[Evidence]:
    for phrase, entry in zip(phrases, evidence.split("|"), strict=False):
        count, logit, spelling, acronym = read_entry(entry)
        yield Evidence(phrase, count, logit, spelling or phrase, acronym)
