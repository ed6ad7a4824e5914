"""What a reader needs to turn a typed phrase into a key, in each of an index's languages."""

from functools import lru_cache
from typing import NamedTuple

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._analysis.words import Splitter
from ucphrase_index._base.errors import ModelError
from ucphrase_index._catalog.settings import Settings
from ucphrase_index._catalog.snapshot import cached_terms
from ucphrase_index._models.phrase_model import SHIPPED, Model, shipped_for
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._pipeline.languages import curation_in, lacks_segmenter
from ucphrase_index._stores.base import Store
from ucphrase_index._topics.curated import CuratedTerms, curated
from ucphrase_index._topics.snapshot import Snapshot
from ucphrase_index._topics.table import Terms


class KeyLookup(NamedTuple):
    splitter: Splitter
    spellings: Spellings
    terms: Terms  # As documents store them, after curation.
    learnt: Snapshot
    rules: CuratedTerms


def key_lookups(store: Store, index: str, settings: Settings | None) -> list[KeyLookup]:
    """Returns a lookup for each of the index's languages, the commonest first."""
    learnt = cached_terms(store, index, settings) or Snapshot()
    main = (
        _splitter_and_spellings(settings.model, settings.model_id)
        if settings
        else _splitter_and_spellings(SHIPPED)
    )
    curation = settings.recipe.curation if settings else None
    found = [_lookup(*main, learnt, curation)]
    for code, other in learnt.others.items():
        if (location := shipped_for(code)) and not lacks_segmenter(code):
            rules = curation_in(curation, code)
            found.append(_lookup(*_splitter_and_spellings(location), other, rules))
    return sorted(
        found, key=lambda lookup: -learnt.languages.get(lookup.splitter.lexicon.language, 0)
    )


def _lookup(
    splitter: Splitter, spellings: Spellings, learnt: Snapshot, curation: Curation | None
) -> KeyLookup:
    rules = curated(learnt.terms, curation, spellings)
    terms = learnt.terms if rules.counted is None else rules.counted
    return KeyLookup(splitter, spellings, terms, learnt, rules)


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
