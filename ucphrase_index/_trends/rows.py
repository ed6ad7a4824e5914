"""Chooses which significant changes get a row, leaving out filler, boilerplate and duplicates.

Phrases that share a row, such as "GPT-3" and "GPT-4", are called twins.
"""

import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._base.parallel import batches
from ucphrase_index._base.results import Trend
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.snapshot import cached_terms
from ucphrase_index._stores.base import Selection
from ucphrase_index._topics import shapes
from ucphrase_index._topics.parameters import PARAMETERS
from ucphrase_index._topics.snapshot import Snapshot
from ucphrase_index._topics.table import Terms
from ucphrase_index._trends import measures
from ucphrase_index._trends.comparison import Comparison, PhraseChange
from ucphrase_index._trends.periods import DAY, MONTH

# A phrase is a fragment if a longer phrase that contains it has this share of its document count.
_MIN_FRAGMENT_SHARE = 0.8
# A lower-case word is only a modifier if a phrase that starts with it has this share of its count.
_MIN_MODIFIER_SHARE = 2 / 3
# A longer phrase is the twin of a phrase inside it if it has this share of that phrase's count.
_MIN_TWIN_SHARE = 0.5
# A change is dropped if the documents that have the phrase only in boilerplate or code amount to
# this share of the change's documents.
_MAX_BOILERPLATE_SHARE = 0.3
_MIN_NON_TOPIC_RATIO = 12  # A phrase that is not a topic must rise or fall by this factor.
# A phrase is a one-off event if this share of its documents are dated on the same day.
_MIN_EVENT_DAY_SHARE = 0.9
_BASE_EVENT_ROWS = 2  # The rows allowed for events, plus one for every ten rows listed.
_MAX_CANDIDATES = 2000  # Only the strongest changes are considered.


def without_fragments(
    changes: Sequence[PhraseChange], plain_words: Container[str] = ()
) -> Iterator[PhraseChange]:
    """Drops each phrase that nearly always occurs inside a longer phrase of `changes`."""
    # The highest document count among the longer phrases that contain, or start with, each key.
    max_containing: dict[str, int] = {}
    max_starting: dict[str, int] = {}
    for change in changes:
        for part in _subphrases(change.phrase):
            max_containing[part] = max(max_containing.get(part, 0), change.documents)
        first, _, rest = change.phrase.partition(" ")
        if rest and first in plain_words:
            max_starting[first] = max(max_starting.get(first, 0), change.documents)
    for change in changes:
        inside = max_containing.get(change.phrase.replace("-", " "), 0) / change.documents
        begins = max_starting.get(change.phrase, 0) / change.documents
        if inside < _MIN_FRAGMENT_SHARE and begins < _MIN_MODIFIER_SHARE:
            yield change


def subject_changes(
    changes: Sequence[PhraseChange], collection: Collection, since: str
) -> list[PhraseChange]:
    """Returns the changes in what documents are about, strongest first, with twins in one row.

    The recent period begins on the day `since`.
    """
    changes = changes[:_MAX_CANDIDATES]
    entries: dict[str, Any] = {}
    for part in batches(changes, 1000):
        entries |= collection.entries([change.phrase for change in part])
    is_numbered = shapes.numbered([change.phrase for change in changes]).tolist()
    learnt = cached_terms(collection.store, collection.index, collection.settings) or Snapshot()
    terms, lexicon = learnt.terms, collection.splitter.lexicon
    editions = shapes.editions(key for part in learnt.parts for key in part.terms.keys)
    kept = [
        change
        for change, numbered in zip(changes, is_numbered, strict=True)
        if not (change.phrase in editions and _bears_its_year(change.phrase, entries, since))
        and _is_a_subject(change, entries.get(change.phrase, {}), learnt.weights, numbered)
    ]
    plain_words = {
        key for key, entry in entries.items() if key.isalpha() and entry["label"].islower()
    }
    aspects = _aspects([change.phrase for change in kept], terms, Spellings(lexicon))
    return _with_twins(kept, shapes.stemming(lexicon.language), plain_words, aspects)


def with_few_events(
    changes: Iterable[PhraseChange], comparison: Comparison, selection: Selection
) -> Iterator[PhraseChange]:
    """Limits the rows of one-off events: phrases whose documents are nearly all from one day.

    `selection` is the recent documents for emerging phrases, and the earlier ones for fading ones.
    """
    collection, rows, events = comparison.collection, 0, 0
    days = cache(lambda: collection.store.counts.timeline(selection, DAY).documents)

    def peaks(among: Sequence[PhraseChange], width: int) -> dict[str, str]:
        """The period of each phrase that has nearly all its documents in one."""
        phrases = [change.phrase for change in among]
        lines = comparison.counts.timelines(selection, width, collection.path(), phrases)
        return {
            change.phrase: period
            for change in among
            if change.phrase in lines
            for period, count in lines[change.phrase].documents.items()
            if count >= _MIN_EVENT_DAY_SHARE * change.documents
        }

    for part in batches(changes, 100):
        in_one_month = peaks(part, MONTH)  # Months may be stored, while days must be counted.
        suspects = [change for change in part if change.phrase in in_one_month]
        day_of = peaks(suspects, DAY) if suspects else {}
        for change in part:
            day = day_of.get(change.phrase)
            # If one day has half of all documents, the dates are probably bare years or months.
            is_event = day is not None and 2 * days()[day] < sum(days().values())
            if not is_event or events < _BASE_EVENT_ROWS + rows // 10:
                rows, events = rows + 1, events + is_event
                yield change


def with_companions_joined(trends: Iterable[Trend]) -> Iterator[Trend]:
    """Merges phrases that occur in exactly the same documents into one row, as `alongside` it.

    Examples are chosen by a hash of each document, so two phrases with equal counts and equal
    examples almost surely have the same documents.
    """
    rows: dict[tuple[Any, ...], Trend] = {}
    for trend in trends:
        shown = ((example["index"], example["id"]) for example in trend["examples"])
        first = rows.setdefault((trend["recent_docs"], trend["earlier_docs"], *shown), trend)
        if first is trend:
            yield trend
        else:
            first["twins"] += [trend["phrase"], *trend["twins"]]
            first["alongside"].append(trend["label"])


def _bears_its_year(key: str, entries: Mapping[str, Any], since: str) -> bool:
    """Returns whether the key ends in the year when it was first seen or the recent period began.

    That tells an edition of a yearly event, such as WMT19 in 2019, from the antigen CD19.
    """
    seen = entries.get(key, {}).get("first_seen") or since
    return key.endswith((seen[2:4], since[2:4]))


def _is_a_subject(
    change: PhraseChange, entry: Mapping[str, Any], weights: Mapping[str, float], is_numbered: bool
) -> bool:
    if entry.get("set_aside", 0) >= _MAX_BOILERPLATE_SHARE * change.documents:
        return False
    if entry.get("termhood") and weights.get(change.phrase, 0) >= math.exp(
        PARAMETERS.min_log_weight
    ):
        return True
    ratio = measures.ratio(*change[1:5])
    label = entry.get("label", change.phrase)
    is_name = sum(map(str.isupper, label)) > 1 or not change.phrase.isalpha()
    is_whole = entry.get("quality", 1) > 0 if " " in change.phrase else is_name
    return (
        max(ratio, 1 / ratio) >= _MIN_NON_TOPIC_RATIO
        and is_whole
        and not (is_numbered or any(map(shapes.ends_in_a_number, change.phrase.split())))
    )


def _aspects(keys: Sequence[str], terms: Terms, spellings: Spellings) -> dict[int, int]:
    """Maps the position of each key such as "performance of LLMs" to the position of "LLMs"."""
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
    changes: Sequence[PhraseChange],
    stem: Callable[[str], str],
    plain_words: Container[str],
    aspects: Mapping[int, int],
) -> list[PhraseChange]:
    """Merges twins into one row, named after the commonest twin that is not a fragment.

    Two phrases are twins if their stems differ only in numbers, if one is inside the other in most
    of its documents, or if `aspects` links them. A row takes only the twins of the phrase that it
    is named after, and has that phrase's figures. A twin's other twins may be unrelated to it.
    """
    twins, rows = _twins(changes, stem, aspects), []
    waiting = dict(enumerate(changes))

    def is_whole(number: int) -> bool:
        group = [changes[number], *(changes[other] for other in twins[number])]
        return changes[number] in without_fragments(group, plain_words)

    for number in sorted(waiting, key=lambda n: (not is_whole(n), -changes[n].documents, n)):
        if named := waiting.pop(number, None):
            joined = [waiting.pop(other).phrase for other in sorted(twins[number] & waiting.keys())]
            rows.append(named._replace(twins=tuple(joined)))
    return sorted(rows, key=lambda change: (-change.strength, change.phrase))


def _twins(
    changes: Sequence[PhraseChange], stem: Callable[[str], str], aspects: Mapping[int, int]
) -> list[set[int]]:
    """Returns the positions of each change's twins."""
    stems, pairs = [stem(change.phrase) for change in changes], list(aspects.items())
    by_stems = {text.replace("-", " "): n for n, text in reversed(list(enumerate(stems)))}
    series: dict[str, list[int]] = {}
    for number, text in enumerate(stems):
        alike = series.setdefault(shapes.series_of(text).replace(" ", ""), [])
        pairs += [(number, other) for other in alike]
        alike.append(number)
        for inner in (by_stems[part] for part in _subphrases(text) if part in by_stems):
            if changes[number].documents >= _MIN_TWIN_SHARE * changes[inner].documents:
                pairs.append((number, inner))
    twins: list[set[int]] = [set() for _ in changes]
    for one, other in pairs:
        twins[one].add(other)
        twins[other].add(one)
    return twins


def _subphrases(phrase: str) -> Iterator[str]:
    words = phrase.replace("-", " ").split()
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            if end - start < len(words):
                yield " ".join(words[start:end])
