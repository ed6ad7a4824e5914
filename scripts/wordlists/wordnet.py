"""Reads the nouns of WordNet 3.0 from its database files."""

from collections.abc import Iterable, Iterator
from pathlib import Path


class Nouns:
    """A synset is a set of synonyms, and is known by its id."""

    def __init__(self, folder: Path) -> None:
        self.lemmas: dict[str, list[str]] = {}  # Each synset's words, with their capitals.
        self._hyponyms: dict[str, list[str]] = {}
        for id_, *cells in _rows(folder / "data.noun"):
            lemmas = cells[3 : 3 + 2 * int(cells[2], 16) : 2]
            self.lemmas[id_] = [lemma.replace("_", " ") for lemma in lemmas]
            self._hyponyms[id_] = [cells[n + 1] for n, cell in enumerate(cells) if cell == "~"]
        # The synset of each lower-case word's commonest sense.
        self.first_senses = {
            cells[0].replace("_", " "): cells[-int(cells[2])]
            for cells in _rows(folder / "index.noun")
        }

    def kinds_of(self, lemmas: Iterable[str]) -> Iterator[str]:
        """Yields every synset below those that have one of `lemmas`."""
        wanted = set(lemmas)
        parents = (id_ for id_, found in self.lemmas.items() if wanted.intersection(found))
        waiting = [child for parent in parents for child in self._hyponyms[parent]]
        while waiting:
            yield (id_ := waiting.pop())
            waiting += self._hyponyms[id_]


def _rows(file: Path) -> Iterator[list[str]]:
    """Yields each line's cells, without its definition. The licence at the top is indented."""
    lines = file.read_text().splitlines()
    return (line.partition("|")[0].split() for line in lines if not line.startswith(" "))
