"""Remembers two documents that have each key of a snapshot. These are the key's "witnesses".

While the text of either is in the index, the key need not be erased. So when a few documents go,
only the keys that have lost both witnesses are looked for again.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._base.arrays import Bools, Ints, places_in
from ucphrase_index._base.parallel import map_on_threads
from ucphrase_index._phrases import tokens
from ucphrase_index._phrases.statistics import Statistics, hashes_of
from ucphrase_index._topics.area_learning import pruned_areas
from ucphrase_index._topics.counting import BatchCounts
from ucphrase_index._topics.matching import Lookup, find_matches, with_forms
from ucphrase_index._topics.pruning import terms_in_use
from ucphrase_index._topics.snapshot import Snapshot
from ucphrase_index._topics.table import Terms

FORMAT = 1
_NO_TEXT = np.iinfo(np.uint64).max


class Witnesses(NamedTuple):
    # Sorted hashes: of keys, of the terms' spellings, and of acronyms with their long forms.
    items: Ints
    texts: Ints  # Two rows, each with the hash of a text that has each item.

    @classmethod
    def joined(cls, parts: Sequence["Witnesses"]) -> "Witnesses":
        """An item that several parts have keeps its witnesses from the first of them."""
        items, firsts = np.unique(np.concatenate([p.items for p in parts]), return_index=True)
        return cls(items, np.concatenate([part.texts for part in parts], 1)[:, firsts])

    def to_bytes(self) -> bytes:
        return b"%d\n%b" % (FORMAT, np.vstack(self).astype("<u8").tobytes())

    @classmethod
    def from_bytes(cls, data: bytes) -> "Witnesses | None":
        """Returns None for another format, since the documents can always be counted instead."""
        version, _, body = data.partition(b"\n")
        if int(version) != FORMAT:
            return None
        rows = np.frombuffer(body, "<u8").reshape(3, -1)
        return cls(rows[0], rows[1:])

    def select(self, is_kept: Bools) -> "Witnesses":
        return Witnesses(self.items[is_kept], self.texts[:, is_kept])

    def has(self, items: Ints) -> Bools:
        if not len(self.items):
            return np.zeros(len(items), bool)
        return np.asarray(self.items[places_in(self.items, items)] == items)


def find_witnesses(
    part: Snapshot, batches: Iterable[BatchCounts], spellings: Spellings
) -> Witnesses:
    """Finds witnesses in `batches` for one language's part of a snapshot."""
    assert part.statistics
    keys = _keys(part.terms)
    spelt = _spelling_items(keys, spellings)
    forms = [(form, n) for n, key in enumerate(keys) for form in spellings.forms(key)]
    lookup = with_forms(Lookup.of({}), [form for form, _ in forms], [n for _, n in forms])
    defined = _definition_items(_definitions(part.terms, spellings))
    wanted = np.unique(np.concatenate([part.statistics.hashes, hashes_of(keys), spelt, defined]))
    # Each item takes the texts whose hashes are lowest and highest after an XOR with the item. So
    # the choice does not depend on the documents' order, and no text is a witness for every item.
    lowest, highest = np.full(len(wanted), _NO_TEXT, np.uint64), np.zeros(len(wanted), np.uint64)
    for items, texts in map_on_threads(
        partial(_items_in, lookup, spelt, spellings), batches if len(wanted) else ()
    ):
        places = places_in(wanted, items)
        is_wanted = wanted[places] == items
        places, mixed = places[is_wanted], (texts ^ items)[is_wanted]
        np.minimum.at(lowest, places, mixed)
        np.maximum.at(highest, places, mixed)
    return Witnesses(wanted, np.array([lowest, highest]) ^ wanted).select(lowest <= highest)


def unwitnessed_keys(terms: Terms, witnesses: Witnesses, spellings: Spellings) -> list[str]:
    """The keys that have no witness, and the long forms whose acronym's definition has none."""
    used, defined = _in_use(terms, witnesses, spellings)
    shorts = {short for short, _ in defined}
    longs = [
        key
        for main, acronym in terms.acronyms.items()
        if spellings.signature(acronym) not in shorts
        for key in (main, *terms.variants.get(main, ()))
        if key != acronym
    ]
    return [key for key in _keys(terms) if key not in used] + longs


def witnessed(part: Snapshot, witnesses: Witnesses, spellings: Spellings) -> Snapshot:
    """Returns one language's part of a snapshot, without whatever has no witness."""
    old = part.statistics
    assert old
    is_kept = witnesses.has(old.hashes)
    statistics = Statistics(old.documents, old.hashes[is_kept], old.counts[is_kept])
    terms = terms_in_use(part.terms, *_in_use(part.terms, witnesses, spellings), spellings)
    return replace(part, statistics=statistics, terms=terms, areas=pruned_areas(part.areas, terms))


def _in_use(
    terms: Terms, witnesses: Witnesses, spellings: Spellings
) -> tuple[set[str], set[tuple[str, str]]]:
    """The keys and the definitions that have a witness."""
    keys, definitions = _keys(terms), list(_definitions(terms, spellings))
    is_used = witnesses.has(hashes_of(keys)) | witnesses.has(_spelling_items(keys, spellings))
    is_defined = witnesses.has(_definition_items(definitions))
    return set(compress(keys, is_used)), set(compress(definitions, is_defined))


def _items_in(
    lookup: Lookup, spelt: Ints, spellings: Spellings, batch: BatchCounts
) -> tuple[Ints, Ints]:
    """Each item in a batch, with the text that has it. `spelt` has the items of `lookup`."""
    if not (sample := batch.sample):
        return batch.hashes, batch.texts
    rows, owner = tokens.joined(sample.documents)
    matches = find_matches(lookup, rows)
    defined = _definition_items(
        (spellings.acronym_signature(acronym), spellings.signature(long_form))
        for long_form, acronym in sample.acronyms
    )
    return (
        np.concatenate([batch.hashes, spelt[matches.term], defined]),
        np.concatenate([batch.texts, sample.texts[owner[matches.first]], sample.acronym_texts]),
    )


def _keys(terms: Terms) -> list[str]:
    return [*terms.keys, *(key for variants in terms.variants.values() for key in variants)]


def _definitions(terms: Terms, spellings: Spellings) -> Iterator[tuple[str, str]]:
    """The signatures of each acronym and of each key of its term."""
    for main, acronym in terms.acronyms.items():
        for long_form in spellings.signatures([main, *terms.variants.get(main, ())]):
            yield spellings.signature(acronym), long_form


def _spelling_items(keys: Sequence[str], spellings: Spellings) -> Ints:
    """Keys that differ only in a plural or a British ending have the same item."""
    return hashes_of(["\t".join(("", *spellings.tokens(key))) for key in keys])


def _definition_items(definitions: Iterable[tuple[str, str]]) -> Ints:
    return hashes_of(list(map("\n".join, definitions)))
