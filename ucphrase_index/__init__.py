"""Topics, phrase spans, ranked keyphrases and a vocabulary for a search index, without labels.

The names in `__all__` are the public API. Every other module is private.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ucphrase_index._base.errors import (
    InputError,
    ModelError,
    StoreError,
    UCPhraseError,
    UsageError,
)
from ucphrase_index._base.results import (
    Enrichment,
    Facet,
    Failure,
    Hit,
    IndexStatus,
    QueryKey,
    SearchResult,
    Span,
    Summary,
    TrainingReport,
    Trend,
    TypedSpan,
    TypeTrainingReport,
    VocabularyEntry,
)
from ucphrase_index._base.version import VERSION

if TYPE_CHECKING:
    from ucphrase_index._api.index import Index
    from ucphrase_index._api.tagger import Tagger
    from ucphrase_index._api.type_training import train_types

__version__ = VERSION
__all__ = [
    "Enrichment",
    "Facet",
    "Failure",
    "Hit",
    "Index",
    "IndexStatus",
    "InputError",
    "ModelError",
    "QueryKey",
    "SearchResult",
    "Span",
    "StoreError",
    "Summary",
    "Tagger",
    "TrainingReport",
    "Trend",
    "TypeTrainingReport",
    "TypedSpan",
    "UCPhraseError",
    "UsageError",
    "VocabularyEntry",
    "train_types",
]


def __getattr__(name: str) -> Any:
    """Import these on first use, so that the command line starts at once."""
    modules = {"Index": "index", "Tagger": "tagger", "train_types": "type_training"}
    if name in modules:
        return getattr(importlib.import_module(f"{__name__}._api.{modules[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
