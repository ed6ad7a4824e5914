"""Links vocabulary entries to the concepts of the user's thesaurus that have the same name."""

from collections.abc import Sequence
from typing import Any

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._subjects import thesaurus as kind
from ucphrase_index._subjects.stems import Stems
from ucphrase_index._subjects.thesaurus import Thesaurus


def add_matches(entries: Sequence[dict[str, Any]], thesaurus: Thesaurus, lexicon: Lexicon) -> None:
    """Sets each entry's `matches` to a list of (SKOS relation, concept id).

    A match is exact only if it is with a preferred label that has no qualifier and that no other
    heading shares.
    """
    stems = Stems(lexicon)
    spelt = thesaurus.spelling([stems.of_text(entry["phrase"]) for entry in entries])
    for entry, forms in zip(entries, spelt, strict=True):
        is_acronym = kind.is_acronym(entry["label"])
        fitting = [form for form in forms if is_acronym or not form["flags"] & kind.ACRONYM]
        entry["matches"] = [
            (
                "closeMatch"
                if len(fitting) > 1 or form["flags"] & (kind.OTHER_NAME | kind.QUALIFIED)
                else "exactMatch",
                thesaurus.heading(form["heading"]).id,
            )
            for form in fitting
        ]
