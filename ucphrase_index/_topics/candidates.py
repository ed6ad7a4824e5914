"""Gathers a collection's repeated words and phrases, each with its variants joined."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from ucphrase_index._analysis.spelling import Spellings, plain_token, token_hash
from ucphrase_index._base.arrays import Ints, places_in
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._phrases.statistics import Statistics
from ucphrase_index._topics.acronyms import KnownAcronyms
from ucphrase_index._topics.sample import SampleFile

_ONE_MEANING = 0.8  # Of an acronym's definitions.
_DEFINED = 0.02  # Of the documents that use it. Below that, the others may mean anything.
_FIRM, _PEER = 3, 0.2  # So many definitions do too, if the long form has this share of its uses.
_BETTER_KNOWN = 3  # An acronym that is so many times as common as its long form is the key.
# An acronym is often alone if this many documents, or this share of a term's, do not define it.
_ALONE_DOCUMENTS, _ALONE_SHARE = 5, 0.25
_MAX_VARIANTS = 6


@dataclass(slots=True)
class Candidate:
    keys: list[str] = field(default_factory=list)  # Its variants, the preferred one first.
    documents: int = 0  # About how many use it.
    tagged: int = 0  # How many have it as a keyphrase candidate.
    offered: int = 0  # How many have it among their hints.
    acronym: str = ""  # The one of its keys that is an acronym of another.
    is_ambiguous: bool = False  # An acronym with several meanings.
    safe_keys: list[str] = field(default_factory=list)  # To store in place of `keys`, if any.

    def absorb(self, other: "Candidate") -> None:
        self.keys += other.keys
        self.documents += other.documents
        self.tagged += other.tagged
        self.offered += other.offered


def find_candidates(
    samples: SampleFile,
    counted: Statistics,
    spellings: Spellings,
    curation: Curation,
    known: KnownAcronyms,
) -> list[Candidate]:
    """Those that are in `counted`, in the order of their keys."""
    if not len(counted.hashes):
        return []
    found: dict[int, Candidate] = {}
    spelt: dict[int, dict[str, int]] = defaultdict(dict)
    offered, usual_documents = np.zeros((2, len(counted.hashes)), np.int64)
    usual = np.zeros(len(counted.hashes), np.uint64)
    is_named = np.zeros(len(counted.hashes), bool)
    words: dict[int, str] = {}
    definitions: Counter[tuple[str, str]] = Counter()
    lexicon = spellings.lexicon
    for sample in samples:
        kept, places = _among(counted, sample.key_hashes)
        np.add.at(offered, places, sample.key_hints[kept])
        hashes, documents = sample.spelling_hashes[kept], sample.key_documents[kept]
        # Most rows have the spelling that their candidate was first seen in, and need no reading.
        is_usual = usual[places] == hashes
        np.add.at(usual_documents, places[is_usual], documents[is_usual])
        keys, columns = sample.keys.split("\n"), (kept, places, hashes, documents)
        for number, place, hashed, count in zip(
            *(c[~is_usual].tolist() for c in columns), strict=True
        ):
            own, key = spelt[place], keys[number]
            if not own:
                usual[place] = hashed
            own[key] = own.get(key, 0) + count
        (kept, places), written = _among(counted, sample.word_hashes), None
        for number in kept[~is_named[places]].tolist():
            written = written or sample.words.split("\n")
            hashed, word = int(sample.word_hashes[number]), lexicon.fold(written[number])
            if not lexicon.analyser.tokens_are_readable:
                words[hashed] = lexicon.key(word)
            else:
                words[hashed] = word if token_hash(word) == hashed else plain_token(word, lexicon)
        is_named[places] = True
        definitions.update(
            (spellings.acronym_signature(short), spellings.signature(key))
            for key, short in sample.acronyms
        )
    totals = counted.hashes, counted.counts, offered, usual_documents
    for place, (hashed, count, hints, more) in enumerate(
        zip(*(c.tolist() for c in totals), strict=True)
    ):
        if own := spelt.pop(place, {}):
            own[next(iter(own))] += more
        keys = sorted(sorted(own), key=own.__getitem__, reverse=True)[:_MAX_VARIANTS]
        if hashed in words and words[hashed] not in keys:
            keys.append(words[hashed])
        if keys:
            found[hashed] = Candidate(keys, count, sum(own.values()), hints)
    if curation.shaping:
        _curate(found, curation, spellings)
    _join_acronyms(found, definitions, curation, known)
    return sorted(found.values(), key=lambda candidate: candidate.keys[0])


def _among(counted: Statistics, hashes: Ints) -> tuple[Ints, Ints]:
    """The positions of those that were counted, and their places in `counted`."""
    places = places_in(counted.hashes, hashes)
    kept = np.flatnonzero(counted.hashes[places] == hashes)
    return kept, places[kept]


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
    found: dict[int, Candidate],
    definitions: Counter[tuple[str, str]],
    curation: Curation,
    known: KnownAcronyms,
) -> None:
    """An acronym that has one meaning becomes one term with its long form."""
    totals: Counter[str] = Counter()
    for (short, _), count in definitions.items():
        totals[short] += count
    for (short, long), count in sorted(definitions.items(), key=lambda item: (-item[1], item[0])):
        acronym, term = found.get(token_hash(short)), found.get(token_hash(long))
        if not acronym or acronym is term or acronym.acronym or acronym.is_ambiguous:
            continue
        if count < _ONE_MEANING * totals[short]:
            acronym.is_ambiguous = totals[short] >= _DEFINED * 5 * acronym.documents
        elif term and not term.acronym and _is_borne_out(acronym, term, count):
            is_kept = [own.keys[0] in curation.wanted for own in (acronym, term)]
            if all(is_kept):
                continue
            is_better_known = acronym.documents > _BETTER_KNOWN * term.documents
            is_key = is_kept[0] or (is_better_known and not is_kept[1])
            first, second = (acronym, term) if is_key else (term, acronym)
            if not is_key and not known.has(acronym.keys[0], term.keys[0]):
                term.safe_keys = _safe_keys(acronym, term, count)
            first.acronym = acronym.keys[0]
            first.absorb(second)
            found[token_hash(long)] = first
            del found[token_hash(short)]


def _safe_keys(acronym: Candidate, term: Candidate, definitions: int) -> list[str]:
    """Keys that give no document a long form which only other documents spell out.

    If documents often have the acronym alone, it becomes the key. If not, it is left out.
    """
    alone = acronym.documents - definitions
    is_needed = alone >= min(_ALONE_DOCUMENTS, _ALONE_SHARE * (term.documents + alone))
    return [*acronym.keys, *term.keys] if is_needed else list(term.keys)


def _is_borne_out(acronym: Candidate, term: Candidate, definitions: int) -> bool:
    is_peer = definitions >= _FIRM and term.documents >= _PEER * acronym.documents
    return is_peer or definitions >= _DEFINED * acronym.documents
