"""Cuts Chinese and Japanese into words, and closes the spaces of their keys again."""

import re
import threading
from collections.abc import Callable
from functools import cache

LANGUAGES = ("zh", "ja")
# Kana and ideographs, with the marks that stand among them.
LETTERS = "\u3005-\u3007\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff"
LETTERS += "\uff66-\uff9f\U00020000-\U000323af"
RUN = f"[{LETTERS}]{{1,2000}}"  # The Japanese segmenter takes only so much at once.
IS_RUN = re.compile(RUN).fullmatch
_RUNS = re.compile(RUN)
_SPACE = re.compile(f"(?<=[{LETTERS}]) | (?=[{LETTERS}])")


def segments(run: str, language: str) -> list[str]:
    """The words of a run of letters, which put end to end are that run."""
    words = [word for word in _segmenter(language)(run) if word]
    return words if "".join(words) == run else [run]


def spaced(text: str, language: str) -> str:
    if language not in LANGUAGES:
        return text
    return _RUNS.sub(lambda run: f" {' '.join(segments(run[0], language))} ", text)


def spaced_letters(text: str) -> str:
    """With a space after each four such letters, which is enough to tell a sentence from a word."""
    return text if text.isascii() else re.sub(f"[{LETTERS}]{{4}}", r"\g<0> ", text)


def closed(key: str) -> str:
    """A key as it is stored. Until then its words have spaces between them, in any language."""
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
