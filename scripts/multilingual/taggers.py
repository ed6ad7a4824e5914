"""Teaches the fast taggers: one network for all the languages, and then a copy for each."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import torch

from scripts.multilingual import teachers
from scripts.multilingual.adjectives import naming_adjectives
from scripts.multilingual.embeddings import shared_embeddings
from scripts.multilingual.general import zipfs_of
from scripts.multilingual.sources import treebank
from scripts.multilingual.targets import soft_labels
from scripts.multilingual.teachers import Passage
from scripts.shipped.teachers import cached
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._base.progress import Progress
from ucphrase_index._tagging.subwords import Subwords
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._tagging.torch.student import Student
from ucphrase_index._tagging.wordforms import WordForms
from ucphrase_index._training.phrases.student import SoftLabels, train_student
from ucphrase_index._training.phrases.teacher import Teacher

WIDTH, _SHARED_EPOCHS, _OWN_EPOCHS = 96, 5, 8


class Taught(NamedTuple):
    tokenizer: str
    embeddings: dict[str, Any]
    teacher: Teacher
    students: dict[str, Student]
    words: int


def teach(
    data: Path, lexicons: Mapping[str, Lexicon], encoder: str, cache: Path, progress: Progress
) -> Taught:
    raw = {code: teachers.raw_text(data, own) for code, own in lexicons.items()}
    trees = {code: teachers.treebank_text(data, own) for code, own in lexicons.items()}
    progress.begin("Training the teachers", None)
    teacher = cached(
        cache / "attention.pt", lambda: teachers.attention_teacher([*raw.values()], encoder)
    )
    head = cached(cache / "syntax.pt", lambda: teachers.syntax_teacher([*trees.values()], encoder))

    def labels_of(code: str) -> list[SoftLabels]:
        progress.begin(f"Asking the teachers about {code}", None)
        passages = [*trees[code], *(Passage(batch.words) for batch in raw[code])]
        answers = cached(
            cache / code / "answers.pt",
            lambda: [teachers.ask(own, teacher, head, encoder) for own in passages],
        )
        known = zipfs_of(lexicons[code]), naming_adjectives(treebank(data, code), lexicons[code])
        return [soft_labels(p.words, own, *known) for p, own in zip(passages, answers, strict=True)]

    labels = {code: labels_of(code) for code in lexicons}
    tokenizer, embeddings = cached(
        cache / "embeddings.pt", lambda: shared_embeddings(Checkpoint(encoder))
    )
    forms = WordForms(Subwords(tokenizer), *embeddings.values())

    def trained(path: Path, start: Student, own: list[SoftLabels], epochs: int) -> Student:
        def train() -> Student:
            student = copy.deepcopy(start)
            train_student(student, forms, own, epochs=epochs, rate=3e-3, seed=0, progress=progress)
            return student

        return cached(path, train)

    torch.manual_seed(0)
    everything = [part for own in labels.values() for part in own]
    shared = Student(forms.width, WIDTH, names=True)
    shared = trained(cache / "student.pt", shared, everything, _SHARED_EPOCHS)
    students = {
        code: trained(cache / code / "student.pt", shared, own, _OWN_EPOCHS)
        for code, own in labels.items()
    }
    return Taught(tokenizer, embeddings, teacher, students, sum(len(p.words) for p in everything))
