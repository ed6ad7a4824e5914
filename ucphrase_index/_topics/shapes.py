"""Tells from their spelling which candidates are fragments, serial numbers or inflections."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import Stemmer
from dateutil.parser import parserinfo

from ucphrase_index._base.arrays import Bools, Ints

_YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)")
_DIGITS = re.compile(r"\d+")
_BARE_NUMBER = re.compile(r"(?:^| )(?:[\d.,-]+[a-z]?|[ivx]+)$")
_ANY_NUMBER = re.compile(r"[\d.,-]|\b[ivx]+$")  # A quick test that rules out most keys.
# A part number, a measure or a hash.
_CODE = re.compile(r"\d{4}|\d\D+\d+\D+\d|^\d+[a-z]{1,3}$|^(?=.*\d[a-f])[\da-f]{7,}$")
_EDITION = re.compile(r"(\w+[^\W\d])['-]?(\d\d)")
_MODEL = re.compile(r"(?:[^\W\d]+ )+[a-z]?\d{1,4}[a-z]?(?: [^\W\d]{4,})?")
_DOUBLED = re.compile(r"(?<!\S)(\S+) \1(?!\S)")
_DATE_NAMES = "|".join(names[-1] for names in (*parserinfo.MONTHS, *parserinfo.WEEKDAYS))
_MONTHS = "|".join(name for names in parserinfo.MONTHS for name in names)
_DATE = re.compile(rf"{_DATE_NAMES}|(?:{_MONTHS})\.? \d+", re.IGNORECASE)
_MIN_SERIES_LENGTH = 3
# The case endings of masculine names and of towns, which no dictionary can list.
_CASE_ENDINGS = {"de": "s", "pl": "'?(?:a|owi|em|ego|emu)", "ru": "а|у|е|ом|ем"}


def series_of(key: str) -> str:
    """Masks a key's numbers, so that "section 3" and "section 4" both give "section #"."""
    return _DIGITS.sub("#", key)


def is_dated_or_coded(key: str) -> bool:
    """True for "semeval-2020", "act 2015" and "3cbb917b", but not for COVID-19 or H5N1."""
    return bool(_YEAR.search(key)) or any(map(_CODE.search, key.split()[-1:]))


def has_model_number(key: str) -> bool:
    """True for "iphone 7 plus" and "galaxy s6", but not for "semeval 2020" or "24 inch"."""
    return " " in key and bool(_MODEL.fullmatch(key)) and not _YEAR.search(key)


def malformed(keys: Sequence[str]) -> Bools:
    """Whether each key is a month, a day or a weekday, or doubles a word as "acme acme" does."""
    return np.array([bool(_DATE.fullmatch(key) or _DOUBLED.search(key)) for key in keys], bool)


def ends_in_a_number(key: str) -> bool:
    return bool(_BARE_NUMBER.search(key))


def numbered(keys: Sequence[str]) -> Bools:
    """Whether each key is dated, a code, or one of a series such as "section 3", "section 4"."""
    doubtful = [number for number, key in enumerate(keys) if _ANY_NUMBER.search(key)]
    heads = [_BARE_NUMBER.sub(" ", keys[number]) for number in doubtful]
    sizes, found = Counter(head for head in heads if head.endswith(" ")), np.zeros(len(keys), bool)
    found[doubtful] = [
        sizes[head] >= _MIN_SERIES_LENGTH or is_dated_or_coded(keys[number])
        for number, head in zip(doubtful, heads, strict=True)
    ]
    return found


def editions(keys: Iterable[str]) -> set[str]:
    """The names that may be those of a yearly event, such as "wmt19", "wmt20" and "wmt21"."""
    found = [match for key in keys if key[-1].isdigit() and (match := _EDITION.fullmatch(key))]
    held = {(match[1], int(match[2])) for match in found}
    yearly = {
        name
        for name, year in held
        if all((name, year + n) in held for n in range(_MIN_SERIES_LENGTH))
    }
    return {match[0] for match in found if match[1] in yearly}


def stemming(language: str) -> Callable[[str], str]:
    """Returns a function that stems a key's words, or changes nothing if there is no stemmer."""
    try:
        stemmer = Stemmer.Stemmer(language, 0)  # 0 turns off the cache, which is slower.
    except KeyError:
        return str
    return lambda key: " ".join(stemmer.stemWords(key.split()))


def relatives(keys: Sequence[str], counts: Sequence[int], language: str) -> Ints:
    """Returns, for each key, the position of the key with the same stems and the highest count."""
    stem, heads = stemming(language), dict[str, int]()
    found = np.zeros(len(keys), np.int64)
    for number in np.argsort(-np.array(counts), kind="stable").tolist():
        found[number] = heads.setdefault(stem(keys[number]), number)
    return found


def undeclined(keys: Sequence[str], language: str) -> Ints:
    """Returns each key's position, or that of the same key without case endings if it is listed."""
    numbers, found = {key: n for n, key in enumerate(keys)}, np.arange(len(keys))
    ending = re.compile(rf"(?<=\w{{3}})(?:{_CASE_ENDINGS[language]})(?= |$)")
    for number, key in enumerate(keys):
        start, space, last = key.rpartition(" ")
        for bare in (ending.sub("", start) + space + last, ending.sub("", key)):
            found[number] = numbers.get(bare, found[number]) if bare != key else found[number]
    return found


def inner_terms(terms: Sequence[Sequence[str]]) -> Iterator[tuple[int, int]]:
    """Yields the positions of each term and of each shorter term that is a run of its tokens."""
    numbers = {tuple(term): number for number, term in enumerate(terms)}
    for number, term in enumerate(terms):
        for length in range(1, len(term)):
            for start in range(len(term) - length + 1):
                if (inner := numbers.get(tuple(term[start : start + length]))) is not None:
                    yield number, inner
