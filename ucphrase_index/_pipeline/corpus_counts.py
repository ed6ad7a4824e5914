"""Adds up the counting pass's results into corpus statistics for each language."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ucphrase_index._pipeline.languages import Languages
from ucphrase_index._topics.counting import BatchCounts, LanguageCounts
from ucphrase_index._topics.pruning import KeysInUse
from ucphrase_index._topics.snapshot import Snapshot
from ucphrase_index._topics.table import Term


class CorpusCounts:
    """Call only one of `snapshot`, `terms` and `pruned`, and only once."""

    def __init__(self, languages: Languages) -> None:
        self._languages, self._unread = languages, 0
        self._counters: dict[str, LanguageCounts] = {}
        self._counter(languages.main)

    def add(self, counts: Mapping[str, BatchCounts], problems: int = 0) -> None:
        """`problems` documents were unreadable and were tagged as empty, so they are subtracted."""
        for code, batch in counts.items():
            left_out = min(problems, batch.empty)
            problems -= left_out
            if counter := self._counter(code):
                counter.add(batch._replace(documents=batch.documents - left_out))
            else:
                self._unread += batch.documents - left_out

    def snapshot(self, initial: Snapshot) -> Snapshot:
        others = {code: counter.snapshot() for code, counter in sorted(self._counters.items())}
        main = others.pop(self._languages.main)
        learnt = replace(initial, statistics=main.statistics, terms=main.terms)
        return replace(learnt, others=others, unread=self._unread)

    def terms(self, documents: int, shares: Mapping[str, float]) -> dict[str, list[Term]]:
        """Returns each language's terms, treating the counted sample as a corpus of `documents`.

        `shares` has each language's share of that corpus.
        """
        shares = shares or {self._languages.main: 1}
        return {
            code: counter.terms(max(counter.documents, round(documents * shares.get(code, 0))))
            for code, counter in self._counters.items()
        }

    def pruned(self, old: Snapshot, in_use: KeysInUse) -> Snapshot:
        """Returns `old` without what the counted documents no longer contain.

        A language that has no model is left as it is.
        """

        def prune(code: str, part: Snapshot) -> Snapshot:
            return counter.pruned(part, in_use) if (counter := self._counter(code)) else part

        others = {code: prune(code, part) for code, part in old.others.items()}
        return replace(prune(self._languages.main, old), others=others)

    def _counter(self, code: str) -> LanguageCounts | None:
        if code not in self._counters and (model := self._languages.model_of(code)):
            curation, ranker = self._languages.recipe_of(code).curation, model.ranker
            headings = model.thesaurus.forms["words"] if model.thesaurus else np.zeros(0, np.uint64)
            general = ranker.general if ranker else None
            self._counters[code] = LanguageCounts(model.lexicon, curation, general, headings)
        return self._counters.get(code)
