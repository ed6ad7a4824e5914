"""The open sets with keywords that the model learns from."""

from pathlib import Path
from typing import Any

from scripts.shipped.corpora import records
from scripts.shipped.fields import is_kept_back

# A third of each of these is kept back for scoring.
KEYWORDED = {
    "de": "dhd/de-train",
    "fr": "termith/fr-train",
    "es": "openstax/es-train",
    "pl": "openstax/pl-train",
    "zh": "csl/zh-train",
}


def keyworded(data: Path, language: str) -> list[dict[str, Any]]:
    if language not in KEYWORDED:
        return []
    return [r for r in records(data / f"{KEYWORDED[language]}.jsonl.gz") if not is_kept_back(r)]
