"""Builds models/usage/en.json.gz: how English words are used across many fields."""

import argparse
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from scripts.shipped.corpora import records
from scripts.shipped.fields import is_scored
from ucphrase_index._analysis.folding import fold
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.spelling import TOKEN, plain_token
from ucphrase_index._base import jsonio
from ucphrase_index._models.phrase_model import SHIPPED, Model, packed
from ucphrase_index._topics.usage import USUAL_REPEAT

FIELDS = """
    acl/acl-2020 advisories/en dh/en-train elife/en-train elsevier/fulltext handbook/en
    hyperlinks/paragraphs irish-acts/en medquad/en onestop/en openstax/en-train pensoft/en-train
    peps/en site-policy/en wikinews-en/articles""".split()
_PASSAGE, _LONGEST = 150, 3000  # In words.
_LEAST_FIELDS = 3
_FLOOR = 3e-4  # Stands in for a share of zero in a geometric mean.
_MOST_SAY, _PRIOR = 30, 5  # In passages: one field's weight in a repeat rate, and the prior's.


def passages(path: Path, lexicon: Lexicon, scored: bool) -> Iterator[Counter[str]]:
    plain = cache(lambda word: plain_token(fold(word), lexicon))
    for record in records(path):
        if not scored and is_scored(path.parent.name, record):
            continue
        text = f"{record.get('title', '')} {record.get('text') or record['abstract']}"
        words = list(map(plain, TOKEN.findall(text)[:_LONGEST]))
        parts = max(1, round(len(words) / _PASSAGE))
        for n in range(parts):
            yield Counter(words[n * len(words) // parts : (n + 1) * len(words) // parts])


def build(data: Path, scored: bool = True) -> dict[str, tuple[float, float]]:
    """Without `scored`, the documents that keyphrases are scored on are left out."""
    lexicon, using, repeating, sizes = Model.load(SHIPPED).lexicon, [], [], []
    for name in FIELDS:
        counted = list(passages(data / f"{name}.jsonl.gz", lexicon, scored))
        using.append(Counter(word for own in counted for word in own))
        repeating.append(Counter(word for own in counted for word in own if own[word] > 1))
        sizes.append(sum(own.total() for own in counted) / _PASSAGE)
    usage = {}
    for word in sorted(set[str]().union(*using)):
        used, repeated = (np.array([own[word] for own in field]) for field in (using, repeating))
        if np.count_nonzero(used) >= _LEAST_FIELDS:
            share = np.exp(np.log(used / sizes + _FLOOR).mean()) - _FLOOR
            say = used.clip(max=_MOST_SAY)
            rate = (repeated / used.clip(min=1) @ say + _PRIOR * USUAL_REPEAT) / (
                say.sum() + _PRIOR
            )
            usage[word] = round(float(share), 4), round(float(rate), 2)
    return usage


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the corpora that models/usage/README.md lists")
    parser.add_argument("--out", type=Path, default=Path("models/usage/en.json.gz"))
    arguments = parser.parse_args()
    arguments.out.write_bytes(packed(jsonio.dumps(build(arguments.data))))


if __name__ == "__main__":
    main()
