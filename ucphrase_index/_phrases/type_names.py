"""Types are known to people by name, and to stores by slug."""

from collections.abc import Iterable

from ucphrase_index._base.errors import InputError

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
