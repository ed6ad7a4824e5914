"""Learns a language's areas by clustering a sample, and revises them as the collection changes."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from ucphrase_index._analysis.segmenting import closed
from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._topics.area_names import AND_MORE, KEY_SEPARATOR, describe_areas, new_key
from ucphrase_index._topics.areas import MAX_AREAS, Areas, LearntArea
from ucphrase_index._topics.lsa import k_means, unit
from ucphrase_index._topics.scheme_sample import SchemeSample
from ucphrase_index._topics.table import Terms

_SURVIVAL_NAMES = 3
_MIN_DOCUMENTS = 3  # A smaller cluster is no area.
# A fresh cluster's novelty is how much worse the old areas fit its documents than it does, from 0
# to 1. From the first level it takes a free place. From the second it takes that of the smallest
# old area, if none is free.
_NEW_AREA_NOVELTY = 0.25
_DISPLACING_NOVELTY = 0.6


def _area_count(documents: int) -> int:
    """A first run finds 5 areas in 50 documents, 10 in 200, and 24 in 1,100."""
    return round(math.sqrt(documents / 2))


def share_out_areas(documents: Mapping[str, int], stored: Mapping[str, int]) -> dict[str, int]:
    """The most areas that each language may have, given its documents and its `stored` areas.

    A revision may add as many to the stored ones as a first run would find.
    """
    most = {code: stored[code] + _area_count(size) for code, size in documents.items()}
    most = {code: min(count, MAX_AREAS) for code, count in sorted(most.items())}
    while sum(most.values()) > MAX_AREAS:
        # The language with the fewest documents to an area gives one up, but its last only if all
        # the others are down to one.
        giving = min(
            (code for code, count in most.items() if count),
            key=lambda code: (most[code] == 1, documents[code] / most[code]),
        )
        most[giving] -= 1
    return most


def learn_areas(
    sample: SchemeSample,
    terms: Terms,
    most: int,
    is_public: Callable[[str], bool],
    old: Areas,
    taken: Collection[str] = (),
) -> Areas:
    """Returns at most `most` areas: those of `old` that still have documents, and any new ones.

    If none comes or goes, `old` is returned, so that no document changes its areas. `taken` has the
    keys of other languages' areas.
    """
    is_placed = sample.space.documents.any(1)
    vectors = sample.space.documents[is_placed]
    if len(vectors) < 2 * _MIN_DOCUMENTS or not most:
        return Areas()
    fresh = k_means(vectors, min(most, _area_count(len(vectors))))
    fresh = fresh[_sizes(vectors, fresh) >= _MIN_DOCUMENTS]
    kept, centroids = _surviving(old, sample, terms)
    if kept and not len(fresh):
        return old
    if kept:
        stays, fresh = _revised(vectors, centroids, fresh, most)
        kept, centroids = [kept[number] for number in stays], centroids[stays]
        if len(kept) == len(old.areas) and not len(fresh):
            return old
    centroids = np.vstack([centroids, fresh])
    if not len(centroids):
        return Areas()
    members = np.where(is_placed, (sample.space.documents @ centroids.T).argmax(1), -1)
    areas, is_named = list[LearntArea](), []
    descriptions = describe_areas(members, len(centroids), sample.mentions, terms)
    for number, (names, label_size) in enumerate(descriptions):
        is_named.append(bool(names))
        # A saved filter must not come to mean something else.
        if number < len(kept) and _is_still_about(kept[number], names):
            areas.append(LearntArea(kept[number].key, names, label_size))
        elif names:
            used = {*taken, *(area.key for area in (*old.areas, *areas))}
            area = LearntArea("", names, label_size)
            areas.append(area._replace(key=new_key(area, terms, is_public, used)))
    return _as_model(areas, sample.space.terms @ centroids[is_named].T, terms)


def _is_still_about(area: LearntArea, names: Sequence[str]) -> bool:
    """Whether `names` has one of the area's first names, or a narrower form of one."""
    return any(f" {old} " in f" {new} " for old in area.names[:_SURVIVAL_NAMES] for new in names)


def _sizes(vectors: Floats, centroids: Floats) -> Ints:
    return np.bincount((vectors @ centroids.T).argmax(1), minlength=len(centroids))


def _surviving(old: Areas, sample: SchemeSample, terms: Terms) -> tuple[list[LearntArea], Floats]:
    """The old areas that still have documents, and their centroids in the sample's space.

    Every document falls into some area, however foreign it is. So only the documents that also
    dwell on one of the area's first names count.
    """
    scores, mentions = old.scores(sample.mentions, terms, sample.size), sample.mentions
    areas, centroids = [], []
    for number, area in enumerate(old.areas):
        is_name = np.isin(terms.key_array, area.names[:_SURVIVAL_NAMES])
        is_name = is_name[mentions.term] & mentions.is_prominent
        documents = np.unique(mentions.document[is_name])
        documents = documents[scores[documents].argmax(1) == number]
        if len(documents) >= _MIN_DOCUMENTS - 1:
            areas.append(area)
            centroids.append(sample.space.documents[documents].sum(0))
    return areas, unit(np.reshape(centroids, (len(areas), sample.space.documents.shape[1])))


def _revised(vectors: Floats, old: Floats, fresh: Floats, most: int) -> tuple[Ints, Floats]:
    """Returns the numbers of the `old` centroids that stay, and the `fresh` ones that join them."""
    members, old_fit = (vectors @ fresh.T).argmax(1), (vectors @ old.T).max(1)
    sizes, fit = (np.bincount(members, w, len(fresh)) for w in (None, (vectors @ fresh.T).max(1)))
    novelty = 1 - np.bincount(members, old_fit, len(fresh)) / fit
    order = np.argsort(-(novelty * sizes).round(6), kind="stable")
    order = order[novelty[order] >= _NEW_AREA_NOVELTY]
    is_free = np.arange(len(order)) < most - len(old)
    joining = order[is_free | (novelty[order] >= _DISPLACING_NOVELTY)]
    counts = _sizes(vectors, np.vstack([old, fresh[joining]]))
    # Where there are too many, the smallest go. A newcomer must be twice as large to win.
    counts[: len(old)] *= 2
    counts[len(old) :][is_free[: len(joining)]] = 2 * len(vectors)
    staying = np.sort(np.argsort(-counts, kind="stable")[:most])
    return staying[staying < len(old)], fresh[joining[staying[staying >= len(old)] - len(old)]]


def _as_model(areas: Sequence[LearntArea], loadings: Floats, terms: Terms) -> Areas:
    """`loadings` has a row for each term. They are stored as small whole numbers."""
    scaled = np.round(loadings * 2000 / np.abs(loadings).max(initial=1e-9)).astype(np.int16)
    rows = np.flatnonzero(scaled.any(1))
    rows = rows[np.argsort(terms.key_hashes[rows])]
    return Areas(areas, terms.key_hashes[rows], scaled[rows])


def pruned_areas(old: Areas, terms: Terms) -> Areas:
    """Returns `old` without what is no longer among `terms`. An area goes with its key's words."""
    known, areas, numbers = {AND_MORE, *map(closed, terms.keys)}, list[LearntArea](), []
    for number, area in enumerate(old.areas):
        names, parts = [n for n in area.names if closed(n) in known], area.key.split(KEY_SEPARATOR)
        if names and (len(parts) == 1 or known.issuperset(parts)):
            areas.append(area._replace(names=names))
            numbers.append(number)
    rows = np.isin(old.hashes, terms.key_hashes)
    return Areas(areas, old.hashes[rows], old.loadings[rows][:, numbers])
