"""Rebuilds the model for ten languages: python -m scripts.build_multilingual DATA."""

import argparse
import logging
from functools import partial
from pathlib import Path

import safetensors.numpy

from scripts.multilingual import ranking
from scripts.multilingual.general import background_of, general_tables
from scripts.multilingual.lexicon import build_lexicon
from scripts.multilingual.sources import LANGUAGES
from scripts.multilingual.taggers import teach
from scripts.shipped.teachers import LAYERS, cached
from ucphrase_index._base import jsonio
from ucphrase_index._base.progress import Progress
from ucphrase_index._models import phrase_model as files
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._ranking.network import Ranker
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._training.phrases.student import student_file
from ucphrase_index._training.phrases.taggers import MULTILINGUAL_ENCODER
from ucphrase_index._training.phrases.teacher import attention_parts


def taggers_of(data: Path, encoder: str, cache: Path, progress: Progress) -> Model:
    progress.begin("Building the lexicons", None)
    lexicons = {
        code: cached(cache / code / "lexicon.pt", partial(build_lexicon, data, code))
        for code in LANGUAGES
    }
    taught = teach(data, lexicons, encoder, cache, progress)
    own, attention = attention_parts(taught.teacher, lexicons["de"], Checkpoint(encoder), LAYERS)
    parts = {
        files.ATTENTION: own[files.ATTENTION],
        files.EMBEDDINGS: safetensors.numpy.save(taught.embeddings),
        files.TOKENIZER: files.packed(taught.tokenizer.encode()),
    }
    for code, lexicon in lexicons.items():
        parts[f"{code}.{files.LEXICON}"] = files.packed(jsonio.dumps(lexicon.to_json()))
        parts[f"{code}.{files.FAST}"] = student_file(taught.students[code], {})
    training = {"languages": list(LANGUAGES), "seed": 0, "words": taught.words}
    return Model.build(parts, attention | {"encoder": MULTILINGUAL_ENCODER}, training)


def with_rankers(taggers: Model, data: Path, cache: Path, progress: Progress) -> Model:
    progress.begin("Counting words", None)
    models, parts = {code: taggers.of_language(code) for code in LANGUAGES}, dict(taggers.files)
    tables = {
        code: cached(cache / code / "general.pt", partial(general_tables, data, model.lexicon))
        for code, model in models.items()
    }
    progress.begin("Training the ranker", None)
    lessons = cached(cache / "lessons.pt", lambda: ranking.lessons_of(data, models, tables))
    layers = ranking.ranker_layers(lessons)
    for code, model in models.items():
        ranker = Ranker(layers, tables[code], ranking.NO_KEYWORDS)
        parts[f"{code}.{files.RANKER}"] = safetensors.numpy.save(ranker.to_arrays())
        background = cached(
            cache / code / "background.pt", partial(background_of, data, model, ranker)
        )
        parts[f"{code}.{files.BACKGROUND}"] = background.to_bytes()
    return Model.build(parts, taggers.manifest["attention"], taggers.manifest["training"])


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the corpora, laid out as the model card says")
    options.add_argument("--out", type=Path, default=Path("models/multi-1"))
    options.add_argument("--encoder", default=MULTILINGUAL_ENCODER, help="its name or folder")
    options.add_argument("--cache", type=Path, default=Path(".cache/build-multilingual"))
    given, progress = options.parse_args(), Progress()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    make = partial(taggers_of, given.data, given.encoder, given.cache, progress)
    taggers = cached(given.cache / "taggers.pt", make)
    with_rankers(taggers, given.data, given.cache, progress).save(given.out)


if __name__ == "__main__":
    main()
