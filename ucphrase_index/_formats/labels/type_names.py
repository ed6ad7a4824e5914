"""Matches the types of labelled documents with those that a model knows."""

from collections.abc import Sequence

from ucphrase_index._base.progress import Progress
from ucphrase_index._formats.labels.marks import Labelled
from ucphrase_index._phrases.type_names import type_slug


def respelt(
    documents: Sequence[Labelled], types: Sequence[str], progress: Progress
) -> list[Labelled]:
    """Documents to score on, with each type spelt as the one of `types` that has its slug."""
    known = {type_slug(name): name for name in types}
    used = {mark.type for document in documents for mark in document.marks}
    if unknown := sorted(name for name in used if type_slug(name) not in known):
        progress.note(f"The model does not know, and so will miss: {', '.join(unknown[:20])}.")
    names = {name: known.get(type_slug(name), name) for name in used}
    return [
        document._replace(marks=[mark._replace(type=names[mark.type]) for mark in document.marks])
        for document in documents
    ]
