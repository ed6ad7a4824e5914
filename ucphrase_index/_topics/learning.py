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
from ucphrase_index._topics.profile import Profile, UsesFile, measure
from ucphrase_index._topics.sample import SampleFile
from ucphrase_index._topics.selection import select_topics
from ucphrase_index._topics.table import MAX_TERMS, Term
from ucphrase_index._topics.termhood import BAR, Signs, Standing, weigh
from ucphrase_index._topics.usage import general_usage

_SMALL = 300  # Documents. In a smaller collection, two make a topic; in a larger one, three.
_KIN, _KIN_LIFT = 0.15, 3  # How often a word must stand beside a relative to credit it.
_FILLER, _FILLER_DOCUMENTS = BAR - 0.6, 20
_NOT_FILLER = 0.002  # A noun in fewer of general text's passages than this is specific.
_OFTEN, _OFTEN_SHARE = 5, 0.03  # A phrase that is tagged in so many of its documents is counted.
_COMMON_NOUN = 0.7  # Of its uses: as a noun, and without a capital.


def learn_terms(
    samples: SampleFile,
    spellings: Spellings,
    curation: Curation,
    general: General | None,
    known: KnownAcronyms,
    documents: int | None,
) -> list[Term]:
    """Give `documents` if the sample holds all of the uses that matter in a larger collection."""
    counted = samples.commonest(MAX_TERMS)
    if not (candidates := find_candidates(samples, counted, spellings, curation, known)):
        return []
    size, keys = documents or counted.documents, [own.keys[0] for own in candidates]
    spelt = [[form for key in own.keys for form in spellings.forms(key)] for own in candidates]
    variants, tokens = [form for own in spelt for form in own], [own[0] for own in spelt]
    owners = [number for number, own in enumerate(spelt) for _ in own]
    forms = with_forms(Lookup.of({}), variants, owners)
    relative = shapes.relatives(
        keys, [own.tagged for own in candidates], spellings.lexicon.language
    )
    is_kept = np.array([key in curation.wanted for key in keys])
    with closing(UsesFile(samples, forms)) as found:
        profile = measure(found, relative)
        kinds = Eligibility(candidates, tokens, profile, spellings.lexicon)
        is_eligible = is_kept | kinds.for_topics(2 if size < _SMALL else 3)
        is_number = _differs_in_number(keys, relative, profile)
        if spellings.lexicon.analyser.has_cases:
            bare = shapes.undeclined(keys, spellings.lexicon.language)
            is_name = profile.name >= NAME_SHARE
            is_declined = is_name & is_name[bare] & (bare != np.arange(len(keys)))
            relative, is_number = np.where(is_declined, bare, relative), is_number | is_declined
        is_kin = is_number | _keeps_company(relative, profile, size)
        credits = np.where(is_kin & is_eligible[relative] & ~is_kept, relative, range(len(keys)))
        signs = Signs(
            is_eligible & (credits == np.arange(len(keys))),
            kinds.is_phrase,
            np.array([bool(candidate.acronym) for candidate in candidates]),
            profile.documents / size,
            profile.name,
            *general_usage(tokens, spellings.lexicon, general),
            credits,
            kinds.inner,
        )
        standing = weigh(found, signs)
    terms = _terms(candidates, kinds, signs, standing, is_kept, size)
    return _with_plurals_joined(terms, {keys[n] for n in np.flatnonzero(is_number).tolist()})


def _keeps_company(relative: Ints, profile: Profile, size: int) -> Bools:
    """Whether each speaks for its relative: "baked" for "baking", but not "organ" for "organic"."""
    return profile.shared >= np.maximum(_KIN, _KIN_LIFT * profile.documents[relative] / size)


def _differs_in_number(keys: Sequence[str], relative: Ints, profile: Profile) -> Bools:
    """Whether each is the same common noun as its relative. A model's keys may leave a plural."""
    pairs = zip(keys, map(keys.__getitem__, relative.tolist()), strict=True)
    is_common = (profile.noun >= _COMMON_NOUN) & (profile.name <= 1 - _COMMON_NOUN)
    is_number = np.array([own == f"{other}s" or other == f"{own}s" for own, other in pairs])
    found: Bools = is_number & is_common & is_common[relative]
    return found


def _with_plurals_joined(terms: Sequence[Term], twins: Set[str]) -> list[Term]:
    """Each of `twins` that credits a topic becomes a variant of it."""
    joined = {term.keys[0]: term for term in terms}
    for term in terms:
        if term.keys[0] in twins and term.credits != term.keys[0]:
            topic = joined[term.credits]
            joined[term.credits] = topic._replace(keys=[*topic.keys, *term.keys])
            del joined[term.keys[0]]
    return list(joined.values())


def _terms(
    candidates: Sequence[Candidate],
    kinds: Eligibility,
    signs: Signs,
    standing: Standing,
    is_kept: Bools,
    size: int,
) -> list[Term]:
    log_weight, is_word, own = standing.log_weight, ~kinds.is_phrase, np.arange(len(candidates))
    weight, pull, is_minor = select_topics(signs, standing, is_kept, size)
    is_topic = weight > 0
    credits = np.where(is_topic[signs.credits], signs.credits, own)
    is_filler = is_word & (signs.share * size >= _FILLER_DOCUMENTS)
    is_specific = (signs.general_share < _NOT_FILLER) & kinds.is_ever_alone
    is_filler &= ~kinds.is_unit | (log_weight[signs.credits] < _FILLER) & ~is_specific
    is_counted = is_topic | ~is_filler & (kinds.is_unit | is_word & (kinds.tagged > 0))
    is_counted |= ~is_word & (kinds.tagged >= np.maximum(_OFTEN, _OFTEN_SHARE * signs.share * size))
    # Filler stays in the table, so that it is kept out of `phrases` and not counted in part.
    is_listed = is_counted | is_filler & (kinds.tagged > 0) | (credits != own)
    keys = [candidate.safe_keys or candidate.keys for candidate in candidates]
    acronyms = [c.acronym * (c.acronym in kept) for c, kept in zip(candidates, keys, strict=True)]
    columns = own, signs.share, weight, pull, is_minor, credits, is_counted
    return [
        Term(keys[n], share, weight, pull, minor, keys[credited][0], counted, acronyms[n])
        for n, share, weight, pull, minor, credited, counted in zip(
            *(column[is_listed].tolist() for column in columns), strict=True
        )
    ]
