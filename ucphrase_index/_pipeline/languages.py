"""Says which language each document is in, and which model and recipe are for it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from ucphrase_index._analysis import segmenting
from ucphrase_index._analysis.boilerplate import Boilerplate
from ucphrase_index._analysis.detection import Detector
from ucphrase_index._analysis.fields import Text
from ucphrase_index._analysis.words import Splitter
from ucphrase_index._base.errors import InputError
from ucphrase_index._base.extras import has
from ucphrase_index._base.languages import NAMES, codes_of
from ucphrase_index._formats.curation import Rule, curation_of
from ucphrase_index._models.phrase_model import Model, shipped_for
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._pipeline.recipe import Recipe
from ucphrase_index._topics.repeats import learn_boilerplate, sampled_strings
from ucphrase_index._topics.snapshot import Snapshot

# The prior of the main model's language, when the collection's languages are not yet known.
_MAIN_LANGUAGE_PRIOR = 0.5


@dataclass(frozen=True)
class Languages:
    """`model` tags the main language. The shipped models tag any other."""

    model: Model
    recipe: Recipe

    @property
    def main(self) -> str:
        return self.model.lexicon.language

    def positions(
        self, documents: Sequence[Sequence[str]], shares: Mapping[str, float]
    ) -> dict[str, list[int]]:
        """Returns the positions of each language's documents. `shares` are the priors."""
        if not self.recipe.language:
            return {self.main: list(range(len(documents)))}
        positions: dict[str, list[int]] = {}
        for position, code in enumerate(map(self._detector(shares).language, documents)):
            positions.setdefault(code, []).append(position)
        return positions

    def model_of(self, code: str) -> Model | None:
        if code == self.main:
            return self.model
        return None if lacks_segmenter(code) else shipped_model(code)

    def recipe_of(self, code: str) -> Recipe:
        """Returns a language's recipe. Curation is redone, as each language makes its own keys."""
        if code == self.main:
            return self.recipe
        return replace(self.recipe, tagger="fast", curation=curation_in(self.recipe.curation, code))

    def initial_snapshot(self, documents: Iterable[Sequence[Text]]) -> Snapshot:
        """The languages and the boilerplate of a sample, which the first pass starts from."""
        sample, found = sampled_strings(documents), []
        is_detected = self.recipe.language and len(codes_of(self.recipe.language)) != 1
        shares = self._detector({}).shares(sample) if is_detected else {}
        for code, positions in sorted(self.positions(sample, shares).items()):
            if model := self.model_of(code):
                learnt = learn_boilerplate(
                    [sample[position] for position in positions], model.lexicon
                )
                found.append((learnt, len(positions) / max(1, len(sample))))
        boilerplate, curation = Boilerplate.joined(found), self.recipe.curation
        return Snapshot(
            boilerplate=curation.overruling(boilerplate) if curation else boilerplate,
            languages=shares,
        )

    def _detector(self, shares: Mapping[str, float]) -> Detector:
        among = codes_of(self.recipe.language)
        return Detector(shares or {self.main: _MAIN_LANGUAGE_PRIOR}, {self.main, *NAMES}, among)


@cache
def lacks_segmenter(code: str) -> bool:
    return code in segmenting.LANGUAGES and not has("cjk")


@cache
def shipped_model(code: str) -> Model | None:
    return Model.load(location) if (location := shipped_for(code)) else None


def curation_in(curation: Curation | None, code: str) -> Curation | None:
    """The main language's `curation` for another one. A key that is removed in one is in both."""
    if not (curation and curation.written and (keyed := _keyed_in(curation.written, code))):
        return curation
    return replace(keyed, block=keyed.block | curation.block, hide=keyed.hide | curation.hide)


@lru_cache(32)
def _keyed_in(written: tuple[tuple[str, str, str], ...], code: str) -> Curation | None:
    """Returns the curation in a language's keys, or None if its rules then conflict."""
    model = shipped_model(code)
    assert model
    with suppress(InputError):
        readings = cache(Splitter(model.lexicon).readings)
        return curation_of([Rule(*rule, "") for rule in written], readings)
    return None
