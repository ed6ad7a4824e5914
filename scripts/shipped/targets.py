"""The shipped model's soft labels, from syntax, attention and how documents repeat themselves.

A phrase is a run of modifiers and nouns that ends in a noun. An adjective at its start belongs to
it if writers keep it when they mention the noun again: "neural network" comes back whole, while
"novel method" comes back as "method". The attention tagger then raises or lowers each span.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scripts.shipped.corpora import ANY, Tag
from scripts.shipped.teachers import Annotated
from scripts.shipped.text import UNKNOWN, Sample
from ucphrase_index._base.arrays import Bools, Floats, Ints, sigmoid
from ucphrase_index._phrases.spans import MAX_WORDS, candidates, holds
from ucphrase_index._text import wordtable as kind
from ucphrase_index._text.words import Words
from ucphrase_index._training.phrases.corpus import TextBatch
from ucphrase_index._training.phrases.language import of_spans
from ucphrase_index._training.phrases.student import SoftLabels

NOUN, NAME, MODIFIER, VERB = range(4)
KEPT = 0.145  # The rate of being kept at which an adjective is as likely in a phrase as out.
KEPT_SLOPE = 1.5
GERUND = 0.6  # How far "checking" between two nouns is a noun, whatever the teacher says.
USUAL_RATE, USUAL_WEIGHT = 0.25, 6
ATTENTION = 1.3  # The weight of its logit beside that of syntax.
PLAUSIBLE = 0.3  # A linked span that needs more evidence: see `_ranking/linked.py`.


@dataclass(frozen=True)
class Usage:
    """Counts over the whole corpus."""

    kept: Mapping[str, float]  # How often a word returns with the word that it modified.
    before_of: Mapping[str, float]  # How often "of" follows it: "number" and "lack" say little.


def count_usage(corpus: Iterable[TextBatch]) -> Usage:
    chances: Counter[str] = Counter()
    kept: Counter[str] = Counter()
    uses: Counter[str] = Counter()
    before_of: Counter[str] = Counter()
    for text_batch in corpus:
        words, documents = text_batch.words, text_batch.document_of.tolist()
        keys = [words.table.singles[number] for number in words.written.tolist()]
        content = words.has(kind.CONTENT)
        joined = np.flatnonzero(content[:-1] & content[1:] & ~words.opens[1:]).tolist()
        singles = Counter(zip(documents, keys, strict=True))
        pairs = Counter((documents[i], keys[i], keys[i + 1]) for i in joined)
        for (document, word, head), count in pairs.items():
            if singles[document, head] > 1:
                chances[word] += 1
                kept[word] += count > 1
        uses.update(keys)
        before_of.update(keys[i - 1] for i, key in enumerate(keys) if key == "of")
    rates = {
        w: (kept[w] + USUAL_RATE * USUAL_WEIGHT) / (n + USUAL_WEIGHT) for w, n in chances.items()
    }
    return Usage(rates, {word: count / (uses[word] + 5) for word, count in before_of.items()})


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


def draft(words: Words, tags: Floats, attention: Floats, usage: Usage) -> Draft:
    first, after = candidates(words, linked=True)
    linked = holds(words, kind.LINKER | kind.NUMBER, first, after)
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
    rate = np.array([usage.kept.get(key, USUAL_RATE) for key in own])
    kept = np.where(words.has(kind.CAPITAL), 1, sigmoid(KEPT_SLOPE * np.log(rate / KEPT)))
    inner, leading = noun + modifier, noun + modifier * kept

    joins = np.append(~words.opens, False)
    body = leading[first] * noun[after - 1]
    for reach in range(1, MAX_WORDS - 1):
        at = np.minimum(first + reach, len(words) - 1)
        body *= np.where(first + reach < after - 1, inner[at], 1)
    # A noun is seldom followed by an adjective of the same phrase.
    from_left = np.roll(leading, 1) * joins[:-1] * (1 - 0.5 * np.roll(noun, 1) * modifier)
    to_right = np.append(noun * joins[:-1], 0)
    alone = (1 - from_left[first]) * (1 - to_right[after])
    alone = np.where(after - first == MAX_WORDS, 1 - to_right[after], alone)
    nudge = np.zeros(len(first))
    nudge[~linked] = ATTENTION * attention
    whole = sigmoid(_logit(body * alone) + nudge) * ~linked
    grammatical = sigmoid(_logit(body) + nudge) * ~linked

    capital = words.has(kind.CAPITAL)
    is_name = tags[:, NAME] * capital
    for span in np.flatnonzero(linked).tolist():
        i, j = first[span], after[span]
        joints = [k for k in range(i, j) if not content[k]]
        link, left, right = " ".join(folded[k] for k in joints), joints[0], joints[-1] + 1
        if right - left != len(joints):
            continue
        sides = noun[left - 1] * inner[i:left].prod() * inner[right : j - 1].prod()
        sides *= noun[j - 1] if right < j else 1
        if link in ("of", "of the", "for", "'s", "on") and capital[[i, left - 1, j - 1]].all():
            named = is_name[[left - 1, j - 1]].mean() * sides * alone[span]
            whole[span] = named * (0.9 if link.startswith("of") else 0.4)
        says_little = usage.before_of.get(own[left - 1], 0) > 0.5
        if link in ("of", "of the", "'s") or words.flags[left] & kind.NUMBER:
            is_bare = (
                link == "of" and j - i == 3 and own[j - 1] == folded[j - 1] and not says_little
            )
            bare = is_bare * sides * (1 - to_right[j]) * (1 - from_left[i]) * 0.75
            grammatical[span] = max(bare, PLAUSIBLE * sides * leading[i] * (1 - 0.6 * says_little))
    key_of = words.table.lexicon.key
    keys = [
        key_of(" ".join(folded[i:j])) for i, j in zip(first.tolist(), after.tolist(), strict=True)
    ]
    return Draft(words, first, after, keys, whole, grammatical, linked, noun)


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
            SoftLabels(part.words, part.first, part.after, spans, part.noun, _tasks(source))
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
    sample, tags = source.sample, source.tags
    if sample.tags is not None:  # People's labels, narrowed by the teacher where they are vague.
        allowed = np.where(sample.tags, sample.tags, ANY)[:, None] >> np.arange(len(Tag)) & 1
        tags = (tags + 0.01) * (allowed + 0.05)
        tags /= tags.sum(1, keepdims=True)
    tasks = {"tag": tags}
    for task, labels, classes in (("expression", sample.expression, 2), ("link", sample.link, 3)):
        if labels is not None:
            tasks[task] = np.eye(classes)[labels] * (labels != UNKNOWN)[:, None]
    return tasks


def _logit(probability: Floats) -> Floats:
    bounded = probability.clip(1e-5, 1 - 1e-5)
    logit: Floats = np.log(bounded / (1 - bounded))
    return logit
