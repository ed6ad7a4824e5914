"""Expands what a BibTeX entry takes from the rest of its file: `@string` macros and `crossref`."""

import re
from collections.abc import Iterator, Mapping

from ucphrase_index._base.errors import InputError

# A file's values may expand to this multiple of its length, or to this many characters if that is
# more. Macros that are made of other macros could otherwise double in length on every line.
_MAX_EXPANSION, _MIN_LIMIT = 50, 10_000_000
# A paper may refer to a volume, and that to a series. No more such steps than this are followed.
_MAX_PARENTS = 4
# These fields describe only the volume as a whole, so its parts do not inherit them.
_NOT_INHERITED = ("abstract", "keywords", "subtitle", "doi", "url", "file", "ids", "crossref")
_DATE_FIELDS = ("date", "year", "month")
_TOKEN = re.compile(r'\\.|[{}"#]', re.DOTALL)


class Expander:
    """Holds one file's macros, and counts the characters that its values have expanded to."""

    def __init__(self, file_length: int) -> None:
        self._macros: dict[str, str] = {}
        self._limit, self._length = max(_MIN_LIMIT, _MAX_EXPANSION * file_length), 0

    def define(self, name: str, value: str) -> None:
        self._macros[name.strip().lower()] = self.expand(value)

    def expand(self, value: str) -> str:
        """Return the LaTeX of a value such as `series # " 4"`.

        A macro that the file does not define, such as the month `mar`, stands for its own name.
        """
        parts = [
            part[1:-1]
            if len(part) > 1 and part[0] + part[-1] in ("{}", '""')
            else self._macros.get(part.lower(), part)
            for part in map(str.strip, _parts(value))
        ]
        self._count(sum(map(len, parts)))
        return "".join(parts)

    def inherit(
        self, fields: Mapping[str, str], entries: Mapping[str, Mapping[str, str]]
    ) -> dict[str, str]:
        """Add to `fields` those that it lacks from its `crossref` among `entries`, by lower key."""
        found, parent = dict(fields), fields
        for _ in range(_MAX_PARENTS):
            if not (key := parent.get("crossref", "").strip().lower()) or key not in entries:
                break
            parent = entries[key]
            has_date = "date" in found or "year" in found
            barred = _NOT_INHERITED + _DATE_FIELDS * has_date
            offered = {"booktitle": parent.get("title", "")} | dict(parent)
            self._count(sum(len(name) + len(value) for name, value in offered.items()))
            found |= {k: v for k, v in offered.items() if v and k not in found and k not in barred}
        return found

    def _count(self, characters: int) -> None:
        self._length += characters
        if self._length > self._limit:
            raise InputError(
                f"the file's @string macros and crossrefs expand to over {self._limit:,} "
                "characters. Shorten them, or export the entries with their values written out."
            )


def _parts(value: str) -> Iterator[str]:
    """Split a value at each # that is outside braces and quotes."""
    start, depth, is_quoted = 0, 0, False
    for token in _TOKEN.finditer(value):
        depth += (token[0] == "{") - (token[0] == "}")
        is_quoted ^= token[0] == '"' and not depth
        if token[0] == "#" and not depth and not is_quoted:
            yield value[start : token.start()]
            start = token.end()
    yield value[start:]
