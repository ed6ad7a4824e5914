"""Phrase ranking: a shuffled sample of a vocabulary for someone to judge, and its precision."""

import random
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.source import Record

CUTOFFS = (5_000, 50_000)
COLUMNS = ("phrase", "good", "sample")
_VERDICTS = dict.fromkeys(("y", "yes", "1", "true", "x"), True) | dict.fromkeys(
    ("n", "no", "0", "false"), False
)


def draw_sample(entries: Iterable[Mapping[str, Any]], size: int, seed: int) -> list[dict[str, str]]:
    """Returns `size` random multi-word phrases from above each rank cut-off, shuffled together.

    The `sample` column encodes the cut-off, so that the judge cannot tell how a phrase ranked.
    """
    labels = [entry["label"] for entry in islice(entries, max(CUTOFFS)) if " " in entry["phrase"]]
    rng, rows = random.Random(seed), []
    for cutoff in sorted({min(cutoff, len(labels)) for cutoff in CUTOFFS}):
        for label in rng.sample(labels[:cutoff], min(size, cutoff)):
            mask = rng.getrandbits(20)
            rows.append({"phrase": label, "good": "", "sample": f"s{mask:05x}{mask ^ cutoff:05x}"})
    rng.shuffle(rows)
    return rows


def score_sample(records: Sequence[Record]) -> list[dict[str, Any]]:
    verdicts: dict[int, list[bool]] = {}
    for record in records:
        answer, code = (
            str(record.values.get(name, "")).strip().lower() for name in ("good", "sample")
        )
        if answer not in _VERDICTS:
            raise InputError(f"{record.location}: write y or n under 'good', not '{answer}'.")
        try:
            cutoff = int(code[1:6], 16) ^ int(code[6:], 16)
        except ValueError:
            raise InputError(
                f"{record.location}: 'sample' was changed. Keep it as it was drawn."
            ) from None
        verdicts.setdefault(cutoff, []).append(_VERDICTS[answer])
    return [
        {
            "task": "ranking",
            "top": cutoff,
            "judged": len(good),
            "precision": round(100 * sum(good) / len(good), 1),
        }
        for cutoff, good in sorted(verdicts.items())
    ]
