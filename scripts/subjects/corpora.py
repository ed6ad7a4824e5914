"""The catalogued collections, each with a thesaurus, on which subjects are fitted and scored."""

import json
import pickle
from pathlib import Path
from typing import Any, NamedTuple

from scripts.shipped.corpora import records
from ucphrase_index._analysis.fields import texts_of
from ucphrase_index._base.options.enriching import DeviceOptions, RecipeOptions
from ucphrase_index._models.phrase_model import Model, shipped_for
from ucphrase_index._pipeline.in_memory import enrich_together
from ucphrase_index._pipeline.recipe import load_thesaurus, recipe_for
from ucphrase_index._pipeline.router import Router
from ucphrase_index._subjects.documents import AnalysedDocument
from ucphrase_index._subjects.stems import Stems
from ucphrase_index._subjects.thesaurus import Thesaurus

_FIELDS = ("title", "text")
_CACHE = Path(".cache/subjects")
# Each collection's language and thesaurus. With no thesaurus, all its subjects are the headings.
COLLECTIONS = {
    "inspec": ("en", None),
    "eurlex": ("en", "eurovoc"),
    "tib-economics-de": ("de", "stw-de"),
    "gpo-covid": ("en", None),
    "cooking": ("en", None),
    "robotics": ("en", None),
    "open-data": ("en", None),
    "films": ("en", None),
}


class Catalogue(NamedTuple):
    language: str
    headings: list[dict[str, Any]]  # Each has an `id`, a `label`, `synonyms` and `broader` ids.
    records: list[
        dict[str, Any]
    ]  # Those with a heading. Their `subjects` are the headings' labels.


def catalogue(data: Path, name: str) -> Catalogue:
    language, thesaurus = COLLECTIONS[name]
    rows = list(records(data / f"collections/{name}.jsonl.gz"))
    for row in rows:
        row["subjects"] = [label.strip() for label in row["subjects"]]
    if thesaurus:
        headings = list(records(data / f"thesauri/{thesaurus}.jsonl.gz"))
    else:
        labels = sorted({label for row in rows for label in row["subjects"]})
        headings = [
            {"id": str(n), "label": label, "synonyms": [], "broader": []}
            for n, label in enumerate(labels)
        ]
    preferred = {other: row["label"] for row in headings for other in row["synonyms"]}
    preferred |= {row["label"]: row["label"] for row in headings}
    for row in rows:
        row["subjects"] = sorted({preferred[s] for s in row["subjects"] if s in preferred})
    return Catalogue(language, headings, [row for row in rows if row["subjects"]])


def analysed(data: Path, name: str) -> list[AnalysedDocument]:
    """A collection's documents as `enrich` sees them. They are tagged once, and then cached."""
    if not (cached := _CACHE / f"{name}.pickle").exists():
        language, headings, rows = catalogue(data, name)
        _CACHE.mkdir(parents=True, exist_ok=True)
        file = write_thesaurus(headings, _CACHE / f"{name}.jsonl")
        options = RecipeOptions(fields=_FIELDS, language=language, thesaurus=str(file))
        documents: list[AnalysedDocument] = []
        router = Router(*recipe_for(options), DeviceOptions())
        enrich_together(router, [texts_of(row, _FIELDS) for row in rows], documents.extend)
        cached.write_bytes(pickle.dumps(documents))
    return list(pickle.loads(cached.read_bytes()))


def thesaurus_of(name: str) -> tuple[Thesaurus, Stems]:
    """The thesaurus of a collection that has been analysed."""
    model = Model.load(shipped_for(COLLECTIONS[name][0]) or "")
    return load_thesaurus(str(_CACHE / f"{name}.jsonl"), model), Stems(model.lexicon)


def write_thesaurus(headings: list[dict[str, Any]], file: Path) -> Path:
    file.write_text("".join(json.dumps(heading) + "\n" for heading in headings))
    return file
