"""Topics, phrase spans, ranked keyphrases and a vocabulary for a search index, without labels.

The names in `__all__` and in `ucphrase_index.frontend` are the public API. Every other module is
private. Editors and type checkers read `__init__.pyi`, which `scripts/api_stub.py` writes.
"""

import importlib
from typing import Any

from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import (
    InputError,
    ModelError,
    StoreError,
    UCPhraseError,
    UsageError,
)
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import (
    Area,
    Completion,
    Enrichment,
    Explanation,
    Facet,
    Failure,
    Hit,
    IndexStatus,
    OpenResult,
    QueryKey,
    SearchResult,
    Span,
    Summary,
    TopicCluster,
    TrainingReport,
    Trend,
    TrendReport,
    TypedSpan,
    TypeTrainingReport,
    VocabularyEntry,
)
from ucphrase_index._base.version import VERSION

__version__ = VERSION
__all__ = [
    "Area", "Completion", "Control", "Enrichment", "Explanation", "Facet", "Failure", "Hit",
    "Index", "IndexStatus", "InputError", "ModelError", "OpenResult", "Progress", "QueryKey",
    "SearchResult", "Span", "StoreError", "Summary", "Tagger", "TopicCluster", "TrainingReport",
    "Trend", "TrendReport", "TypeTrainingReport", "TypedSpan", "UCPhraseError", "UsageError",
    "VocabularyEntry", "build_plugin", "evaluate", "open_files", "serve", "tag_files",
    "train_types",
]  # fmt: skip

# The module of `_api` that defines each name. It is imported on first use, to keep --help quick.
_LAZY_NAMES = {
    "Index": "index",
    "Tagger": "tagger",
    "tag_files": "tagging",
    "train_types": "type_training",
    **dict.fromkeys(("build_plugin", "evaluate", "open_files", "serve"), "functions"),
}


def __getattr__(name: str) -> Any:
    if name in _LAZY_NAMES:
        return getattr(importlib.import_module(f"{__name__}._api.{_LAZY_NAMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *_LAZY_NAMES]
