"""Finds the curation rules that name nothing in the index, which is mostly a typing error."""

import difflib
from collections.abc import Iterator

from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.plan import Plan
from ucphrase_index._formats.curation import AREA_KEY
from ucphrase_index._stores.base import Store
from ucphrase_index._topics.snapshot import Snapshot


def idle_rules(store: Store, plan: Plan, learnt: Snapshot | None) -> Iterator[str]:
    """Yields a sentence for each area, and each hidden topic, that `learnt` does not have."""
    if not (learnt and (curation := plan.settings.recipe.curation)):
        return
    collection = Collection(store, plan.index, plan.settings, plan.indices, plan.selection, None)
    areas = learnt.area_keys | set(curation.area_merge.values())
    by_label = {label.lower(): key for key, label in collection.area_labels.items()}
    named = {*curation.hide, *curation.area_merge, *curation.area_merge.values(), *curation.labels}
    hidden = sorted(curation.hide - areas - curation.wanted - learnt.weights.keys())
    for lookup in collection.key_lookups:
        terms = lookup.learnt.terms
        numbers = terms.numbers(hidden, lookup.spellings).tolist()
        hidden = [key for key, number in zip(hidden, numbers, strict=True) if number < 0]
    for key in sorted(named - learnt.area_keys):
        is_area = bool(AREA_KEY.search(key))
        if is_area or (key in hidden and len(learnt.terms)):
            known = [by_label[key]] if key in by_label else []
            known += difflib.get_close_matches(key, areas - {key} if is_area else learnt.weights, 1)
            hint = f" Did you mean '{known[0]}'?" if known else ""
            kind = "area" if is_area else "topic"
            yield f"A curation rule names '{key}', which is no {kind}.{hint}"
