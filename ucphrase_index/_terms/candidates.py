"""Gathers a collection's repeated words and phrases, each with its variants joined."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from ucphrase_index._phrases.curation import Curation
from ucphrase_index._phrases.statistics import Statistics
from ucphrase_index._terms.sample import SampleFile
from ucphrase_index._text.lexicon import fold
from ucphrase_index._text.spelling import Spellings, plain_token, token_hash

_ONE_MEANING = 0.8  # Of an acronym's definitions.
_DEFINED = 0.02  # Of the documents that use it. Below that, the others may mean anything.
_FIRM, _PEER = 3, 0.2  # So many definitions do too, if the long form has this share of its uses.
_BETTER_KNOWN = 3  # An acronym that is so many times as common as its long form is the key.
_MAX_VARIANTS = 6


@dataclass(slots=True)
class Candidate:
    keys: list[str] = field(default_factory=list)  # Its variants, the preferred one first.
    documents: int = 0  # About how many use it.
    tagged: int = 0  # How many have it as a keyphrase candidate.
    offered: int = 0  # How many have it among their hints.
    has_acronym: bool = False
    is_ambiguous: bool = False  # An acronym with several meanings.

    def absorb(self, other: "Candidate") -> None:
        self.keys += other.keys
        self.documents += other.documents
        self.tagged += other.tagged
        self.offered += other.offered


def find_candidates(
    samples: SampleFile, counted: Statistics, spellings: Spellings, curation: Curation
) -> list[Candidate]:
    """Those that are in `counted`, in the order of their keys."""
    found: dict[int, Candidate] = {}
    spelt: dict[int, dict[str, int]] = defaultdict(dict)
    offered = np.zeros(len(counted.hashes), np.int64)
    is_named = np.zeros(len(counted.hashes), bool)
    words: dict[int, str] = {}
    definitions: Counter[tuple[str, str]] = Counter()
    lexicon = spellings.lexicon
    for sample in samples:
        keys, kept = sample.keys.split("\n"), np.flatnonzero(counted.frequencies(sample.key_hashes))
        columns = kept, sample.key_hashes[kept], sample.key_documents[kept]
        for number, hashed, documents in zip(*(c.tolist() for c in columns), strict=True):
            own, key = spelt[hashed], keys[number]
            own[key] = own.get(key, 0) + documents
        places = np.searchsorted(counted.hashes, sample.key_hashes[kept])
        np.add.at(offered, places, sample.key_hints[kept])
        kept = np.flatnonzero(counted.frequencies(sample.word_hashes))
        places, written = np.searchsorted(counted.hashes, sample.word_hashes[kept]), None
        for number in kept[~is_named[places]].tolist():
            written = written or sample.words.split("\n")
            hashed, word = int(sample.word_hashes[number]), fold(written[number])
            words[hashed] = word if token_hash(word) == hashed else plain_token(word, lexicon)
        is_named[places] = True
        definitions.update(
            (spellings.signature(lexicon.acronym_key(short)), spellings.signature(key))
            for key, short in sample.acronyms
        )
    totals = counted.hashes, counted.counts, offered
    for hashed, documents, hints in zip(*(c.tolist() for c in totals), strict=True):
        own = spelt.pop(hashed, {})
        keys = sorted(sorted(own), key=own.__getitem__, reverse=True)[:_MAX_VARIANTS]
        if hashed in words and words[hashed] not in keys:
            keys.append(words[hashed])
        if keys:
            found[hashed] = Candidate(keys, documents, sum(own.values()), hints)
    if curation.shaping:
        _curate(found, curation, spellings)
    _join_acronyms(found, definitions, curation)
    return sorted(found.values(), key=lambda candidate: candidate.keys[0])


def _curate(found: dict[int, Candidate], curation: Curation, spellings: Spellings) -> None:
    for key in sorted(curation.wanted - curation.merge.keys()):
        if candidate := found.get(token_hash(spellings.signature(key))):
            candidate.keys = list(dict.fromkeys((key, *candidate.keys)))
    for variant, key in curation.merge.items():
        preferred = found.get(token_hash(spellings.signature(key)))
        if preferred and spellings.signature(variant) != spellings.signature(key):
            preferred.absorb(
                found.pop(token_hash(spellings.signature(variant)), Candidate([variant]))
            )
    for hashed, candidate in list(found.items()):
        if not all(map(curation.resolve, candidate.keys)):
            del found[hashed]


def _join_acronyms(
    found: dict[int, Candidate], definitions: Counter[tuple[str, str]], curation: Curation
) -> None:
    """An acronym that has one meaning becomes one term with its long form."""
    totals: Counter[str] = Counter()
    for (short, _), count in definitions.items():
        totals[short] += count
    for (short, long), count in sorted(definitions.items(), key=lambda item: (-item[1], item[0])):
        acronym, term = found.get(token_hash(short)), found.get(token_hash(long))
        if not acronym or acronym is term or acronym.has_acronym or acronym.is_ambiguous:
            continue
        if count < _ONE_MEANING * totals[short]:
            acronym.is_ambiguous = totals[short] >= _DEFINED * 5 * acronym.documents
        elif term and not term.has_acronym and _is_borne_out(acronym, term, count):
            is_kept = [own.keys[0] in curation.wanted for own in (acronym, term)]
            if all(is_kept):
                continue
            is_better_known = acronym.documents > _BETTER_KNOWN * term.documents
            is_key = is_kept[0] or (is_better_known and not is_kept[1])
            first, second = (acronym, term) if is_key else (term, acronym)
            first.absorb(second)
            first.has_acronym = True
            found[token_hash(long)] = first
            del found[token_hash(short)]


def _is_borne_out(acronym: Candidate, term: Candidate, definitions: int) -> bool:
    is_peer = definitions >= _FIRM and term.documents >= _PEER * acronym.documents
    return is_peer or definitions >= _DEFINED * acronym.documents
