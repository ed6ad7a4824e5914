"""A recipe: every setting that shapes an enrichment, and a hash that stands for them all."""

import json
import os
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import xxhash

from ucphrase_index._analysis.folding import fold_lightly
from ucphrase_index._analysis.lexicon import analysis_version
from ucphrase_index._analysis.words import Splitter
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.languages import codes_of
from ucphrase_index._base.options.declaring import declared, part_of
from ucphrase_index._base.options.enriching import RankingOptions, RecipeOptions
from ucphrase_index._base.results import SCHEMA
from ucphrase_index._formats.curation import curation_of, read_rules
from ucphrase_index._formats.headings import read_headings
from ucphrase_index._models.choosing import language_for, location_for
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._models.type_model import TypeModel
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._subjects.thesaurus import Thesaurus
from ucphrase_index._tagging.registry import choose_tagger

_POSITIONAL_OPTIONS = ("ranker", "top_k")  # The first release hashed these by position.


@dataclass(kw_only=True)
class Recipe(RankingOptions):
    model: str  # The main model's id. The shipped models tag any other language.
    tagger: str
    fields: tuple[str, ...]
    curation: Curation | None = None
    types: str | None = None  # A type model's id.
    thesaurus: str | None = None  # A thesaurus's id.

    @cached_property
    def hash(self) -> str:
        """An option at its default is left out, so that adding one makes no document stale."""
        parts: list[Any] = [self.model, self.tagger, self.fields]
        parts += [*(getattr(self, name) for name in _POSITIONAL_OPTIONS), analysis_version()]
        # A rule about a phrase or an area makes stale only the documents that it touches.
        if (rules := self.curation) and (rules.boilerplate or rules.not_boilerplate):
            parts += [sorted(rules.boilerplate), sorted(rules.not_boilerplate)]
        parts += [{"types": self.types}] if self.types else []
        parts += [{"thesaurus": self.thesaurus}] if self.thesaurus else []
        parts += [{"schema": SCHEMA}]
        for option in sorted(declared(self), key=lambda option: option.name):
            value = getattr(self, option.name)
            is_skipped = option.name in _POSITIONAL_OPTIONS or (
                option.name == "type_tagger" and not self.types
            )
            if option.hashed and not is_skipped and value != option.default:
                parts.append({option.name: value})
        return xxhash.xxh3_64_hexdigest(json.dumps(parts).encode())

    def for_learning(self) -> "Recipe":
        """The recipe that the counting pass tags with, so that no rule shapes the scheme."""
        if not (self.curation and self.curation.changes_phrases):
            return self
        return replace(self, curation=self.curation.for_learning())

    @cached_property
    def hash_alone(self) -> str:
        """The hash for an enrichment made with no snapshot, which lacks topics and so is stale."""
        return xxhash.xxh3_64_hexdigest(self.hash.encode())


def recipe_for(options: RecipeOptions) -> tuple[Model, Recipe]:
    """The model and the recipe for work outside a store, where nothing is remembered."""
    if not options.fields:
        raise UsageError("Name the text to tag with `fields`.")
    model = Model.load(location_for(options.model, options.language))
    language = language_for(model, options.language)
    types = TypeModel.load(os.path.expanduser(options.types)) if options.types else None
    thesaurus = load_thesaurus(options.thesaurus, model) if options.thesaurus else None
    recipe = part_of(
        options,
        Recipe,
        model=model.id,
        language=language,
        tagger=choose_tagger(model, options.tagger),
        fields=tuple(dict.fromkeys(options.fields)),
        curation=load_curation(options.curation, model, language) if options.curation else None,
        types=types.id if types else None,
        thesaurus=thesaurus.id if thesaurus else None,
    )
    return replace(model, types=types, thesaurus=thesaurus), recipe


def load_thesaurus(path: str, model: Model) -> Thesaurus:
    headings = read_headings(os.path.expanduser(path), model.lexicon.language)
    return Thesaurus.of(headings, model.lexicon)


def load_curation(path: str, model: Model, language: str | None = None) -> Curation:
    """Reads a curation file into the main model's keys.

    If the index may have other languages, the rules are also kept as written, to be keyed in each.
    """
    rules = read_rules(path)
    curation = curation_of(rules, lru_cache(None)(Splitter(model.lexicon).readings))
    if not language or len(codes_of(language)) == 1:
        return curation
    # The main model may key a word differently from the word's own language, so labels are also
    # filed under the folded phrase.
    relabelled = (rule for rule in rules if rule.action == "relabel")
    labels = {" ".join(map(fold_lightly, rule.phrase.split())): rule.to for rule in relabelled}
    return replace(
        curation, labels={**labels, **curation.labels}, written=tuple(rule[:3] for rule in rules)
    )
