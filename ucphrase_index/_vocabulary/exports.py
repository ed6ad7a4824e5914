"""The vocabulary as SKOS in Turtle, and the acronyms that are safe to export."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from ucphrase_index._analysis.folding import fold
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._base.errors import UsageError

Entry = Mapping[str, Any]

_URI = re.compile(r"[A-Za-z][\w+.-]*:[^\s<>\"{}|^`\\]*")


def unambiguous_acronyms(entries: Iterable[Entry], lexicon: Lexicon) -> set[str]:
    """Returns the folded acronyms that belong to one entry only and are not common words."""
    uses = Counter(short for entry in entries for short in set(map(fold, entry["acronyms"])))
    # In lower case, two letters with a vowel are too often a word or part of one: "re", "al".
    single = {short for short, count in uses.items() if count == 1}
    return {s for s in single - lexicon.stop_words if len(s) > 2 or set(s).isdisjoint("aeiou")}


def skos_lines(
    index: str,
    entries: Sequence[Entry],
    acronyms: set[str],
    base: str,
    language: str,
    areas: Mapping[str, str],
) -> Iterator[str]:
    """Yields Turtle. Each entry needs `broader` and `narrower`, and may have `matches`.

    `areas` has the labels of the areas, by key. Each becomes a collection of its topics.
    """
    if not _URI.fullmatch(base):
        raise UsageError("`base_uri` must be a URI, such as https://library.example/phrases/.")

    def literal(text: str) -> str:  # Turtle takes JSON's escapes.
        return f"{json.dumps(text, ensure_ascii=False)}@{language}"

    def concept(phrase: str) -> str:
        return f"<{base}{quote(phrase, safe='')}>"

    yield "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n\n"
    yield f"<{base}> a skos:ConceptScheme ;\n  skos:prefLabel {literal(index)} .\n"
    for entry in entries:
        others = [name for name in _other_names(entry, acronyms) if name != entry["label"]]
        parts = {
            "inScheme" if entry["broader"] else "topConceptOf": [f"<{base}>"],
            "prefLabel": [literal(entry["label"])],
            "altLabel": list(map(literal, others)),
            "broader": list(map(concept, entry["broader"])),
            "narrower": list(map(concept, entry["narrower"])),
        }
        for relation, id_ in entry.get("matches", ()):
            parts.setdefault(relation, []).extend([f"<{id_}>"] if _URI.fullmatch(id_) else [])
        lines = (
            f" ;\n  skos:{name} {', '.join(values)}" for name, values in parts.items() if values
        )
        yield f"\n{concept(entry['phrase'])} a skos:Concept{''.join(lines)} .\n"
    for key, label in areas.items():
        if members := [concept(entry["phrase"]) for entry in entries if entry.get("area") == key]:
            yield f"\n<{base}areas/{quote(key, safe='')}> a skos:Collection ;\n"
            yield f"  skos:prefLabel {literal(label)} ;\n  skos:member {', '.join(members)} .\n"


def _other_names(entry: Entry, acronyms: set[str]) -> list[str]:
    short = (acronym for acronym in entry["acronyms"] if fold(acronym) in acronyms)
    return list(dict.fromkeys((*entry["variants"], *short)))
