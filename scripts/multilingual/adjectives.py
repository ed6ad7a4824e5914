"""Tells an adjective that names a kind, as in "redes sociales", from one that describes."""

import re
from collections import Counter
from collections.abc import Sequence

from scripts.multilingual.sources import Sentence
from ucphrase_index._analysis.lexicon import Lexicon

# The suffixes that make an adjective of a noun or a place, in the form that stands for all.
_SUFFIXES = {
    "de": "(isch|al|ell|lich|är)er",
    "nl": "ische|ale|ele|ieke|lijke|ese|se|aire",
    "fr": "(al|el|ique|aire|ain|ais|ois|éen|ien|ic)(l?e|ne)?",
    "es": "al|ar|(ic|ari|an|e|ñol|es|iv)[oa]?|és|ense",
    "pt": "al|ar|(ic|ári|an|eir|iv)[oa]|ês|esa|eu|eia",
    "it": "ale|are|ese|(ic|ari|an|e|iv)[oa]",
    "pl": "(sk|ck)i|(ow|aln|czn|yjn|arn)y",
    "ru": "ск[ио]й|(альн|онн|венн|одн|арн|ов)[ыо]й",
}
_DESCRIBING = 0.2  # Of its uses: as a predicate, compared, or before a Romance noun.


def naming_adjectives(sentences: Sequence[Sentence], lexicon: Lexicon) -> set[str]:
    """Only those that the treebank has. Any other is rare enough to be kept anyway."""
    uses, describing = Counter[str](), Counter[str]()
    for _, tokens in sentences:
        graded = {token.head for token in tokens if token.relation == "advmod"}
        for place, token in enumerate(tokens):
            if token.tag == "ADJ":
                uses[word := lexicon.singular(lexicon.fold(token.form))] += 1
                is_before = lexicon.head_first and place < token.head
                is_attribute = token.relation.startswith(("amod", "conj", "flat", "compound"))
                describing[word] += place in graded or is_before or not is_attribute
    has_suffix = re.compile(f".{{3,}}(?:{_SUFFIXES.get(lexicon.language, '$.')})").fullmatch
    return {w for w, n in uses.items() if has_suffix(w) and describing[w] < _DESCRIBING * n}
