"""Checks, for each concrete index, that a job makes sense and will do no harm."""

import difflib
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import chain, islice

from ucphrase_index._analysis.fields import values_at
from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._stores.base import OWN_PREFIX, IndexInfo, Selection, Store, View, is_target
from ucphrase_index._stores.errors import MissingIndexError

_TEXT_TYPES = frozenset(
    "text keyword match_only_text wildcard search_as_you_type annotated_text semantic_text "
    "constant_keyword object nested flattened flat_object".split()
)
_MAX_PROBED_DOCUMENTS = 2000  # How many are searched for a field that is not mapped.


def find_indices(store: Store, index: str) -> list[IndexInfo]:
    """Returns the concrete indices behind `index`. A pattern skips this package's indices."""
    if not index.strip() or index.startswith("_") or index.strip(".") == "":
        raise UsageError(f"'{index}' is not an index name. Name an index, an alias or a pattern.")
    found = store.describe(index)
    if "*" in index:
        found = [i for i in found if i.owner is None and not i.name.startswith(OWN_PREFIX)]
    if not found:
        raise MissingIndexError(index)
    return found


def select(index: str, indices: Sequence[IndexInfo], query: str | None = None) -> Selection:
    return Selection(index, tuple(info.name for info in indices), query)


def check_readable(
    store: Store, index: str, indices: Sequence[IndexInfo], allow_empty: bool = False
) -> None:
    for info in indices:
        if info.unreadable:
            raise StoreError(
                f"Cannot use {info.name}: {info.unreadable}. Reindex it with _source on."
            )
    if not allow_empty and not store.count(select(index, indices)):
        store.refresh(index)
        if not store.count(select(index, indices)):
            raise StoreError(
                f"The index '{index}' is empty. Add documents with `Index(\"{index}\").load(FILE)`."
            )


def check_writable(indices: Sequence[IndexInfo]) -> None:
    for info in indices:
        if info.owner:
            raise StoreError(
                f"{info.name} is ucphrase-index's own. Name the index of your documents."
            )
        if info.unwritable:
            raise StoreError(
                f"Will not write to {info.name}: {info.unwritable}. "
                "`dest=INDEX` writes to a side index instead."
            )


def text_fields(
    store: Store,
    index: str,
    indices: Sequence[IndexInfo],
    names: Iterable[str],
    option: str = "fields",
) -> tuple[str, ...]:
    """Returns `names` as the index spells them. Raises for a field that can hold no text."""
    found = []
    for name in names:
        name = _find_field(store, index, indices, name, option)
        types = {info.fields[name] for info in indices if name in info.fields}
        if types and not types & _TEXT_TYPES:
            raise StoreError(
                f"The field '{name}' is a {min(types)}, not text. Give `{option}` a text field."
            )
        found.append(name)
    return tuple(dict.fromkeys(found))


def date_field(store: Store, index: str, indices: Sequence[IndexInfo], name: str) -> str:
    return _find_field(store, index, indices, name, "date_field")


def _find_field(
    store: Store, index: str, indices: Sequence[IndexInfo], name: str, option: str
) -> str:
    known = {path for info in indices for path in info.fields if path not in info.derived}
    if name in known:
        return name
    if len(alike := [path for path in known if path.casefold() == name.casefold()]) == 1:
        return alike[0]
    # A field may be in the documents and not in the mapping, or the documents may be yet to come.
    choices = sorted(path for path in known if not is_target(path.partition(".")[0], known))
    if not choices and not store.count(select(index, indices)):
        return name
    with closing(store.scan(select(index, indices), View((name,)))) as pages:
        if any(
            values_at(d.source, name)
            for d in islice(chain.from_iterable(pages), _MAX_PROBED_DOCUMENTS)
        ):
            return name
    parent = name.rpartition(".")[0]
    if any(name in info.derived for info in indices) or (
        name.endswith(".keyword") and parent in known
    ):
        fix = (
            f'Use `{option}="{parent}"`.'
            if parent in known
            else "Name the field that it is made from."
        )
        raise StoreError(f"'{name}' is indexed for search but is not in the documents. {fix}")
    close = difflib.get_close_matches(name, choices, 1)
    hint = (
        f"Did you mean '{close[0]}'?" if close else f"It has: {', '.join(choices[:20]) or 'none'}."
    )
    raise StoreError(f"The index '{index}' has no field '{name}' (`{option}`). {hint}")
