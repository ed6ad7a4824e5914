"""The languages, and the open text that each is taught from."""

import gzip
import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from wordfreq import get_frequency_dict

from scripts.multilingual.keywords import keyworded
from scripts.shipped.corpora import records
from ucphrase_index._analysis.folding import fold_lightly

LANGUAGES = ("de", "fr", "es", "pt", "it", "nl", "pl", "ru", "zh", "ja")
_ELIDED = re.compile(r"\w'$")  # Some treebanks put a space after such a word.
_HISTORICAL, _TRADITIONAL, _TWEETS = "pl_mpdt", "zh_pud", "it_twittiro"


class Token(NamedTuple):
    """A word of a treebank. Those of a contraction, as French "du" is, share its offsets."""

    form: str
    lemma: str
    tag: str
    features: str
    head: int  # A position in the sentence, or -1.
    relation: str
    start: int
    end: int


class Sentence(NamedTuple):
    text: str
    tokens: list[Token]


@cache
def treebank(data: Path, language: str) -> list[Sentence]:
    """The training parts, shuffled, with the least typical treebanks last."""
    usual, unusual = list[Sentence](), list[Sentence]()
    for path in sorted(data.glob(f"ud/{language}_*-train.conllu.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            blocks = file.read().strip().split("\n\n")
        is_unusual = path.name.startswith((_HISTORICAL, _TRADITIONAL, _TWEETS))
        (unusual if is_unusual else usual).extend(map(_sentence, blocks))
    random.Random(0).shuffle(usual)
    return usual + unusual


def _sentence(block: str) -> Sentence:
    text, tokens, shared_until, place = "", [], 0, (0, 0)
    for line in block.splitlines():
        if line.startswith("#") or "." in (row := line.split("\t"))[0]:
            continue
        first, _, last = row[0].partition("-")
        if int(first) > shared_until:
            place = len(text), len(text) + len(row[1])
            text += row[1] + " " * ("SpaceAfter=No" not in row[9] and not _ELIDED.search(row[1]))
        if last:
            shared_until = int(last)
        else:
            tokens.append(Token(row[1], row[2], row[3], row[5], int(row[6]) - 1, row[7], *place))
    return Sentence(text.rstrip(), tokens)


def fields(data: Path, language: str) -> Iterator[list[list[str]]]:
    """The documents of each kind of raw text. The news of `ntrex` is left for testing."""
    paths = [data / f"{name}/{language}.jsonl.gz" for name in ("handbook", "guides")]
    paths += sorted(data.glob(f"wikipedia/{language}-*.jsonl.gz"))
    for own in filter(None, (keyworded(data, language), *map(records, paths))):
        documents = [[record.get("title") or "", record["text"]] for record in own]
        random.Random(0).shuffle(documents)
        yield documents


@cache
def frequencies(language: str) -> dict[str, float]:
    """Of folded words, the commonest first."""
    found: dict[str, float] = {}
    for word, frequency in get_frequency_dict(language, "best").items():
        if word.replace("-", "").isalpha():
            folded = fold_lightly(word)
            found[folded] = found.get(folded, 0) + frequency
    return found


def frequency(word: str, language: str) -> float:
    """The lists have "ss" for the German sharp s."""
    return frequencies(language).get(word.replace("\u00df", "ss"), 0.0)
