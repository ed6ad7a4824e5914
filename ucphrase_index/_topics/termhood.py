"""Judges each candidate: is this something that documents are about, and how strongly?"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints, sigmoid
from ucphrase_index._topics.features import Evidence
from ucphrase_index._topics.parameters import TopicParameters
from ucphrase_index._topics.verdicts import Verdict
from ucphrase_index._topics.word_classes import NAME_SHARE

_TITLE_TOKENS = (20, 30)  # Mean tokens per document: from only a title to clearly more.
# As the share of all mentions that are prominent rises through this range, as in a catalogue, being
# prominent says less.
_PROMINENT_SHARES = (0.6, 0.9)
_RARE_GENERAL_SHARE = 0.003  # General text has had no chance to repeat a rarer word.
_FEW_DOCUMENTS = 15  # A term in fewer is not common, however small the collection is.


class Judgement(NamedTuple):
    """The arrays have an entry for each candidate."""

    verdict: Ints
    log_weight: Floats  # Whether or not the candidate is a topic.
    prior: Floats

    @property
    def is_topic(self) -> Bools:
        return np.asarray(self.verdict <= Verdict.MINOR)


def judge(evidence: Evidence, parameters: TopicParameters) -> Judgement:
    features, prominence, size = evidence.features, evidence.prominence, evidence.size
    is_phrase, is_name = features["is_phrase"] > 0, features["name"] >= NAME_SHARE
    faults = _faults(evidence, parameters)
    is_eligible = ~np.any(list(faults.values()), axis=0)
    log_weight = weighted_sum(features, parameters.weight).round(4)
    log_weight += _bonus(log_weight, is_eligible, evidence, parameters)
    margin = log_weight - parameters.min_log_weight

    # Documents that are only titles mention nothing in passing, so no term counts as common.
    has_bodies = prominence.mean_tokens > _TITLE_TOKENS[0]
    common = max(parameters.common_share * size, _FEW_DOCUMENTS) if has_bodies else size
    commonness = (evidence.profile.documents / common).clip(min=1)
    is_major = margin >= parameters.common_word_penalty * np.log(commonness) * ~is_phrase
    is_catalogue = _prominent_share(evidence, is_eligible) >= np.mean(_PROMINENT_SHARES)
    is_specific = evidence.general_share < parameters.max_minor_general_share
    is_minor = (margin >= 0) | is_specific & (margin >= -parameters.minor_margin) & ~is_catalogue
    most = max(parameters.max_prominent_share * size, _FEW_DOCUMENTS)
    junk = sigmoid(weighted_sum(features, parameters.junk)).round(4)
    tests = faults | {
        Verdict.JUNK: junk > parameters.max_junk,
        Verdict.IN_PASSING: ~is_minor,
        Verdict.EVERYWHERE: prominence.documents > most,
        Verdict.MINOR: ~is_major,
    }
    verdict = np.select(list(tests.values()), list(map(int, tests)), int(Verdict.TOPIC))

    exponent = np.where(is_phrase, parameters.phrase_prior_exponent, parameters.word_prior_exponent)
    # A minor topic that is a name, such as BERT, keeps its full prior.
    factor = np.where(is_major | is_name, 1, parameters.minor_prior)
    factor = factor * (1 - junk) ** parameters.junk_exponent
    return Judgement(verdict, log_weight, np.exp(log_weight / 2) * commonness**exponent * factor)


def weighted_sum(features: Mapping[str, Floats], coefficients: Mapping[str, float]) -> Floats:
    return np.asarray(sum(features[name] * value for name, value in coefficients.items()))


def _faults(evidence: Evidence, parameters: TopicParameters) -> dict[Verdict, Bools]:
    """Marks the candidates that cannot be topics whatever their weight, by the reason."""
    features, classes, candidates = evidence.features, evidence.classes, evidence.candidates
    # A linked phrase such as "type 2 diabetes" is seldom marked, so it is seldom a head either.
    is_modifier = (features["head"] < parameters.min_head) & (features["name"] < NAME_SHARE)
    is_modifier &= (features["is_phrase"] == 0) | (features["head"] > 0)
    return {
        Verdict.NOT_A_NOUN: ~classes.is_noun_phrase,
        Verdict.RELATIVE: classes.credits != np.arange(len(candidates)),
        Verdict.RARE: ~evidence.is_frequent,
        Verdict.CODE: evidence.is_code,
        Verdict.AMBIGUOUS: np.array([candidate.is_ambiguous for candidate in candidates]),
        Verdict.FRAGMENT: is_modifier | (features["enclosed"] >= parameters.max_enclosed),
    }


def _prominent_share(evidence: Evidence, is_eligible: Bools) -> np.floating:
    subsample = evidence.prominence.subsample
    is_prominent = subsample.is_prominent[is_eligible[subsample.term]]
    return np.float64(is_prominent.sum() / max(1, len(is_prominent)))


def _bonus(
    log_weight: Floats, is_eligible: Bools, evidence: Evidence, parameters: TopicParameters
) -> Floats:
    """Returns what to add to each log weight in a collection that gives weak evidence.

    In short texts few terms stand out, so the threshold is in effect lowered until most documents
    have a topic. The same is done where nearly every mention is prominent. If documents are only
    titles, a term also gains if they use it 10 to 100 times as often as general text does.
    """
    features, subsample = evidence.features, evidence.prominence.subsample
    most, is_phrase = parameters.max_bonus, features["is_phrase"] > 0
    rows = subsample.is_prominent & is_eligible[subsample.term]
    best = np.full(len(subsample.words), -np.inf)
    np.maximum.at(best, subsample.document[rows], log_weight[subsample.term[rows]])
    if not len(reached := best[best > -np.inf]):
        return np.zeros(len(log_weight))
    for_reach = parameters.min_log_weight - np.quantile(reached, 1 - parameters.target_coverage)
    for_catalogue = np.interp(_prominent_share(evidence, is_eligible), _PROMINENT_SHARES, (0, most))
    for_titles = np.interp(evidence.prominence.mean_tokens, _TITLE_TOKENS, (most, 0))
    fall = min(max(for_reach, for_catalogue), most + for_titles)
    everyday = np.where(is_phrase, parameters.everyday_phrase_share, parameters.everyday_word_share)
    rarity = (1 - evidence.general_share / everyday).clip(min=0)
    repeated = np.maximum(
        np.exp(features["general_repeat"]), 1 - evidence.general_share / _RARE_GENERAL_SHARE
    )
    gain = for_titles * (features["keyness"] - 1).clip(0, 1)
    return np.asarray(fall * rarity * repeated.clip(max=1) + gain)
