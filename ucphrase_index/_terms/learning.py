"""Learns a collection's terms from its sample: which to count, and which are topics."""

from collections.abc import Sequence

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._terms import shapes
from ucphrase_index._terms.candidates import Candidate, find_candidates
from ucphrase_index._terms.matching import Lookup, with_forms
from ucphrase_index._terms.profile import Profile, UsesFile, measure
from ucphrase_index._terms.sample import SampleFile
from ucphrase_index._terms.table import MAX_TERMS, Term
from ucphrase_index._terms.termhood import BAR, Signs, weigh
from ucphrase_index._terms.usage import general_usage
from ucphrase_index._text.spelling import Spellings

_SMALL = 300  # Documents. In a smaller collection, two make a topic; in a larger one, three.
_TAGGED, _NOUN, _ALONE = 0.1, 0.25, 0.15  # The least shares of a whole phrase or noun.
_BOUND = 0.4  # Of its rarest word's uses: a linked phrase that has as many is no chance.
_FRAGMENT = 0.75  # Of its documents, in which one longer term stands.
_KIN, _KIN_LIFT = 0.15, 3  # How often a word stands beside a relative that it may credit.
# A topic of more of the documents than this tells nothing about any of them.
_MOST_FOR_WORD, _MOST_FOR_PHRASE, _ALWAYS_ALLOWED = 0.3, 0.6, 20
_FILLER, _FILLER_DOCUMENTS = BAR - 0.6, 20
_KEPT = BAR + 0.5


def learn_terms(
    samples: SampleFile,
    spellings: Spellings,
    curation: Curation | None,
    documents: int | None = None,
) -> list[Term]:
    """Give `documents` if the sample holds all of the uses that matter in a larger collection."""
    counted, curation = samples.commonest(MAX_TERMS), curation or Curation()
    if not (candidates := find_candidates(samples, counted, spellings, curation)):
        return []
    lexicon = spellings.lexicon
    size, keys = documents or counted.documents, [own.keys[0] for own in candidates]
    spelt = [[spellings.tokens(key) for key in own.keys] for own in candidates]
    forms = with_forms(Lookup.of({}), ((form, n) for n, own in enumerate(spelt) for form in own))
    tagged = np.array([candidate.tagged for candidate in candidates], float)
    relative = shapes.relatives(keys, tagged, lexicon.language)
    found = UsesFile(samples, forms)
    profile = measure(found, relative)
    tokens = [own[0] for own in spelt]
    inner = np.array([*shapes.inner_terms(tokens)], np.int64).reshape(-1, 2)
    is_phrase = np.array([" " in key for key in keys], bool)
    is_kept = np.array([key in curation.wanted for key in keys], bool)
    is_unit = _units(candidates, profile, is_phrase, inner) | is_kept
    is_eligible = is_kept | (
        is_unit
        & (profile.documents >= (2 if size < _SMALL else 3))
        & ~_fragments(profile, tagged, is_unit, inner)
        & ~shapes.numbered(keys)
        & np.array([_may_name_a_topic(own) for own in candidates], bool)
    )
    share = profile.documents / size
    is_kin = (profile.shared >= np.maximum(_KIN, _KIN_LIFT * share[relative])) & ~is_kept
    credits = np.where(is_kin & is_eligible[relative], relative, np.arange(len(keys)))
    is_eligible &= credits == np.arange(len(keys))
    own_words: list[list[int]] = [[int(head)] for head in credits]
    for outer, word in inner.tolist():
        own_words[outer].append(int(credits[word]))
    usage = general_usage(tokens, lexicon)
    signs = Signs(is_eligible, is_phrase, share, profile.name, *usage, credits, own_words)
    log_weight, strong = weigh(found, signs)
    found.close()
    most = np.maximum(np.where(is_phrase, _MOST_FOR_PHRASE, _MOST_FOR_WORD) * size, _ALWAYS_ALLOWED)
    is_topic = is_kept | (is_eligible & (log_weight >= BAR - 1e-6) & (strong <= most))
    weight = np.exp(np.where(is_kept, log_weight.clip(min=_KEPT), log_weight)) * is_topic
    credits = np.where(is_topic[credits], credits, np.arange(len(keys)))
    is_filler = (
        ~is_phrase
        & (profile.documents >= _FILLER_DOCUMENTS)
        & (~is_unit | (log_weight[signs.credits] < _FILLER))
    )
    is_counted = is_topic | (~is_filler & (is_unit | ~is_phrase & (tagged > 0)))
    # Filler stays in the table, so that it is kept out of `phrases` and not counted in part.
    is_listed = is_counted | (is_filler & (tagged > 0)) | (credits != np.arange(len(keys)))
    return [
        Term(candidates[n].keys, share[n], weight[n], keys[credits[n]], is_counted[n])
        for n in np.flatnonzero(is_listed).tolist()
    ]


def _units(
    candidates: Sequence[Candidate], profile: Profile, is_phrase: Bools, inner: Ints
) -> Bools:
    """Whether each is a noun, or a phrase by the tagger or by how its words keep together."""
    tagged, offered = np.array([(own.tagged, own.offered) for own in candidates]).T
    rarest = np.full(len(candidates), np.inf)
    words = inner[~is_phrase[inner[:, 1]]]
    np.minimum.at(rarest, words[:, 0], profile.uses[words[:, 1]])
    is_bound = (
        (profile.uses >= _BOUND * rarest) & (offered >= 3) & (2 * offered > profile.documents)
    )
    is_tagged = (tagged > 0) & (tagged >= _TAGGED * profile.documents)
    is_noun = (profile.noun >= _NOUN) & (tagged + offered > 0)
    units: Bools = np.where(is_phrase, is_tagged | is_bound, is_noun & (is_tagged | (tagged == 0)))
    return units


def _fragments(profile: Profile, tagged: Floats, is_unit: Bools, inner: Ints) -> Bools:
    """Whether each is nearly always part of something longer, as "cell carcinoma" is."""
    longest = np.zeros(len(tagged))
    whole = inner[is_unit[inner[:, 0]]]
    np.maximum.at(longest, whole[:, 1], profile.documents[whole[:, 0]])
    is_marked = tagged >= _TAGGED * profile.documents
    found: Bools = (longest >= _FRAGMENT * profile.documents) | is_marked & (profile.alone < _ALONE)
    return found


def _may_name_a_topic(candidate: Candidate) -> bool:
    words = candidate.keys[0].split()
    is_doubled = any(map(str.__eq__, words, words[1:]))
    return len(candidate.keys[0]) > 1 and not is_doubled and not candidate.is_ambiguous
