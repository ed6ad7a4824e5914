"""Finds the German nouns in -e that the shipped table of endings takes for another noun's form."""

import csv
from importlib.resources import files

from scripts.multilingual.sources import frequency
from ucphrase_index._analysis.endings import START, Inflected, inflect, rule_for
from ucphrase_index._analysis.folding import fold_lightly
from ucphrase_index._analysis.lexicon import Lexicon


def _lemma(word: str, lexicon: Lexicon) -> str:
    return found.forms[0] if (found := inflect(word, lexicon.nouns)) else word


def german_endings(lexicon: Lexicon) -> dict[str, str]:
    """Rules to add to the lexicon's, so that "Pumpe" is no old dative of "Pump".

    A noun that is also another's plural, as "Tablette" is, counts if it is the commoner word.
    """
    with (files("german_nouns") / "nouns.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["lemma"].isalpha()]
    plurals = {
        fold_lightly(form): fold_lightly(row["lemma"])
        for row in rows
        for column, form in row.items()
        if "nominativ plural" in column and form.isalpha() and form != row["lemma"]
    }
    added = {}
    for row in rows:
        word, gender = fold_lightly(row["lemma"]), row["genus"] or row["genus 1"]
        is_noun = gender and word.endswith("e") and "adjektiv" not in row["pos"]
        is_person = "Vorname" in row["pos"] or "Nachname" in row["pos"]
        if not is_noun or is_person or _lemma(word, lexicon) == word:
            continue
        own = max(frequency(word, "de"), frequency(f"{word}n", "de"))
        if word not in plurals or own > frequency(plurals[word], "de"):
            added[word] = rule_for(word, Inflected(gender, (word, "")))
    # An added ending also matches other nouns' plurals, as "rate" does "Apparate". They keep the
    # rule that they had.
    table, kept = lexicon.nouns | added, {}
    for word in sorted(plurals.keys() - added.keys()):
        if (before := inflect(word, lexicon.nouns)) != inflect(word, table):
            kept[word] = rule_for(word, before) if before else ""
    whole = {START + word: rule for word, rule in added.items() if START + word in lexicon.nouns}
    return dict(sorted((added | kept | whole).items()))
