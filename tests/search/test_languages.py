"""Word search in every shipped language, alike on both stores."""

import random
import re

import pytest

from tests.support import gold, needs_data

TEXTS = {
    "fr1": "L'hôpital de la ville accueille les élections de l'Union européenne cette année.",
    "fr2": "Les hôpitaux de la région ferment, et une élection approche pour cette œuvre.",
    "it1": "Gli abitanti dell'isola non hanno votato perché le isole sono molto lontane.",
    "it2": "Le isole del sud sono più calde durante la stagione estiva e gli abitanti restano.",
    "de1": "Die Straße führt durch die Städte, und die Kinder spielen auf der Straße.",
    "de2": "Ein Kind wohnt in der Stadt und fährt mit den anderen über die Straßen.",
    "ru1": "Правительство объявило о новых законах и о строительстве больницы в городе.",
    "ru2": "Новый закон о больницах поддержало правительство в этом городе.",
    "en1": "Nguyễn wrote the compiler in C++, and C++ is what O'Brien teaches.",
    "en2": "We port the game to C#, since C# runs on every console.",
    "en3": "The kernel is written in C, and the drivers are too.",
}
FOUND = {
    "hôpital": "fr1 fr2",
    "hopital": "fr1 fr2",
    "l'hôpital": "fr1 fr2",
    '"Union européenne"': "fr1",
    "élection": "fr1 fr2",
    "oeuvre": "fr2",
    "isola": "it1 it2",
    "strasse": "de1 de2",
    "Stadt": "de1 de2",
    "Kinder": "de1 de2",
    "закон": "ru1 ru2",
    "больница": "ru1 ru2",
    "Nguyen": "en1",
    "C++": "en1",
    "c# OR kernel": "en2 en3",
    "brien": "",
}


def found(place, query):
    return {hit.id for hit in place.index.search(query, size=500, facets=0).hits}


@pytest.mark.every_server
def test_articles_inflections_diacritics_and_signs(place):
    place.add({id_: {"text": text} for id_, text in TEXTS.items()})
    place.enrich(fields=["text"])
    assert {query: " ".join(sorted(found(place, query))) for query in FOUND} == FOUND


@needs_data
@pytest.mark.long
def test_both_stores_find_the_same_documents_in_every_language(elastic, embedded):
    codes = "en de fr es pt it nl pl ru zh ja".split()
    records = {f"{c}-{n}": row for c in codes for n, row in enumerate(gold(f"ntrex/{c}")[:10])}
    for place in (elastic, embedded):
        place.add(records)
        place.enrich(fields=["text"])
    chance = random.Random(7)
    for id_ in chance.choices(sorted(records), k=250):
        words = re.findall(r"[^\W\d_]+(?:['\u2019][^\W\d_]+)?", records[id_]["text"])
        first = chance.randrange(len(words) - 1)
        word, pair = words[first][:25], " ".join(words[first : first + 2])[:40]
        query = chance.choice([word, word, f'"{pair}"', pair, f"{word[:5]}*"])
        assert found(elastic, query) == found(embedded, query), query
        if query == word and word.isascii():
            totals = {place.index.search(word, match="any").total for place in (elastic, embedded)}
            assert len(totals) == 1 and min(totals) >= len(found(elastic, word)), word
