"""Tells whether an acronym's long form is known from outside the collection."""

from functools import cached_property

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._analysis.word_lists import read_table
from ucphrase_index._base.arrays import Ints
from ucphrase_index._topics.matching import Lookup, with_forms


class KnownAcronyms:
    """The acronyms that public text defines, or whose long form the user's thesaurus has."""

    def __init__(self, spellings: Spellings, headings: Ints | None) -> None:
        """`headings` has a hash of the words of each of the thesaurus's labels."""
        self._spellings = spellings
        self._headings = Lookup.of(dict.fromkeys(() if headings is None else headings.tolist(), 0))

    def has(self, acronym: str, long_form: str) -> bool:
        """Whether the long form is known from outside the collection. Both arguments are keys."""
        signature = self._spellings.signature
        if signature(long_form) in self._public.get(signature(acronym), ()):
            return True
        form = with_forms(Lookup.of({}), [self._spellings.tokens(long_form)], [0])
        return bool((self._headings.find(form.hashes[form.terms == 0]) == 0).any())

    @cached_property
    def _public(self) -> dict[str, list[str]]:
        return dict(read_table(f"{self._spellings.lexicon.language}-acronyms"))
