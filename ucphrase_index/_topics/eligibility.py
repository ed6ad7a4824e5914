"""Which candidates are whole nouns and phrases, and which of those could name a topic."""

from collections.abc import Sequence

import numpy as np

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._topics import shapes
from ucphrase_index._topics.candidates import Candidate
from ucphrase_index._topics.profile import UsageProfile

# The thresholds below are shares of a candidate's documents or uses: see `UsageProfile`.
_MIN_TAGGED_SHARE = 0.1
_MIN_PHRASE_HEAD_SHARE = 0.2
_MIN_PHRASE_STANDALONE_SHARE = 0.12
_NOUN = 0.12  # A word counts as a noun if this share of its uses are tagged as nouns.
_MIN_WORD_HEAD_SHARE = 0.22
_MIN_WORD_STANDALONE_SHARE = 0.04
_CLEAR_NOUN_SHARE = 0.7
NAME_SHARE = 0.7  # A candidate is a name if this share of its uses have a capital.
# A linked phrase is a collocation if it accounts for this share of its rarest word's uses.
_MIN_COLLOCATION_SHARE = 0.4
# A candidate is a fragment if one longer term encloses it in this share of its documents.
_FRAGMENT_ENCLOSED_SHARE = 0.85
# A lower share is enough for a word that rarely stands alone, as with "spade" in "Kate Spade".
_TAIL_ENCLOSED_SHARE = 0.4
_MAX_TAIL_STANDALONE_SHARE = 0.1
# The same two limits where the longer term ends in the word, as "health care" does in "care".
_LAST_WORD_ENCLOSED_SHARE = 0.55
_MAX_LAST_WORD_STANDALONE_SHARE = 0.45
# A word is a mere modifier if this share of its uses open a two-word term, and the word rarely
# stands alone.
_MODIFIER_OPENING_SHARE = 0.6
_MAX_MODIFIER_STANDALONE_SHARE = 0.18
_MAX_AFTER_NUMBER_SHARE = 0.45  # A word that follows a number more often is a unit: "inch".
# A word that precedes a number more often is a label such as "Figure", unless titles use it.
_MAX_BEFORE_NUMBER_SHARE = 0.45
_MIN_IN_TITLE_SHARE = 0.02
# A word of this many letters or fewer means something only in capitals, as "AI" does.
_ABBREVIATION = 2


class Eligibility:
    """Tests the candidates. Each array has an entry for each candidate."""

    def __init__(
        self,
        candidates: Sequence[Candidate],
        tokens: Sequence[Sequence[str]],
        profile: UsageProfile,
        lexicon: Lexicon,
    ) -> None:
        self._candidates, self._tokens, self._profile = candidates, tokens, profile
        self._stop_words = stop_words = lexicon.stop_words
        self._head_first = lexicon.analyser.has_prepositional_compounds
        self._shortest = _ABBREVIATION + (not lexicon.is_unspaced)
        self._keys = [candidate.keys[0] for candidate in candidates]
        self.tagged, self._offered = np.array([(c.tagged, c.offered) for c in candidates]).T
        self.is_phrase = np.array([" " in key for key in self._keys], bool)
        # Each row pairs a candidate with a shorter candidate inside it.
        self.inner = np.array([*shapes.inner_terms(tokens)], np.int64).reshape(-1, 2)
        self._is_tagged = (self.tagged > 0) & (self.tagged >= _MIN_TAGGED_SHARE * profile.documents)
        self.is_ever_alone = (
            profile.alone >= _MIN_WORD_STANDALONE_SHARE
        )  # The "non" of "non-native" is not.
        self._is_name = profile.name >= NAME_SHARE
        has_sign = np.array([not key.replace(" ", "").isalpha() for key in self._keys], bool)
        self._is_noun = (profile.noun >= _NOUN) | self._is_name & has_sign
        if not lexicon.analyser.phrases_end_with_noun:
            self._is_noun |= self.is_phrase & (self._is_tagged | self._bound())
        # "WHO" is a name, but the "of" of "out-of-domain" is not.
        self._is_noun &= self._is_name | np.array([key not in stop_words for key in self._keys])
        is_offered = self.tagged + self._offered > 0
        self.is_unit: Bools = np.where(
            self.is_phrase, self._is_tagged | self._bound(), self._is_noun & is_offered
        )

    def for_topics(self, min_documents: int) -> Bools:
        profile = self._profile
        eligible: Bools = (
            self.is_unit
            & (self._is_noun | self._is_name)
            & (profile.documents >= min_documents)
            & (self.is_phrase | (profile.measure < _MAX_AFTER_NUMBER_SHARE))
            & (
                self.is_phrase
                | (profile.label < _MAX_BEFORE_NUMBER_SHARE)
                | (profile.in_title >= _MIN_IN_TITLE_SHARE)
            )
            & (self._is_name | np.array([len(key) >= self._shortest for key in self._keys], bool))
            & ~self._fragments()
            & ~shapes.numbered(self._keys)
            & np.array(list(map(_is_well_formed, self._candidates)), bool)
        )
        return eligible

    def _bound(self) -> Bools:
        """The linked phrases whose words keep together, as those of "type 2 diabetes" do."""
        uses, rarest = self._profile.uses, np.full(len(self._keys), np.inf)
        words = self.inner[~self.is_phrase[self.inner[:, 1]]]
        np.minimum.at(rarest, words[:, 0], uses[words[:, 1]])
        is_plausible = (self._offered >= 3) & (2 * self._offered > self._profile.documents)
        bound: Bools = (uses >= _MIN_COLLOCATION_SHARE * rarest) & is_plausible
        return bound

    def _longest(self, whole: Ints) -> Floats:
        """Returns, for each candidate, the most documents in which one longer term encloses it."""
        profile, (outer, inner) = self._profile, whole.T
        documents, longest = profile.documents[outer], np.zeros(len(self._keys))
        # Every paper on stroke may say "risk of stroke" once, and "stroke" alone much more often.
        by_uses = profile.documents[inner] * profile.uses[outer] / profile.uses[inner].clip(min=1)
        is_linked = np.array([not self._stop_words.isdisjoint(term) for term in self._tokens], bool)
        np.maximum.at(longest, inner, np.where(is_linked[outer], by_uses, documents))
        return longest

    def _fragments(self) -> Bools:
        """Marks the candidates that are nearly always inside a longer term: "cell carcinoma"."""
        profile, tokens, size = self._profile, self._tokens, len(self._keys)
        whole = self.inner[self.is_unit[self.inner[:, 0]]]
        longest = self._longest(whole)
        opens = [len(tokens[n]) == 2 and tokens[n][0] == tokens[w][0] for n, w in whole.tolist()]
        pairs = whole[np.array(opens, bool)]
        opening = np.bincount(pairs[:, 1], profile.uses[pairs[:, 0]], size)
        is_modifier = (profile.head < _MIN_WORD_HEAD_SHARE) | (
            opening >= _MODIFIER_OPENING_SHARE * profile.uses
        )
        is_modifier &= profile.alone < _MAX_MODIFIER_STANDALONE_SHARE
        is_tail = (profile.alone < _MAX_TAIL_STANDALONE_SHARE) & (
            longest >= _TAIL_ENCLOSED_SHARE * profile.documents
        )
        # Where adjectives follow their nouns, the last word of "Reino Unido" is no head.
        is_tail |= (
            self._head_first
            & (profile.noun < _CLEAR_NOUN_SHARE)
            & (profile.alone < _MAX_MODIFIER_STANDALONE_SHARE)
        )
        closes = np.array([tokens[n][-1] == tokens[w][0] for n, w in whole.tolist()], bool)
        closing = self._longest(whole[closes])
        is_tail |= (profile.alone < _MAX_LAST_WORD_STANDALONE_SHARE) & (
            closing >= _LAST_WORD_ENCLOSED_SHARE * profile.documents
        )
        is_inside = np.where(
            self.is_phrase,
            self._is_tagged
            & (
                (profile.alone < _MIN_PHRASE_STANDALONE_SHARE)
                | (profile.head < _MIN_PHRASE_HEAD_SHARE)
            ),
            is_modifier & ~self._is_name | is_tail | ~self.is_ever_alone,
        )
        fragments: Bools = (longest >= _FRAGMENT_ENCLOSED_SHARE * profile.documents) | is_inside
        return fragments


def _is_well_formed(candidate: Candidate) -> bool:
    words = candidate.keys[0].split()
    is_doubled = any(map(str.__eq__, words, words[1:]))
    return len(candidate.keys[0]) > 1 and not is_doubled and not candidate.is_ambiguous
