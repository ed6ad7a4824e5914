"""The nouns and adjectives of German and Dutch."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files

from scripts.multilingual.inflection.entries import Entries, Entry, is_own_noun, noun_entry, usual
from scripts.multilingual.sources import Sentence, frequency
from ucphrase_index._analysis.agreement import NAME
from ucphrase_index._analysis.endings import Inflected
from ucphrase_index._analysis.folding import fold_lightly
from ucphrase_index._training.phrases.language import dictionary

_SUFFIXES = ("bar", "lich", "isch", "ig", "los", "sam", "haft")  # Of German adjectives.


def german(common: Sequence[str], _: Sequence[Sentence]) -> Entries:
    lemmas, nouns = dictionary("de"), dict[str, tuple[float, Inflected]]()
    for word, reading, weight in _german_nouns():
        # Where the two dictionaries agree, that reading is the likelier.
        weight *= 1 + 4 * (word != reading.forms[0] == lemmas.get(word.title(), "").lower())
        if word not in nouns or weight > nouns[word][0]:
            nouns[word] = weight, reading
    found, wanted = {}, set(common)
    for word in sorted({*nouns, *common, *(w for w in lemmas if w.islower())}):
        if word.replace("\u00df", "ss") not in wanted:
            continue
        noun, adjective = nouns[word][1] if word in nouns else None, None
        if (stem := re.sub("e[mnrs]?$", "", word)) != word and f"{stem}em" in lemmas:
            own = frequency(f"{stem}em", "de") + frequency(f"{stem}es", "de")
            if f"{stem}er" in lemmas and (not noun or own > frequency(word, "de") / 50):
                adjective = _declined(stem)
        # Any other is known by its forms, unless it is a noun that declines like one too.
        is_free = not noun or (noun.forms[0] == f"{stem}e" and noun.kind in ("", "p"))
        if is_free and word != stem and len(stem) > 4 and {f"{stem}e{n}" for n in "nr"} <= wanted:
            is_declined = stem.endswith(_SUFFIXES) or {f"{stem}em", f"{stem}es"} & wanted
            adjective = _declined(stem) if is_declined and stem not in nouns else adjective
        if noun or adjective or word in lemmas:
            found[word] = Entry(noun, adjective)
    return found


def _declined(stem: str) -> Inflected:
    return Inflected("", tuple(stem + end for end in ("er", "e", "es", "e")))


def _german_nouns() -> Iterator[tuple[str, Inflected, float]]:
    """Each form, with how likely it is to be this noun's."""
    with (files("german_nouns") / "nouns.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if not row["lemma"].isalpha() or row["lemma"].isupper():
                continue
            singulars, plurals = (
                [fold_lightly(v) for k, v in row.items() if number in k and v.isalpha()]
                for number in ("singular", "plural")
            )
            lemma, kind = fold_lightly(row["lemma"]), row["genus"] or row["genus 1"]
            if "adjektiv" in row["pos"]:  # Such as "Abgeordneter", of either gender.
                lemma, kind = lemma.removesuffix("r"), ""
            if re.search("name|Toponym", row["pos"]):
                for word in (lemma, f"{lemma}s"):
                    yield word, Inflected(NAME, (lemma, "")), frequency(lemma, "de") / 2
                continue
            for word in {*singulars, *plurals}:
                forms = lemma * bool(singulars), plurals[0] if plurals else ""
                noun = noun_entry("de", kind, *forms, word not in singulars)
                # A plural beats a rare noun that is spelt like it, such as a verb used as one.
                is_verb = word == lemma and lemma.endswith("en") and not plurals
                yield word, noun, frequency(lemma, "de") * (0.2 if is_verb else 1 + (word == lemma))


def dutch(common: Sequence[str], sentences: Sequence[Sentence]) -> Entries:
    lemmas, tags = dictionary("nl"), usual(sentences, lambda token: token.tag)
    genders = usual(
        sentences,
        lambda t: ("n" if "Neut" in t.features else "m") if "Gender" in t.features else None,
    )
    plurals = usual(
        sentences,
        lambda t: (
            t.lemma.lower().replace("_", "") if "Plur" in t.features and t.tag == "NOUN" else None
        ),
    )
    by_ending: dict[str, Counter[str]] = defaultdict(Counter)
    for word, gender in genders.items():
        for start in range(len(word) - 2 if tags[word] == "NOUN" else 0):
            by_ending[word[start:]][gender] += 1 if start else 3

    def gender_of(word: str) -> str:
        """That of its last part, or of its suffix."""
        for start in range(len(word) - 2):
            counts = by_ending.get(word[start:], Counter())
            if counts.total() >= (3 if len(word) - start > 3 or not start else 8):
                gender, count = counts.most_common(1)[0]
                return gender if count >= 0.9 * counts.total() else ""
        return ""

    found = {}
    for word in dict.fromkeys((*(word for word in common if word in lemmas), *plurals)):
        lemma, tag = lemmas.get(word, word), tags.get(word)
        bare = lemma if len(lemma) <= len(word) else word[:-1]
        if word[-1] == "e" and lemma != word and bare in lemmas and word[-2] != "j":
            is_noun = {tag, tags.get(bare)} & {"NOUN", "PROPN"} and tag != "ADJ"
            if not is_noun and frequency(word, "nl") > frequency(bare, "nl") / 50:
                found[word] = found[bare] = Entry(None, Inflected("", (word, word, bare, word)))
                continue
        kin = [o for o in _dutch_singulars(word) if o == lemma or tags.get(o) == "NOUN"]
        singular = plurals.get(word) or (kin[0] if kin and tag not in ("NOUN", "PROPN") else word)
        singular = word if is_own_noun(word, singular, "nl") else singular
        if singular != word or tag not in (None, "VERB") or not word.endswith("en"):
            found.setdefault(word, Entry(Inflected(gender_of(singular), (singular, ""))))
    return found


def _dutch_singulars(word: str) -> list[str]:
    if word.endswith("s"):
        return [word[:-1]] if re.search(r"(e[lmnr]?|eur|[^aiu][^aeious])s$", word) else []
    stem = re.sub("[eë]n$", "", word)
    if stem == word or len(stem) < 3:
        return []
    hard = stem[:-1] + {"v": "f", "z": "s"}.get(stem[-1], stem[-1])
    long = re.sub(r"(?<![aeiou])([aeou])([^aeiou])$", r"\1\1\2", hard)
    short = re.sub(r"(.)\1$", r"\1", hard)
    return [re.sub("hed$", "heid", stem), long, short, f"{stem}e", re.sub("er$", "", stem)]
