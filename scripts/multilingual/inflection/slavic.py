"""The nouns and adjectives of Russian and Polish."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from scripts.multilingual.inflection.entries import Entries, Entry, noun_entry, usual
from scripts.multilingual.sources import Sentence, frequency
from ucphrase_index._analysis.endings import Inflected
from ucphrase_index._analysis.folding import fold_lightly

_POLISH_PARTS = {"subst", "ger", "adj", "ppas", "pact"}
_MENS_ENDINGS = {"pl": ("a", "owi", "em"), "ru": ("а", "у", "ом")}
_VOWELS = "aeiouyаеиоуыэюяй"
_SURNAME = re.compile("(ов|ев|ин)(ой|ую)$")


def russian(common: Sequence[str], _: Sequence[Sentence]) -> Entries:
    import pymorphy3

    analyser, genders = pymorphy3.MorphAnalyzer(), {"masc": "m", "femn": "f", "neut": "n"}
    slots = (*({gender, "sing"} for gender in genders), {"plur"})

    def form(parse: Any, slot: set[str]) -> str:
        found = parse.inflect({"nomn", *slot})
        return fold_lightly(found.word) if found else ""

    found = {}
    for word in (word for word in common if re.fullmatch("[\u0430-\u044f-]+", word)):
        parses, noun, adjective = analyser.parse(word), None, None
        best = parses[0]
        # A woman's surname has the endings of an adjective that is far rarer.
        if _SURNAME.search(word) and frequency(word[:-2], "ru") > frequency(word, "ru"):
            best = next((own for own in parses if "Surn" in own.tag), best)
        # A name that the dictionary lacks is often guessed wrongly, and is better left alone.
        if not best.is_known and len(word) < 9:
            continue
        if best.tag.POS in ("ADJF", "PRTF") or ("Surn" in best.tag and "Fixd" not in best.tag):
            forms = tuple(form(best, slot) for slot in slots)
            adjective = Inflected("", forms) if forms[0] else None
        nouns = [own for own in parses if own.tag.POS == "NOUN" and own.score > best.score / 20]
        if nouns and not (own := nouns[0]).tag.grammemes & {"Abbr", "Init"}:
            kind = genders.get(own.tag.gender, "m" * ("ms-f" in own.tag))
            kind = kind.upper() if "Name" in own.tag else kind
            is_plural = all("plur" in n.tag for n in nouns if n.normal_form == own.normal_form)
            singular = "" if "Pltm" in own.tag else form(own, {"sing"}) or word
            noun = noun_entry("ru", kind, singular, form(own, {"plur"}), is_plural)
        found[word] = Entry(noun, adjective)
    return found


def foreign_names(language: str, common: Sequence[str], known: Entries) -> Entries:
    """Men's names that no dictionary has, such as "Brett", which show in their case endings."""
    endings, listed, found = _MENS_ENDINGS.get(language, ()), set(common), Entries()
    for word in common:
        forms = [own for own in (word + end for end in endings) if own in listed]
        is_new = forms and known.keys().isdisjoint((word, *forms)) and len(word) > 3
        if is_new and word[-1] not in _VOWELS:
            found |= dict.fromkeys((word, *forms), Entry(Inflected("M", (word, ""))))
    return found


def polish(common: Sequence[str], sentences: Sequence[Sentence]) -> Entries:
    import morfeusz2

    analyser, tags = morfeusz2.Morfeusz(expand_dag=False), usual(sentences, lambda t: t.tag)

    @cache
    def nominatives(lemma: str) -> list[tuple[str, set[str]]]:
        rows = analyser.generate(lemma)
        return [(own, set(re.split("[:.]", tag))) for own, _, tag, *_ in rows if "nom" in tag]

    @cache
    def paradigm(lemma: str, part: str) -> set[str]:
        return {own.lower() for own, _, tag, *_ in analyser.generate(lemma) if tag.startswith(part)}

    def used(lemma: str, parts: set[str], word: str) -> float:
        """How common a word's other forms are. The commonest may be another word's too."""
        others = paradigm(lemma, min(parts & _POLISH_PARTS)) - {word}
        return sum(sorted(frequency(own, "pl") for own in others)[:-1]) + 1e-9

    def form(lemma: str, parts: set[str], *slot: str) -> str:
        same = parts & {*_POLISH_PARTS, "pos", "com", "sup", "aff", "neg"}
        wanted = {*same, *slot}
        return next((fold_lightly(f) for f, own in nominatives(lemma) if wanted <= own), "")

    found = {}
    for word in common:
        readings = [
            (lemma, set(re.split("[:.]", tag)), classes)
            for start, end, (own, lemma, tag, classes, notes) in analyser.analyse(word.title())
            if len(own) == len(word) and tag != "ign" and not re.search("daw|arch", str(notes))
        ]
        nouns, adjectives = [], []
        for lemma, parts, classes in readings:
            if parts & {"adj", "ppas", "pact"}:
                slots = ("sg", "m3"), ("sg", "f"), ("sg", "n"), ("pl", "f")
                forms = tuple(form(lemma, parts, *slot) for slot in slots)
                adjectives.append((used(lemma, parts, word), forms))
            elif parts & {"subst", "ger"}:
                kind = "f" if "f" in parts else "n" if "n" in parts else "m"
                singular, plural = form(lemma, parts, "sg"), form(lemma, parts, "pl")
                # Men's plurals have adjectives of their own, which the tables do not hold.
                is_plural = "m1" not in parts
                is_plural &= not any("sg" in own for same, own, _ in readings if same == lemma)
                kind = kind.upper() if "imię" in classes else kind
                weight = used(lemma, parts, word) * (2 if "ger" not in parts else 1)
                is_name = classes and "nazwa_pospolita" not in classes
                weight *= 0.1 if is_name else 1
                weight *= 0.01 if is_name and "sg" not in parts else 1
                weight *= 0.01 if "nazwisko" in classes and singular == word else 1
                nouns.append((weight, noun_entry("pl", kind, singular, plural, is_plural)))
        nouns = [own for own in nouns if own[1].forms[0]]
        noun_weight, noun = max(nouns) if nouns else (-1, None)
        weight, forms = max(adjectives, default=(-1, ()))
        is_adjective = len(set(forms)) > 1 and forms[0] and tags.get(word) != "NOUN"
        is_adjective = is_adjective and (tags.get(word) == "ADJ" or 3 * weight > noun_weight)
        if is_adjective and noun_weight < weight / 5:
            noun = None
        if readings:
            found[word] = Entry(noun, Inflected("", forms) if is_adjective else None)
    return found
