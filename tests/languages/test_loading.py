"""What a worker holds for the other languages, which one stray document makes it load."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.multilingual import documents_in
from tests.support import FIELDS, corpus
from ucphrase_index._analysis.fields import texts_of
from ucphrase_index._base.options.enriching import Hardware, RecipeOptions
from ucphrase_index._execution import tagging_tasks as tasks
from ucphrase_index._models.phrase_model import TOKENIZER
from ucphrase_index._pipeline import enricher
from ucphrase_index._pipeline.languages import shipped_model
from ucphrase_index._pipeline.recipe import recipe_for
from ucphrase_index._pipeline.router import Router
from ucphrase_index._tagging.subwords import unpacked_subwords
from ucphrase_index._tagging.unigram import Unigram

# Korean and the emoji are not among the subwords, and the block is the mark of a word's start.
LETTERS = "aeinrstßéł'1. аеинрст機械学習のネット한국😀▁"


def test_words_are_cut_as_the_library_cuts_them():
    file = shipped_model("fr").files[TOKENIZER]
    ours, library = Unigram(file), unpacked_subwords(file)

    @settings(max_examples=200, derandomize=True, deadline=None)
    @given(st.lists(st.text(LETTERS, max_size=12), min_size=1, max_size=20))
    @example(["tiefseeforschungsschiffen", "нейронными", "l'apprentissage", "a\ud800b", ""])
    def check(words):
        assert ours.of(words).tolist() == library.of(words).tolist()

    check()


def test_a_worker_that_only_writes_loads_no_tagger_and_one_that_must_tag_again_keeps_it(
    monkeypatch,
):
    model, recipe = recipe_for(RecipeOptions(fields=FIELDS))
    documents = [texts_of(d, recipe.fields) for d in (corpus(3) | documents_in("de", 3)).values()]
    context, expected = tasks.TaggingConfig(recipe), Router(model, recipe, Hardware(device="cpu"))
    analysis = tasks.count(expected, documents, context, 1, True).analysis
    results = tasks.enrich(expected, documents, context, True)
    loaded, load = [], enricher.load_tagger
    monkeypatch.setattr(
        enricher,
        "load_tagger",
        lambda m, *rest: loaded.append(m.lexicon.language) or load(m, *rest),
    )
    router = Router(model, recipe, Hardware(device="cpu"))
    assert tasks.finish(router, analysis, context) == results
    assert loaded == ["en"]
    for _ in range(3):
        assert tasks.enrich(router, documents, context, True) == results
        tasks.finish(router, analysis, context)
    assert loaded == ["en", "en", "de", "de"]
