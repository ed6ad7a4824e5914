"""The stored `evidence` string: what the vocabulary needs to know of each of a document's phrases.

One entry for each of `phrases`, joined by `|`: `count;mean logit;spelling;acronym`, less any empty
parts at its end. No word holds either separator. A server updates one string faster than a list.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ucphrase_index._phrases.analysis import Analysis


class Evidence(NamedTuple):
    phrase: str
    occurrences: int
    logit: float
    label: str
    acronym: str


def write_evidence(analysis: Analysis, nouns: Iterable[str]) -> str:
    """For the analysis's phrases and then `nouns`, which have no span and so a logit of zero."""
    entries = []
    for key, usage in analysis.phrases.items():
        entry = f"{usage.count};{usage.logit_sum / usage.count:.2f}"
        if key in analysis.acronyms:
            entry += f";{usage.spelling};{analysis.acronyms[key]}"
        elif usage.spelling != key:
            entry += f";{usage.spelling}"
        entries.append(entry)
    for key in nouns:
        usage = analysis.nouns[key]
        entries.append(f"{usage.count};0" + f";{usage.spelling}" * (usage.spelling != key))
    return "|".join(entries)


def read_evidence(phrases: Sequence[str], evidence: str) -> Iterator[Evidence]:
    for phrase, entry in zip(phrases, evidence.split("|"), strict=False):
        count, logit, label, acronym, *_ = (entry + ";;").split(";")
        yield Evidence(phrase, int(count), float(logit), label or phrase, acronym)
