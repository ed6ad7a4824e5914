"""Rebuilds the shipped model from the open corpora: python -m scripts.build_model DATA."""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

import torch

from scripts.shipped import corpora, targets, teachers, text
from ucphrase_index._base.options.enriching import Hardware
from ucphrase_index._base.progress import Progress
from ucphrase_index._models import phrase_model as files
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._phrases.statistics import mixed
from ucphrase_index._taggers.subwords import Subwords
from ucphrase_index._taggers.torch.checkpoint import Checkpoint
from ucphrase_index._taggers.torch.student import Student
from ucphrase_index._taggers.wordforms import WordForms
from ucphrase_index._text.words import Splitter
from ucphrase_index._training.phrases.corpus import to_text_batches
from ucphrase_index._training.phrases.language import collocations
from ucphrase_index._training.phrases.student import reduce_embeddings, student_file, train_student
from ucphrase_index._training.phrases.trainer import BACKGROUND_KEYS, attention_parts, count_phrases

EPOCHS = 12


def build(data: Path, encoder: str, cache: Path, progress: Progress) -> Model:
    progress.begin("Building the lexicon", None)
    lexicon = teachers.cached(cache / "lexicon.pt", lambda: text.build_lexicon(data))
    splitter = Splitter(lexicon)
    samples = text.samples(data, splitter)
    teacher = teachers.cached(
        cache / "teacher.pt", lambda: teachers.attention_teacher(data, encoder, splitter, progress)
    )
    annotated = teachers.annotate(samples, teacher, encoder, cache, progress)

    progress.begin("Making soft labels", None)
    abstracts, general = corpora.abstracts(data)[::2], text.general_text(data)
    corpus = to_text_batches([*abstracts, *general], splitter)
    usage = teachers.cached(cache / "usage.pt", lambda: targets.count_usage(corpus))
    linked = collocations([text_batch.words for text_batch in corpus], lexicon)
    lexicon = replace(lexicon, linked_phrases=linked | targets.marked_phrases(samples))
    drafts = [targets.draft(a.sample.words, a.tags, a.attention, usage) for a in annotated]
    soft_labels = targets.soft_labels(annotated, drafts)

    checkpoint = Checkpoint(encoder)
    embeddings = reduce_embeddings(checkpoint)
    forms = WordForms(Subwords(checkpoint.tokenizer_json), *embeddings.values())

    def taught() -> Student:
        torch.manual_seed(0)
        student = Student(forms.width)
        train_student(
            student, forms, soft_labels, epochs=EPOCHS, rate=4e-3, seed=0, progress=progress
        )
        return student

    parts, attention = attention_parts(teacher, lexicon, checkpoint, teachers.LAYERS)
    attention["encoder"] = teachers.ENCODER
    parts[files.FAST] = student_file(teachers.cached(cache / "student.pt", taught), embeddings)
    parts[files.TOKENIZER] = files.packed(checkpoint.tokenizer_json.encode())

    progress.begin("Counting phrases", None)
    draft = Model.build(parts, attention, {})
    counted = [count_phrases(draft, documents, Hardware()) for documents in (abstracts, general)]
    parts[files.BACKGROUND] = mixed(counted, BACKGROUND_KEYS).to_bytes()
    words = sum(len(sample.words) for sample in samples)
    return Model.build(parts, attention, {"language": "en", "seed": 0, "words": words})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the corpora, laid out as the model card says")
    parser.add_argument("--out", type=Path, default=Path("models/en-1"))
    parser.add_argument("--encoder", default=teachers.ENCODER, help="roberta-base, or its folder")
    parser.add_argument("--cache", type=Path, default=Path(".cache/build-model"), help="3 GB")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    build(arguments.data, arguments.encoder, arguments.cache, Progress()).save(arguments.out)


if __name__ == "__main__":
    main()
