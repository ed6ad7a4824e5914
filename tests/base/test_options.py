"""One declaration gives an option its argument, its flag, its stored setting and its hash."""

import inspect
from dataclasses import dataclass

import pytest

from ucphrase_index import Index, Tagger, UsageError, train_types
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.declaring import Option, declared
from ucphrase_index._base.options.enriching import EnrichOptions, RankingOptions, StorageOptions
from ucphrase_index._base.options.reading import LoadOptions
from ucphrase_index._base.options.training import TypeTrainOptions
from ucphrase_index._catalog.settings import Settings
from ucphrase_index._pipeline.recipe import Recipe


@dataclass(kw_only=True)
class Later:
    breadth: Option[int] = Option(8, "An option of a later release.", remembered=True, hashed=True)  # noqa: RUF009


@dataclass(kw_only=True)
class LaterRecipe(Recipe, Later):
    pass


@dataclass(kw_only=True)
class LaterSettings(Settings, Later):
    pass


def test_a_new_option_is_hashed_only_away_from_its_default():
    named = {"model": "m", "tagger": "fast", "fields": ("text",)}
    assert LaterRecipe(**named).hash == LaterRecipe(**named, breadth=8).hash == Recipe(**named).hash
    assert LaterRecipe(**named, breadth=3).hash != Recipe(**named).hash
    stored = Settings(**named, model_id="1").to_json()
    assert LaterSettings(**named, model_id="1", breadth=3).to_json() == stored | {"breadth": 3}


def test_what_is_remembered_or_hashed_is_in_the_group_that_keeps_it():
    options = declared(EnrichOptions)
    assert {o for o in options if o.hashed} == set(declared(RankingOptions))
    assert {o for o in options if o.remembered} == {
        *declared(RankingOptions),
        *declared(StorageOptions),
    }


@pytest.mark.parametrize(
    ("function", "group"), [(Index.load, LoadOptions), (train_types, TypeTrainOptions)]
)
def test_the_signatures_that_take_files_match_their_options(function, group):
    parameters = inspect.signature(function).parameters
    others = {"self", "files", "aux", "control"}
    assert parameters.keys() - others == {o.name for o in declared(group)}
    for option in declared(group):
        expected = inspect.Parameter.empty if option.required else option.default
        assert parameters[option.name].default == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top_k": 0}, "`top_k` must be from 1 to 1000."),
        ({"ranker": "bm25"}, "`ranker` must be one of weighted, tfidf; not 'bm25'."),
        ({"min_docs": 0}, "`min_docs` must be 1 or more."),
        ({"max_rate": 0}, "`max_rate` must be above 0."),
    ],
)
def test_a_value_out_of_range_is_refused_by_its_name(options, message):
    with pytest.raises(UsageError) as refused:
        Index("papers").enrich(**options)
    assert str(refused.value) == message


def test_a_misspelt_or_missing_argument_is_a_type_error():
    for call in (lambda: Tagger(topk=3), lambda: Index(), lambda: Index("papers").train()):
        with pytest.raises(TypeError, match=r"topk|name|out"):
            call()


def test_store_options_show_no_secret():
    assert "hunter2" not in repr(StoreOptions(url="https://a:hunter2@b", password="hunter2"))
