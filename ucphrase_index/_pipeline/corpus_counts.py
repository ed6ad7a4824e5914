"""Adds up the first pass, with a census for each language."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ucphrase_index._pipeline.languages import Languages
from ucphrase_index._topics.counting import BatchCounts, LanguageCounts
from ucphrase_index._topics.pruning import KeysInUse
from ucphrase_index._topics.snapshot import Snapshot
from ucphrase_index._topics.table import Term


class CorpusCounts:
    """Call one of `snapshot`, `terms` and `pruned`, once."""

    def __init__(self, languages: Languages) -> None:
        self._languages, self._unread = languages, 0
        self._counters: dict[str, LanguageCounts] = {}
        self._census(languages.main)

    def add(self, counts: Mapping[str, BatchCounts], problems: int = 0) -> None:
        """The documents that have `problems` were tagged as empty ones, and do not count."""
        for code, own in counts.items():
            left_out = min(problems, own.empty)
            problems -= left_out
            if census := self._census(code):
                census.add(own._replace(documents=own.documents - left_out))
            else:
                self._unread += own.documents - left_out

    def snapshot(self, initial: Snapshot) -> Snapshot:
        others = {code: own.snapshot() for code, own in sorted(self._counters.items())}
        main = others.pop(self._languages.main)
        learnt = replace(initial, statistics=main.statistics, terms=main.terms)
        return replace(learnt, others=others, unread=self._unread)

    def terms(self, documents: int, shares: Mapping[str, float]) -> dict[str, list[Term]]:
        """Each language's, if the sample has the uses that matter in so many `documents`."""
        shares = shares or {self._languages.main: 1}
        return {
            code: own.terms(max(own.documents, round(documents * shares.get(code, 0))))
            for code, own in self._counters.items()
        }

    def pruned(self, old: Snapshot, in_use: KeysInUse) -> Snapshot:
        """`old`, less what these documents do not bear out. A language with no model stays."""

        def prune(code: str, part: Snapshot) -> Snapshot:
            return census.pruned(part, in_use) if (census := self._census(code)) else part

        others = {code: prune(code, part) for code, part in old.others.items()}
        return replace(prune(self._languages.main, old), others=others)

    def _census(self, code: str) -> LanguageCounts | None:
        if code not in self._counters and (model := self._languages.model_of(code)):
            curation, ranker = self._languages.recipe_of(code).curation, model.ranker
            headings = model.thesaurus.forms["words"] if model.thesaurus else np.zeros(0, np.uint64)
            general = ranker.general if ranker else None
            self._counters[code] = LanguageCounts(model.lexicon, curation, general, headings)
        return self._counters.get(code)
