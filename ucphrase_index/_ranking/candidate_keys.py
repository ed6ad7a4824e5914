"""Gives a batch's mentions and nouns their keys, and sums them into candidates."""

from collections.abc import Iterable, Sequence

import numpy as np

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Ints, grouped, sums, text_array
from ucphrase_index._phrases.acronyms import Definition
from ucphrase_index._phrases.analysis import Acronym, Marked
from ucphrase_index._phrases.candidates import Candidates, pairs_of, rows_of
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._phrases.mentions import Mentions
from ucphrase_index._ranking import formula_weights as weights
from ucphrase_index._ranking.learnt_weights import Weights


class CandidateBuilder:
    """Builds one batch's candidates, and numbers each key as it first appears."""

    def __init__(
        self,
        words: Words,
        folded: list[str],
        text_of: Ints,
        document_of: Ints,
        curation: Curation | None,
    ) -> None:
        """`text_of` and `document_of` give the string and the document of each word."""
        self._words, self._folded, self._curation = words, folded, curation
        self._text_of, self._document_of = text_of, document_of
        self.numbers: dict[str, int] = {}  # The number of each key seen so far.

    def key_numbers(self, keys: Iterable[str]) -> Ints:
        known = self.numbers
        return np.array([known.setdefault(key, len(known)) for key in keys], np.intp)

    def span_keys(self, first: Ints, after: Ints) -> list[str]:
        words = map(self._folded.__getitem__, map(slice, first.tolist(), after.tolist()))
        return list(map(self._words.table.lexicon.key, map(" ".join, words)))

    def word_keys(self, spellings: Ints) -> tuple[list[str], Ints]:
        """The distinct keys of some spellings, and each spelling's position among those keys."""
        table = self._words.table
        families, positions = np.unique(table.family[spellings], return_inverse=True)
        return list(map(table.singles.__getitem__, families.tolist())), positions

    def phrases(self, mentions: Mentions, use_weights: Weights) -> tuple[Candidates, Marked]:
        """Sum the mentions into one candidate per document and key, and list the marked spans."""
        words, first, after = self._words, use_weights.keyed_first, use_weights.keyed_after
        leaders, led = grouped(pairs_of(first, after))
        key = self._curated_numbers(self.span_keys(first[leaders], after[leaders]))[led]
        mentions = Mentions._make(c[key >= 0] for c in mentions)
        weight = use_weights.mentions[key >= 0]
        key, first, last = key[key >= 0], mentions.first, mentions.after - 1
        document = self._document_of[first]
        firsts, group = grouped(pairs_of(document, key))
        # For the label, prefer a use whose capitals do not come from a heading or a sentence start.
        lowered = np.append(0, np.cumsum(words.read != words.written))
        order = np.argsort(2 * group + (lowered[last + 1] > lowered[first]), kind="stable")
        shown = order[np.searchsorted(group[order], np.arange(len(firsts)))]
        candidates = Candidates(
            document[firsts],
            key[firsts],
            sums(group, weight),
            np.bincount(group),
            sums(group, mentions.logit),
            text_array(self._spellings(first[shown], last[shown])),
            np.ones(len(firsts), bool),
            np.zeros(len(firsts), bool),
        )
        starts, ends = words.stored_offsets()
        columns = (
            self._text_of[first],
            starts[first],
            ends[last],
            key,
            mentions.probability.round(3),
        )
        return candidates, Marked._make(column[mentions.marked] for column in columns)

    def nouns(self, use_weights: Weights) -> Candidates:
        """Sum the single words into one candidate per string and key."""
        table, live = self._words.table, np.flatnonzero(use_weights.words)
        firsts, group = grouped(
            pairs_of(self._text_of[live], table.family[use_weights.keyed_word[live]])
        )
        spelling_numbers = use_weights.keyed_word[live[firsts]]
        keys, positions = self.word_keys(spelling_numbers)
        wanted = self._curation.wanted if self._curation else frozenset()
        candidates = Candidates(
            self._document_of[live[firsts]],
            self._curated_numbers(keys)[positions],
            sums(group, use_weights.words[live]),
            np.bincount(group),
            np.zeros(len(firsts)),
            text_array(list(map(table.spellings.__getitem__, spelling_numbers.tolist()))),
            np.zeros(len(firsts), bool),
            np.fromiter(map(wanted.__contains__, keys), bool, len(keys))[positions],
        )
        return candidates.select(candidates.key >= 0)

    def with_acronyms(
        self,
        candidates: Candidates,
        defined: Sequence[Definition],
        boosts_defined: bool,
        is_learnt: bool,
    ) -> tuple[Candidates, list[Acronym]]:
        """Merge each defined acronym's candidate into its long form's, and list the acronyms."""
        first, after, at = np.array(defined, np.intp).reshape(-1, 3).T
        merge, table = self._curation.merge if self._curation else {}, self._words.table
        keys = [merge.get(key, key) for key in self.span_keys(first, after)]
        keys += self.span_keys(at, at + 1)
        numbers = np.array([self.numbers.get(key, len(self.numbers)) for key in keys], np.intp)
        document = np.tile(self._document_of[first], 2)
        rows = rows_of(candidates.pairs, pairs_of(document, numbers)).reshape(2, -1)
        weight, is_kept = candidates.weight, np.ones(len(candidates.key), bool)
        acronyms: dict[int, Acronym] = {}
        for long, short, spelling in zip(*rows.tolist(), self._words.written[at], strict=True):
            if long < 0 or not candidates.is_phrase[long] or long in acronyms:
                continue
            document_and_key = int(candidates.document[long]), int(candidates.key[long])
            acronyms[long] = Acronym(*document_and_key, table.spellings[spelling])
            stands_alone = candidates.is_phrase[short] or candidates.is_wanted[short]
            if short >= 0 and is_kept[short] and not stands_alone:
                is_kept[short], repeats = False, candidates.uses[short] - 1
                weight[long] += weight[short] if is_learnt else weights.ACRONYM_USE_WEIGHT * repeats
            weight[long] *= weights.DEFINED_FACTOR if boosts_defined else 1
        return candidates.select(is_kept), list(acronyms.values())

    def _curated_numbers(self, keys: list[str]) -> Ints:
        """The number of each key after curation's merges, or -1 if curation blocks it."""
        if not self._curation:
            return self.key_numbers(keys)
        resolved = list(map(self._curation.resolve, keys))
        numbers = np.full(len(keys), -1)
        numbers[np.array(list(map(bool, resolved)), bool)] = self.key_numbers(
            filter(None, resolved)
        )
        return numbers

    def _spellings(self, first: Ints, last: Ints) -> list[str]:
        """The text of each span, with its white space normalised."""
        words = self._words
        texts = [prose.text for prose in words.prose]
        columns = self._text_of[first], words.starts[first], words.ends[last]
        return [
            " ".join(texts[text][start:end].split())
            for text, start, end in zip(*(column.tolist() for column in columns), strict=True)
        ]
