"""An index's areas as readers see them: their labels, their sizes and their main topics."""

from collections import Counter

from ucphrase_index._analysis.segmenting import closed
from ucphrase_index._base import jsonio
from ucphrase_index._base.results import Area
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import state_key
from ucphrase_index._stores.base import Search, Selection

_MAIN_TOPICS = 8
_TOPIC_CANDIDATES = 40


def list_areas(collection: Collection) -> list[Area]:
    collection.require_enriched()
    collection.facet("areas")
    labels = collection.area_labels
    return [
        Area(key=key, label=labels.get(key, key), count=count, topics=_main_topics(collection, key))
        for key, count in area_counts(collection, collection.selection)
    ]


def area_counts(collection: Collection, selection: Selection) -> list[tuple[str, int]]:
    """Each area's key and its number of documents in `selection`, the largest first."""
    if not collection.has_areas:
        return []
    counts = collection.store.counts.frequent(selection, f"{collection.target}.areas", 1)
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def _main_topics(collection: Collection, area: str) -> list[str]:
    """The area's commonest topics, less those of other areas, unless that would leave none."""
    selection = collection.filtered(collection.selection, [("areas", area)])
    search = Search(collection.target, 0, _TOPIC_CANDIDATES, facet_field="topics")
    keys = [key for key, _ in collection.store.search(selection, search).facets]
    entries = collection.entries(keys)
    return ([key for key in keys if entries.get(key, {}).get("area") == area] or keys)[
        :_MAIN_TOPICS
    ]


def store_area_labels(collection: Collection) -> None:
    """Stores the labels, which are made of vocabulary labels, so that a search need not."""
    learnt = learnt_labels(collection)
    curation = collection.settings.recipe.curation if collection.settings else None
    uses = Counter(label.casefold() for label in learnt.values())
    labels = {k: v if v and uses[v.casefold()] == 1 else _capitalised(k) for k, v in learnt.items()}
    if curation:
        keys = curation.areas([*labels, *curation.area_merge])
        labels = {key: curation.labels.get(key) or labels.get(key, key) for key in keys}
    collection.store.state.write(state_key("areas", collection.index), jsonio.dumps(labels))


def learnt_labels(collection: Collection) -> dict[str, str]:
    """Each area's label before any rule about areas. It is empty if its topics are blocked."""
    labels = {}
    for lookup in collection.key_lookups:
        for area in lookup.learnt.areas.areas:
            stored = map(lookup.rules.curation.resolve, area.names[: area.label_size])
            keys = [closed(key) for key in stored if key]
            labels[area.key] = _capitalised(", ".join(collection.labels(keys).values()))
    return labels


def _capitalised(label: str) -> str:
    """A name such as "iPhone" keeps its small first letter."""
    return label[:1].upper() + label[1:] if label.partition(" ")[0].islower() else label
