"""What is known of a document, and of its collection, when its headings are chosen."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ucphrase_index._base.arrays import Ints
from ucphrase_index._phrases import tokens
from ucphrase_index._phrases.analysis import Analysis
from ucphrase_index._phrases.candidates import Candidates
from ucphrase_index._phrases.evidence import TermUses
from ucphrase_index._subjects.thesaurus import Thesaurus
from ucphrase_index._topics.table import Terms

NO_TERMS = Terms()  # For a document that is tagged outside any collection.


class AnalysedDocument(NamedTuple):
    """The parts of an analysed document from which its headings are chosen."""

    tokens: tokens.Tokens
    # The occurrences of each phrase and term, by key, counting its variants and acronyms.
    uses: Mapping[str, int]
    keyphrases: Mapping[str, float]
    terms: Terms  # The collection's terms.

    @classmethod
    def all_of(
        cls,
        analysis: Analysis,
        term_uses: TermUses,
        ranked: Sequence[Mapping[str, float]],
        thesaurus: Thesaurus,
        terms: Terms,
    ) -> Iterator["AnalysedDocument"]:
        def counts(rows: Candidates | TermUses) -> Iterator[dict[str, int]]:
            keys, uses = analysis.keys[rows.key].tolist(), rows.uses.tolist()
            return (dict(zip(keys[p], uses[p], strict=True)) for p in analysis.parts(rows.document))

        long_forms = _long_forms(thesaurus, terms)
        texts = analysis.tokens or [tokens.Tokens("", b"")] * len(analysis)
        for text, uses, found, keyphrases in zip(
            texts, counts(analysis.candidates), counts(term_uses), ranked, strict=True
        ):
            uses |= {key: count for key, count in found.items() if count > uses.get(key, 0)}
            uses |= {long_forms[key]: uses[key] for key in uses.keys() & long_forms.keys()}
            yield cls(text, uses, keyphrases, terms)


@lru_cache(16)
def terms_of_forms(thesaurus: Thesaurus, terms: Terms) -> Ints:
    """For each form of the thesaurus, the number of the term that it spells, or a negative one."""
    return terms.forms.find(thesaurus.forms["words"])


@lru_cache(16)
def _long_forms(thesaurus: Thesaurus, terms: Terms) -> dict[str, str]:
    """Maps each term whose key is an acronym to the label of the heading that spells it out."""
    numbers = terms_of_forms(thesaurus, terms)
    pairs = zip(numbers[numbers >= 0], thesaurus.forms["heading"][numbers >= 0], strict=True)
    named = ((terms.keys[term], thesaurus.heading(heading).label) for term, heading in pairs)
    return {key: label for key, label in named if " " not in key and 2 * len(key) < len(label)}
