"""Every number that decides which terms are topics, and which topics a document gets.

`python -m scripts.topics.fit` scores these values, leaves each rule out in turn, and fits the
numbers again. docs/topics.md says how to read its output.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class TopicParameters:
    """A "share" is a fraction of the collection's documents, unless its comment says otherwise."""

    # A term's log weight is the sum of these coefficients times its features.
    weight: Mapping[str, float] = field(
        default_factory=lambda: {
            "aboutness": 1.2,
            "coherence": 0.26,
            "general_share": -0.2,
            "general_repeat": 0.34,
            "is_phrase": 0.4,
            "name": 0.2,
            "has_acronym": 0.2,
            "share": -0.03,
        }
    )
    # A logistic regression on the same features gives the probability that a term is junk.
    junk: Mapping[str, float] = field(
        default_factory=lambda: {
            "intercept": -3.17,
            "unit": 2.72,
            "label": 2.43,
            "among_figures": 2.59,
            "reporting": 0.37,
            "letter": 6.16,
            "short": 1.17,
            "first_name": 6.15,
            "adjective": 2.67,
            "modifier": 0.96,
            "bound": 0.41,
            "fragment": 2.29,
            "tail": 0.99,
            "name_part": 1.18,
            "spread": 0.7,
            "general_share": 1.43,
            "general_repeat": -0.75,
        }
    )
    max_junk: float = 0.45
    # Below `max_junk`, a prior is multiplied by the probability of no junk, to this power.
    junk_exponent: float = 3.0

    # A term is a fragment if one longer term encloses it in this share of its documents,
    max_enclosed: float = 0.85
    # or if it is the head of a noun phrase in less than this share, as "few-shot" is.
    min_head: float = 0.2

    min_log_weight: float = 0.45  # The least that a topic has.
    # A term that nearly every document dwells on divides nothing.
    max_prominent_share: float = 0.8
    # A term that falls short by up to `minor_margin` is a minor topic, if its share of general
    # text's passages is below `max_minor_general_share`. "Butter" is one among recipes.
    minor_margin: float = 0.55
    max_minor_general_share: float = 0.004
    minor_prior: float = 0.7

    # Short texts give little evidence, so all but everyday words gain up to `max_bonus`, until
    # `target_coverage` of the documents have a topic. Titles alone gain twice as much.
    max_bonus: float = 0.6
    target_coverage: float = 0.88
    everyday_word_share: float = 0.03  # These two are shares of general text's passages.
    everyday_phrase_share: float = 0.08

    # Above this share, a term is often mentioned in passing. Its prior falls as a power of its
    # share, and a word needs a higher weight.
    common_share: float = 0.01
    word_prior_exponent: float = -0.15
    phrase_prior_exponent: float = -0.075
    common_word_penalty: float = 0.1

    # A topic's score in a document is its prior times its strength. One use has the strength 1.
    title_strength: float = 1.0
    phrase_strength: float = 0.35
    min_score: float = 1.47
    min_leading_score: float = 0.95  # For a document's first two topics.

    # A topic's broader topic is one inside it. The cosine between its documents and the other
    # documents of the broader one must reach this, which a hot dog's and a dog's do not.
    min_head_similarity: float = 0.0
    min_other_similarity: float = 0.55  # Where it is not the head, as "bread" in "bread recipe".
    # A broader topic is given to many more documents, so a weak one such as "patient" is none.
    min_broader_prior: float = 0.75
    # A document is also in each area that scores this fraction of its best area's score.
    min_area_score: float = 0.6


PARAMETERS = TopicParameters()
