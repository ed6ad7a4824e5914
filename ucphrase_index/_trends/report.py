"""Lists the emerging or fading phrases, each with its label, its series and its examples."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.reading import TrendOptions
from ucphrase_index._base.parallel import batches
from ucphrase_index._base.results import Trend
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.date_precision import DatePrecision, on_first_day, vague_dates
from ucphrase_index._stores.base import Selection, Timeline
from ucphrase_index._trends import examples, measures, rows
from ucphrase_index._trends.changes import worded
from ucphrase_index._trends.comparison import Comparison, PhraseChange
from ucphrase_index._trends.comparison import NoComparisonError as NoComparisonError
from ucphrase_index._trends.comparison import periods_of as periods_of
from ucphrase_index._trends.periods import MONTH, Range, latest

DIRECTIONS = ("emerging", "fading")
_TWIN_COLUMNS = ("also", "alongside")
_COLUMNS = tuple(
    name
    for name in Trend.__annotations__
    if name not in ("series", "examples", "type", "twins", *_TWIN_COLUMNS)
)


@dataclass(frozen=True)
class Report:
    recent: Range
    periods: Mapping[str, int]
    recent_docs: int
    earlier_docs: int
    left_out: int  # The number of documents that are not enriched or have no date.
    trends: list[Trend]
    columns: tuple[str, ...] = _COLUMNS  # The keys of a trend that a flat table shows.
    field: str = "phrases"  # The enrichment field whose values were counted.
    length_ratio: float = 1.0  # How many times as long the recent texts are as the earlier ones.
    is_narrowed: bool = False  # Whether a query or a type leaves out some of a phrase's documents.
    has_vague_dates: bool = False  # Whether some dates are too vague for the series' unit.


def series_of(timeline: Timeline, periods: Mapping[str, int]) -> list[dict[str, Any]]:
    counts = {period: timeline.documents.get(period, 0) for period in periods}
    return [
        {"period": p, "documents": n, "share": round(n / periods[p], 6)} for p, n in counts.items()
    ]


def find_trends(
    collection: Collection,
    options: TrendOptions,
    directions: Sequence[str] = (),
    with_operators: bool = True,
) -> Report:
    """Returns the trends in each of `directions`, or else in the direction that `options` gives."""
    if options.facet and options.type:
        raise UsageError("`facet` does not go with `type`. Leave one out.")
    store, requested = collection.store, Range.parse(options.recent) if options.recent else None
    slug = collection.slug_of(options.type) if options.type else None
    field = f"types.{slug}" if slug else options.facet and collection.facet(options.facet)
    field, matching = field or "phrases", collection.matching(options.query, with_operators)
    periods = periods_of(collection, matching, requested, options.unit)
    recent = requested or latest(periods)
    dated = collection.dated(matching, recent.end)
    comparison = Comparison(collection, dated, recent)
    n, m = comparison.sizes
    if not n or not m:
        matches = " that matches the query" if options.query else ""
        raise NoComparisonError(
            f"No enriched document{matches} is dated "
            f"{'before' if n else 'in'} {recent}. The dates run from "
            f"{min(periods)} to {max(periods)}; choose a recent period that leaves some on "
            "each side."
        )
    changes = comparison.significant(field, options.least_docs)
    vague = {
        period: on_first_day(collection, dated, period[:MONTH])
        for period in vague_dates(collection, dated, periods)
    }
    # A bare year says nothing of January, so a series by month leaves its documents out.
    charted = Counter(periods) - Counter({p: store.count(s) for p, s in vague.items()})
    if not charted:  # The unit that was asked for is finer than every date.
        charted, vague = Counter(periods), {}
    trends, precision = list[Trend](), DatePrecision(collection)
    for direction in directions or [options.direction]:
        side = comparison.now if direction == "emerging" else comparison.before
        in_direction = [
            change for change in changes if change.is_emerging == (direction == "emerging")
        ]
        describer = _Describer(comparison, charted, side, field, precision, vague)
        if field in examples.ASSIGNED_FIELDS:  # These are never merged, whatever their words.
            found = describer.trends(in_direction, options.top)
        elif collection.has_topics and field == "phrases":
            listed = rows.with_few_events(
                rows.subject_changes(in_direction, collection, recent.start), comparison, side
            )
            found = rows.with_companions_joined(describer.trends(listed, options.top))
        else:
            found = describer.trends(rows.without_fragments(in_direction), options.top)
        trends += islice(found, options.top)
    left_out = store.count(matching) - sum(periods.values())
    columns = (*_COLUMNS, "type") if collection.types else _COLUMNS
    columns += _TWIN_COLUMNS if collection.has_topics else ()
    notes = comparison.length_ratio(field), bool(options.query or slug), bool(vague)
    return Report(recent, periods, n, m, max(0, left_out), trends, columns, field, *notes)


@dataclass(frozen=True)
class _Describer:
    """Turns a change into a `Trend`, by adding its label, its series and its examples."""

    comparison: Comparison
    periods: Mapping[str, int]
    side: Selection  # The recent or the earlier documents, from which examples are drawn.
    field: str
    precision: DatePrecision
    vague: Mapping[str, Selection]  # The documents that each period's count leaves out.

    def trends(self, changes: Iterable[PhraseChange], batch_size: int) -> Iterator[Trend]:
        for part in batches(changes, max(1, batch_size)):
            yield from self._trends(part)

    def _trends(self, changes: Sequence[PhraseChange]) -> Iterator[Trend]:
        comparison, collection = self.comparison, self.comparison.collection
        phrases = [change.phrase for change in changes]
        slug, path = self.field.partition(".")[2], f"{collection.target}.{self.field}"
        entries = {} if self.field in examples.ASSIGNED_FIELDS else collection.entries(phrases)
        if self.field == "areas":
            entries = {key: {"label": label} for key, label in collection.area_labels.items()}
        lines = comparison.counts.timelines(comparison.dated, len(min(self.periods)), path, phrases)
        for period, selection in self.vague.items():
            for phrase, count in collection.store.counts.of(selection, path, phrases).items():
                documents = lines[phrase].documents
                documents[period] = max(0, documents.get(period, 0) - count)
        labels = collection.labels([twin for change in changes for twin in change.twins])
        for change in changes:
            entry = entries.get(change.phrase, {})
            trend = self._trend(change, entry, lines.get(change.phrase, Timeline({}, None)))
            if collection.types:
                trend["type"] = collection.types[slug] if slug else entry.get("type")
            if collection.has_topics:
                trend["twins"] = list(change.twins)
                trend["also"], trend["alongside"] = [labels[twin] for twin in change.twins], []
            # Boilerplate is dropped unless it is a topic, which may come from a reposted article.
            if not (collection.has_topics and trend["boilerplate"]) or entry.get("termhood"):
                yield trend

    def _trend(self, change: PhraseChange, entry: Mapping[str, Any], line: Timeline) -> Trend:
        phrase, a, n, b, m = change[:5]
        recent, periods = self.comparison.recent, self.periods
        shown, is_boilerplate = examples.sample(
            self.comparison.collection, self.side, phrase, entry.get("variants", ()), self.field
        )
        past = [period for period in periods if period <= recent.last or recent.overlaps(period)]
        burst = measures.last_burst(
            [line.documents.get(p, 0) for p in past], [periods[p] for p in past]
        )
        ratio = measures.rounded_ratio(a, n, b, m)
        return Trend(
            phrase=phrase,
            label=entry.get("label", phrase),
            direction="emerging" if change.is_emerging else "fading",
            recent=str(recent),
            recent_docs=a,
            earlier_docs=b,
            recent_share=round(a / n, 6),
            earlier_share=round(b / m, 6),
            ratio=ratio,
            score=round(change.strength, 3),
            q_value=float(f"{change.q_value:.2g}"),
            first_seen=self.precision.written(line.first),
            burst_start=past[burst[0]] if burst else None,
            burst_end=past[burst[1]] if burst else None,
            boilerplate=is_boilerplate,
            series=series_of(line, periods),
            examples=shown,
            change=worded(a, b, ratio),
        )
