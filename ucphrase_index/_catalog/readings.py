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


class Reading(NamedTuple):
    splitter: Splitter
    spellings: Spellings
    terms: Terms


def readings_of(store: Store, index: str, settings: Settings | None) -> list[Reading]:
    """The commonest language comes first."""
    learnt = cached_terms(store, index, settings) or Snapshot()
    main = _tools(settings.model, settings.model_id) if settings else _tools(SHIPPED)
    found = [Reading(*main, learnt.terms)]
    for code, own in learnt.others.items():
        if (location := shipped_for(code)) and not lacks_segmenter(code):
            found.append(Reading(*_tools(location), own.terms))
    return sorted(found, key=lambda own: -learnt.languages.get(own.splitter.lexicon.language, 0))


@lru_cache(16)
def _tools(location: str, _id: str | None = None) -> tuple[Splitter, Spellings]:
    try:
        model = Model.load(location)
    except ModelError:  # Reading should not need the machine that enriched.
        model = Model.load(SHIPPED)
    lexicon = (
        Model.load(SHIPPED).lexicon if lacks_segmenter(model.lexicon.language) else model.lexicon
    )
    return Splitter(lexicon), Spellings(lexicon)
