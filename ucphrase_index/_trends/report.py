"""Compares a recent period with all earlier dates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.options.reading import TrendOptions
from ucphrase_index._base.results import Trend
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._stores.base import Counts, Selection, Timeline
from ucphrase_index._trends import examples, measures, rows
from ucphrase_index._trends.periods import MONTH, WIDTHS, Range, latest, suitable_width
from ucphrase_index._trends.rows import Change

DIRECTIONS = ("emerging", "fading")
_COLUMNS = tuple(
    n for n in Trend.__annotations__ if n not in ("series", "examples", "type", "twins")
)
_FALSE_DISCOVERIES = 0.05


class NoComparisonError(StoreError):
    """There are no dates, or no documents on one side."""


@dataclass(frozen=True)
class Report:
    recent: Range
    periods: Mapping[str, int]
    recent_docs: int
    earlier_docs: int
    left_out: int  # Not enriched, or without a date.
    trends: list[Trend]
    columns: tuple[str, ...] = _COLUMNS  # For a flat table.
    slug: str | None = None  # Of the type that was asked for.


def periods_of(
    collection: Collection,
    query: str | None = None,
    recent: Range | None = None,
    unit: str | None = None,
) -> dict[str, int]:
    """The counted documents in each period that has any."""
    collection.require_enriched()
    counts, selection = (
        collection.store.counts,
        collection.dated(query, recent.end if recent else ""),
    )
    if not (months := counts.timeline(selection, MONTH).documents):
        raise NoComparisonError(
            "No enriched document with a date matches the query. Widen it."
            if query
            else str(collection.no_dates())
        )
    width = WIDTHS[unit] if unit else suitable_width(months, recent)
    periods: dict[str, int] = {}
    for name, count in (
        months if width <= MONTH else counts.timeline(selection, width).documents
    ).items():
        periods[name[:width]] = periods.get(name[:width], 0) + count
    return periods


def series_of(timeline: Timeline, periods: Mapping[str, int]) -> list[dict[str, Any]]:
    counts = {period: timeline.documents.get(period, 0) for period in periods}
    return [
        {"period": p, "documents": n, "share": round(n / periods[p], 6)} for p, n in counts.items()
    ]


def find_trends(
    collection: Collection, options: TrendOptions, directions: Sequence[str] = ()
) -> Report:
    """The trends in each of `directions`, or else in the one that `options` asks for."""
    store, asked = collection.store, Range.parse(options.recent) if options.recent else None
    slug = collection.slug_of(options.type) if options.type else None
    path = collection.path(slug)
    periods = periods_of(collection, options.query, asked, options.unit)
    recent = asked or latest(periods)
    dated = collection.dated(options.query, recent.end)

    def between(start: str | None, end: str) -> Selection:
        dates = collection.dates
        return replace(dated, dates=replace(dates, start=start or dates.start, end=end))

    now, before = between(recent.start, recent.end), between(None, recent.start)
    n, m = store.count(now), store.count(before)
    if not n or not m:
        raise NoComparisonError(
            f"No enriched document{' that matches the query' * bool(options.query)} is dated "
            f"{'before' if n else 'in'} {recent}. The dates run from "
            f"{min(periods)} to {max(periods)}; choose a recent period that leaves some on "
            "each side."
        )
    changes = _changes(store.counts, path, now, between(None, recent.end), n, m, options.least_docs)
    trends = []
    for direction in directions or [options.direction]:
        is_emerging = direction == "emerging"
        own = [change for change in changes if change.is_emerging == is_emerging]
        by_subject = collection.has_topics and not slug
        listed = rows.subjects(own, collection) if by_subject else rows.without_pieces(own)
        chosen = list(islice(listed, options.top))
        phrases = [change.phrase for change in chosen]
        entries = collection.entries(phrases)
        lines = store.counts.timelines(dated, len(min(periods)), path, phrases)
        for phrase, a, _, b, _, q_value, strength, twins in chosen:
            entry, line = entries.get(phrase, {}), lines.get(phrase, Timeline({}, None))
            shown, is_boilerplate = examples.sample(
                collection, now if is_emerging else before, phrase, entry.get("variants", ()), slug
            )
            past = [
                period for period in periods if period <= recent.last or recent.overlaps(period)
            ]
            burst = measures.last_burst(
                [line.documents.get(p, 0) for p in past], [periods[p] for p in past]
            )
            trends.append(
                Trend(
                    phrase=phrase,
                    label=entry.get("label", phrase),
                    direction=direction,
                    recent=str(recent),
                    recent_docs=a,
                    earlier_docs=b,
                    recent_share=round(a / n, 6),
                    earlier_share=round(b / m, 6),
                    ratio=float(f"{measures.ratio(a, n, b, m):.3g}"),
                    score=round(strength, 3),
                    q_value=float(f"{q_value:.2g}"),
                    first_seen=line.first,
                    burst_start=past[burst[0]] if burst else None,
                    burst_end=past[burst[1]] if burst else None,
                    boilerplate=is_boilerplate,
                    series=series_of(line, periods),
                    examples=shown,
                )
            )
            if collection.has_topics:
                trends[-1]["twins"] = list(twins)
            if collection.types:
                trends[-1]["type"] = collection.types[slug] if slug else entry.get("type")
    left_out = store.count(replace(collection.selection, query=options.query)) - sum(
        periods.values()
    )
    columns = (*_COLUMNS, "type") if collection.types else _COLUMNS
    return Report(recent, periods, n, m, max(0, left_out), trends, columns, slug)


def _changes(
    counts: Counts, path: str, now: Selection, so_far: Selection, n: int, m: int, least: int
) -> list[Change]:
    """The significant ones, strongest first."""
    # The family of tests is chosen without a look at the dates, or the control would not hold.
    totals, recent = counts.frequent(so_far, path, least), counts.frequent(now, path, least)
    expected = [
        p for p, total in totals.items() if p not in recent and total * n >= least * (n + m)
    ]
    recent |= dict.fromkeys(expected, 0) | counts.of(now, path, expected)
    pairs = [(phrase, a, max(0, totals.get(phrase, a) - a)) for phrase, a in recent.items()]
    # Both directions are tested, so each test counts twice.
    q_values = measures.q_values(
        [measures.p_value(a, n, b, m) for _, a, b in pairs], 2 * len(totals)
    )
    changes = [
        Change(phrase, a, n, b, m, q_value, measures.strength(a, n, b, m))
        for (phrase, a, b), q_value in zip(pairs, q_values, strict=True)
        if q_value <= _FALSE_DISCOVERIES and max(a, b) >= least
    ]
    return sorted(changes, key=lambda change: (-change.strength, change.phrase))
