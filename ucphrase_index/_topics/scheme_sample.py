"""The bounded sample that the areas and the tree are learnt from."""

import heapq
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import xxhash

from ucphrase_index._base.parallel import batches
from ucphrase_index._phrases import tokens
from ucphrase_index._topics.lsa import LatentSpace
from ucphrase_index._topics.matching import find_matches
from ucphrase_index._topics.sample import Sample
from ucphrase_index._topics.table import Terms
from ucphrase_index._topics.uses import TopicMentions, topic_mentions, uses_of

MAX_DOCUMENTS = 5000
_MAX_BYTES = 1500 * tokens.ROW.itemsize  # Only the start of a long document is read.
_DOCUMENTS_AT_ONCE = 200


class SchemeSample:
    """The mentions of `terms` in some documents, which are chosen and ordered by their hashes."""

    def __init__(self, samples: Iterable[Sample], terms: Terms) -> None:
        documents = (rows[:_MAX_BYTES] for sample in samples for rows in sample.documents if rows)
        drawn = heapq.nsmallest(MAX_DOCUMENTS, documents, key=xxhash.xxh3_64_intdigest)
        self.size, self._terms, parts = len(drawn), len(terms), []
        for number, batch in enumerate([*batches(drawn, _DOCUMENTS_AT_ONCE)] or [[]]):
            rows, owner = tokens.joined(batch)
            uses = uses_of(find_matches(terms.forms, rows), rows, owner)
            found = topic_mentions(uses, terms.columns["credits"])
            parts.append(found._replace(document=found.document + number * _DOCUMENTS_AT_ONCE))
        mentions = TopicMentions._make(map(np.concatenate, zip(*parts, strict=True)))
        self.mentions = mentions.select(terms.columns["is_counted"][mentions.term])

    @cached_property
    def space(self) -> LatentSpace:
        return LatentSpace.of(self.mentions, self.size, self._terms)
