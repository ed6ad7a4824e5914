"""What each document shows of the headings that it matches."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._phrases import tokens
from ucphrase_index._phrases.analysis import Analysis
from ucphrase_index._phrases.candidates import Candidates
from ucphrase_index._phrases.evidence import TermUses
from ucphrase_index._subjects import thesaurus as kind
from ucphrase_index._subjects.matching import Matches, find_matches
from ucphrase_index._subjects.stems import Row, Stems
from ucphrase_index._subjects.thesaurus import Thesaurus
from ucphrase_index._topics.table import Terms


class Document(NamedTuple):
    tokens: tokens.Tokens
    # By key: its phrases and terms, with the uses of their variants and acronyms too.
    uses: Mapping[str, int]
    keyphrases: Mapping[str, float]

    @classmethod
    def all_of(
        cls,
        analysis: Analysis,
        terms: TermUses,
        ranked: Sequence[Mapping[str, float]],
        long_forms: Mapping[str, str],
    ) -> Iterator["Document"]:
        def counts(rows: Candidates | TermUses) -> Iterator[dict[str, int]]:
            keys, uses = analysis.keys[rows.key].tolist(), rows.uses.tolist()
            return (dict(zip(keys[p], uses[p], strict=True)) for p in analysis.parts(rows.document))

        texts = analysis.tokens or [tokens.Tokens("", b"")] * len(analysis)
        for text, uses, found, keyphrases in zip(
            texts, counts(analysis.candidates), counts(terms), ranked, strict=True
        ):
            uses |= {key: count for key, count in found.items() if count > uses.get(key, 0)}
            uses |= {long_forms[key]: uses[key] for key in uses.keys() & long_forms.keys()}
            yield cls(text, uses, keyphrases)


class Signs(NamedTuple):
    """A row for each document and heading, in that order."""

    pairs: Ints  # The document's number times the thesaurus's size, plus the heading's.
    values: dict[str, Floats]


@lru_cache(4)
def long_forms_of(thesaurus: Thesaurus, terms: Terms) -> dict[str, str]:
    """For each term whose key is an acronym, the heading that spells it out."""
    numbers = terms.forms.find(thesaurus.forms["words"])
    pairs = zip(numbers[numbers >= 0], thesaurus.forms["heading"][numbers >= 0], strict=True)
    named = ((terms.keys[term], thesaurus.heading(heading).label) for term, heading in pairs)
    return {key: label for key, label in named if " " not in key and 2 * len(key) < len(label)}


def read_signs(
    thesaurus: Thesaurus, stems: Stems, documents: Sequence[Document], row: Row, others: Ints
) -> Signs:
    """`others` are pairs to give a row though nothing matches."""
    matches = _with_capitals(thesaurus, documents, row, find_matches(thesaurus, row))
    form, first, last, size, is_exact, is_in_order, has_gap = matches
    forms, document = thesaurus.forms[form], row.document[first]
    matched = document * len(thesaurus) + forms["heading"]
    keyed, keyed_uses, keyed_scores, keyed_phrases = _by_keys(thesaurus, stems, documents)
    pairs, rows = np.unique(np.concatenate([matched, keyed, others]), return_inverse=True)
    own, of_keys = rows[: len(matched)], rows[len(matched) : len(matched) + len(keyed)]

    def total(chosen: Bools) -> Floats:
        """A place counts once, though several labels of the heading fit it."""
        places = np.unique(own[chosen] * len(row.stem) + first[chosen])
        return np.bincount(places // max(1, len(row.stem)), minlength=len(pairs)).astype(float)

    def most(values: Any, where: Ints = own) -> Floats:
        found = np.zeros(len(pairs))
        np.maximum.at(found, where, values)
        return found

    is_close = is_in_order & ~has_gap
    is_sure = is_close & (is_exact | (size > 1))
    in_title = row.flags[first] & tokens.TITLE != 0
    ends_unit = row.flags[last] & tokens.ENDS_UNIT != 0
    is_nested = _is_nested(matches, is_sure, len(row.stem))
    lengths = np.bincount(row.document, minlength=len(documents))
    place = first - (np.cumsum(lengths) - lengths)[document]
    has_qualifier = _has_qualifier(row, document, forms["qualifier"])
    senses = np.searchsorted(thesaurus.bags, forms["bag"], "right")
    senses -= np.searchsorted(thesaurus.bags, forms["bag"])
    uses = total(is_sure)
    values = {
        "is_sure": (uses > 0) | (most(keyed_uses, of_keys) > 0),
        "uses": np.log1p(np.maximum(uses, most(keyed_uses, of_keys))),
        "exact": total(is_close & is_exact) > 0,
        "stemmed": np.log1p(total(is_close & ~is_exact)),
        "loose": np.log1p(total(~is_close)),
        "in_title": total(is_sure & in_title) > 0,
        "loose_in_title": total(~is_sure & in_title) > 0,
        "free": np.log1p(total(is_sure & ~is_nested)),
        "alone": total(is_sure & ends_unit & (row.flags[first] & tokens.BEGINS_UNIT != 0)) > 0,
        "as_head": total(is_sure & ends_unit) > 0,
        "as_noun": total(row.flags[last] & tokens.NOUN != 0) > 0,
        "early": most(1 / np.log(place + 3)),
        "is_phrase": most(size) > 1,
        "is_long": most(size) > 2,
        "letters": most(np.log(row.length[last]) * (size == 1)),
        "acronym": total(forms["flags"] & kind.ACRONYM != 0) > 0,
        "preferred": total(forms["flags"] & kind.OTHER_NAME == 0) > 0,
        "qualifier_seen": total(has_qualifier) > 0,
        "qualifier_unseen": (total(forms["flags"] & kind.QUALIFIED != 0) > 0)
        & (total(has_qualifier | (forms["flags"] & kind.QUALIFIED == 0)) == 0),
        "is_ambiguous": (most(senses) > 1) & (total(senses == 1) == 0),
        "keyphrase": np.sqrt(most(keyed_scores, of_keys)),
        "size": np.log1p(lengths[pairs // len(thesaurus)]),
    }
    # A variant or an acronym stands for the heading as a whole phrase would.
    is_variant = (uses == 0) & (most(keyed_uses, of_keys) > 0)
    values |= {name: values[name] + is_variant > 0 for name in ("alone", "as_head", "as_noun")}
    values["is_phrase"] = values["is_phrase"] + most(keyed_phrases, of_keys) > 0
    values["free"] = np.where(is_variant, values["uses"], values["free"])
    return Signs(pairs, {name: np.asarray(own, float) for name, own in values.items()})


def _with_capitals(
    thesaurus: Thesaurus, documents: Sequence[Document], row: Row, matches: Matches
) -> Matches:
    """AIDS is not "aids", and "aid" is not AIDS. A stop word alone is no heading either."""
    is_acronym = thesaurus.forms["flags"][matches.form] & kind.ACRONYM != 0
    flags = row.flags[matches.first]
    kept = (matches.size > 1) | (flags & (tokens.STOP | tokens.NUMBER) == 0)
    is_short = (matches.size == 1) & (row.length[matches.first] <= 5)
    for match in np.flatnonzero(kept & (is_acronym | is_short & (flags & tokens.NAME != 0))):
        at = matches.first[match]
        written = documents[row.document[at]].tokens.text[row.start[at] :][: row.length[at]]
        is_capitals = kind.is_acronym(written)
        kept[match] = is_capitals if is_acronym[match] else not (is_capitals and written[-1] == "S")
    return Matches(*(column[kept] for column in matches))


def _is_nested(matches: Matches, is_sure: Bools, words: int) -> Bools:
    """Whether a longer match covers it, as "neural network" does "network"."""
    end = np.full(words + kind.MAX_WORDS, -1)  # The furthest, of those that begin at each word.
    np.maximum.at(end, matches.first[is_sure], matches.last[is_sure])
    earlier = (end[matches.first - back] >= matches.last for back in range(1, kind.MAX_WORDS))
    return np.asarray((end[matches.first] > matches.last) | np.any(list(earlier), 0))


def _has_qualifier(row: Row, document: Ints, qualifiers: Ints) -> Bools:
    """Whether the document also has "planet", for the heading "Mercury (Planet)"."""
    seen = row.stem + row.document.astype(np.uint64)
    return np.asarray(np.isin(qualifiers + document.astype(np.uint64)[:, None], seen).any(1))


def _by_keys(
    thesaurus: Thesaurus, stems: Stems, documents: Sequence[Document]
) -> tuple[Ints, Floats, Floats, Floats]:
    """The pairs where a document's key spells a heading, and of each key: uses, score, is a phrase.

    This is how "LLM" finds the heading "Large language models", if the collection defines it.
    """
    # The text's capitals judge a short word, which may be an acronym.
    keys = list({key for own in documents for key in own.uses if len(key) > 6 or " " in key})
    spelt = zip(keys, thesaurus.spelling(list(map(stems.of_text, keys))), strict=True)
    headings = {key: [int(form["heading"]) for form in forms] for key, forms in spelt if forms}
    found = [
        (number * len(thesaurus) + heading, uses, document.keyphrases.get(key, 0.0), " " in key)
        for number, document in enumerate(documents)
        for key, uses in document.uses.items()
        for heading in headings.get(key, ())
    ]
    pairs, uses, scores, are_phrases = np.array(found, float).reshape(-1, 4).T
    return pairs.astype(np.int64), uses, scores, are_phrases
