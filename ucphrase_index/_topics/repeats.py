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
_EDGE = 4000  # Of a long string, only this much of each end is read.
_LEAST_DOCUMENTS, _LEAST_SHARE = 5, 0.002
_SHORT_SHARE = 0.01
_ENDING_SHARE, _ENDING_DOCUMENTS = 0.3, 20
_OWN_TEXT = 0.3  # Against the text that a document shares. A reposted article has less.
_RELATED = 0.5
_SIBLINGS = 8
_EXAMPLE = 200


def learn_boilerplate(documents: Sequence[Sequence[str]], lexicon: Lexicon) -> Boilerplate:
    """From those of the `sampled_strings` that are in one language."""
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
        own = {s.wording: prose[s.start : s.end] for prose in bodies for s in segments(prose)}
        counts.update(own.keys())
        examples |= {w: " ".join(own[w].split())[:_EXAMPLE] for w in own if counts[w] == 2}
        last_words.update({wording for prose in bodies for wording in last_wordings(prose)})
        titles = (s.wording for prose, title in strings if title for s in segments(prose))
        wordings.append({*own, *titles})
    least = max(_LEAST_DOCUMENTS, _LEAST_SHARE * len(sample))
    repeated = {
        wording: count
        for wording, count in counts.items()
        if count >= least
        and (not _may_be_chance(wording, examples[wording]) or count >= _SHORT_SHARE * len(sample))
    }
    found = _in_unrelated_documents(repeated, wordings, counts, lexicon) - _filled_frames(repeated)
    commonest = sorted(found, key=lambda wording: (-counts[wording], wording))[:MAX_SENTENCES]
    ends = [
        wording
        for wording, count in sorted(last_words.items())
        if count >= max(_ENDING_DOCUMENTS, _ENDING_SHARE * len(sample))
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
            endings |= old.endings.keys() & last_wordings(prose)
            for start, end, wording in segments(prose):
                if wording in old.sentences:
                    example = " ".join(prose[start:end].split())[:_EXAMPLE]
                    examples[wording] = min(example, examples.get(wording, example))
    return Boilerplate(
        {w: (examples[w], share) for w, (_, share) in old.sentences.items() if w in examples},
        {wording: about for wording, about in old.endings.items() if wording in endings},
    )


def _may_be_chance(wording: str, example: str) -> bool:
    """A word or two may stand alone in a few documents by chance, but not as a form's heading."""
    return spaced_letters(wording).count(" ") < 2 and not example.startswith(("#", "**"))


def sampled_strings(documents: Iterable[Sequence[Text]]) -> list[tuple[str, ...]]:
    """The distinct documents whose hashes are least, as many as fit, whatever their order."""
    heap: list[tuple[int, tuple[str, ...]]] = []
    held: set[int] = set()
    size, limit = 0, 2**64
    for texts in documents:
        excerpt = tuple(
            text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]} {text[-_EDGE:]}"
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
    """Those that stand beside other text, and are not about that text.

    Copies of one article have little text of their own, and it uses the article's words.
    """
    beside: Counter[str] = Counter()
    related: Counter[str] = Counter()
    for wordings in documents:
        shared = [wording for wording in wordings if wording in repeated]
        if not shared:
            continue
        own = [wording for wording in wordings if wording not in repeated]
        own_length, own_words = sum(map(len, own)), set(" ".join(own).split()) - lexicon.stop_words
        for wording in shared if own_words else ():
            fellows = [w for w in shared if counts[w] <= 2 * counts[wording] <= 4 * counts[w]]
            echoed = own_words.intersection(" ".join(fellows).split())
            is_short = own_length < _OWN_TEXT * sum(map(len, fellows))
            is_everywhere = counts[wording] >= max(_ENDING_DOCUMENTS, len(documents) / 4)
            beside[wording] += is_everywhere or not is_short
            related[wording] += len(echoed) >= _RELATED * len(own_words)
    return {
        wording
        for wording, count in repeated.items()
        if beside[wording] >= max(3, count / 5) and related[wording] < count / 2
    }


def _filled_frames(repeated: dict[str, int]) -> set[str]:
    """Sentences such as "Made of oak", one of many alike. What differs between them is content."""
    families: dict[tuple[bool, str, str], list[str]] = defaultdict(list)
    for wording in repeated:
        if len(words := wording.split()) > 2:
            families[True, words[0], words[1]].append(wording)
            families[False, words[-2], words[-1]].append(wording)
    return {
        wording
        for family in families.values()
        if len(family) >= _SIBLINGS and max(map(len, family)) <= 3 * min(map(len, family))
        for wording in family
    }
