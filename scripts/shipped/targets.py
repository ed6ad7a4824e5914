"""The shipped model's soft labels, from syntax, attention and how documents repeat themselves.

A phrase is a run of modifiers and nouns that ends in a noun. An adjective at its start belongs to
it if it names a kind. The attention tagger then raises or lowers each span, and an everyday noun
at its end lowers it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scripts.shipped.annotation import MODIFIER, NAME, NOUN, VERB, Annotated
from scripts.shipped.linked import LinkedSpans, Roles, name_labels
from scripts.shipped.modifiers import commonness
from scripts.shipped.text import UNKNOWN, Sample
from scripts.shipped.usage import Usage
from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Bools, Floats, Ints, sigmoid
from ucphrase_index._phrases.spans import MAX_WORDS, candidates, holds
from ucphrase_index._training.phrases.language import of_spans
from ucphrase_index._training.phrases.student import SoftLabels

GERUND = 0.6  # How far "checking" between two nouns is a noun, whatever the teacher says.
ATTENTION = 1.7  # The weight of its logit beside that of syntax.
COMMON_HEAD, LONG = 0.4, 0.4  # For each power of ten of the noun's frequency; for three words.


@dataclass(frozen=True)
class Draft:
    """One batch's spans, before the corpus has a say on nested and linked ones."""

    words: Words
    first: Ints
    after: Ints
    keys: list[str]
    whole: Floats
    grammatical: Floats
    linked: Bools
    noun: Floats
    name: Floats


def draft(source: Annotated, usage: Usage) -> Draft:
    words = source.sample.words
    first, after = candidates(words, linked=True)
    linked = holds(words, kind.LINKER | kind.NUMBER, first, after)
    noun, inner, leading, from_left, to_right = roles = _roles(source, usage)
    body = leading[first] * source.ties[first] * noun[after - 1]
    for reach in range(1, MAX_WORDS - 1):
        at = np.minimum(first + reach, len(words) - 1)
        body *= np.where(first + reach < after - 1, inner[at] * source.ties[at], 1)
    alone = (1 - from_left[first]) * (1 - to_right[after])
    alone = np.where(after - first == MAX_WORDS, 1 - to_right[after], alone)
    heads = np.array([commonness(words.table.singles[n]) for n in words.written.tolist()])
    nudge = ATTENTION * source.attention_of(first, after) + LONG * (after - first > 2)
    nudge -= COMMON_HEAD * heads.clip(-1, 1.5)[after - 1]
    whole = sigmoid(_logit(body * alone) + nudge) * ~linked
    grammatical = sigmoid(_logit(body) + nudge) * ~linked

    judge, folded = LinkedSpans(source, usage, roles).judge, words.folded()
    for span in np.flatnonzero(linked).tolist():
        whole[span], grammatical[span] = judge(int(first[span]), int(after[span]))
    for span in np.flatnonzero(linked & (whole > 0.5)).tolist():
        i, j = first[span], after[span]
        near = np.arange(*np.searchsorted(first, [i - MAX_WORDS, j]))
        rivals = near[
            (after[near] > i) & (near != span) & (whole[near] < whole[span] + ~linked[near])
        ]
        whole[rivals] *= 1 - whole[span]
        if "and" in folded[i:j]:  # "Exchange Commission" is no phrase of its own.
            grammatical[rivals] *= 1 - whole[span]
    key_of = words.table.lexicon.key
    keys = [
        key_of(" ".join(folded[i:j])) for i, j in zip(first.tolist(), after.tolist(), strict=True)
    ]
    name = name_labels(source, usage)
    return Draft(words, first, after, keys, whole, grammatical, linked, noun, name)


def _roles(source: Annotated, usage: Usage) -> Roles:
    words, tags = source.sample.words, source.tags
    folded, content = words.folded(), words.has(kind.CONTENT)
    own = [words.table.singles[number] for number in words.written.tolist()]
    noun = (tags[:, NOUN] + tags[:, NAME]) * content
    is_gerund = np.array([word.endswith("ing") for word in folded]) * content * ~words.opens
    is_singular = np.array(own) == np.array(folded)
    before_noun = np.roll(noun, -1) + np.roll(
        ~words.has(kind.CONTENT | kind.STOP | kind.NUMBER), -1
    )
    noun = noun + GERUND * tags[:, VERB] * is_gerund * np.roll(noun * is_singular, 1) * before_noun
    # A hyphenated word that is called a verb before a noun is a modifier: "rule-based".
    hyphenated = np.array([" " in word for word in folded])
    modifier = (tags[:, MODIFIER] + hyphenated * (1 - noun - tags[:, MODIFIER])) * content
    logits = {key: usage.modifiers.logit(key) for key in set(own)}
    kept = np.where(words.has(kind.CAPITAL), 1, sigmoid(np.array([logits[key] for key in own])))
    inner, leading = noun + modifier, noun + modifier * kept
    joins = ~words.opens * np.roll(source.ties, 1)
    # A noun is seldom followed by an adjective of the same phrase.
    from_left = np.roll(leading, 1) * joins * (1 - 0.5 * np.roll(noun, 1) * modifier)
    return Roles(noun, inner, leading, from_left, np.append(noun * joins, 0))


def soft_labels(annotated: Sequence[Annotated], drafts: Sequence[Draft]) -> list[SoftLabels]:
    """A span inside a longer phrase is a phrase itself as far as it stands alone elsewhere."""
    alone: dict[str, float] = defaultdict(float)
    anywhere: dict[str, float] = defaultdict(float)
    for part in drafts:
        for span in np.flatnonzero(part.grammatical > 0.3).tolist():
            alone[part.keys[span]] += part.whole[span] > 0.5
            anywhere[part.keys[span]] += 1
    made = []
    for source, part in zip(annotated, drafts, strict=True):
        times, uses = (
            np.array([counts.get(key, 0) for key in part.keys]) for counts in (alone, anywhere)
        )
        free = np.minimum(1, 0.25 + 0.4 * np.sqrt(times)) * np.minimum(
            1, 5 * (times + 1) / (uses + 1)
        )
        phrase = np.maximum(part.whole, part.grammatical * np.where(part.linked, 1, free))
        spans = np.column_stack([phrase, part.whole])
        made.append(
            SoftLabels(
                part.words, part.first, part.after, spans, part.noun, _tasks(source), part.name
            )
        )
    return made


def marked_phrases(samples: Sequence[Sample]) -> frozenset[str]:
    """Keys with "of" that people marked as a hyperlink or a multi-word expression."""
    marked = set()
    for sample in samples:
        labels, continues = (sample.expression, 1) if sample.link is None else (sample.link, 2)
        if labels is not None:
            joins = np.append(labels == continues, False)
            for i, j, key in of_spans(sample.words, sample.words.table.lexicon):
                if joins[i + 1 : j].all() and not joins[i] and not joins[j]:
                    marked.add(key)
    return frozenset(marked)


def _tasks(source: Annotated) -> dict[str, Floats]:
    sample = source.sample
    tasks = {"tag": source.tags}
    for task, labels, classes in (("expression", sample.expression, 2), ("link", sample.link, 3)):
        if labels is not None:
            tasks[task] = np.eye(classes)[labels] * (labels != UNKNOWN)[:, None]
    return tasks


def _logit(probability: Floats) -> Floats:
    bounded = probability.clip(1e-5, 1 - 1e-5)
    logit: Floats = np.log(bounded / (1 - bounded))
    return logit
