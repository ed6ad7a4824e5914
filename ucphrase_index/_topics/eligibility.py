"""Which candidates are whole nouns and phrases, and which of those could name a topic."""

from collections.abc import Sequence

import numpy as np

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._topics import shapes
from ucphrase_index._topics.candidates import Candidate
from ucphrase_index._topics.profile import Profile

# All of these are shares: of a candidate's documents, or of its uses.
_TAGGED, _PHRASE_HEAD, _PHRASE_ALONE = 0.1, 0.2, 0.12  # The least for a phrase...
_NOUN, _HEAD, _WORD_ALONE = 0.12, 0.22, 0.04  # ...and for a word.
_SURE_NOUN = 0.7
NAME_SHARE = 0.7  # Of a name's uses have a capital.
_BOUND = 0.4  # Of its rarest word's uses: a linked phrase that has as many is no chance.
_FRAGMENT = 0.85  # One longer term stands in so many of a fragment's documents.
_TAIL, _TAIL_ALONE = 0.4, 0.1  # So many do, for a word that stands alone so seldom.
_ECHO, _ECHO_ALONE = 0.55, 0.45  # Likewise for a term that ends in it, as "health care" does.
_MODIFIER, _FREE = 0.6, 0.18  # A word that opens known pairs so often must also stand alone.
_MEASURE = 0.45  # A word that follows a number so often is a unit, such as "inch".
_LABEL, _TITLED = 0.45, 0.02  # "Figure" precedes a number so often, and is in so few titles.
_ABBREVIATION = 2  # Letters. So short a word means something only in capitals, as "AI" does.


class Eligibility:
    """Each array has an entry for each candidate."""

    def __init__(
        self,
        candidates: Sequence[Candidate],
        tokens: Sequence[Sequence[str]],
        profile: Profile,
        lexicon: Lexicon,
    ) -> None:
        self._candidates, self._tokens, self._profile = candidates, tokens, profile
        self._stop_words = stop_words = lexicon.stop_words
        self._head_first = lexicon.analyser.has_prepositional_compounds
        self._shortest = _ABBREVIATION + (not lexicon.is_unspaced)
        self._keys = [candidate.keys[0] for candidate in candidates]
        self.tagged, self._offered = np.array([(own.tagged, own.offered) for own in candidates]).T
        self.is_phrase = np.array([" " in key for key in self._keys], bool)
        # Each row is a candidate, and one that is inside it.
        self.inner = np.array([*shapes.inner_terms(tokens)], np.int64).reshape(-1, 2)
        self._is_tagged = (self.tagged > 0) & (self.tagged >= _TAGGED * profile.documents)
        self.is_ever_alone = profile.alone >= _WORD_ALONE  # The "non" of "non-native" is not.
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

    def for_topics(self, least_documents: int) -> Bools:
        profile = self._profile
        eligible: Bools = (
            self.is_unit
            & (self._is_noun | self._is_name)
            & (profile.documents >= least_documents)
            & (self.is_phrase | (profile.measure < _MEASURE))
            & (self.is_phrase | (profile.label < _LABEL) | (profile.in_title >= _TITLED))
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
        bound: Bools = (uses >= _BOUND * rarest) & is_plausible
        return bound

    def _longest(self, whole: Ints) -> Floats:
        """For each candidate, the most of its documents that one longer term stands in."""
        profile, (outer, inner) = self._profile, whole.T
        documents, longest = profile.documents[outer], np.zeros(len(self._keys))
        # Every paper on stroke may say "risk of stroke" once, and "stroke" alone much more often.
        by_uses = profile.documents[inner] * profile.uses[outer] / profile.uses[inner].clip(min=1)
        is_linked = np.array([not self._stop_words.isdisjoint(own) for own in self._tokens], bool)
        np.maximum.at(longest, inner, np.where(is_linked[outer], by_uses, documents))
        return longest

    def _fragments(self) -> Bools:
        """Those that are nearly always part of something longer, as "cell carcinoma" is."""
        profile, tokens, size = self._profile, self._tokens, len(self._keys)
        whole = self.inner[self.is_unit[self.inner[:, 0]]]
        longest = self._longest(whole)
        opens = [len(tokens[n]) == 2 and tokens[n][0] == tokens[w][0] for n, w in whole.tolist()]
        pairs = whole[np.array(opens, bool)]
        opening = np.bincount(pairs[:, 1], profile.uses[pairs[:, 0]], size)
        is_modifier = (profile.head < _HEAD) | (opening >= _MODIFIER * profile.uses)
        is_modifier &= profile.alone < _FREE
        is_tail = (profile.alone < _TAIL_ALONE) & (longest >= _TAIL * profile.documents)
        # Where adjectives follow their nouns, the last word of "Reino Unido" is no head.
        is_tail |= self._head_first & (profile.noun < _SURE_NOUN) & (profile.alone < _FREE)
        closes = np.array([tokens[n][-1] == tokens[w][0] for n, w in whole.tolist()], bool)
        closing = self._longest(whole[closes])
        is_tail |= (profile.alone < _ECHO_ALONE) & (closing >= _ECHO * profile.documents)
        is_inside = np.where(
            self.is_phrase,
            self._is_tagged & ((profile.alone < _PHRASE_ALONE) | (profile.head < _PHRASE_HEAD)),
            is_modifier & ~self._is_name | is_tail | ~self.is_ever_alone,
        )
        fragments: Bools = (longest >= _FRAGMENT * profile.documents) | is_inside
        return fragments


def _is_well_formed(candidate: Candidate) -> bool:
    words = candidate.keys[0].split()
    is_doubled = any(map(str.__eq__, words, words[1:]))
    return len(candidate.keys[0]) > 1 and not is_doubled and not candidate.is_ambiguous
