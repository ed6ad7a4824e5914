"""Adds up the counting pass's results into corpus statistics for each language."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ucphrase_index._pipeline.languages import Languages
from ucphrase_index._topics.area_learning import share_out_areas
from ucphrase_index._topics.counting import BatchCounts, LanguageCounts, Revision
from ucphrase_index._topics.pruning import KeysInUse
from ucphrase_index._topics.snapshot import Snapshot


class CorpusCounts:
    """Call only one of `snapshot`, `extended` and `pruned`, and only once."""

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

    def snapshot(self, initial: Snapshot, revision: Revision | None = None) -> Snapshot:
        """Learns each language's scheme, or revises the one in `revision`."""
        revision, main = revision or Revision(Snapshot(), lambda _: (), True), self._languages.main
        old = {c: revision.old if c == main else revision.old.of(c) for c in self._counters}
        max_areas = share_out_areas(
            {code: counter.documents for code, counter in self._counters.items()},
            {code: len(part.areas.areas) for code, part in old.items()},
        )
        parts: dict[str, Snapshot] = {}
        for code, counter in sorted(self._counters.items()):
            known = (*revision.old.parts, *parts.values())
            taken = {area.key for part in known for area in part.areas.areas}
            parts[code] = counter.snapshot(revision._replace(old=old[code]), max_areas[code], taken)
        return replace(
            parts.pop(main),
            boilerplate=initial.boilerplate,
            languages=initial.languages,
            others=parts,
            unread=self._unread,
        )

    def extended(self, old: Snapshot, keys: Sequence[str], documents: int) -> Snapshot:
        """Returns `old` with `keys` judged afresh, as if in a corpus of `documents`."""
        main = self._languages.main
        for code, counter in self._counters.items():
            size = round(documents * (old.languages or {main: 1}).get(code, 0))
            known = (old if code == main else old.of(code)).terms
            if (terms := counter.extended(known, keys, max(counter.documents, size))) is not known:
                old = old.with_terms(None if code == main else code, terms)
        return old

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
            headings = model.thesaurus.forms["words"] if model.thesaurus else None
            general = model.ranker.general if model.ranker else None
            self._counters[code] = LanguageCounts(
                model.lexicon, model.background, general, headings
            )
        return self._counters.get(code)
