"""The vocabulary as a synonyms file for a `synonym_graph` filter."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ucphrase_index._analysis.folding import fold
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._vocabulary.exports import Entry


def synonym_lines(
    entries: Iterable[Entry],
    acronyms: set[str],
    merges: Mapping[str, str],
    lexicons: Sequence[Lexicon],
    plurals: bool,
) -> Iterator[str]:
    """Yields a line for each entry that has names which an analyser would not take for one.

    `acronyms` are those with one meaning, and `merges` leads from a variant to its entry's key.
    """
    merged: dict[str, list[str]] = {}
    for variant, key in merges.items():
        merged.setdefault(key, []).append(variant)
    lines: dict[tuple[str, ...], list[str]] = {}
    for entry in entries:
        key, defined = entry["phrase"], {fold(short) for short in entry["acronyms"]}
        names = [key, *entry["variants"], *entry["acronyms"]]
        names = [n for n in names if _is_whole(n) and _is_safe(n, key, defined, acronyms)]
        distinct: list[str] = []
        for name in (*names, *merged.get(key, ())):
            if not any(_is_same(name, other, lexicons, plurals) for other in distinct):
                distinct.append(name)
        if len(distinct) > 1:
            lines[tuple(sorted(" ".join(_words(name)) for name in distinct))] = distinct
    for words, names in lines.items():
        # "health care, healthcare" already covers "cost of health care, cost of healthcare".
        if (core := _without_shared_words(words)) == words or core not in lines:
            yield ", ".join(re.sub(r"[\\,#=]", r"\\\g<0>", name) for name in names) + "\n"


def _without_shared_words(names: tuple[str, ...]) -> tuple[str, ...]:
    """The names without the words that they all begin or end with."""
    words = [name.split() for name in names]
    for end in (0, -1):
        while all(len(each) > 1 and each[end] == words[0][end] for each in words):
            words = [each[1:] if end == 0 else each[:-1] for each in words]
    return tuple(sorted(map(" ".join, words)))


def _is_whole(name: str) -> bool:
    """Not so for a fragment such as "'s office", or for loose letters such as "c m"."""
    return name[0].isalnum() and not re.fullmatch(r"\w( \w)+", name)


def _is_safe(name: str, key: str, defined: set[str], unambiguous: set[str]) -> bool:
    """An acronym must have one meaning. Any other word that ends in a capital stays apart: AIDS."""
    folded = fold(name)
    if short := {folded, folded.removesuffix("s")} & defined:
        return short <= unambiguous
    if _words(name) == _words(key):
        return True
    if not name.isascii():  # Spellings are listed only for English, so this is a case or a plural.
        return "".join(_words(folded)).rstrip("s") == "".join(_words(fold(key))).rstrip("s")
    return not (name[-1].isupper() and " " not in key)


def _is_same(name: str, other: str, lexicons: Sequence[Lexicon], plurals: bool) -> bool:
    """Whether two names differ only in case and hyphens, or in endings that are not asked for."""
    first, second = _words(name), _words(other)
    if first == second:
        return True
    if len(first) != len(second):
        return False
    pairs = [(a, b) for a, b in zip(first, second, strict=True) if a != b]
    if plurals and all(_is_regular_plural(*sorted(pair, key=len)) for pair in pairs):
        return False
    return all(
        a.removesuffix("s") == b.removesuffix("s")
        or any(lexicon.singular(a) == lexicon.singular(b) for lexicon in lexicons)
        for a, b in pairs
    )


def _is_regular_plural(short: str, long: str) -> bool:
    """Not so for "https" beside "http", which has no vowel, or for "skies" beside "ski"."""
    stem = short[:-1] + "i" if short.endswith("y") and long.endswith("ies") else short
    has_ending = long == f"{short}s" or (long == f"{stem}es" and not short.endswith("i"))
    return has_ending and bool(set(short) & set("aeiouy"))


def _words(name: str) -> list[str]:
    return re.findall(r"\w+", name.lower())
