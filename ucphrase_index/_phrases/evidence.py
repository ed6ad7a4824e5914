"""The stored `evidence` string: what the vocabulary needs to know of each of a document's phrases.

One entry for each of `phrases`, joined by `|`: `count;mean logit;spelling;acronym`, less any empty
parts at its end. No word holds either separator. A server updates one string faster than a list.

A logit of `0`, with no decimals, means that the tagger marked no use. A count is negated if every
use is in boilerplate or code.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ucphrase_index._phrases.analysis import Analysis


class Evidence(NamedTuple):
    phrase: str
    occurrences: int
    logit: float | None
    label: str
    acronym: str


def write_evidence(
    analysis: Analysis, others: Iterable[str], uses: Mapping[str, tuple[int, str]]
) -> str:
    """For the analysis's phrases, and then for `others`, which have no span.

    `uses` has the count and a spelling of each known term, tagged or not.
    """
    entries = []
    for key, usage in analysis.phrases.items():
        count = max(usage.count, uses[key][0]) if key in uses else usage.count
        entry = f"{count};{usage.logit_sum / usage.count:.2f}"
        if key in analysis.acronyms:
            entry += f";{usage.spelling};{analysis.acronyms[key]}"
        elif usage.spelling != key:
            entry += f";{usage.spelling}"
        entries.append(entry)
    for key in others:
        count, spelling = uses.get(key, (0, ""))
        if count <= 0 and (noun := analysis.nouns.get(key)):
            count, spelling = noun.count, noun.spelling
        entries.append(
            f"{count};0" if spelling == key else f"{count};0;{' '.join(spelling.split())}"
        )
    return "|".join(entries)


def read_entry(entry: str) -> tuple[int, float | None, str, str]:
    count, logit, spelling, acronym, *_ = (entry + ";;").split(";")
    return int(count), None if logit == "0" else float(logit), spelling, acronym


def read_evidence(phrases: Sequence[str], evidence: str) -> Iterator[Evidence]:
    for phrase, entry in zip(phrases, evidence.split("|"), strict=False):
        count, logit, spelling, acronym = read_entry(entry)
        yield Evidence(phrase, count, logit, spelling or phrase, acronym)
