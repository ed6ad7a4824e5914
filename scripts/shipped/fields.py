"""The open English documents of each field, less those that are kept back for scoring."""

import random
from functools import cache
from pathlib import Path
from typing import Any

import xxhash

from scripts.shipped.corpora import records

# Each field's files, and how many words of it the teachers read.
FIELDS = {
    "computational linguistics": ("acl/*", 300_000),
    "biology": ("elife/en-train", 120_000),
    "biology for lay readers": ("elife/digests", 90_000),
    "taxonomy": ("pensoft/en-train", 100_000),
    "ten sciences": ("elsevier/fulltext", 200_000),
    "humanities": ("dh/en-train", 130_000),
    "textbooks": ("openstax/en-train", 130_000),
    "health": ("medquad/en", 110_000),
    "statutes": ("irish-acts/en", 50_000),
    "legal terms": ("site-policy/en", 20_000),
    "software proposals": ("peps/en", 60_000),
    "security notices": ("advisories/en", 40_000),
    "system administration": ("handbook/en", 40_000),
    "support queries": ("banking77/en", 20_000),
    "newspapers": ("onestop/en", 70_000),
    "news": ("wikinews-en/articles", 110_000),
    "encyclopaedia": ("hyperlinks/paragraphs", 220_000),
}
_WITHOUT_A_TEST_SPLIT = ("elife", "dh")


def is_kept_back(record: dict[str, Any]) -> bool:
    """A third of a set that has no test split. An article and its digest share an id."""
    return xxhash.xxh32_intdigest(record["id"].encode()) % 3 == 0


def is_scored(name: str, record: dict[str, Any]) -> bool:
    return name.startswith(_WITHOUT_A_TEST_SPLIT) and is_kept_back(record)


@cache
def open_records(data: Path, name: str) -> list[dict[str, Any]]:
    """In a seeded random order, each with a `title` and a `text`."""
    found = [
        {"title": "", "text": record.get("abstract"), **record}
        for path in sorted(data.glob(f"{name}.jsonl.gz"))
        for record in records(path)
        if not is_scored(name, record)
    ]
    if not found:
        raise SystemExit(f"{data} has no {name}.jsonl.gz. The model's card lists the sets.")
    random.Random(0).shuffle(found)
    return found
