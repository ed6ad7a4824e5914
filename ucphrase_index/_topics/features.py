"""The table of features that a collection's candidates are judged by."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._ranking.network import General
from ucphrase_index._topics import shapes
from ucphrase_index._topics.candidates import Candidate
from ucphrase_index._topics.junk import junk_features
from ucphrase_index._topics.matching import Lookup, with_forms
from ucphrase_index._topics.profile import UsageProfile, UsesFile
from ucphrase_index._topics.prominence import Prominence, measure_prominence
from ucphrase_index._topics.sample import SampleFile
from ucphrase_index._topics.usage import USUAL_REPEAT, general_usage
from ucphrase_index._topics.word_classes import NAME_SHARE, WordClasses, classify

# A topic needs two documents in a collection below this size, and otherwise three.
_SMALL_COLLECTION_DOCUMENTS = 300
_DOMINANT_TITLES = (0.05, 0.12)  # A range of shares of all documents,
_DOMINANT_TITLED = (0.4, 0.6)  # and one of shares of the word's own documents.
_GENERAL_SHARE_SMOOTHING = 0.0003  # Avoids dividing by a general share of zero.


class Evidence(NamedTuple):
    """All that was measured of a collection's candidates. No `TopicParameters` shape it."""

    candidates: Sequence[Candidate]
    size: int  # The number of documents.
    profile: UsageProfile
    classes: WordClasses
    prominence: Prominence
    general_share: Floats  # The share of general text's passages that use the candidate.
    is_frequent: Bools  # It is in enough documents to be a topic.
    is_code: Bools  # It is a date, a part number or one of a series, such as "section 3".
    features: dict[str, Floats]

    @property
    def names(self) -> set[str]:
        """The keys of the candidates that are written with a capital."""
        numbers = np.flatnonzero(self.profile.name >= NAME_SHARE).tolist()
        return {key for number in numbers for key in self.candidates[number].keys}


def gather_evidence(
    samples: SampleFile,
    candidates: Sequence[Candidate],
    spellings: Spellings,
    general: General | None,
    size: int,
) -> Evidence:
    lexicon, keys = spellings.lexicon, [candidate.keys[0] for candidate in candidates]
    spelt = [[form for key in c.keys for form in spellings.forms(key)] for c in candidates]
    tokens = [forms[0] for forms in spelt]
    owners = [number for number, forms in enumerate(spelt) for _ in forms]
    lookup = with_forms(Lookup.of({}), [form for forms in spelt for form in forms], owners)
    relative = shapes.relatives(keys, [c.tagged for c in candidates], lexicon.language)
    is_phrase = np.array([" " in key for key in keys], bool)
    general_share, general_repeat = general_usage(tokens, lexicon, general)
    with closing(UsesFile(samples, lookup, relative)) as found:
        profile, share = found.profile, found.profile.documents / size
        classes = classify(candidates, spelt, profile, relative, general_share, lexicon, size)
        is_frequent = profile.documents >= (2 if size < _SMALL_COLLECTION_DOCUMENTS else 3)
        is_measured = classes.is_noun_phrase & is_frequent
        prominence = measure_prominence(found, classes, is_measured, is_phrase, share)
    # General usage says little of a word that many titles have and few documents merely mention,
    # such as "case" in a shop for phones.
    is_everyday = 1 - np.interp(share * profile.titled, _DOMINANT_TITLES, (0, 1)) * np.interp(
        profile.titled, _DOMINANT_TITLED, (0, 1)
    )
    general_share = general_share * is_everyday
    general_repeat = np.maximum(general_repeat, USUAL_REPEAT * (1 - is_everyday))
    is_linked = np.array([not lexicon.stop_words.isdisjoint(term) for term in tokens], bool)
    outer, inner = pairs = classes.inner[classes.is_whole[classes.inner[:, 0]]].T
    closes = np.array([tokens[n][-1] == tokens[w][-1] for n, w in pairs.T.tolist()], bool)
    letters = np.array([len(key) for key in keys]) * (4 if lexicon.is_unspaced else 1)
    keyness = np.log10(share.clip(min=1e-6) / (general_share + _GENERAL_SHARE_SMOOTHING))
    features = {
        "intercept": np.ones(len(keys)),
        "share": np.log(100 * share.clip(min=1e-4)),
        "aboutness": np.log(prominence.aboutness),
        "coherence": np.log((prominence.coherence - 0.6).clip(0.1, 4)),
        "general_share": np.log1p(100 * general_share),
        "general_repeat": np.log(general_repeat.clip(min=0.02) / USUAL_REPEAT),
        "keyness": keyness,  # How much commoner it is here than in general text, in powers of ten.
        "is_phrase": is_phrase,
        "has_acronym": np.array([bool(candidate.acronym) for candidate in candidates]),
        # The largest share of its documents in which one longer term encloses it, or ends in it.
        "enclosed": _enclosed(outer, inner, is_linked, profile),
        "ending": _enclosed(outer[closes], inner[closes], is_linked, profile),
        # These are described in `UsageProfile`.
        **{name: getattr(profile, name) for name in UsageProfile._fields[2:]},
    }
    is_code = shapes.malformed(keys) | shapes.numbered(keys) & ~classes.is_model
    features = {name: np.asarray(column, float) for name, column in features.items()}
    features["name"] = np.maximum(features["name"], classes.is_model)
    features |= junk_features(features, keys, letters, classes.inner)
    measured = candidates, size, profile, classes, prominence, general_share, is_frequent, is_code
    return Evidence(*measured, features)


def _enclosed(outer: Ints, inner: Ints, is_linked: Bools, profile: UsageProfile) -> Floats:
    """For each candidate in `inner`, the largest share of its documents that an `outer` one has."""
    by_documents = profile.documents[outer] / profile.documents[inner].clip(min=1)
    # Every paper on stroke may say "risk of stroke" once, and "stroke" alone much more often.
    by_uses = profile.uses[outer] / profile.uses[inner].clip(min=1)
    largest = np.zeros(len(profile.uses))
    np.maximum.at(largest, inner, np.where(is_linked[outer], by_uses, by_documents))
    return largest
