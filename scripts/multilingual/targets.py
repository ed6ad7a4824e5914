"""The soft labels, from the teachers' answers.

A phrase is a run of joined words that holds a noun. An everyday adjective at its edge is left off
unless it names a kind. An everyday head lowers it, and the attention tagger raises or lowers each.
"""

import numpy as np

from scripts.multilingual.teachers import Answers
from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Floats, sigmoid
from ucphrase_index._phrases.spans import MAX_WORDS, candidates
from ucphrase_index._training.phrases.student import SoftLabels

# What a loose joint is worth. A Slavic genitive does the work of a French "de".
_LOOSE = {"pl": 0.85, "ru": 0.8, "ja": 0.08, "de": 0.15, "nl": 0.15}
_LOOSE_ELSEWHERE, _LOOSE_IN_A_NAME, _LOOSE_TO_A_NAME = 0.22, 0.85, 0.45
_EVERYDAY = 5.3  # An adjective with this Zipf frequency, in all its forms, is kept half the time.
_NESTED, _ATTENTION, _COMMON_HEAD = 0.62, 0.6, 0.7


def soft_labels(
    words: Words, answers: Answers, zipfs: dict[str, float], naming: set[str]
) -> SoftLabels:
    """`zipfs` and the `naming` adjectives are by the form that stands for all of a word's."""
    lexicon, classes = words.table.lexicon, answers.classes.astype(np.float32)
    (first, after), tags, joints = candidates(words, linked=True), classes.sum(2), classes.sum(1)
    content, is_capital = words.has(kind.CONTENT), words.has(kind.CAPITAL | kind.ACRONYM)
    noun, modifier = (tags[:, 0] + tags[:, 1]) * content, tags[:, 2] * content
    is_name = is_capital * (tags[:, 1] + modifier if lexicon.analyser.capitalises_nouns else 1)
    bases = list(map(lexicon.singular, words.folded()))
    zipf = np.array([zipfs.get(word, 0) for word in bases])
    is_naming = np.maximum(is_name, [word in naming for word in bases])
    kept = modifier * np.maximum(sigmoid(4 * (_EVERYDAY - zipf)), is_naming)
    # In a Romance language the adjective that names a kind follows its noun.
    opening = noun + (modifier * is_name if lexicon.head_first else kept)
    _, loose, tight = joints.T * ~words.opens
    closing = noun + kept * lexicon.head_first
    if lexicon.language == "pl":  # An adjective may follow its noun, unless it is the next one's.
        closing = noun + kept * (1 - np.roll(tight * noun, -1))
    usual = _LOOSE.get(lexicon.language, _LOOSE_ELSEWHERE)
    is_one_name = (is_name[first] * is_name[after - 1]).clip(max=1)
    worth = usual - is_name[after - 1].clip(max=1) * max(0, usual - _LOOSE_TO_A_NAME)
    worth += is_one_name * (_LOOSE_IN_A_NAME - worth)

    body, no_noun = opening[first] * closing[after - 1], 1 - noun[first]
    for reach in range(1, MAX_WORDS):
        at, is_inside = np.minimum(first + reach, len(words) - 1), first + reach < after
        body *= np.where(is_inside, tight[at] + worth * loose[at], 1)
        no_noun *= np.where(is_inside, 1 - noun[at], 1)
    body *= 1 - no_noun
    is_linker = words.has(kind.LINKER)
    # What follows a linking word is part of a longer term as far as that word is tightly joined.
    held = np.where(is_linker, tight * np.where(np.roll(is_linker, 1), 0, 0.7), opening)
    from_left = tight * np.roll(held, 1)
    to_right = np.append(tight * np.where(is_linker, 0.7, noun + kept), 0)
    alone = (1 - from_left[first]) * (1 - to_right[after])

    head = first if lexicon.head_first or lexicon.language in ("pl", "ru") else after - 1
    common = (zipf[head] - 5).clip(0, 1) * noun[head] * (1 - is_name[head])
    nudge = _ATTENTION * answers.attention.clip(-2, 2) - _COMMON_HEAD * common
    whole = sigmoid(_logit(body * alone) + nudge)
    phrase = np.maximum(whole, sigmoid(_logit(_NESTED * body) + nudge))
    name = np.maximum(tags[:, 1], is_name)
    tasks = {"tag": tags, "link": joints}  # The joints take the place of English's hyperlinks.
    return SoftLabels(words, first, after, np.column_stack([phrase, whole]), noun, tasks, name)


def _logit(probability: Floats) -> Floats:
    bounded = probability.clip(1e-4, 0.97)
    return np.asarray(np.log(bounded / (1 - bounded)))
