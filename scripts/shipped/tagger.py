"""Makes the shipped model's lexicon and its two taggers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch

from scripts.shipped import annotation, parser, targets, teachers, text
from scripts.shipped.lexicon import build_lexicon
from scripts.shipped.teachers import cached
from scripts.shipped.text import Field
from scripts.shipped.usage import count_usage
from ucphrase_index._analysis.words import Splitter
from ucphrase_index._base.progress import Progress
from ucphrase_index._models import phrase_model as files
from ucphrase_index._tagging.fast import FastTagger
from ucphrase_index._tagging.subwords import Subwords
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._tagging.torch.student import Student
from ucphrase_index._tagging.wordforms import WordForms
from ucphrase_index._training.phrases.corpus import to_text_batches
from ucphrase_index._training.phrases.linked import bound_phrases
from ucphrase_index._training.phrases.student import reduce_embeddings, student_file, train_student
from ucphrase_index._training.phrases.teacher import Teacher, attention_parts

EPOCHS = 10
WIDTH = 80


class Sources(NamedTuple):
    data: Path
    encoder: str
    parser: str
    cache: Path


def build_taggers(
    sources: Sources, fields: Sequence[Field], progress: Progress
) -> tuple[dict[str, bytes], dict[str, Any], int]:
    """The files, the attention tagger's settings, and how many words the teachers read."""
    data, encoder, _, cache = sources
    documents = [document for field in fields for document in field]
    progress.begin("Building the lexicon", None)
    lexicon = cached(cache / "lexicon.pt", lambda: build_lexicon(data, documents))
    splitter = Splitter(lexicon)
    samples, corpus = list(text.samples(data, splitter)), to_text_batches(documents, splitter)
    teacher = cached(
        cache / "teacher.pt", lambda: teachers.attention_teacher(data, encoder, splitter, progress)
    )
    checkpoint = Checkpoint(encoder)
    embeddings = reduce_embeddings(checkpoint)
    forms = WordForms(Subwords(checkpoint.tokenizer_json), *embeddings.values())

    def taught() -> Student:
        annotated = _annotated(samples, teacher, sources, progress)
        progress.begin("Making soft labels", None)
        by_field = (to_text_batches(field, splitter) for field in fields)
        usage = cached(cache / "usage.pt", lambda: count_usage(list(by_field)))
        labels = targets.soft_labels(annotated, [targets.draft(own, usage) for own in annotated])
        torch.manual_seed(0)
        student = Student(forms.width, WIDTH, names=True)
        train_student(student, forms, labels, epochs=EPOCHS, rate=4e-3, seed=0, progress=progress)
        return student

    student = cached(cache / "student.pt", taught)
    progress.begin("Finding linked phrases", None)
    tagger = FastTagger(forms, {name: own.numpy() for name, own in student.state_dict().items()})
    linked = cached(cache / "linked.pt", lambda: bound_phrases(corpus, tagger))
    lexicon = replace(lexicon, linked_phrases=linked | targets.marked_phrases(samples))
    parts, attention = attention_parts(teacher, lexicon, checkpoint, teachers.LAYERS)
    parts[files.FAST] = student_file(student, embeddings)
    parts[files.TOKENIZER] = files.packed(checkpoint.tokenizer_json.encode())
    size = sum(len(sample.words) for sample in samples)
    return parts, attention | {"encoder": teachers.ENCODER}, size


def _annotated(
    samples: Sequence[text.Sample], teacher: Teacher, sources: Sources, progress: Progress
) -> list[annotation.Annotated]:
    progress.begin("Training the part-of-speech teacher", None)
    head = cached(
        sources.cache / "syntax.pt", lambda: teachers.syntax_teacher(samples, sources.encoder)
    )
    progress.begin("Asking the teachers", len(samples), "batches")
    annotated = []
    for number, sample in enumerate(samples):
        parse = partial(parser.parse, sample.words, sources.parser)
        attend = partial(teachers.attend, sample.words, teacher, sources.encoder)
        tag = partial(teachers.tag, sample.words, head, sources.encoder)
        answers = (
            cached(sources.cache / f"parses/{number}.pt", parse),
            cached(sources.cache / f"attention/{number}.pt", attend),
            cached(sources.cache / f"tags/{number}.pt", tag),
        )
        annotated.append(annotation.annotate(sample, *answers))
        progress.advance(1)
    return annotated
