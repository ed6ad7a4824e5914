"""The vocabulary, to browse by importance, by number of documents, or from A to Z."""

import math
from typing import Any, Literal

from pydantic import BaseModel

from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.date_precision import DatePrecision
from ucphrase_index._search.names import NameIndex, distinct_spellings

_PAGE_SIZE = 50
_OTHER_INITIAL = "#"


class VocabularyParameters(BaseModel):
    q: str = ""
    letter: str = ""
    sort: Literal["rank", "documents", "name"] = "rank"
    p: int = 1  # The page number.


def vocabulary_page(
    collection: Collection, names: NameIndex, params: VocabularyParameters
) -> dict[str, Any]:
    if not names.total:
        collection.require_enriched()
    listed = names.orders[params.sort]
    if params.q.strip():
        found = {
            name for words in _spellings(collection, params.q) for name in names.containing(words)
        }
        listed = [name for name in listed if name in found]
    if params.letter:
        listed = [name for name in listed if _initial(name.plain) == params.letter.upper()]
    pages = max(1, math.ceil(len(listed) / _PAGE_SIZE))
    page = min(max(1, params.p), pages)
    keys = [name.key for name in listed[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]]
    entries, lexicon = collection.entries(keys), collection.splitter.lexicon
    counts = {
        field: collection.store.counts.of(
            collection.selection, f"{collection.target}.{field}", keys
        )
        for field in (("phrases", "topics") if collection.has_topics else ("phrases",))
    }
    return {
        "params": params,
        "letters": sorted({_initial(start) for start in {name.plain[:1] for name in names.all}}),
        "total": len(listed),
        "left_out": names.total - len(names.all),
        "page": page,
        "pages": pages,
        "counts": counts,
        "written_date": DatePrecision(collection).written,
        "is_term": collection.counts_every_use,
        "entries": [
            entries[key] | {"spellings": distinct_spellings(entries[key], lexicon, 4)[1:]}
            for key in keys
            if key in entries
        ],
    }


def _spellings(collection: Collection, typed: str) -> list[str]:
    """What was typed, as the start of a word, and its key in each language: "tax" for "taxes"."""
    keys = (lookup.splitter.key(typed) for lookup in collection.key_lookups)
    return [typed, *(f"{key} " for key in keys if key)]


def _initial(name: str) -> str:
    """The letter to list a name under. Digits, and scripts that have no alphabet, share a sign."""
    letter = name[:1].upper()[:1]
    return letter if letter != letter.lower() else _OTHER_INITIAL
