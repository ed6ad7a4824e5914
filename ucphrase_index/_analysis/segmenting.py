"""Cuts Chinese and Japanese into words, and removes the spaces from their keys for storage."""

import re
import threading
from collections.abc import Callable
from functools import cache

LANGUAGES = ("zh", "ja")
# Kana and ideographs, with the marks that stand among them.
LETTERS = "\u3005-\u3007\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff"
LETTERS += "\uff66-\uff9f\U00020000-\U000323af"
RUN = f"[{LETTERS}]{{1,2000}}"  # A run of such letters, short enough for the Japanese segmenter.
IS_RUN = re.compile(RUN).fullmatch
_RUNS = re.compile(RUN)
_SPACE = re.compile(f"(?<=[{LETTERS}]) | (?=[{LETTERS}])")


def segments(run: str, language: str) -> list[str]:
    """The words of a run of letters. Joined together, they always give the run back."""
    words = [word for word in _segmenter(language)(run) if word]
    return words if "".join(words) == run else [run]


def spaced(text: str, language: str) -> str:
    """The text with spaces between its words, if its language is written without them."""
    if language not in LANGUAGES:
        return text
    return _RUNS.sub(lambda run: f" {' '.join(segments(run[0], language))} ", text)


def spaced_letters(text: str) -> str:
    """Put a space after every four Chinese or Japanese letters, for a rough count of words."""
    return text if text.isascii() else re.sub(f"[{LETTERS}]{{4}}", r"\g<0> ", text)


def closed(key: str) -> str:
    """A key as it is stored: without the spaces between Chinese or Japanese words."""
    return key if key.isascii() else _SPACE.sub("", key)


@cache
def _segmenter(language: str) -> Callable[[str], list[str]]:
    if language == "zh":
        import rjieba

        return rjieba.cut
    import sudachipy

    tokenizer, lock = sudachipy.Dictionary(dict="small").tokenizer(fields=set()), threading.Lock()

    def cut(run: str) -> list[str]:
        with lock:
            return [word.surface() for word in tokenizer.tokenize(run)]

    return cut
