"""Types are known to people by name, and to stores by slug."""

from collections.abc import Iterable, Sequence

from ucphrase_index._base.errors import InputError
from ucphrase_index._base.progress import Progress
from ucphrase_index._formats.labels.marks import Labelled

MAX_TYPES = 200  # Each is a field, and an index may have 1,000 by default.
_LONGEST = 100


def type_slug(name: str) -> str:
    return "".join(character if character.isalnum() else "_" for character in name.lower())


def checked(names: Iterable[str]) -> list[str]:
    """The distinct names, sorted, if each can have a facet of its own."""
    slugs: dict[str, str] = {}
    for name in sorted(set(names)):
        if len(name) > _LONGEST or not name.isprintable():
            raise InputError(
                f"The type {name[:_LONGEST]!r} cannot name a facet. Use up to {_LONGEST} "
                "printable characters."
            )
        if (other := slugs.setdefault(type_slug(name), name)) != name:
            raise InputError(
                f"The types '{other}' and '{name}' would share the facet types.{type_slug(name)}. "
                "Spell them alike if they are one type, or rename one."
            )
    if len(slugs) > MAX_TYPES:
        raise InputError(
            f"The labels have {len(slugs):,} types, and the limit is {MAX_TYPES}. Merge some."
        )
    return list(slugs.values())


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
