"""Loads the word lists that every model of a language shares. `models/usage` describes them."""

import gzip
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from ucphrase_index._base import jsonio


class EnglishLists(NamedTuple):
    units: frozenset[str]  # In the singular and in lower case: "mm", "gallon".
    number_suffixes: frozenset[str]  # Letters that are often joined to a number, as in "10pcs".
    numbered: frozenset[str]  # Words whose number counts them and names no model: "table 2".
    eponyms: frozenset[str]  # Keys such as "occam's razor".
    eponym_heads: frozenset[str]  # Nouns that are often named after a person: "law", "disease".
    plural_names: frozenset[str]  # Names that only look plural: "bayes".
    # For each plural, the log odds that a capitalised phrase which it ends is a name.
    name_odds: Mapping[str, float]


def read_table(name: str) -> Any:
    """The content of `models/usage/NAME.json.gz`. It is empty if a language has no such table."""
    file = files("ucphrase_index.models") / "usage" / f"{name}.json.gz"
    return jsonio.loads(gzip.decompress(file.read_bytes())) if file.is_file() else {}


@cache
def english_lists() -> EnglishLists:
    stored = read_table("en-lists")
    odds = stored.pop("name_odds")
    return EnglishLists(
        name_odds=odds, **{name: frozenset(entries) for name, entries in stored.items()}
    )
