"""Computes the features of each pair of a document and a candidate heading.

A match is sure if it has a label's words in order with no gap. A single word must also match
exactly, not only by its stem. Any other match is loose.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._phrases import tokens
from ucphrase_index._subjects import thesaurus as kind
from ucphrase_index._subjects.context import collection_features, link_features
from ucphrase_index._subjects.documents import AnalysedDocument, terms_of_forms
from ucphrase_index._subjects.matching import HeadingMatches, find_matches
from ucphrase_index._subjects.stems import Stems, WordColumns
from ucphrase_index._subjects.thesaurus import Thesaurus

_LEAD_WORDS = 40  # A first match this far into a document has half the `lead` of one at its start.


class HeadingFeatures(NamedTuple):
    """Named feature columns, with a row for each pair, sorted by document and then by heading."""

    pairs: Ints  # Each pair is encoded as `document * len(thesaurus) + heading`.
    values: dict[str, Floats]


def extract_features(
    thesaurus: Thesaurus,
    stems: Stems,
    documents: Sequence[AnalysedDocument],
    words: WordColumns,
    extra_pairs: Ints,
) -> HeadingFeatures:
    """Returns the features of every pair that matches, and of `extra_pairs` even if they do not."""
    matches = _with_capitals(thesaurus, documents, words, find_matches(thesaurus, words))
    matches = _closest(thesaurus, documents, words, matches)
    form, first, last, size, is_exact, is_in_order, has_gap = matches
    forms, document = thesaurus.forms[form], words.document[first]
    matched = document * len(thesaurus) + forms["heading"]
    keyed, keyed_uses, keyed_scores, keyed_phrases = _by_keys(thesaurus, stems, documents)
    pairs, rows = np.unique(np.concatenate([matched, keyed, extra_pairs]), return_inverse=True)
    match_rows, key_rows = rows[: len(matched)], rows[len(matched) : len(matched) + len(keyed)]

    def count(chosen: Bools) -> Floats:
        """Counts each pair's `chosen` matches. Several labels at one position count once."""
        places = np.unique(match_rows[chosen] * len(words.stem) + first[chosen])
        return np.bincount(places // max(1, len(words.stem)), minlength=len(pairs)).astype(float)

    def maximum(values: Any, where: Ints = match_rows) -> Floats:
        found = np.zeros(len(pairs))
        np.maximum.at(found, where, values)
        return found

    is_close = is_in_order & ~has_gap
    is_sure = is_close & (is_exact | (size > 1))
    in_title = words.flags[first] & tokens.TITLE != 0
    ends_unit = words.flags[last] & tokens.ENDS_UNIT != 0
    is_nested = _is_nested(matches, is_sure, len(words.stem))
    lengths = np.bincount(words.document, minlength=len(documents))
    place = first - (np.cumsum(lengths) - lengths)[document]
    has_qualifier = _has_qualifier(words, document, forms["qualifier"])
    senses = np.searchsorted(thesaurus.bags, forms["bag"], "right")
    senses -= np.searchsorted(thesaurus.bags, forms["bag"])
    uses = count(is_sure)
    values = {
        "is_sure": (uses > 0) | (maximum(keyed_uses, key_rows) > 0),
        "uses": np.log1p(np.maximum(uses, maximum(keyed_uses, key_rows))),
        "exact": count(is_close & is_exact) > 0,
        "stemmed": np.log1p(count(is_close & ~is_exact)),
        "loose": np.log1p(count(~is_close)),
        "in_title": count(is_sure & in_title) > 0,
        "loose_in_title": count(~is_sure & in_title) > 0,
        "free": np.log1p(count(is_sure & ~is_nested)),
        "alone": count(is_sure & ends_unit & (words.flags[first] & tokens.BEGINS_UNIT != 0)) > 0,
        "as_head": count(is_sure & ends_unit) > 0,
        "as_noun": count(words.flags[last] & tokens.NOUN != 0) > 0,
        "early": maximum(1 / np.log(place + 3)),
        "is_phrase": maximum(size) > 1,
        "is_long": maximum(size) > 2,
        "letters": maximum(np.log(words.length[last]) * (size == 1)),
        "acronym": count(forms["flags"] & kind.ACRONYM != 0) > 0,
        "preferred": count(forms["flags"] & kind.OTHER_NAME == 0) > 0,
        "qualifier_seen": count(has_qualifier) > 0,
        "qualifier_unseen": (count(forms["flags"] & kind.QUALIFIED != 0) > 0)
        & (count(has_qualifier | (forms["flags"] & kind.QUALIFIED == 0)) == 0),
        "is_ambiguous": (maximum(senses) > 1) & (count(senses == 1) == 0),
        "keyphrase": np.sqrt(maximum(keyed_scores, key_rows)),
        "size": np.log1p(lengths[pairs // len(thesaurus)]),
    }
    # A variant or an acronym stands for the heading as a whole phrase would.
    is_variant = (uses == 0) & (maximum(keyed_uses, key_rows) > 0)
    values |= {name: values[name] + is_variant > 0 for name in ("alone", "as_head", "as_noun")}
    values["is_phrase"] = values["is_phrase"] + maximum(keyed_phrases, key_rows) > 0
    values["free"] = np.where(is_variant, values["uses"], values["free"])
    # A saved model reads the columns by position, so new ones come last.
    terms = documents[0].terms
    is_verb = (words.flags[last] & (tokens.NOUN | tokens.NAME) == 0) & (size == 1)
    is_verb &= ends_unit & (words.flags[first] & tokens.BEGINS_UNIT != 0)
    of_matches = collection_features(terms, terms_of_forms(thesaurus, terms)[form], size)
    best = np.zeros(len(pairs))
    np.maximum.at(best, match_rows[is_sure], 1 / (1 + place[is_sure] / _LEAD_WORDS))
    most_uses = np.zeros(len(documents))
    np.maximum.at(most_uses, pairs // len(thesaurus), values["uses"])
    values |= {
        "is_verb": (count(is_verb) > 0) & (count(~is_verb & is_sure) == 0),
        "lead": best,
        "relative_uses": values["uses"] / np.maximum(most_uses, 0.1)[pairs // len(thesaurus)],
        "only_loose": ~values["is_sure"] & (count(np.ones(len(form), bool)) > 0),
        "free_in_title": count(is_sure & in_title & ~is_nested) > 0,
        "spread_out": count(is_in_order & has_gap) > 0,
        "same_stem": count(is_close & ~is_sure) > 0,
        **{name: maximum(column) for name, column in of_matches.items()},
    }
    values |= link_features(thesaurus, pairs, values["uses"] + values["in_title"])
    return HeadingFeatures(
        pairs, {name: np.asarray(column, float) for name, column in values.items()}
    )


def _closest(
    thesaurus: Thesaurus,
    documents: Sequence[AnalysedDocument],
    words: WordColumns,
    matches: HeadingMatches,
) -> HeadingMatches:
    """Keeps only the closest matches of each run of words.

    "Developing countries" as written gives no "Developed countries", and "market" no "Märket".
    """
    closeness = 2 * matches.is_exact.astype(int)
    is_accented = thesaurus.forms["flags"][matches.form] & kind.ACCENTED != 0
    for match in np.flatnonzero(is_accented & matches.is_exact).tolist():
        written = _written(documents, words, matches.first[match], matches.last[match])
        closeness[match] -= written.isascii()
    _, run = np.unique(matches.first * len(words.stem) + matches.last, return_inverse=True)
    run = 2 * run + matches.has_gap
    closest = np.zeros(run.max(initial=0) + 1, int)
    np.maximum.at(closest, run, closeness)
    return HeadingMatches(*(column[closeness == closest[run]] for column in matches))


def _written(
    documents: Sequence[AnalysedDocument], words: WordColumns, first: int, last: int
) -> str:
    text: str = documents[words.document[first]].tokens.text
    return text[words.start[first] : words.start[last] + words.length[last]]


def _with_capitals(
    thesaurus: Thesaurus,
    documents: Sequence[AnalysedDocument],
    words: WordColumns,
    matches: HeadingMatches,
) -> HeadingMatches:
    """Drops matches whose capitals disagree with the heading's, such as "aids" for "AIDS".

    Also drops "AIDS" for the heading "Aid", "turkey" for "Turkey" if the thesaurus marks names by
    their capital, and any match of a lone stop word or number.
    """
    is_acronym = thesaurus.forms["flags"][matches.form] & kind.ACRONYM != 0
    flags = words.flags[matches.first]
    kept = (matches.size > 1) | (flags & (tokens.STOP | tokens.NUMBER) == 0)
    is_short = (matches.size == 1) & (words.length[matches.first] <= 5)
    for match in np.flatnonzero(kept & (is_acronym | is_short & (flags & tokens.NAME != 0))):
        written = _written(documents, words, matches.first[match], matches.first[match])
        is_capitals = kind.is_acronym(written)
        kept[match] = is_capitals if is_acronym[match] else not (is_capitals and written[-1] == "S")
    is_proper = thesaurus.forms["flags"][matches.form] & kind.PROPER != 0
    has_case = np.array([not document.tokens.text.islower() for document in documents])
    is_proper &= (matches.size == 1) & has_case[words.document[matches.first]]
    for match in np.flatnonzero(kept & is_proper & (flags & tokens.NAME == 0)):
        written = _written(documents, words, matches.first[match], matches.first[match])
        kept[match] = not written.islower()
    return HeadingMatches(*(column[kept] for column in matches))


def _is_nested(matches: HeadingMatches, is_sure: Bools, word_count: int) -> Bools:
    """Returns whether a longer sure match covers each match, as "neural network" does "network"."""
    # For each word, the furthest end among the sure matches that begin at that word.
    end = np.full(word_count + kind.MAX_WORDS, -1)
    np.maximum.at(end, matches.first[is_sure], matches.last[is_sure])
    earlier = (end[matches.first - back] >= matches.last for back in range(1, kind.MAX_WORDS))
    return np.asarray((end[matches.first] > matches.last) | np.any(list(earlier), 0))


def _has_qualifier(words: WordColumns, document: Ints, qualifiers: Ints) -> Bools:
    """Returns whether each match's document has the qualifier: "planet" for "Mercury (Planet)"."""
    seen = words.stem + words.document.astype(np.uint64)
    return np.asarray(np.isin(qualifiers + document.astype(np.uint64)[:, None], seen).any(1))


def _by_keys(
    thesaurus: Thesaurus, stems: Stems, documents: Sequence[AnalysedDocument]
) -> tuple[Ints, Floats, Floats, Floats]:
    """Matches the keys of each document's phrases against the headings.

    Returns four columns: the pair, the key's occurrences, its keyphrase score, and whether it has
    several words. This is how "LLM" finds "Large language models", if the collection defines it.
    """
    # A short word may be an acronym, so it is matched only in the text, where capitals are known.
    keys = list({key for doc in documents for key in doc.uses if len(key) > 6 or " " in key})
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
