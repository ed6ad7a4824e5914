"""Chooses which significant changes get a row: no filler, no template text, and no near-twins."""

import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._base.parallel import batches
from ucphrase_index._base.results import Trend
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.snapshot import cached_terms
from ucphrase_index._stores.base import Selection
from ucphrase_index._topics import shapes
from ucphrase_index._topics.snapshot import Snapshot
from ucphrase_index._topics.table import Terms
from ucphrase_index._topics.termhood import BAR
from ucphrase_index._trends import measures
from ucphrase_index._trends.periods import DAY

_SAME_DOCUMENTS, _MOST_DOCUMENTS = 0.8, 0.5
_OF_A_PLAIN_WORD = 2 / 3  # If it begins one phrase in so many of its documents, it is a modifier.
_SET_ASIDE = 0.3  # Of a change's documents. If boilerplate may be behind as many, it is doubtful.
_SUDDEN = 12  # A phrase that is no topic must have changed by this ratio.
_ONE_DAY, _EVENTS = 0.9, 2
_LOOKED_AT = 2000


class Change(NamedTuple):
    """A phrase is in `a` of `n` recent documents and `b` of `m` earlier ones."""

    phrase: str
    a: int
    n: int
    b: int
    m: int
    q_value: float
    strength: float
    twins: tuple[str, ...] = ()

    @property
    def is_emerging(self) -> bool:
        return self.a * self.m > self.b * self.n

    @property
    def documents(self) -> int:
        """On the side where it is commoner."""
        return self.a if self.is_emerging else self.b


def without_pieces(changes: Sequence[Change], plain_words: Container[str] = ()) -> Iterator[Change]:
    """Less each phrase that stands, nearly always, inside a longer one that is listed too."""
    longest: dict[str, int] = {}
    begun: dict[str, int] = {}  # The same, for the phrases that begin with each word.
    for change in changes:
        for part in _parts(change.phrase):
            longest[part] = max(longest.get(part, 0), change.documents)
        first, _, rest = change.phrase.partition(" ")
        if rest and first in plain_words:
            begun[first] = max(begun.get(first, 0), change.documents)
    for change in changes:
        inside = longest.get(change.phrase.replace("-", " "), 0) / change.documents
        begins = begun.get(change.phrase, 0) / change.documents
        if inside < _SAME_DOCUMENTS and begins < _OF_A_PLAIN_WORD:
            yield change


def subjects(changes: Sequence[Change], collection: Collection, since: str) -> list[Change]:
    """The changes in what documents are about, strongest first, with near-twins in one row.

    The recent period begins on the day `since`.
    """
    changes = changes[:_LOOKED_AT]
    entries: dict[str, Any] = {}
    for part in batches(changes, 1000):
        entries |= collection.entries([change.phrase for change in part])
    is_numbered = shapes.numbered([change.phrase for change in changes]).tolist()
    learnt = cached_terms(collection.store, collection.index, collection.settings) or Snapshot()
    terms, lexicon = learnt.terms, collection.splitter.lexicon
    editions = shapes.editions(key for own in learnt.parts for key in own.terms.keys)
    kept = [
        change
        for change, numbered in zip(changes, is_numbered, strict=True)
        if not (change.phrase in editions and _bears_its_year(change.phrase, entries, since))
        and _is_a_subject(change, entries.get(change.phrase, {}), learnt.weights, numbered)
    ]
    plain_words = {key for key, own in entries.items() if key.isalpha() and own["label"].islower()}
    aspects = _aspects([change.phrase for change in kept], terms, Spellings(lexicon))
    return _with_twins(kept, shapes.stemming(lexicon.language), plain_words, aspects)


def with_few_events(
    changes: Iterable[Change], collection: Collection, selection: Selection
) -> Iterator[Change]:
    """After two, one row in ten may go to a one-off event: a phrase that is all on one day.

    `selection` is the side on which the phrases are commoner.
    """
    counts, rows, events = collection.store.counts, 0, 0
    days = counts.timeline(selection, DAY).documents
    for part in batches(changes, 100):
        lines = counts.timelines(selection, DAY, collection.path(), [c.phrase for c in part])
        for change in part:
            own = lines[change.phrase].documents if change.phrase in lines else {"": 0}
            day = max(own, key=own.__getitem__)
            # Where dates are coarse, a day stands for a whole period and says nothing.
            is_event = own[day] >= _ONE_DAY * change.documents and 2 * days[day] < sum(
                days.values()
            )
            if not is_event or events < _EVENTS + rows // 10:
                rows, events = rows + 1, events + is_event
                yield change


def with_companions_joined(trends: Iterable[Trend]) -> Iterator[Trend]:
    """Phrases that are in the very same documents are twins, whatever their words are.

    Examples are chosen by a hash of each document, so equal counts and examples show that.
    """
    rows: dict[tuple[Any, ...], Trend] = {}
    for trend in trends:
        shown = ((example["index"], example["id"]) for example in trend["examples"])
        first = rows.setdefault((trend["recent_docs"], trend["earlier_docs"], *shown), trend)
        if first is trend:
            yield trend
        else:
            first["twins"] += [trend["phrase"], *trend["twins"]]


def _bears_its_year(key: str, entries: Mapping[str, Any], since: str) -> bool:
    """WMT19 was first seen, or is rising, in 2019. The antigen CD19 is in a series, but is not."""
    seen = entries.get(key, {}).get("first_seen") or since
    return key.endswith((seen[2:4], since[2:4]))


def _is_a_subject(
    change: Change, entry: Mapping[str, Any], weights: Mapping[str, float], is_numbered: bool
) -> bool:
    if entry.get("set_aside", 0) >= _SET_ASIDE * change.documents:
        return False
    if entry.get("termhood") and weights.get(change.phrase, 0) >= math.exp(BAR):
        return True
    ratio = measures.ratio(*change[1:5])
    label = entry.get("label", change.phrase)
    is_name = sum(map(str.isupper, label)) > 1 or not change.phrase.isalpha()
    is_whole = entry.get("quality", 1) > 0 if " " in change.phrase else is_name
    return (
        max(ratio, 1 / ratio) >= _SUDDEN
        and is_whole
        and not (is_numbered or any(map(shapes.ends_in_a_number, change.phrase.split())))
    )


def _aspects(keys: Sequence[str], terms: Terms, spellings: Spellings) -> dict[int, int]:
    """For each key such as "performance of LLMs", the place of the term that it ends in."""
    places = {key: place for place, key in enumerate(keys)}
    ends = {
        n: " ".join(key.split()[2:]) for n, key in enumerate(keys) if key.split()[1:2] == ["of"]
    }
    numbers = terms.numbers(list(ends.values()), spellings).tolist()
    return {
        place: places[terms.keys[number]]
        for place, number in zip(ends, numbers, strict=True)
        if number >= 0 and terms.keys[number] in places
    }


def _with_twins(
    changes: Sequence[Change],
    stem: Callable[[str], str],
    plain_words: Container[str],
    aspects: Mapping[int, int],
) -> list[Change]:
    """Twins have the same stems but for numbers, or one is inside the other in most documents.

    An aspect of a term is its twin too. A row has the name and the figures of its commonest twin
    that is not a piece of another.
    """
    alike = [shapes.series_of(stem(change.phrase)).replace(" ", "") for change in changes]
    by_stems = {
        stem(change.phrase).replace("-", " "): n for n, change in reversed(list(enumerate(changes)))
    }
    firsts: dict[str, int] = {}
    row = [firsts.setdefault(own, number) for number, own in enumerate(alike)]
    row = [row[aspects.get(number, number)] for number in range(len(row))]
    for number in sorted(range(len(changes)), key=lambda n: -changes[n].documents):
        for part in _parts(stem(changes[number].phrase)):
            inner = by_stems.get(part, number)
            if changes[number].documents >= _MOST_DOCUMENTS * changes[inner].documents:
                low, high = sorted((row[number], row[inner]))
                row = [low if own == high else own for own in row] if low != high else row
    groups: dict[int, list[Change]] = {}
    for number, change in zip(row, changes, strict=True):
        groups.setdefault(number, []).append(change)
    rows = []
    for group in groups.values():
        named = max(without_pieces(group, plain_words), key=lambda change: change.documents)
        rows.append(named._replace(twins=tuple(c.phrase for c in group if c is not named)))
    return sorted(rows, key=lambda change: (-change.strength, change.phrase))


def _parts(phrase: str) -> Iterator[str]:
    words = phrase.replace("-", " ").split()
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            if end - start < len(words):
                yield " ".join(words[start:end])
