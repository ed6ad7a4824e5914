"""Learns a collection's terms from its sample: which to count, and which are topics."""

from collections.abc import Sequence, Set
from contextlib import closing

import numpy as np

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._base.arrays import Bools, Ints
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._ranking.network import General
from ucphrase_index._topics import shapes
from ucphrase_index._topics.acronyms import KnownAcronyms
from ucphrase_index._topics.candidates import Candidate, find_candidates
from ucphrase_index._topics.eligibility import NAME_SHARE, Eligibility
from ucphrase_index._topics.matching import Lookup, with_forms
from ucphrase_index._topics.profile import UsageProfile, UsesFile, measure
from ucphrase_index._topics.sample import SampleFile
from ucphrase_index._topics.selection import select_topics
from ucphrase_index._topics.table import MAX_TERMS, Term
from ucphrase_index._topics.termhood import MIN_LOG_WEIGHT, TermFeatures, TermScores, weigh
from ucphrase_index._topics.usage import general_usage

# A topic needs two documents in a collection below this size, and otherwise three.
_SMALL_COLLECTION_DOCUMENTS = 300
# A word's uses count towards a relative with the same stem if this share of the word's documents
# have both, and that is `_MIN_COOCCURRENCE_LIFT` times what chance would give.
_MIN_COOCCURRENCE_SHARE = 0.15
_MIN_COOCCURRENCE_LIFT = 3
# Filler is a frequent word with a low weight, such as "overview".
_MAX_FILLER_LOG_WEIGHT = MIN_LOG_WEIGHT - 0.6
_MIN_FILLER_DOCUMENTS = 20
# A noun in a smaller share of general text's passages is specific, and so is not filler.
_MAX_SPECIFIC_GENERAL_SHARE = 0.002
# A phrase is counted if it is tagged in this many documents, and in this share of those that use
# it.
_MIN_TAGGED_DOCUMENTS = 5
_MIN_TAGGED_SHARE = 0.03
# A common noun is a noun, and has no capital, in at least this share of its uses.
_MIN_COMMON_NOUN_SHARE = 0.7


def learn_terms(
    samples: SampleFile,
    spellings: Spellings,
    curation: Curation,
    general: General | None,
    known: KnownAcronyms,
    documents: int | None,
) -> list[Term]:
    """Returns the terms to store.

    Give `documents`, the collection's size, if the sample is not random but holds all the relevant
    uses in a larger collection.
    """
    counted = samples.commonest(MAX_TERMS)
    if not (candidates := find_candidates(samples, counted, spellings, curation, known)):
        return []
    size, keys = documents or counted.documents, [c.keys[0] for c in candidates]
    spelt = [[form for key in c.keys for form in spellings.forms(key)] for c in candidates]
    variants, tokens = (
        [form for term_forms in spelt for form in term_forms],
        [term_forms[0] for term_forms in spelt],
    )
    owners = [number for number, term_forms in enumerate(spelt) for _ in term_forms]
    forms = with_forms(Lookup.of({}), variants, owners)
    relative = shapes.relatives(keys, [c.tagged for c in candidates], spellings.lexicon.language)
    is_kept = np.array([key in curation.wanted for key in keys])
    with closing(UsesFile(samples, forms)) as found:
        profile = measure(found, relative)
        eligibility = Eligibility(candidates, tokens, profile, spellings.lexicon)
        is_eligible = is_kept | eligibility.for_topics(
            2 if size < _SMALL_COLLECTION_DOCUMENTS else 3
        )
        is_number = _differs_in_number(keys, relative, profile)
        if spellings.lexicon.analyser.has_cases:
            bare = shapes.undeclined(keys, spellings.lexicon.language)
            is_name = profile.name >= NAME_SHARE
            is_declined = is_name & is_name[bare] & (bare != np.arange(len(keys)))
            relative, is_number = np.where(is_declined, bare, relative), is_number | is_declined
        is_related = is_number | _cooccurs_with_relative(relative, profile, size)
        credits = np.where(
            is_related & is_eligible[relative] & ~is_kept, relative, range(len(keys))
        )
        features = TermFeatures(
            is_eligible & (credits == np.arange(len(keys))),
            eligibility.is_phrase,
            np.array([bool(candidate.acronym) for candidate in candidates]),
            profile.documents / size,
            profile.name,
            *general_usage(tokens, spellings.lexicon, general),
            credits,
            eligibility.inner,
        )
        scores = weigh(found, features)
    terms = _terms(candidates, eligibility, features, scores, is_kept, size)
    return _with_plurals_joined(terms, {keys[n] for n in np.flatnonzero(is_number).tolist()})


def _cooccurs_with_relative(relative: Ints, profile: UsageProfile, size: int) -> Bools:
    """Marks the candidates that often share a document with their relative.

    "baked" does with "baking", but "organ" does not with "organic".
    """
    return profile.shared >= np.maximum(
        _MIN_COOCCURRENCE_SHARE, _MIN_COOCCURRENCE_LIFT * profile.documents[relative] / size
    )


def _differs_in_number(keys: Sequence[str], relative: Ints, profile: UsageProfile) -> Bools:
    """Marks the common nouns that differ from their relative only by a final "s".

    A model's keys do not always reduce a plural to its singular.
    """
    pairs = zip(keys, map(keys.__getitem__, relative.tolist()), strict=True)
    is_common = (profile.noun >= _MIN_COMMON_NOUN_SHARE) & (
        profile.name <= 1 - _MIN_COMMON_NOUN_SHARE
    )
    is_number = np.array([key == f"{other}s" or other == f"{key}s" for key, other in pairs])
    found: Bools = is_number & is_common & is_common[relative]
    return found


def _with_plurals_joined(terms: Sequence[Term], twins: Set[str]) -> list[Term]:
    """Merges each term in `twins` into the topic that it credits, as a variant."""
    joined = {term.keys[0]: term for term in terms}
    for term in terms:
        if term.keys[0] in twins and term.credits != term.keys[0]:
            topic = joined[term.credits]
            joined[term.credits] = topic._replace(keys=[*topic.keys, *term.keys])
            del joined[term.keys[0]]
    return list(joined.values())


def _terms(
    candidates: Sequence[Candidate],
    eligibility: Eligibility,
    features: TermFeatures,
    scores: TermScores,
    is_kept: Bools,
    size: int,
) -> list[Term]:
    log_weight, is_word, numbers = (
        scores.log_weight,
        ~eligibility.is_phrase,
        np.arange(len(candidates)),
    )
    weight, prior, is_minor = select_topics(features, scores, is_kept, size)
    is_topic = weight > 0
    credits = np.where(is_topic[features.credits], features.credits, numbers)
    is_filler = is_word & (features.share * size >= _MIN_FILLER_DOCUMENTS)
    is_specific = (features.general_share < _MAX_SPECIFIC_GENERAL_SHARE) & eligibility.is_ever_alone
    is_filler &= (
        ~eligibility.is_unit
        | (log_weight[features.credits] < _MAX_FILLER_LOG_WEIGHT) & ~is_specific
    )
    is_counted = is_topic | ~is_filler & (eligibility.is_unit | is_word & (eligibility.tagged > 0))
    is_counted |= ~is_word & (
        eligibility.tagged
        >= np.maximum(_MIN_TAGGED_DOCUMENTS, _MIN_TAGGED_SHARE * features.share * size)
    )
    # Filler stays in the table, so that it is kept out of `phrases` and not counted in part.
    is_listed = is_counted | is_filler & (eligibility.tagged > 0) | (credits != numbers)
    keys = [candidate.safe_keys or candidate.keys for candidate in candidates]
    acronyms = [
        c.acronym if c.acronym in kept else "" for c, kept in zip(candidates, keys, strict=True)
    ]
    columns = numbers, features.share, weight, prior, is_minor, credits, is_counted
    return [
        Term(keys[n], share, weight, prior, minor, keys[credited][0], counted, acronyms[n])
        for n, share, weight, prior, minor, credited, counted in zip(
            *(column[is_listed].tolist() for column in columns), strict=True
        )
    ]
