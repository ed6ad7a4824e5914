"""Tells which candidates are whole nouns or phrases, and which are inflections of another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._topics import shapes
from ucphrase_index._topics.candidates import Candidate
from ucphrase_index._topics.profile import UsageProfile

NAME_SHARE = 0.7  # A candidate is a name if this share of its uses have a capital.
_NOUN_SHARE = 0.12  # A word counts as a noun if this share of its uses are tagged as nouns.
_MIN_TAGGED_SHARE = 0.1  # A phrase is whole if it is tagged in this share of its documents.
# A linked phrase is a collocation if it accounts for this share of its rarest word's uses.
_MIN_COLLOCATION_SHARE = 0.4
# A name with a number is a product's model if it has this share of the name's uses, and this share
# of its documents have it in their title. It is a size if a unit or a figure mostly follows it, and
# a label such as "Part 2" if the name is in this share of general text's passages.
_MIN_MODEL_SHARE = 0.03
_MIN_MODEL_TITLED = 0.3
_MAX_MODEL_BEFORE_UNIT = 0.6
_MAX_MODEL_GENERAL_SHARE = 0.004
# A word's uses count towards a relative with the same stem if this share of the word's documents
# have both, and that is `_MIN_COOCCURRENCE_LIFT` times what chance would give.
_MIN_COOCCURRENCE_SHARE = 0.15
_MIN_COOCCURRENCE_LIFT = 3


class WordClasses(NamedTuple):
    """Each array but `inner` has an entry for each candidate."""

    inner: Ints  # Each row pairs a candidate with a shorter candidate inside it.
    is_whole: Bools  # A noun, or a phrase whose words belong together.
    is_noun_phrase: Bools  # It is whole, and its head is a noun or a name.
    is_model: Bools  # A product's name with its number, such as "iPhone 7 Plus".
    is_inflection: Bools  # Only a plural or case ending sets it apart from what it credits.
    credits: Ints  # The candidate that its uses count towards: "baking" for "baked".


def classify(
    candidates: Sequence[Candidate],
    forms: Sequence[Sequence[Sequence[str]]],
    profile: UsageProfile,
    relative: Ints,
    general_share: Floats,
    lexicon: Lexicon,
    size: int,
) -> WordClasses:
    """`forms` has each candidate's sequences of tokens, and `relative` its commonest relative.

    `size` is the number of documents.
    """
    keys, numbers = [candidate.keys[0] for candidate in candidates], np.arange(len(candidates))
    tagged, offered = np.array([(c.tagged, c.offered) for c in candidates]).T
    is_phrase = np.array([" " in key for key in keys], bool)
    owners = np.repeat(numbers, list(map(len, forms)))
    inner = np.array([*shapes.inner_terms([f for each in forms for f in each])], np.int64)
    inner = np.unique(owners[inner.reshape(-1, 2)], axis=0)
    inner = inner[(inner[:, 0] != inner[:, 1])]
    is_name = profile.name >= NAME_SHARE
    is_bound = (tagged > 0) & (tagged >= _MIN_TAGGED_SHARE * profile.documents)
    # The share of its rarest word's uses that a phrase accounts for.
    rarest, words = np.full(len(keys), np.inf), inner[~is_phrase[inner[:, 1]]]
    np.minimum.at(rarest, words[:, 0], profile.uses[words[:, 1]])
    cohesion = profile.uses / rarest.clip(min=1)
    is_plausible = (offered >= 3) & (2 * offered > profile.documents)
    is_bound |= is_plausible & (cohesion >= _MIN_COLLOCATION_SHARE)
    is_model = (is_bound | is_plausible) & (cohesion >= _MIN_MODEL_SHARE)
    is_model &= [shapes.has_model_number(key) for key in keys]
    is_model &= (profile.titled >= _MIN_MODEL_TITLED) & (
        profile.before_unit + profile.before_number < _MAX_MODEL_BEFORE_UNIT
    )
    is_model &= general_share < _MAX_MODEL_GENERAL_SHARE
    is_bound |= is_model
    has_sign = np.array([not key.replace(" ", "").isalpha() for key in keys], bool)
    is_noun = (profile.noun >= _NOUN_SHARE) | is_name & has_sign | is_model
    if not lexicon.analyser.phrases_end_with_noun:
        is_noun |= is_phrase & is_bound
    # "WHO" is a name, but the "of" of "out-of-domain" is not.
    is_noun &= is_name | np.array([key not in lexicon.stop_words for key in keys])
    is_whole = np.where(is_phrase, is_bound, is_noun & (tagged + offered > 0))
    is_noun_phrase = is_whole & (is_noun | is_name)

    is_inflection = _differs_in_number(keys, relative, profile)
    if lexicon.analyser.has_cases:
        bare = shapes.undeclined(keys, lexicon.language)
        is_declined = is_name & is_name[bare] & (bare != numbers)
        relative, is_inflection = np.where(is_declined, bare, relative), is_inflection | is_declined
    # "baked" shares many documents with "baking", but "organ" does not with "organic".
    by_chance = _MIN_COOCCURRENCE_LIFT * profile.documents[relative] / size
    is_related = profile.with_relative >= np.maximum(_MIN_COOCCURRENCE_SHARE, by_chance)
    credits = np.where((is_inflection | is_related) & is_noun_phrase[relative], relative, numbers)
    return WordClasses(inner, is_whole, is_noun_phrase, is_model, is_inflection, credits)


def _differs_in_number(keys: Sequence[str], relative: Ints, profile: UsageProfile) -> Bools:
    """Marks the common nouns that differ from their relative only by a final "s".

    A model's keys do not always reduce a plural to its singular.
    """
    pairs = zip(keys, map(keys.__getitem__, relative.tolist()), strict=True)
    is_common = (profile.noun >= NAME_SHARE) & (profile.name <= 1 - NAME_SHARE)
    is_number = np.array([key == f"{other}s" or other == f"{key}s" for key, other in pairs])
    return np.asarray(is_number & is_common & is_common[relative])
