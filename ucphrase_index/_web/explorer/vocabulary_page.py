"""The vocabulary, to browse by importance, by number of documents, or from A to Z."""

import math
from typing import Any, Literal

from pydantic import BaseModel

from ucphrase_index._catalog.collection import Collection
from ucphrase_index._web.explorer.names import Names, distinct_spellings

_PAGE = 50


class Browsing(BaseModel):
    q: str = ""
    letter: str = ""
    sort: Literal["rank", "documents", "name"] = "rank"
    p: int = 1


def vocabulary_page(collection: Collection, names: Names, asked: Browsing) -> dict[str, Any]:
    if not names.total:
        collection.require_enriched()
    listed = names.orders[asked.sort]
    if asked.q.strip():
        found = set(names.containing(asked.q))
        listed = [name for name in listed if name in found]
    if asked.letter:
        listed = [name for name in listed if name.plain.startswith(asked.letter.lower())]
    pages = max(1, math.ceil(len(listed) / _PAGE))
    page = min(max(1, asked.p), pages)
    keys = [name.key for name in listed[(page - 1) * _PAGE : page * _PAGE]]
    entries, lexicon = collection.entries(keys), collection.splitter.lexicon
    counts = {
        field: collection.store.counts.of(
            collection.selection, f"{collection.target}.{field}", keys
        )
        for field in ("phrases", *["topics"] * collection.has_topics)
    }
    return {
        "browsing": asked,
        "total": len(listed),
        "left_out": names.total - len(names.all),
        "page": page,
        "pages": pages,
        "counts": counts,
        "entries": [
            entries[key] | {"spellings": distinct_spellings(entries[key], lexicon, 4)[1:]}
            for key in keys
            if key in entries
        ],
    }
