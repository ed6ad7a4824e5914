import gzip
import json
import pickle
from dataclasses import replace

import pytest

from ucphrase_index._analysis.english_analyser import EnglishAnalyser
from ucphrase_index._analysis.generic_analyser import GenericAnalyser
from ucphrase_index._analysis.inflecting_analyser import InflectingAnalyser
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.words import Splitter
from ucphrase_index._models.phrase_model import LEXICON
from ucphrase_index._pipeline.languages import shipped_model

LATIN = frozenset({"Latin"})
GENERIC = Lexicon("en", LATIN, frozenset({"of", "the"}), singulars={"aids": "aid"})


@pytest.mark.parametrize(
    ("language", "analyser"), [("en", EnglishAnalyser), ("de", InflectingAnalyser)]
)
def test_a_shipped_lexicon_names_its_analyser_and_is_stored_as_it_was_read(language, analyser):
    model = shipped_model(language)
    assert type(model.lexicon.analyser) is analyser
    assert model.lexicon.to_json() == json.loads(gzip.decompress(model.files[LEXICON]))


def test_a_generic_lexicon_is_stored_without_a_number():
    stored = GENERIC.to_json()
    assert list(stored)[-1] == "head_first"
    assert Lexicon.from_json(stored) == GENERIC
    assert type(Lexicon.from_json(stored).analyser) is GenericAnalyser


def test_the_same_word_lists_give_each_analysers_keys():
    generic, english = Splitter(GENERIC), Splitter(replace(GENERIC, analyser_class=EnglishAnalyser))
    assert generic.key("Points of View") == english.key("Points of View") == "point of view"
    assert (generic.readings("AIDS"), english.readings("AIDS")) == (("aid",), ("aids",))
    assert (generic.key("CD4+ cells"), english.key("CD4+ cells")) == ("cd4 cell", "cd4+ cell")


def test_the_generic_analyser_makes_a_leading_noun_singular():
    singulars = {"bases": "base", "dades": "dada"}
    catalan = Lexicon("ca", LATIN, frozenset({"de"}), singulars=singulars, head_first=True)
    assert Splitter(catalan).key("Bases de dades") == "base de dades"


def test_a_lexicon_is_pickled_without_its_analysers_caches():
    fresh = pickle.dumps(lexicon := replace(GENERIC))
    assert lexicon.key("neural networks") == "neural network"
    assert pickle.dumps(lexicon) == fresh
