"""The languages that have a shipped model, and how `language` names them."""

import re
from collections.abc import Mapping

from ucphrase_index._base.errors import UsageError

AUTO = "auto"
NAMES = {
    "en": "English",
    "de": "German",
    "fr": "French",
    "es": "Spanish",
    "pt": "Portuguese",
    "it": "Italian",
    "nl": "Dutch",
    "pl": "Polish",
    "ru": "Russian",
    "zh": "Chinese",
    "ja": "Japanese",
}


def codes_of(option: str | None) -> tuple[str, ...]:
    """Returns the codes in a `language` option such as "de,fr", in order. "auto" gives ()."""
    codes = tuple(dict.fromkeys(re.findall(r"[^\s,]+", (option or "").lower())))
    if codes == (AUTO,):
        return ()
    if not all(re.fullmatch("[a-z]{2,3}", code) for code in codes):
        raise UsageError(
            f"`language` must be auto, a code such as de, or several as in de,fr; not '{option}'."
        )
    return codes


def name_of(code: str) -> str:
    return NAMES.get(code, code)


def counted(languages: Mapping[str, int]) -> str:
    """Formats counts by language, largest first, as in "en 1,200, de 30"."""
    ranked = sorted(languages.items(), key=lambda item: (-item[1], item[0]))
    return ", ".join(f"{code} {count:,}" for code, count in ranked)
