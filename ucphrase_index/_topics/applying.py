"""Applies a collection's scheme to tagged documents: topics, areas, and one key for variants."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._base.arrays import Ints, text_array
from ucphrase_index._phrases import tokens
from ucphrase_index._phrases.analysis import Analysis
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._phrases.evidence import TermUses
from ucphrase_index._topics.curated import curated
from ucphrase_index._topics.matching import TermMatches, find_matches
from ucphrase_index._topics.snapshot import Snapshot
from ucphrase_index._topics.table import Terms
from ucphrase_index._topics.topics import choose_topics
from ucphrase_index._topics.uses import Uses, topic_mentions, uses_of


class AppliedScheme(NamedTuple):
    analysis: Analysis  # With each variant under its term's key.
    uses: TermUses  # Of the counted terms.
    topics: list[list[str]]  # These two have a list of keys for each document.
    areas: list[list[str]]


def apply_scheme(
    analysis: Analysis,
    snapshot: Snapshot,
    curation: Curation | None,
    spellings: Spellings,
    max_topics: int,
) -> AppliedScheme:
    learnt, size = snapshot.terms, len(analysis)
    rules = curated(learnt, curation, spellings)
    rows, owner = tokens.joined([document.rows for document in analysis.tokens or ()])

    def uses_in(terms: Terms) -> Uses:
        matches = find_matches(terms.forms, rows)
        if redefined := _redefined(analysis, terms, spellings):
            pairs = owner[matches.first] * len(terms) + matches.term
            kept = (matches.first != matches.last) | ~np.isin(pairs, redefined)
            matches = TermMatches(*(column[kept] for column in matches))
        return uses_of(matches, rows, owner)

    uses = uses_in(learnt)
    mentions, added = topic_mentions(uses, learnt.columns["credits"]), None
    if len(rules.added):
        added = topic_mentions(uses_in(rules.added), rules.added.columns["credits"])
    topics = rules.topics(choose_topics(mentions, learnt, size, max_topics), added)
    areas = list(map(rules.curation.areas, snapshot.areas.assign(mentions, learnt, size)))
    terms, uses = (
        (learnt, uses) if rules.counted is None else (rules.counted, uses_in(rules.counted))
    )
    if not len(terms):
        return AppliedScheme(analysis, TermUses(), topics, areas)
    return AppliedScheme(*_with_terms(analysis, terms, uses, rows, spellings), topics, areas)


def _with_terms(
    analysis: Analysis, terms: Terms, uses: Uses, rows: Any, spellings: Spellings
) -> tuple[Analysis, TermUses]:
    analysis, key_of_term = _with_variants_joined(analysis, terms, spellings)
    document, term, counts, starts, ends = _counted(uses, terms, rows)
    # A document may use a term that the tagger never marked, and so `analysis` has no key for.
    new = np.unique(term[key_of_term[term] < 0])
    key_of_term[new] = len(analysis.keys) + np.arange(len(new))
    keys = np.append(analysis.keys, terms.key_array[new])
    hashes = np.append(analysis.hashes(), terms.key_hashes[new])
    texts = [tokenised.text for tokenised in analysis.tokens or ()]
    places = (column.tolist() for column in (document, starts, ends))
    written = text_array([texts[n][start:end] for n, start, end in zip(*places, strict=True)])
    return analysis.with_keys(keys, hashes), TermUses(document, key_of_term[term], counts, written)


def _with_variants_joined(
    analysis: Analysis, terms: Terms, spellings: Spellings
) -> tuple[Analysis, Ints]:
    """Give each variant its term's key, and take filler out of the keyphrase candidates.

    Also returns each term's position among the keys, or -1.
    """
    term, candidates = terms.signatures.find(analysis.signatures(spellings)), analysis.candidates
    is_counted = (term >= 0) & terms.columns["is_counted"][term.clip(min=0)]
    is_filler = ((term >= 0) & ~is_counted)[candidates.key] & ~candidates.is_phrase
    has_more = np.bincount(candidates.document, ~is_filler) > 0
    candidates = candidates.select(
        ~(is_filler & ~candidates.is_wanted & has_more[candidates.document])
    )
    variants, key_of_term = np.flatnonzero(is_counted), np.full(len(terms), -1)
    key_of_term[term[variants]] = variants
    joined, keys, hashes = np.arange(len(term)), analysis.keys.copy(), analysis.hashes().copy()
    joined[variants] = key_of_term[term[variants]]
    keys[variants], hashes[variants] = (
        c[term[variants]] for c in (terms.key_array, terms.key_hashes)
    )
    _rename_typed(analysis, terms, spellings)
    analysis = replace(
        analysis.with_keys(keys, hashes),
        candidates=candidates._replace(key=joined[candidates.key]).merged(),
        acronyms=[short._replace(key=int(joined[short.key])) for short in analysis.acronyms],
    )
    return analysis, key_of_term


def _rename_typed(analysis: Analysis, terms: Terms, spellings: Spellings) -> None:
    spans = [span for document_spans in analysis.typed_spans or () for span in document_spans]
    term = terms.numbers([span["phrase"] for span in spans], spellings)
    for position in np.flatnonzero((term >= 0) & terms.columns["is_counted"][term.clip(min=0)]):
        spans[position]["phrase"] = terms.keys[term[position]]


def _counted(uses: Uses, terms: Terms, rows: Any) -> tuple[Ints, ...]:
    """Returns the document, term, count, start and end of each use of a counted term.

    A count is negative if the term occurs only in text that is set aside. The rows are in the order
    of the text, which does not depend on how the terms are numbered.
    """
    kept = np.flatnonzero(terms.columns["is_counted"][uses.term])
    kept = kept[np.lexsort((uses.last[kept], uses.first[kept]))]
    counts, last = np.where(uses.prose, uses.everywhere, -uses.everywhere), uses.last[kept]
    offsets = rows["start"][uses.first[kept]], rows["start"][last] + rows["length"][last]
    return uses.document[kept], uses.term[kept], counts[kept], *offsets


def _redefined(analysis: Analysis, terms: Terms, spellings: Spellings) -> list[int]:
    """Finds the documents that define a term's acronym with another meaning.

    Each pair is encoded as `document * len(terms) + term`.
    """
    last = {(acronym.document, acronym.key): acronym.spelling for acronym in analysis.acronyms}
    defined = [
        (document, analysis.keys[key], spellings.lexicon.analyser.acronym_key(short))
        for (document, key), short in last.items()
    ]
    longs = terms.numbers([key for _, key, _ in defined], spellings).tolist()
    shorts = terms.numbers([short for _, _, short in defined], spellings).tolist()
    return [
        document * len(terms) + short
        for (document, _, key), long, short in zip(defined, longs, shorts, strict=True)
        if short >= 0 and short != long and terms.keys[short] != key
    ]
