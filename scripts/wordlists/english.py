"""Learns English units, eponyms and plural names, from WordNet, wordfreq and open text."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from wordfreq import get_frequency_dict

from scripts.wordlists.wordnet import Nouns
from ucphrase_index._analysis.lexicon import Lexicon

_WORD = re.compile(r"[^\W\d_]+")
_AFTER_NUMBER = re.compile(r"(?<![\w.-])(\d[\d.,]*)(?<![.,])[ -]?([^\W\d_]+)\b")
_BEFORE_NUMBER = re.compile(r"\b([A-Z][a-z]+)\.? (\d{1,3})\b")
_EPONYM = re.compile(r"[A-Z]\w+'s (?:[a-z]+ )?([a-z]+)")
# Two or more capitalised words in mid-sentence, of which the last may be a plural.
_CAPITALISED_PLURAL = re.compile(r"(?<=[a-z,] )(?:[A-Z][a-z]+ )+([A-Z][a-z]+s)\b(?! [A-Z])")
_UNIT_CLASSES = """linear_unit area_unit volume_unit mass_unit weight_unit power_unit work_unit
    electromagnetic_unit computer_memory_unit pressure_unit temperature_unit light_unit""".split()
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
_MIN_NUMBERS = 5  # A unit must have been seen with this many different numbers.
_MIN_SHARE_AFTER_NUMBER = 0.5  # Of the uses of a word that WordNet does not list as a unit.
_MIN_LISTED_SHARE_AFTER_NUMBER = 0.15  # Of one whose first sense there is no unit.
_MIN_ALONE_RATIO = 0.3  # A suffix's frequency as a word, against that when joined to a number.
_MIN_OWNERS = 2  # A noun names eponyms if WordNet has it after this many names.
_MAX_LOG_ODDS = 3.0


def english_lists(texts: Sequence[str], wordnet: Nouns, lexicon: Lexicon) -> dict[str, Any]:
    uses = Counter(word for text in texts for word in _WORD.findall(text))
    lemmas = {lemma for synset in wordnet.lemmas.values() for lemma in synset}
    eponyms = {lemma: match[1] for lemma in lemmas if (match := _EPONYM.fullmatch(lemma))}
    owners = Counter(map(lexicon.singular, eponyms.values()))
    return {
        "units": sorted(_units(texts, uses, wordnet, lexicon)),
        "number_suffixes": sorted(set(_number_suffixes()) - lexicon.stop_words),
        "numbered": sorted(_numbered(texts) - lexicon.stop_words),
        "eponyms": sorted(
            {lexicon.key(name.lower()) for name in lemmas if _EPONYM.fullmatch(_lowered_tail(name))}
        ),
        "eponym_heads": sorted(head for head, count in owners.items() if count >= _MIN_OWNERS),
        "plural_names": sorted(
            name
            for name in lexicon.names
            if lexicon.singular(name) != name and name.title() in lemmas and name not in lemmas
            if lexicon.singular(name).title() not in lemmas
        ),
        "name_odds": _name_odds(texts, lemmas, lexicon),
    }


def _lowered_tail(lemma: str) -> str:
    """WordNet writes some eponyms with a second capital, as it does "Occam's Razor"."""
    return lemma[:1] + lemma[1:].lower()


def _units(texts: Sequence[str], uses: Counter[str], wordnet: Nouns, lexicon: Lexicon) -> set[str]:
    """WordNet's units that are not mostly other things, and short words that follow numbers."""
    totals, after, numbers = Counter[str](), Counter[str](), defaultdict[str, set[str]](set)
    for word, count in uses.items():
        totals[lexicon.singular(word.lower())] += count
    for text in texts:
        for number, word in _AFTER_NUMBER.findall(text):
            after[unit := lexicon.singular(word.lower())] += 1
            numbers[unit].add(number)
    listed = {
        word
        for id_ in wordnet.kinds_of(name.replace("_", " ") for name in _UNIT_CLASSES)
        for lemma in wordnet.lemmas[id_]
        if (word := lemma.lower().rstrip(".")).isalpha()
        if wordnet.first_senses[lemma.lower()] == id_
        or after[word] > _MIN_LISTED_SHARE_AFTER_NUMBER * totals[word]
    }
    # A month follows numbers too, and is told by its capital.
    names = {word.lower() for word in uses if word.istitle() and uses[word] > uses[word.lower()]}
    short = {
        unit
        for unit, count in after.items()
        if len(unit) <= 3 and len(numbers[unit]) >= _MIN_NUMBERS and unit not in names
        if count >= _MIN_SHARE_AFTER_NUMBER * totals[unit]
    }
    return (listed | short) - set(_ORDINAL_ENDINGS) - lexicon.stop_words


def _number_suffixes() -> Iterator[str]:
    """Letters that general text joins to many numbers, as in "10pcs"."""
    frequencies, joined = get_frequency_dict("en", "large"), defaultdict[str, list[float]](list)
    for word, frequency in frequencies.items():
        if match := re.fullmatch(r"\d[\d.,]*([a-z]{2,})", word):
            joined[match[1]].append(frequency)
    for suffix, found in joined.items():
        # The "ers" of "49ers" is no word by itself.
        is_word = frequencies.get(suffix, 0) >= _MIN_ALONE_RATIO * sum(found)
        if len(found) >= _MIN_NUMBERS and is_word and suffix not in _ORDINAL_ENDINGS:
            yield suffix


def _numbered(texts: Sequence[str]) -> set[str]:
    """Words that precede many numbers, and so count things: "Table 2", "March 15"."""
    numbers = defaultdict[str, set[str]](set)
    for text in texts:
        for word, number in _BEFORE_NUMBER.findall(text):
            numbers[word].add(number)
    return {word.lower() for word, seen in numbers.items() if len(seen) >= 2 * _MIN_NUMBERS}


def _name_odds(texts: Sequence[str], lemmas: set[str], lexicon: Lexicon) -> Mapping[str, float]:
    """For each plural, the log odds that a capitalised phrase which it ends is a name.

    A phrase counts as no name if any text has its last two words in the singular or in lower case,
    or if a plural acronym follows it. WordNet's names count too.
    """
    phrases: dict[tuple[str, str], bool] = {}
    for text in texts:
        for match in _CAPITALISED_PLURAL.finditer(text):
            pair = match[0].split()[-2].lower(), match[1].lower()
            has_acronym = re.match(r" \(\w+s\)", text[match.end() : match.end() + 12])
            phrases[pair] = phrases.get(pair, True) and not has_acronym
    forms = {f"{first} {lexicon.singular(last)}": (first, last) for first, last in phrases}
    for text in texts:
        for first, written in pairwise(text.replace("-", " ").split()):
            second = written.rstrip(".,;:)")
            if singular := forms.get(f"{first} {second}".lower()):
                phrases[singular] = False
            if second.islower() and (first.lower(), second) in phrases:
                phrases[first.lower(), second] = False
    for lemma in lemmas:
        if " " in lemma and lemma.istitle() and lemma.endswith("s"):
            *_, first, last = lemma.lower().split()
            phrases[first, last] = True
    counts = Counter((last, is_name) for (_, last), is_name in phrases.items())
    odds = {
        last: math.log((counts[last, True] + 1) / (counts[last, False] + 0.5))
        for last, _ in sorted(counts)
        if lexicon.singular(last) != last
    }
    return {last: round(max(-_MAX_LOG_ODDS, min(_MAX_LOG_ODDS, x)), 1) for last, x in odds.items()}
