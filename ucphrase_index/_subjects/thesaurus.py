"""A thesaurus as arrays, which are quick to load and to send to a worker at any size."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
import xxhash
from numpy.typing import NDArray

from ucphrase_index._analysis.common_words import common_words
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._base import jsonio
from ucphrase_index._base.arrays import Ints
from ucphrase_index._base.errors import StoreError
from ucphrase_index._phrases.statistics import hashes_of
from ucphrase_index._subjects.stems import Stems, in_order

FORMAT = 3
MAX_WORDS = 6
# The bit flags of a form.
OTHER_NAME = 1  # The form comes from an alternative or hidden label.
ACRONYM = 2
ANY_ORDER = 4  # The label is inverted or subdivided, as "Art, Modern" is.
QUALIFIED = 8  # The label has a qualifier in brackets, as "Mercury (Planet)" has.
PROPER = 16  # The label has a capital, in a thesaurus that writes common nouns without one.
ACCENTED = 32
# A form is one way of spelling a heading.
FORM = np.dtype(
    [
        ("bag", "<u8"),  # The sum of the stems' hashes, which is the same in any word order.
        ("stems", "<u8"),  # The hash of the stems in order.
        ("words", "<u8"),  # The hash of the words in order.
        ("qualifier", "<u8", 2),  # The stem hashes of the qualifier's first and last word.
        ("heading", "<i4"),
        ("flags", "u1"),
    ]
)
_QUALIFIER = re.compile(r"\s\(([^()]*)\)")
# The years after a name or an event, as in "Darwin, Charles, 1809-1882". Texts leave them out.
_YEARS = re.compile(r", \d{3,4}\??(?:-(?:\d{2,4}\??)?)?(?=\.?$|--)")
_SUBDIVISION = re.compile(r"\s*(?:--|\u2014|\s[\u2013>/]\s)\s*")


class Heading(NamedTuple):
    label: str
    id: str = ""
    others: Sequence[str] = ()  # The heading's alternative and hidden labels.
    broader: Sequence[str] = ()  # The ids or labels of its broader headings.
    translations: Sequence[tuple[str, str]] = ()  # Other languages' codes and labels.


@dataclass(frozen=True, eq=False)
class Thesaurus:
    id: str  # A hash of all the headings.
    forms: NDArray[Any]  # Each way of spelling a heading, sorted by `bag`.
    names: Ints  # A hash of each heading's label, by which a trained model identifies it.
    # Each heading's label, id, other labels and translations, concatenated.
    text: NDArray[np.uint8]
    bounds: Ints  # The offsets of those strings in `text`.
    # A row for each pair of a narrower and a broader heading. Formats 1 and 2 have none.
    links: Ints = field(default_factory=lambda: np.zeros((0, 2), np.int32))

    def __len__(self) -> int:
        return len(self.names)

    @classmethod
    def of(cls, headings: Sequence[Heading], lexicon: Lexicon) -> "Thesaurus":
        parts = [
            part.encode(errors="replace")
            for label, id_, others, _, translations in headings
            for part in (label, id_, "\n".join(others), "\n".join(map("\t".join, translations)))
        ]
        return cls(
            xxhash.xxh3_64_hexdigest(jsonio.dumps(list(map(tuple, headings)))),
            _sorted_forms([(heading.label, *heading.others) for heading in headings], lexicon),
            name_hashes([heading.label for heading in headings]),
            np.frombuffer(b"".join(parts), np.uint8),
            np.cumsum([0, *map(len, parts)]),
            _links(headings),
        )

    def in_language(self, lexicon: Lexicon) -> "Thesaurus":
        """A copy that matches another language's text, by each heading's labels in that language.

        A heading that has none is matched by its usual labels. It is always shown by those. If
        others have labels in the language, one of its common words is no such match: the French
        "coin" is a corner.
        """
        common = common_words(lexicon.language) if self.has_labels_in(lexicon.language) else ()
        labels = [
            [label for code, label in heading.translations if code == lexicon.language]
            or [label * (label.lower() not in common) for label in (heading.label, *heading.others)]
            for heading in map(self.heading, range(len(self)))
        ]
        return replace(self, forms=_sorted_forms(labels, lexicon))

    def has_labels_in(self, language: str) -> bool:
        return f"{language}\t".encode() in self.text.tobytes()

    def heading(self, number: int) -> Heading:
        """The heading's labels and id. Its broader headings are in `links`."""
        parts = (len(self.bounds) - 1) // len(self)  # Format 1 has two, and format 2 three.
        edges = pairwise(self.bounds[parts * number : parts * (number + 1) + 1].tolist())
        texts = [self.text[start:end].tobytes().decode() for start, end in edges]
        label, id_, others, translations = [*texts, "", ""][:4]
        pairs = (line.partition("\t")[::2] for line in translations.split("\n") if line)
        return Heading(label, id_, tuple(filter(None, others.split("\n"))), (), tuple(pairs))

    @cached_property
    def bags(self) -> Ints:
        return np.ascontiguousarray(self.forms["bag"])

    def spelling(self, phrases: Sequence[Sequence[tuple[int, int]]]) -> list[list[Any]]:
        """Returns the forms that spell each phrase exactly. Phrases come from `Stems.of_text`."""
        bags = np.array([sum(stem for _, stem in phrase) % 2**64 for phrase in phrases], np.uint64)
        lows, highs = (np.searchsorted(self.bags, bags, side) for side in ("left", "right"))
        found: list[list[Any]] = [[] for _ in phrases]
        for n in np.flatnonzero(highs > lows).tolist():
            words = in_order([word for word, _ in phrases[n]])
            found[n] = [form for form in self.forms[lows[n] : highs[n]] if form["words"] == words]
        return found

    @cached_property
    def _by_name(self) -> Ints:
        return np.argsort(self.names, kind="stable")

    def numbers(self, names: Ints) -> Ints:
        """Returns the number of the heading that has each label hash, or -1 if none has."""
        places = np.searchsorted(self.names, names, sorter=self._by_name).clip(max=len(self) - 1)
        found = self._by_name[places]
        return np.where(self.names[found] == names, found, -1)

    def to_bytes(self) -> bytes:
        """Returns a line with the format and the id, followed by the compressed arrays."""
        arrays = {"forms": self.forms.view(np.uint8), "names": self.names, "text": self.text}
        body = safetensors.numpy.save(arrays | {"bounds": self.bounds, "links": self.links})
        return f"{FORMAT} {self.id}\n".encode() + zlib.compress(body, 1)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Thesaurus":
        head, _, body = data.partition(b"\n")
        version, id_ = head.decode().split()
        if int(version) > FORMAT:
            raise StoreError("This thesaurus is from a newer release. Upgrade ucphrase-index.")
        arrays = safetensors.numpy.load(zlib.decompress(body))
        return cls(id_, arrays.pop("forms").view(FORM), **arrays)


def is_acronym(word: str) -> bool:
    """Returns whether the word is short with a capital after its first letter: AIDS, PhDs, dE."""
    return bool(re.fullmatch(r"(?=.+[A-Z])(?:[A-Z]{2,6}|[A-Za-z]{2,3})s?", word))


def name_hashes(labels: Sequence[str]) -> Ints:
    """Hashes each label, ignoring what cataloguers vary: case, spacing and a final full stop."""
    plain = (
        " ".join(_SUBDIVISION.sub("--", label).casefold().split()).rstrip(".") for label in labels
    )
    return hashes_of(list(plain))


def _links(headings: Sequence[Heading]) -> Ints:
    """The pairs of a narrower and a broader heading. A link to no listed heading is left out."""
    numbers = {heading.label: n for n, heading in enumerate(headings)}
    numbers |= {heading.id: n for n, heading in enumerate(headings) if heading.id}
    pairs = {
        (narrower, numbers[name])
        for narrower, heading in enumerate(headings)
        for name in heading.broader
        if numbers.get(name, narrower) != narrower
    }
    return np.array(sorted(pairs), np.int32).reshape(-1, 2)


def _sorted_forms(labels: Sequence[Sequence[str]], lexicon: Lexicon) -> NDArray[Any]:
    """The forms of each heading's `labels`, of which the first is the preferred one."""
    stems = Stems(lexicon)
    # Some thesauri are all in capitals, and there capitals make no acronym.
    has_case = 2 * sum(first.isupper() for first, *_ in labels) <= len(labels) + 2
    marks_names = 2 * sum(first[:1].islower() for first, *_ in labels) > len(labels)
    rows = (
        row
        for n, names in enumerate(labels)
        for row in _forms(n, names, stems, has_case, marks_names)
    )
    forms = np.fromiter(rows, FORM)
    return forms[np.argsort(forms["bag"], kind="stable")]


def _forms(
    number: int, labels: Sequence[str], stems: Stems, has_case: bool, marks_names: bool
) -> Iterator[tuple[Any, ...]]:
    seen = set()
    for position, label in enumerate(labels):
        flags, qualifier = OTHER_NAME * bool(position), (0, 0)
        if "(" in label and (words := stems.of_text(" ".join(_QUALIFIER.findall(label)))):
            label, qualifier = _QUALIFIER.sub("", label), (words[0][1], words[-1][1])
            flags |= QUALIFIED
        if has_case and re.fullmatch(r"The [A-Z]\w+", label) and position:
            continue  # "The Galaxy" would lose its article and match any galaxy.
        if has_case and is_acronym(label):
            flags |= ACRONYM
        flags |= PROPER * (marks_names and label.istitle()) | ACCENTED * (not label.isascii())
        label = _YEARS.sub("", label) if "," in label else label
        parts = _SUBDIVISION.split(label)
        if len(parts) > 1 or "," in label:
            flags |= ANY_ORDER
        # "Art, Modern" is modern art, and "Data bases" are databases.
        label = " ".join(" ".join(reversed(part.split(", "))) for part in parts)
        pair = re.fullmatch(r"([^\W\d]{2,})[ -]([^\W\d]{3,})", label)
        for spelling in (label, *([pair[1] + pair[2]] if pair and not flags & ANY_ORDER else [])):
            words = stems.of_text(spelling)
            if (
                0 < len(words) <= MAX_WORDS
                and (words_hash := in_order([w for w, _ in words])) not in seen
            ):
                seen.add(words_hash)
                stem_hashes = [stem for _, stem in words]
                yield (
                    sum(stem_hashes) % 2**64,
                    in_order(stem_hashes),
                    words_hash,
                    qualifier,
                    number,
                    flags,
                )
