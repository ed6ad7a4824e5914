"""Builds models/usage/given-names.json.gz: the words that public texts use as first names."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import regex

from scripts.shipped.corpora import records
from ucphrase_index._analysis.folding import fold
from ucphrase_index._base import jsonio
from ucphrase_index._models.phrase_model import packed

_FILES = """hyperlinks/paragraphs onestop/en wikinews-en/articles openstax/en-train dh/en-train
    elife/digests peps/en ntrex/* wikipedia/*""".split()
_CAPITALISED_RUN = regex.compile(r"\b\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)*\b")
_MIN_SURNAMES = 3
_MIN_FULL_NAME_SHARE = 0.4  # Of the capitalised runs that hold the word.


def given_names(texts: Iterable[str]) -> list[str]:
    """The words that mostly open a name of two words, whose second is no word in lower case."""
    runs, words = Counter[str](), Counter[str]()
    for text in texts:
        runs.update(set(_CAPITALISED_RUN.findall(text)))
        words.update(regex.findall(r"\p{L}+", text))
    holding, surnames = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for run, count in runs.items():
        parts = run.split()
        holding.update(dict.fromkeys(parts, count))
        if len(parts) > 1 and words[parts[-1].lower()] < words[parts[-1]] / 5:
            surnames[parts[-2]][parts[-1]] += count
    return sorted(
        {
            fold(word)
            for word, found in surnames.items()
            if len(found) >= _MIN_SURNAMES and found.total() >= _MIN_FULL_NAME_SHARE * holding[word]
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    paths = sorted(path for name in _FILES for path in data.glob(f"{name}.jsonl.gz"))
    names = given_names(record["text"] for path in paths for record in records(path))
    file = Path(__file__).parents[1] / "models/usage/given-names.json.gz"
    file.write_bytes(packed(jsonio.dumps(names)))


if __name__ == "__main__":
    main()
