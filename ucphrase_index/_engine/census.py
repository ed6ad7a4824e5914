"""Adds up the first pass, with a census for each language."""

from collections.abc import Mapping
from dataclasses import replace

from ucphrase_index._engine.languages import Languages
from ucphrase_index._terms.counting import Census, Counts
from ucphrase_index._terms.snapshot import Snapshot
from ucphrase_index._terms.table import Term


class Censuses:
    """Call either `snapshot` or `terms`, once."""

    def __init__(self, languages: Languages) -> None:
        self._languages, self._unread = languages, 0
        self._censuses: dict[str, Census] = {}
        self._census(languages.main)

    def add(self, counts: Mapping[str, Counts], problems: int = 0) -> None:
        """The documents that have `problems` were tagged as empty ones, and do not count."""
        for code, own in counts.items():
            left_out = min(problems, own.empty)
            problems -= left_out
            if census := self._census(code):
                census.add(own._replace(documents=own.documents - left_out))
            else:
                self._unread += own.documents - left_out

    def snapshot(self, surveyed: Snapshot) -> Snapshot:
        others = {code: own.snapshot() for code, own in sorted(self._censuses.items())}
        main = others.pop(self._languages.main)
        learnt = replace(surveyed, statistics=main.statistics, terms=main.terms)
        return replace(learnt, others=others, unread=self._unread)

    def terms(self, documents: int, shares: Mapping[str, float]) -> dict[str, list[Term]]:
        """Each language's, if the sample has the uses that matter in so many `documents`."""
        shares = shares or {self._languages.main: 1}
        return {
            code: own.terms(max(own.documents, round(documents * shares.get(code, 0))))
            for code, own in self._censuses.items()
        }

    def _census(self, code: str) -> Census | None:
        if code not in self._censuses and (model := self._languages.model_of(code)):
            curation, ranker = self._languages.recipe_of(code).curation, model.ranker
            self._censuses[code] = Census(
                model.lexicon, curation, ranker.general if ranker else None
            )
        return self._censuses.get(code)
