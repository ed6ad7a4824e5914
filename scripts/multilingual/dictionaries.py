"""How each language's common words inflect, from open dictionaries and the treebanks."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import Any, NamedTuple

from scripts.multilingual.sources import Sentence, frequencies, frequency
from ucphrase_index._text.agreement import NAME
from ucphrase_index._text.endings import Inflected
from ucphrase_index._text.lexicon import fold_lightly
from ucphrase_index._training.phrases.language import dictionary

_WORDS = 70_000
_ENGLISH = 1e-6  # A word that no dictionary has, and that English uses so often, is a loan.
_MOSTLY_PLURAL = 5  # A plural that is so many times as common as its singular is a noun itself.
_POLISH_PARTS = {"subst", "ger", "adj", "ppas", "pact"}
_SURNAME = re.compile("(ов|ев|ин)(ой|ую)$")
_PLURALS = {
    "fr": (("s", ""), ("x", ""), ("aux", "al"), ("aux", "ail")),
    "es": (
        *(("s", ""), ("es", ""), ("ces", "z"), ("ones", "ón"), ("anes", "án"), ("eses", "és")),
        *(("enes", "én"), ("ines", "ín"), ("ágenes", "agen"), ("ígenes", "igen")),
    ),
    "pt": (
        *(("s", ""), ("es", ""), ("ões", "ão"), ("ães", "ão"), ("ns", "m"), ("ais", "al")),
        *(("éis", "el"), ("eis", "el"), ("eis", "il"), ("óis", "ol"), ("is", "il"), ("eses", "ês")),
    ),
    "it": (
        *(("i", "o"), ("i", "e"), ("i", "a"), ("i", "io"), ("ii", "io"), ("e", "a"), ("e", "ia")),
        *(("hi", "o"), ("he", "a"), ("uomini", "uomo")),
    ),
}


class Entry(NamedTuple):
    """A word is an adjective only if that is its likelier reading."""

    noun: Inflected | None = None
    adjective: Inflected | None = None


Entries = dict[str, Entry]


def entries(language: str, sentences: Sequence[Sentence]) -> Entries:
    common = list(islice(frequencies(language), _WORDS))
    if language in _PLURALS:
        found = _romance(language, common, sentences)
    else:
        found = _READERS[language](common, sentences)
    loans = (w for w in common if w not in found and frequency(w, "en") > _ENGLISH)
    return found | dict.fromkeys(loans, Entry())


def _noun(language: str, kind: str, singular: str, plural: str, is_plural: bool) -> Inflected:
    """`is_plural` if the word as it is written can be nothing else."""
    singular, plural = fold_lightly(singular), fold_lightly(plural)
    is_own = frequency(plural, language) > _MOSTLY_PLURAL * frequency(singular, language)
    if not singular or (is_plural and is_own and kind in "mfn"):
        return Inflected("p", (plural, plural))
    return Inflected(kind, (singular, plural if is_plural else ""))


def _usual(sentences: Iterable[Sentence], read: Callable[[Any], Any]) -> dict[str, Any]:
    """What `read` most often says of each word's tokens."""
    seen: dict[str, Counter[Any]] = defaultdict(Counter)
    for sentence in sentences:
        for token in sentence.tokens:
            if (own := read(token)) is not None:
                seen[fold_lightly(token.form)][own] += 1
    return {word: counts.most_common(1)[0][0] for word, counts in seen.items()}


def _romance(language: str, common: Sequence[str], sentences: Sequence[Sentence]) -> Entries:
    """Only the number goes, so that an adjective keeps its gender."""
    lemmas = dictionary(language)

    def read(token: Any) -> tuple[str, str | None] | None:
        if token.tag not in ("NOUN", "ADJ"):
            return ("name", None) if token.tag == "PROPN" else None
        number = "plural" if "Number=Plur" in token.features else "singular"
        return number, fold_lightly(token.lemma) if token.tag == "NOUN" else None

    attested, found = _usual(sentences, read), {}
    for word in dict.fromkeys((*common, *attested)):
        (use, lemma), known = attested.get(word, (None, None)), lemmas.get(word)
        own = frequency(word, language)
        options = [word[: -len(a)] + b for a, b in _PLURALS[language] if word.endswith(a)]
        options = [option for option in options if len(option) > 2 and option in lemmas]
        if (
            is_italian := language == "it"
        ):  # Its singulars end as plurals do, so the dictionary must agree.
            kin = [o for o in options if known != word and known in (o, lemmas[o])]
            options = [lemma] if lemma in options else kin or options * (use == "plural")
        # A form that is far rarer than the word is not its singular.
        least = own / (200 if use == "plural" else 5 if use == "name" else 30)
        options = [option for option in options if frequency(option, language) >= least]
        is_loan = use != "plural" and frequency(word, "en") > own
        if options and use != "singular" and lemma != word and not is_loan:
            singular = max(
                options,
                key=lambda o: (o == lemma, is_italian and o == known, frequency(o, language)),
            )
            found[word] = Entry(Inflected("", (singular, "")))
        elif known or use or word.title() in lemmas:
            found[word] = Entry()
    return found


def _german(common: Sequence[str], _: Sequence[Sentence]) -> Entries:
    lemmas, nouns = dictionary("de"), dict[str, tuple[float, Inflected]]()
    for word, noun, weight in _german_nouns():
        if word not in nouns or weight > nouns[word][0]:
            nouns[word] = weight, noun
    found, wanted = {}, set(common)
    for word in sorted({*nouns, *(w for w in lemmas if w.islower())}):
        if word.replace("\u00df", "ss") not in wanted:
            continue
        noun, adjective = nouns[word][1] if word in nouns else None, None
        if (stem := re.sub("e[mnrs]?$", "", word)) != word and f"{stem}em" in lemmas:
            own = frequency(f"{stem}em", "de") + frequency(f"{stem}es", "de")
            if f"{stem}er" in lemmas and (not noun or own > frequency(word, "de") / 50):
                adjective = Inflected("", tuple(stem + end for end in ("er", "e", "es", "e")))
        found[word] = Entry(noun, adjective)
    return found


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
                noun = _noun("de", kind, *forms, word not in singulars)
                # A plural beats a rare noun that is spelt like it, such as a verb used as one.
                is_verb = word == lemma and lemma.endswith("en") and not plurals
                yield word, noun, frequency(lemma, "de") * (0.2 if is_verb else 1 + (word == lemma))


def _dutch(common: Sequence[str], sentences: Sequence[Sentence]) -> Entries:
    lemmas, tags = dictionary("nl"), _usual(sentences, lambda token: token.tag)
    genders = _usual(
        sentences,
        lambda t: ("n" if "Neut" in t.features else "m") if "Gender" in t.features else None,
    )
    plurals = _usual(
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


def _russian(common: Sequence[str], _: Sequence[Sentence]) -> Entries:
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
            kind = genders.get(own.tag.gender, "")
            kind = kind.upper() if "Name" in own.tag else kind
            is_plural = all("plur" in n.tag for n in nouns if n.normal_form == own.normal_form)
            singular = "" if "Pltm" in own.tag else form(own, {"sing"}) or word
            noun = _noun("ru", kind, singular, form(own, {"plur"}), is_plural)
        found[word] = Entry(noun, adjective)
    return found


def _polish(common: Sequence[str], sentences: Sequence[Sentence]) -> Entries:
    import morfeusz2

    analyser, tags = morfeusz2.Morfeusz(expand_dag=False), _usual(sentences, lambda t: t.tag)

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
                weight *= 1 if "nazwa_pospolita" in classes or not classes else 0.1
                weight *= 0.01 if "nazwisko" in classes and singular == word else 1
                nouns.append((weight, _noun("pl", kind, singular, plural, is_plural)))
        nouns = [own for own in nouns if own[1].forms[0]]
        (noun_weight, noun), (weight, forms) = (
            max(own, default=(-1, None)) for own in (nouns, adjectives)
        )
        is_adjective = forms and forms[0] and tags.get(word) != "NOUN"
        is_adjective = is_adjective and (tags.get(word) == "ADJ" or 3 * weight > noun_weight)
        if is_adjective and noun_weight < weight / 5:
            noun = None
        if readings:
            found[word] = Entry(noun, Inflected("", forms) if is_adjective else None)
    return found


_READERS = {"de": _german, "nl": _dutch, "ru": _russian, "pl": _polish}
