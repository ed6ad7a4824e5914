"""Rebuilds the shipped model from the open corpora: python -m scripts.build_model DATA."""

import argparse
import logging
from pathlib import Path

import safetensors.numpy

from scripts.shipped import parser, teachers
from scripts.shipped.general import general_tables
from scripts.shipped.ranking import build_ranker
from scripts.shipped.tagger import Sources, build_taggers
from scripts.shipped.teachers import cached
from scripts.shipped.text import whole_fields
from ucphrase_index._base.progress import Progress
from ucphrase_index._models import phrase_model as files
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._training.phrases.counting import enricher_of


def build(sources: Sources, progress: Progress) -> Model:
    data, cache = sources.data, sources.cache
    fields = cached(cache / "fields.pt", lambda: whole_fields(data))
    parts, attention, words = build_taggers(sources, fields, progress)
    enricher = enricher_of(Model.build(parts, attention, {}))
    progress.begin("Counting phrases", None)
    general, background = cached(
        cache / "general.pt", lambda: general_tables(data, fields, enricher)
    )
    progress.begin("Training the ranker", None)
    parts[files.RANKER] = safetensors.numpy.save(build_ranker(data, general, enricher).to_arrays())
    parts[files.BACKGROUND] = background.to_bytes()
    return Model.build(parts, attention, {"language": "en", "seed": 0, "words": words})


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the corpora, laid out as the model card says")
    options.add_argument("--out", type=Path, default=Path("models/en-2"))
    options.add_argument("--encoder", default=teachers.ENCODER, help="roberta-base, or its folder")
    options.add_argument(
        "--parser", default=parser.PIPELINE, help="spaCy's pipeline, or its folder"
    )
    options.add_argument("--cache", type=Path, default=Path(".cache/build-model"), help="400 MB")
    given = options.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    build(Sources(given.data, given.encoder, given.parser, given.cache), Progress()).save(given.out)


if __name__ == "__main__":
    main()
