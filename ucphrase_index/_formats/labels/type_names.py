"""Matches the types of labelled documents with those that a model knows."""

from collections.abc import Sequence

from ucphrase_index._base.progress import Progress
from ucphrase_index._formats.labels.labelled import Labelled
from ucphrase_index._phrases.type_names import type_slug


def respelt(
    documents: Sequence[Labelled], types: Sequence[str], progress: Progress
) -> list[Labelled]:
    """Rename the documents' types to the model's `types`, matching by slug: "TASK" to "Task".

    Types that the model lacks keep their names, and get a warning.
    """
    known = {type_slug(name): name for name in types}
    used = {span.type for document in documents for span in document.spans}
    if unknown := sorted(name for name in used if type_slug(name) not in known):
        progress.note(f"The model does not know, and so will miss: {', '.join(unknown[:20])}.")
    names = {name: known.get(type_slug(name), name) for name in used}
    return [
        document._replace(spans=[span._replace(type=names[span.type]) for span in document.spans])
        for document in documents
    ]
