"""Phrase spans, ranked keyphrases and a vocabulary for a search index, without labels.

The names in `__all__` are the public API. Every other module is private.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ucphrase_index._errors import InputError, ModelError, StoreError, UCPhraseError, UsageError
from ucphrase_index._results import (
    Enrichment,
    Facet,
    Failure,
    Hit,
    IndexStatus,
    SearchResult,
    Span,
    Summary,
    TrainingReport,
    Trend,
    TypedSpan,
    TypeTrainingReport,
    VocabularyEntry,
)

if TYPE_CHECKING:
    from ucphrase_index._index import Index
    from ucphrase_index._tagger import Tagger
    from ucphrase_index._train_types import train_types

__version__ = "0.1.0"
__all__ = [
    "Enrichment",
    "Facet",
    "Failure",
    "Hit",
    "Index",
    "IndexStatus",
    "InputError",
    "ModelError",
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
    if name in ("Index", "Tagger", "train_types"):
        return getattr(importlib.import_module(f"{__name__}._{name.lower()}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
