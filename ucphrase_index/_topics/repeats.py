"""Learns a collection's boilerplate: the sentences that unrelated documents have in common."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import xxhash

from ucphrase_index._analysis.boilerplate import Boilerplate, is_title, last_wordings, segments
from ucphrase_index._analysis.fields import Text
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.markup import to_prose
from ucphrase_index._analysis.segmenting import spaced_letters

MAX_SENTENCES = 5000
_SAMPLE_CHARACTERS = 2_500_000
_END_CHARACTERS = 4000  # Only this much of each end of a long string is read.
_MIN_DOCUMENTS = 5  # A boilerplate sentence is in this many documents, and this share of them.
_MIN_SHARE = 0.002
_MIN_SHORT_SENTENCE_SHARE = 0.01  # A sentence of one or two words needs this share.
_MIN_ENDING_SHARE = 0.3  # The same limits for the words that a string ends with.
_MIN_ENDING_DOCUMENTS = 20
# A document whose unique text is shorter than this, relative to its shared text, is a repost.
_MIN_UNIQUE_TEXT_RATIO = 0.3
# Shared text is about a document if it has this share of the words of the document's unique text.
_MIN_RELATED_WORD_SHARE = 0.5
_MIN_TEMPLATE_SENTENCES = 8  # This many sentences that start or end alike form a template.
_MAX_EXAMPLE_CHARACTERS = 200


def learn_boilerplate(documents: Sequence[Sequence[str]], lexicon: Lexicon) -> Boilerplate:
    """Learns from `documents`, which are the `sampled_strings` of one language."""
    sample = [
        [
            (prose := to_prose(raw, lexicon).text, is_title(n, len(strings), prose))
            for n, raw in enumerate(strings)
        ]
        for strings in documents
    ]
    examples: dict[str, str] = {}
    wordings: list[set[str]] = []
    counts: Counter[str] = Counter()
    last_words: Counter[str] = Counter()
    for strings in sample:
        bodies = [prose for prose, title in strings if not title]
        sentences = {s.wording: prose[s.start : s.end] for prose in bodies for s in segments(prose)}
        counts.update(sentences.keys())
        examples |= {
            w: " ".join(sentences[w].split())[:_MAX_EXAMPLE_CHARACTERS]
            for w in sentences
            if counts[w] == 2
        }
        last_words.update({wording for prose in bodies for wording in last_wordings(prose)})
        titles = (s.wording for prose, title in strings if title for s in segments(prose))
        wordings.append({*sentences, *titles})
    min_count = max(_MIN_DOCUMENTS, _MIN_SHARE * len(sample))
    repeated = {
        wording: count
        for wording, count in counts.items()
        if count >= min_count
        and (
            not _may_be_chance(wording, examples[wording])
            or count >= _MIN_SHORT_SENTENCE_SHARE * len(sample)
        )
    }
    found = _in_unrelated_documents(repeated, wordings, counts, lexicon)
    found -= _template_sentences(repeated)
    commonest = sorted(found, key=lambda wording: (-counts[wording], wording))[:MAX_SENTENCES]
    ends = [
        wording
        for wording, count in sorted(last_words.items())
        if count >= max(_MIN_ENDING_DOCUMENTS, _MIN_ENDING_SHARE * len(sample))
        and not any(f" {w}".endswith(f" {wording}") for w in repeated if 2 * counts[w] > count)
    ]
    return Boilerplate(
        {w: (examples[w], round(counts[w] / len(sample), 4)) for w in commonest},
        {w: (f"\u2026 {w}", round(last_words[w] / len(sample), 4)) for w in ends},
    )


def remaining_boilerplate(
    old: Boilerplate, documents: Iterable[Sequence[Text]], lexicon: Lexicon
) -> Boilerplate:
    """The wordings that some document still has, each with an example from such a document."""
    examples: dict[str, str] = {}
    endings: set[str] = set()
    for texts in documents:
        for prose in (to_prose(text.value, lexicon).text for text in texts):
            endings |= old.endings_of(prose)
            for start, end, wording in old.sentences_in(prose):
                example = " ".join(prose[start:end].split())[:_MAX_EXAMPLE_CHARACTERS]
                examples[wording] = min(example, examples.get(wording, example))
    return Boilerplate(
        {w: (examples[w], share) for w, (_, share) in old.sentences.items() if w in examples},
        {wording: about for wording, about in old.endings.items() if wording in endings},
    )


def _may_be_chance(wording: str, example: str) -> bool:
    """A word or two may stand alone in a few documents by chance, but not as a form's heading."""
    return spaced_letters(wording).count(" ") < 2 and not example.startswith(("#", "**"))


def sampled_strings(documents: Iterable[Sequence[Text]]) -> list[tuple[str, ...]]:
    """Samples the distinct documents with the lowest hashes, so their order does not matter."""
    heap: list[tuple[int, tuple[str, ...]]] = []
    held: set[int] = set()
    size, limit = 0, 2**64
    for texts in documents:
        excerpt = tuple(
            text
            if len(text) <= 2 * _END_CHARACTERS
            else f"{text[:_END_CHARACTERS]} {text[-_END_CHARACTERS:]}"
            for _, _, text in texts[:100]
        )
        hashed = xxhash.xxh3_64_intdigest("\0".join(excerpt).encode(errors="replace"))
        if hashed < limit and hashed not in held:
            heapq.heappush(heap, (-hashed, excerpt))
            held.add(hashed)
            size += sum(map(len, excerpt))
        while size > _SAMPLE_CHARACTERS:
            negated, dropped = heapq.heappop(heap)
            held.remove(limit := -negated)
            size -= sum(map(len, dropped))
    return [excerpt for _, excerpt in sorted(heap)]


def _in_unrelated_documents(
    repeated: dict[str, int], documents: list[set[str]], counts: Counter[str], lexicon: Lexicon
) -> set[str]:
    """Returns the repeated sentences that appear beside other text, and are not about that text.

    This spares the copies of one article, whose unique text is short and uses the article's words.
    """
    beside: Counter[str] = Counter()
    related: Counter[str] = Counter()
    for wordings in documents:
        shared = [wording for wording in wordings if wording in repeated]
        if not shared:
            continue
        unique = [wording for wording in wordings if wording not in repeated]
        unique_length = sum(map(len, unique))
        unique_words = set(" ".join(unique).split()) - lexicon.stop_words
        for wording in shared if unique_words else ():
            co_occurring = [w for w in shared if counts[w] <= 2 * counts[wording] <= 4 * counts[w]]
            echoed = unique_words.intersection(" ".join(co_occurring).split())
            is_short = unique_length < _MIN_UNIQUE_TEXT_RATIO * sum(map(len, co_occurring))
            is_everywhere = counts[wording] >= max(_MIN_ENDING_DOCUMENTS, len(documents) / 4)
            beside[wording] += is_everywhere or not is_short
            related[wording] += len(echoed) >= _MIN_RELATED_WORD_SHARE * len(unique_words)
    return {
        wording
        for wording, count in repeated.items()
        if beside[wording] >= max(3, count / 5) and related[wording] < count / 2
    }


def _template_sentences(repeated: dict[str, int]) -> set[str]:
    """Returns the sentences that fill in a template, such as "Made of oak" and "Made of pine".

    What differs between such sentences is content, so they are not boilerplate.
    """
    families: dict[tuple[bool, str, str], list[str]] = defaultdict(list)
    for wording in repeated:
        if len(words := wording.split()) > 2:
            families[True, words[0], words[1]].append(wording)
            families[False, words[-2], words[-1]].append(wording)
    return {
        wording
        for family in families.values()
        if len(family) >= _MIN_TEMPLATE_SENTENCES
        and max(map(len, family)) <= 3 * min(map(len, family))
        for wording in family
    }
