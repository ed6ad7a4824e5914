"""What a reader needs to turn a typed phrase into a key, in each of an index's languages."""

from functools import lru_cache
from typing import NamedTuple

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._analysis.words import Splitter
from ucphrase_index._base.errors import ModelError
from ucphrase_index._catalog.settings import Settings
from ucphrase_index._catalog.snapshot import cached_terms
from ucphrase_index._models.phrase_model import SHIPPED, Model, shipped_for
from ucphrase_index._pipeline.languages import lacks_segmenter
from ucphrase_index._stores.base import Store
from ucphrase_index._topics.snapshot import Snapshot
from ucphrase_index._topics.table import Terms


class KeyLookup(NamedTuple):
    splitter: Splitter
    spellings: Spellings
    terms: Terms


def key_lookups(store: Store, index: str, settings: Settings | None) -> list[KeyLookup]:
    """Returns a lookup for each of the index's languages, the commonest first."""
    learnt = cached_terms(store, index, settings) or Snapshot()
    main = (
        _splitter_and_spellings(settings.model, settings.model_id)
        if settings
        else _splitter_and_spellings(SHIPPED)
    )
    found = [KeyLookup(*main, learnt.terms)]
    for code, other in learnt.others.items():
        if (location := shipped_for(code)) and not lacks_segmenter(code):
            found.append(KeyLookup(*_splitter_and_spellings(location), other.terms))
    return sorted(
        found, key=lambda lookup: -learnt.languages.get(lookup.splitter.lexicon.language, 0)
    )


@lru_cache(16)
def _splitter_and_spellings(location: str, _id: str | None = None) -> tuple[Splitter, Spellings]:
    """`_id` is only part of the cache key, as a folder's model may be replaced."""
    try:
        model = Model.load(location)
    except ModelError:  # A search must work on a machine that lacks the trained model.
        model = Model.load(SHIPPED)
    lexicon = (
        Model.load(SHIPPED).lexicon if lacks_segmenter(model.lexicon.language) else model.lexicon
    )
    return Splitter(lexicon), Spellings(lexicon)
