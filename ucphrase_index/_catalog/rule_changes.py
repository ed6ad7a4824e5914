"""Works out which documents a change of the curation rules can touch."""

from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.key_lookup import key_lookups
from ucphrase_index._catalog.settings import Settings
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._stores.base import Store


def pending_after(store: Store, index: str, old: Settings, new: Settings) -> set[str]:
    """The keys to mark as pending when an index goes from the `old` rules to the `new` ones.

    A document that has a blocked or hidden key shows that it is stale, so such a rule needs none.
    For any other, every document must be tagged again to see whether it changes.
    """
    if old.rules == new.rules or old.recipe.hash != new.recipe.hash:
        return set()
    before, after = (settings.recipe.curation or Curation() for settings in (old, new))
    removed = (after.block - before.block) | (after.hide - before.hide)
    merged = {key for pair in before.merge.items() ^ after.merge.items() for key in pair}
    found_anew = (before.keep ^ after.keep) | merged | (before.block - after.block)
    is_loosened = not (
        before.hide <= after.hide
        and before.patterns == after.patterns
        and before.area_merge.items() <= after.area_merge.items()
    )
    if found_anew or is_loosened or not _are_stored_keys(store, index, old, sorted(removed)):
        return {snapshot.EVERY_TERM, *found_anew}
    return set()


def _are_stored_keys(store: Store, index: str, settings: Settings, keys: list[str]) -> bool:
    """Whether documents store each of `keys` as it is, and not under another variant's key."""
    if not keys:
        return True
    main, *other_languages = key_lookups(store, index, settings)
    spellings, terms = main.spellings, main.terms
    if other_languages or spellings.lexicon.is_unspaced:
        return False
    pairs = zip(keys, terms.numbers(keys, spellings).tolist(), strict=True)
    return all(n < 0 or terms.keys[n] == key for key, n in pairs)
