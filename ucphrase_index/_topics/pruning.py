"""Removes from a collection's terms whatever no document uses any more."""

from collections.abc import Callable, Collection, Iterable, Sequence, Set
from itertools import compress

import numpy as np

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._phrases import tokens
from ucphrase_index._phrases.statistics import hashes_of
from ucphrase_index._topics.matching import Lookup, find_matches, with_forms
from ucphrase_index._topics.sample import Sample
from ucphrase_index._topics.table import Term, Terms

# Given keys that the sample lacks, returns those that documents outside the sample have.
KeysInUse = Callable[[Sequence[str]], Collection[str]]


def pruned_terms(
    terms: Terms,
    samples: Iterable[Sample],
    spellings: Spellings,
    in_use: KeysInUse,
) -> Terms:
    """Returns the terms that some document still uses, with the same weights."""
    if not len(terms):
        return terms
    used, definitions = _find_in(samples, [key for term in terms for key in term.keys], spellings)
    used.update(in_use([key for key in terms.keys if key not in used]))
    return terms_in_use(terms, used, definitions, spellings)


def terms_in_use(
    terms: Terms, used: Set[str], definitions: Set[tuple[str, str]], spellings: Spellings
) -> Terms:
    """`definitions` has the signatures of each acronym that is defined, and of its long form."""
    old = list(terms)
    new = [_pruned(term, used, definitions, spellings) for term in old]
    if new == old:
        return terms
    return Terms().with_terms([term for term in new if term.keys], spellings)


def _find_in(
    samples: Iterable[Sample], keys: Sequence[str], spellings: Spellings
) -> tuple[set[str], set[tuple[str, str]]]:
    """Returns the `keys` that the samples use, and each defined acronym with its long form."""
    # Keys that differ only in a plural or a British ending have the same tokens, and so one number.
    numbers = {row: n for n, row in enumerate(dict.fromkeys(map(spellings.tokens, keys)))}
    owners = [numbers[spellings.tokens(key)] for key in keys]
    spelt = [
        (form, n) for key, n in zip(keys, owners, strict=True) for form in spellings.forms(key)
    ]
    forms = with_forms(Lookup.of({}), [form for form, _ in spelt], [n for _, n in spelt])
    by_key = Lookup.of(dict(zip(hashes_of(keys).tolist(), owners, strict=True)))
    is_used, definitions = np.zeros(len(numbers), bool), set[tuple[str, str]]()
    for sample in samples:
        is_used[find_matches(forms, tokens.joined(sample.documents)[0]).term] = True
        # A tagged phrase may hold punctuation, which no match crosses.
        tagged = by_key.find(sample.spelling_hashes)
        is_used[tagged[tagged >= 0]] = True
        definitions.update(
            (spellings.acronym_signature(acronym), spellings.signature(long_form))
            for long_form, acronym in sample.acronyms
        )
    return set(compress(keys, is_used[owners])), definitions


def _pruned(
    term: Term, used: Set[str], definitions: Set[tuple[str, str]], spellings: Spellings
) -> Term:
    """Returns the term with only its used keys, which may be none.

    If no document defines the acronym any more, the term keeps either the acronym or the long form,
    whichever is its first key.
    """
    keys, acronym = [key for key in term.keys if key in used], term.acronym
    if acronym:
        short = spellings.signature(acronym)
        if not any((short, long) in definitions for long in spellings.signatures(keys)):
            is_short = spellings.signature(term.keys[0]) == short
            keys, acronym = [k for k in keys if (spellings.signature(k) == short) == is_short], ""
    return term._replace(keys=keys, acronym=acronym)
