"""`enrich` on a million documents against a hundred thousand, on both stores."""

import random
import re
import time

from benchmarks.bench import FIELDS
from tests.servers.service import serving

SIZES = 100_000, 1_000_000
SENTENCES = 2  # In each document, beside its title.
EDITED_SHARE = 0.01
_BETWEEN_LONG_WORDS = re.compile(r"(?<=[A-Za-z]{5}) (?=[A-Za-z]{5})")


def recombined(abstracts, seed=0):
    """Endless documents, each made from one year's abstracts and dated on some day of that year.

    Each title and sentence is the start of one real one and the end of another. They are joined
    between two long words, so new phrases keep arriving at the joins.
    """
    chance, titles, sentences = random.Random(seed), {}, {}
    for record in abstracts:
        for pool, texts in (
            (titles, [record["title"]]),
            (sentences, re.split(r"(?<=\.) (?=[A-Z])", record["abstract"])),
        ):
            pool.setdefault(record["date"][:4], []).extend(
                (text, cuts)
                for text in texts
                if (cuts := [match.start() for match in _BETWEEN_LONG_WORDS.finditer(text)])
            )

    def joined(pool):
        (start, cuts), (end, other_cuts) = chance.choices(pool, k=2)
        return start[: chance.choice(cuts)] + end[chance.choice(other_cuts) :]

    while True:
        year = chance.choice(abstracts)["date"][:4]
        yield {
            "title": joined(titles[year]),
            "abstract": " ".join(joined(sentences[year]) for _ in range(SENTENCES)),
            "date": f"{year}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
        }


def million(bench):
    return _sizes(bench, lambda _: ["--url", bench.node.url])


def million_embedded(bench):
    return _sizes(bench, lambda size: ["--db", bench.scratch / f"{size}.db"])


def _sizes(bench, store):
    for size in SIZES:
        name, flags = f"scale-{size}", store(size)
        _load(bench, name, range(size), 0, flags)
        first = bench.product("enrich", name, *FIELDS, "--date-field", "date", *flags)
        idle = bench.product("enrich", name, *flags)
        emerging = _emerging_seconds(name, flags)
        _load(bench, name, range(0, size, round(1 / EDITED_SHARE)), 1, flags)
        edited = bench.product("enrich", name, *flags, "--format", "json")
        yield {
            "documents": size,
            "seconds": round(first.seconds),
            "ms a document": round(1000 * first.seconds / size, 2),
            "peak MB": first.peak_mb,
            "TMPDIR MB": first.temporary_mb,
            "vocabulary": edited.json()["vocabulary"],
            "rerun": f"{idle.seconds / first.seconds:.0%}",
            "with 1% edited": f"{edited.seconds / first.seconds:.0%}",
            "written then": edited.json()["written"],
            "peak MB then": edited.peak_mb,
            "Emerging seconds": round(emerging, 1),
        }


def _load(bench, name, ids, seed, flags):
    made = recombined(bench.abstracts, seed)
    records = ({"id": str(number), **record} for number, record in zip(ids, made, strict=False))
    bench.product("load", name, bench.file(records), *flags)


def _emerging_seconds(name, flags):
    """For a period that has not been asked for, once the explorer has started."""
    with serving("explore", name, "--port", 0, *flags) as explorer:
        for path in ("/map", "/emerging", "/emerging?start=2023"):
            started = time.perf_counter()
            assert explorer.request(path)[0] == 200
        return time.perf_counter() - started
