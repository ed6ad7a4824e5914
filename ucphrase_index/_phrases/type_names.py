"""Checks the names of span types, and makes the slugs under which they are stored."""

from collections.abc import Iterable

from ucphrase_index._base.errors import InputError

MAX_TYPES = 200  # Each type is a field, and by default an index may have 1,000 fields.
_MAX_NAME_LENGTH = 100


def type_slug(name: str) -> str:
    return "".join(character if character.isalnum() else "_" for character in name.lower())


def checked(names: Iterable[str]) -> list[str]:
    """The distinct names, sorted. Raises `InputError` unless each can have a facet field."""
    slugs: dict[str, str] = {}
    for name in sorted(set(names)):
        if len(name) > _MAX_NAME_LENGTH or not name.isprintable():
            raise InputError(
                f"The type {name[:_MAX_NAME_LENGTH]!r} cannot name a facet. Use up to "
                f"{_MAX_NAME_LENGTH} printable characters."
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
