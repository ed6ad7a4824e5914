"""Orders a facet's values as a tree, for display."""

from collections.abc import Iterator, Mapping


def in_tree_order(
    counts: Mapping[str, int], broader: Mapping[str, str]
) -> Iterator[tuple[str, int]]:
    """Yields each key of `counts` with its depth, each parent before its children."""
    children: dict[str | None, list[str]] = {}
    for key in counts:
        parent = broader.get(key)
        children.setdefault(parent if parent in counts else None, []).append(key)

    def below(parent: str | None, depth: int) -> Iterator[tuple[str, int]]:
        for key in children.get(parent, ()):
            yield key, depth
            yield from below(key, depth + 1)

    return below(None, 0)
