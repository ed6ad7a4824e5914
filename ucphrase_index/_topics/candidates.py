"""Gathers a collection's repeated words and phrases, each with its variants joined."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from ucphrase_index._analysis.spelling import Spellings, plain_token, token_hash
from ucphrase_index._base.arrays import Ints, places_in
from ucphrase_index._phrases.statistics import Statistics
from ucphrase_index._topics.acronyms import KnownAcronyms
from ucphrase_index._topics.sample import SampleFile

_MIN_MAIN_MEANING_SHARE = 0.8  # The share of an acronym's definitions that must agree.
# An acronym joins its long form if this share of the acronym's documents define it.
_MIN_DEFINED_SHARE = 0.02
# This many definitions are also enough, if the long form is in at least `_MIN_LONG_FORM_RATIO`
# times as many documents as the acronym.
_MIN_DEFINITIONS = 3
_MIN_LONG_FORM_RATIO = 0.2
# An acronym becomes the term's key if it is this many times as common as its long form.
_ACRONYM_KEY_RATIO = 3
# An acronym often stands alone if this share of the term's documents use it without defining it.
_MIN_UNDEFINED_SHARE = 0.25
_MAX_VARIANTS = 6
# A spelling with a space is the key only if it has this share of the documents of the one without.
_MIN_KEY_SHARE = 0.25


@dataclass(slots=True)
class Candidate:
    keys: list[str] = field(default_factory=list)  # The variants, the preferred one first.
    documents: int = 0  # Roughly how many documents use the term.
    tagged: int = 0  # How many documents have the term as a keyphrase candidate.
    offered: int = 0  # How many documents have the term among their hints.
    acronym: str = ""  # The member of `keys` that is an acronym of another member.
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
    known: KnownAcronyms,
) -> list[Candidate]:
    """Returns a candidate for each signature in `counted`, sorted by key."""
    if not len(counted.hashes):
        return []
    found: dict[int, Candidate] = {}
    spelt: dict[int, dict[str, int]] = defaultdict(dict)
    offered, usual_documents, as_word = np.zeros((3, len(counted.hashes)), np.int64)
    usual = np.zeros(len(counted.hashes), np.uint64)
    is_named = np.zeros(len(counted.hashes), bool)
    words: dict[int, str] = {}
    definitions: Counter[tuple[str, str]] = Counter()
    lexicon = spellings.lexicon
    for sample in samples:
        kept, places = _among(counted, sample.key_hashes)
        np.add.at(offered, places, sample.key_hints[kept])
        hashes, documents = sample.spelling_hashes[kept], sample.key_documents[kept]
        # Most rows repeat the candidate's first spelling, so they are counted by hash alone.
        is_usual = usual[places] == hashes
        np.add.at(usual_documents, places[is_usual], documents[is_usual])
        keys, columns = sample.keys.split("\n"), (kept, places, hashes, documents)
        for number, place, hashed, count in zip(
            *(c[~is_usual].tolist() for c in columns), strict=True
        ):
            key_counts, key = spelt[place], keys[number]
            if not key_counts:
                usual[place] = hashed
            key_counts[key] = key_counts.get(key, 0) + count
        (kept, places), written = _among(counted, sample.word_hashes), None
        for number in kept[~is_named[places]].tolist():
            written = written or sample.words.split("\n")
            hashed, word = int(sample.word_hashes[number]), lexicon.fold(written[number])
            if not lexicon.analyser.tokens_are_readable:
                words[hashed] = lexicon.key(word)
            else:
                words[hashed] = word if token_hash(word) == hashed else plain_token(word, lexicon)
        is_named[places] = True
        np.add.at(as_word, places, sample.word_documents[kept])
        definitions.update(
            (spellings.acronym_signature(short), spellings.signature(key))
            for key, short in sample.acronyms
        )
    totals = counted.hashes, counted.counts, offered, usual_documents
    for place, (hashed, count, hints, more) in enumerate(
        zip(*(c.tolist() for c in totals), strict=True)
    ):
        if key_counts := spelt.pop(place, {}):
            key_counts[next(iter(key_counts))] += more
        keys = sorted(sorted(key_counts), key=key_counts.__getitem__, reverse=True)[:_MAX_VARIANTS]
        # A few tags of "m et" must not rename the word "met", which has the same signature.
        if (
            hashed in words
            and keys
            and " " in keys[0]
            and key_counts[keys[0]] < _MIN_KEY_SHARE * as_word[place]
        ):
            keys.insert(0, words[hashed])
        keys = list(dict.fromkeys([*keys, *([words[hashed]] if hashed in words else [])]))
        if keys:
            found[hashed] = Candidate(keys, count, sum(key_counts.values()), hints)
    _join_acronyms(found, definitions, known)
    return sorted(found.values(), key=lambda candidate: candidate.keys[0])


def _among(counted: Statistics, hashes: Ints) -> tuple[Ints, Ints]:
    """Returns the positions of the `hashes` that are in `counted`, and their places there."""
    places = places_in(counted.hashes, hashes)
    kept = np.flatnonzero(counted.hashes[places] == hashes)
    return kept, places[kept]


def _join_acronyms(
    found: dict[int, Candidate],
    definitions: Counter[tuple[str, str]],
    known: KnownAcronyms,
) -> None:
    """Merges each acronym that has a single meaning with its long form, in `found`."""
    totals: Counter[str] = Counter()
    for (short, _), count in definitions.items():
        totals[short] += count
    for (short, long), count in sorted(definitions.items(), key=lambda item: (-item[1], item[0])):
        acronym, term = found.get(token_hash(short)), found.get(token_hash(long))
        if not acronym or acronym is term or acronym.acronym or acronym.is_ambiguous:
            continue
        if count < _MIN_MAIN_MEANING_SHARE * totals[short]:
            acronym.is_ambiguous = totals[short] >= _MIN_DEFINED_SHARE * 5 * acronym.documents
        elif term and not term.acronym and _has_enough_definitions(acronym, term, count):
            is_key = acronym.documents > _ACRONYM_KEY_RATIO * term.documents
            first, second = (acronym, term) if is_key else (term, acronym)
            if not is_key and not known.has(acronym.keys[0], term.keys[0]):
                term.safe_keys = _safe_keys(acronym, term, count)
            first.acronym = acronym.keys[0]
            first.absorb(second)
            found[token_hash(long)] = first
            del found[token_hash(short)]


def _safe_keys(acronym: Candidate, term: Candidate, definitions: int) -> list[str]:
    """Returns keys that never give a document a long form which only other documents spell out.

    If documents often use the acronym alone, the acronym becomes the key. Otherwise the acronym is
    left out of the keys.
    """
    alone = acronym.documents - definitions
    is_needed = alone >= _MIN_UNDEFINED_SHARE * (term.documents + alone)
    return [*acronym.keys, *term.keys] if is_needed else list(term.keys)


def _has_enough_definitions(acronym: Candidate, term: Candidate, definitions: int) -> bool:
    is_peer = (
        definitions >= _MIN_DEFINITIONS
        and term.documents >= _MIN_LONG_FORM_RATIO * acronym.documents
    )
    return is_peer or definitions >= _MIN_DEFINED_SHARE * acronym.documents
