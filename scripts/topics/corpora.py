"""The collections that the topics are fitted and scored on, each tagged once and then cached."""

import pickle
from pathlib import Path
from typing import NamedTuple

from scripts.shipped.corpora import records
from ucphrase_index._analysis.fields import characters, texts_of
from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._base.options.enriching import DeviceOptions, RecipeOptions
from ucphrase_index._base.parallel import text_batches
from ucphrase_index._evaluation.subjects import subjects_of
from ucphrase_index._pipeline.languages import Languages
from ucphrase_index._pipeline.recipe import recipe_for
from ucphrase_index._pipeline.router import Router
from ucphrase_index._topics.acronyms import KnownAcronyms
from ucphrase_index._topics.features import Evidence
from ucphrase_index._topics.learning import measure_candidates
from ucphrase_index._topics.sample import Sample, SampleFile

_FIELDS = ("title", "text", "abstract")
_CACHE = Path(".cache/topics")
# Each collection's file in the data folder, its language, and how many records are read.
COLLECTIONS = {
    **{
        name: (f"collections/{name}", "en", None)
        for name in """inspec cooking robotics products eurlex open-data gpo-covid films reuters
            bug-reports""".split()
    },
    "tib-economics-de": ("collections/tib-economics-de", "de", None),
    "home-depot": ("search/home-depot/docs", "en", None),
    "nfcorpus": ("search/nfcorpus/docs", "en", 1500),
    "acl": ("acl/acl-2023", "en", 2000),
    "pensoft": ("pensoft/en-train", "en", None),
    "advisories": ("advisories/en", "en", None),
    "wikinews": ("wikinews-en/articles", "en", None),
    "handbook": ("handbook/en", "en", None),
}


class TaggedCollection(NamedTuple):
    samples: list[Sample]
    subjects: list[set[str]]  # Each document's, in the order of the samples.


class MeasuredCollection(NamedTuple):
    tagged: TaggedCollection
    evidence: Evidence
    spellings: Spellings


def measured(data: Path, name: str) -> MeasuredCollection:
    file, language, limit = COLLECTIONS[name]
    model, recipe = recipe_for(RecipeOptions(fields=_FIELDS, language=language))
    detecting = Languages(*recipe_for(RecipeOptions(fields=_FIELDS)))
    if not (cached := _CACHE / f"{name}.pickle").exists():
        cached.parent.mkdir(parents=True, exist_ok=True)
        router, rows = Router(model, recipe, DeviceOptions()), records(data / f"{file}.jsonl.gz")
        strings = [[text.value for text in texts_of(row, _FIELDS)] for row in rows[:limit]]
        rows = [rows[n] for n in detecting.positions(strings, {language: 0.9})[language]]
        documents = [texts_of(row, _FIELDS) for row in rows]
        initial = router.languages.initial_snapshot(documents)
        batches = text_batches(documents, characters)
        samples = [router.count(batch, initial)[0][language].sample for batch in batches]
        subjects = [subjects_of(row, "subjects") for row in rows]
        cached.write_bytes(pickle.dumps((samples, subjects)))
    tagged, samples_file = TaggedCollection(*pickle.loads(cached.read_bytes())), SampleFile()
    for sample in tagged.samples:
        samples_file.add(sample)
    spellings = Spellings(model.lexicon)
    general = model.ranker.general if model.ranker else None
    evidence = measure_candidates(samples_file, spellings, general, KnownAcronyms(spellings, None))
    assert evidence
    return MeasuredCollection(tagged, evidence, spellings)
