"""All that can be said of a document before the corpus statistics are known."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints, sigmoid
from ucphrase_index._phrases import weights
from ucphrase_index._phrases.acronyms import definitions
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._phrases.linked import confirmed
from ucphrase_index._phrases.spans import Scores, decode, without_pieces
from ucphrase_index._text import wordtable as kind
from ucphrase_index._text.fields import Text
from ucphrase_index._text.words import Words

_DEFINED_LOGIT = 3.0  # A span that its author gave an acronym is a phrase.
_LINKED_LOGIT = 0.8
_FOREIGN_SHARE = 0.3


@dataclass(slots=True)
class Analysis:
    spans: list[dict[str, Any]] = field(default_factory=list)
    # For each phrase of two or more words: occurrences, the sum of their logits, its spelling,
    # and whether that is from a heading or the start of a sentence.
    phrases: dict[str, list[Any]] = field(default_factory=dict)
    acronyms: dict[str, str] = field(default_factory=dict)  # By the key of the long form.
    frequencies: dict[str, float] = field(default_factory=dict)  # Of every keyphrase candidate.
    nouns: dict[str, list[Any]] = field(default_factory=dict)  # Occurrences and spelling.
    wanted: list[str] = field(default_factory=list)  # Nouns that count as phrases at any rank.
    unsupported: bool = False
    typed_spans: list[dict[str, Any]] | None = None  # None without a type model.


class _Mentions(NamedTuple):
    first: Ints
    after: Ints
    logit: Floats
    marked: Bools


def analyse(
    documents: Sequence[Sequence[Text]],
    words: Words,
    scores: Scores,
    ranker: str,
    curation: Curation | None = None,
) -> list[Analysis]:
    """`words` holds the strings of all `documents`, in order."""
    analyses = [Analysis() for _ in documents]
    texts = [text for document in documents for text in document]
    document_of_text = np.repeat(np.arange(len(documents)), [len(d) for d in documents])
    text_of = np.repeat(np.arange(len(texts)), np.diff(words.bounds))
    owners = [analyses[number] for number in document_of_text.tolist()]
    folded, key_of = words.folded(), words.table.lexicon.key
    curation = curation if curation and curation.shaping else None
    if curation:
        scores = curation.applied_to(scores, words, folded)
    defined = list(definitions(words, folded))
    document_of = document_of_text[text_of]
    found = _mentions(scores, defined, confirmed(words, folded, scores, document_of))
    place = weights.of_place(words, text_of, document_of_text)
    is_plain = ranker == "tfidf"

    first, last = found.first, found.after - 1
    starts, ends = words.stored_offsets()
    probability = sigmoid(found.logit.astype(np.float64))
    topical = weights.of_topic(words, document_of)
    worth = place[first] * weights.of_span(first, found.after, probability, found.marked, topical)
    lowered = np.concatenate([[0], np.cumsum(words.read != words.written)])
    columns = (
        *(text_of[first], first, found.after, found.logit, found.marked, probability.round(3)),
        np.ones(len(first)) if is_plain else worth,
        lowered[found.after] > lowered[first],
        *(words.starts[first], words.ends[last], starts[first], ends[last]),
    )
    for text, i, j, logit, marked, score, weight, recased, low, high, start, end in _rows(columns):
        analysis, key = owners[text], key_of(" ".join(folded[i:j]))
        if curation and not (key := curation.resolve(key) or ""):
            continue
        if known := analysis.phrases.get(key):
            known[0] += 1
            known[1] += logit
            analysis.frequencies[key] += weight
            if known[3] and not recased:  # A title's capitals make a poor label.
                known[2:] = " ".join(words.prose[text].text[low:high].split()), False
        else:
            analysis.phrases[key] = [
                1,
                logit,
                " ".join(words.prose[text].text[low:high].split()),
                recased,
            ]
            analysis.frequencies[key] = weight
        if marked:
            name, item, value = texts[text]
            analysis.spans.append(
                {
                    "field": name,
                    "item": item,
                    "start": start,
                    "end": end,
                    "text": value[start:end],
                    "phrase": key,
                    "score": score,
                }
            )

    worth = np.zeros(len(words))
    if not is_plain:
        worth = weights.of_noun(words, scores.noun, found.first, found.after, document_of) * place
    if curation:
        singles = words.table.singles
        is_wanted = [singles[number] in curation.wanted for number in words.read.tolist()]
        worth = np.where(is_wanted, 1.0 if is_plain else weights.WANTED * place, worth)
    _add_nouns(words, worth, text_of, owners, curation)
    for i, j, acronym in defined:
        analysis, key = owners[text_of[i]], key_of(" ".join(folded[i:j]))
        key = curation.merge.get(key, key) if curation else key
        if key in analysis.phrases and key not in analysis.acronyms:
            analysis.acronyms[key] = words.table.spellings[words.written[acronym]]
            short = key_of(folded[acronym])
            is_own = short in analysis.phrases or short in analysis.wanted
            if not is_own and (uses := analysis.nouns.pop(short, None)):
                del analysis.frequencies[short]
                analysis.frequencies[key] += weights.ACRONYM_USE * (uses[0] - 1)
            analysis.frequencies[key] *= 1 if is_plain else weights.DEFINED
    for number in _unsupported(words, document_of, len(documents)):
        analyses[number].unsupported = True
    return analyses


def _mentions(scores: Scores, defined: list[tuple[int, int, int]], linked: list[int]) -> _Mentions:
    phrase, whole = scores.phrase.copy(), scores.whole.copy()
    phrase[linked] = np.maximum(phrase[linked], _LINKED_LOGIT)
    whole[linked] = np.maximum(whole[linked], _LINKED_LOGIT)

    def between(first: int, after: int) -> Ints:
        low, high = np.searchsorted(scores.first, [first, first + 1])
        found: Ints = low + np.flatnonzero(scores.after[low:high] == after)
        return found

    for span in linked:
        # After "bag of", "words model" is a piece of the longer phrase, which takes its place.
        first, last = scores.first[span], scores.after[span] - 1
        for tail in range(*np.searchsorted(scores.first, [last, last + 1])):
            if scores.whole[tail] > 0 and len(longer := between(first, scores.after[tail])):
                phrase[longer], whole[longer] = (
                    scores.phrase[tail],
                    scores.whole[tail] + _LINKED_LOGIT,
                )
                phrase[tail] = whole[tail] = -1
    for first, after, _ in defined:
        spans = between(first, after)
        phrase[spans] = np.maximum(phrase[spans], _DEFINED_LOGIT)
        whole[spans] = np.maximum(whole[spans], _DEFINED_LOGIT)
    marked = decode(scores.first, scores.after, whole)
    kept = without_pieces(scores.first, scores.after, phrase, marked)
    return _Mentions(scores.first[kept], scores.after[kept], phrase[kept], marked[kept])


def _add_nouns(
    words: Words, worth: Floats, text_of: Ints, owners: list[Analysis], curation: Curation | None
) -> None:
    """Add single words as candidates, summed for each string and key."""
    live, table = np.flatnonzero(worth), words.table
    pairs = text_of[live] * len(table) + table.family[words.read[live]]
    _, firsts, group, counts = np.unique(pairs, True, True, True)
    order = np.argsort(firsts)
    at = live[firsts[order]]
    columns = (text_of[at], words.read[at], counts[order], np.bincount(group, worth[live])[order])
    for text, number, count, weight in _rows(columns):
        analysis, key = owners[text], table.singles[number]
        if curation:
            is_wanted, key = key in curation.wanted, curation.resolve(key) or ""
            if not key:
                continue
            if is_wanted:
                analysis.wanted.append(key)
        if key in analysis.frequencies:
            analysis.frequencies[key] += weight
            if key in analysis.nouns:
                analysis.nouns[key][0] += count
        else:
            analysis.frequencies[key] = weight
            analysis.nouns[key] = [count, table.spellings[number]]


def _unsupported(words: Words, document_of: Ints, documents: int) -> list[int]:
    letters = words.ends - words.starts
    foreign = np.bincount(document_of, letters * words.has(kind.FOREIGN), documents)
    known = np.bincount(document_of, letters * words.has(kind.CONTENT | kind.STOP), documents)
    return list(np.flatnonzero(foreign > _FOREIGN_SHARE * (foreign + known)))


def _rows(columns: Sequence[Any]) -> Any:
    return zip(*(column.tolist() for column in columns), strict=True)
