"""Reads a treebank's noun phrases as the joints between neighbouring words."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from scripts.multilingual.sources import Sentence, Token
from scripts.shipped.corpora import Tag
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Ints


class Joint(IntEnum):
    """How a word is joined to the one before it."""

    NONE = 0
    LOOSE = 1  # By a genitive or an article: "ministère de la santé".
    TIGHT = 2  # As a modifier, or by a bare preposition: "réseau de neurones".


CLASSES = len(Tag) * len(Joint)
_TAGS = {"NOUN": Tag.NOUN, "PROPN": Tag.NAME, "X": Tag.NAME, "ADJ": Tag.MODIFIER}
_TAGS |= {"VERB": Tag.VERB, "ADV": Tag.ADVERB, "NUM": Tag.NUMBER}
_NOMINAL = Tag.NOUN | Tag.NAME


def classes_of(sentences: Sequence[Sentence], words: Words) -> Ints:
    """For each of the sentences' words, its tag and its joint as one number."""
    found, (starts, ends) = np.zeros(len(words), np.int64), words.stored_offsets()
    for number, (text, tokens) in enumerate(sentences):
        tags = [_tag(token, tokens) for token in tokens]
        joints = _joints(text, tokens, tags, words.table.lexicon)
        token_ends = [token.end for token in tokens]
        for place in range(*words.bounds[number : number + 2]):
            first, last = np.searchsorted(token_ends, [starts[place] + 1, ends[place]])
            joint = joints[first] if tokens[first].start == starts[place] else Joint.TIGHT
            found[place] = (tags[last].bit_length() - 1) * len(Joint) + joint
    return found


def _tag(token: Token, tokens: Sequence[Token]) -> Tag:
    """A word that is part of a noun phrase counts as what it does there."""
    is_inside = token.relation.partition(":")[0] in ("amod", "compound", "flat")
    is_inside &= tokens[token.head].tag in ("NOUN", "PROPN", "PART")
    if token.tag == "PART" and token.relation.startswith(("n", "ob", "compound", "conj", "appos")):
        return Tag.NOUN  # A Chinese suffix is the head of its word.
    if token.tag == "VERB" and is_inside:
        return Tag.MODIFIER if token.relation == "amod" else Tag.NOUN
    return _TAGS.get(token.tag, Tag.OTHER)


def _joints(text: str, tokens: Sequence[Token], tags: Sequence[Tag], lexicon: Lexicon) -> list[int]:
    """The shortest dependencies come first, so that a longer one joins whole phrases."""
    joints = [Joint.NONE] * (len(tokens) + 1)
    for own in sorted(range(len(tokens)), key=lambda n: abs(n - tokens[n].head)):
        head = tokens[own].head
        if head < 0 or not (joint := _joint(tokens[own], tags[own], tags[head], lexicon)):
            continue
        (left, high), right = sorted((own, head)), max(own, head)
        while left + 1 < high and joints[left + 1]:
            left += 1
        while right - 1 > left and joints[right]:
            right -= 1
        gap = [n for n in range(left + 1, right) if tokens[n].form != "-"]
        written = {lexicon.fold(text[tokens[n].start : tokens[n].end]) for n in gap}
        if joints[left + 1] or not written <= lexicon.linkers:
            continue
        if gap and tokens[own].relation.startswith("nmod"):
            is_bare = lexicon.head_first and all(tokens[n].tag == "ADP" for n in gap)
            joint = Joint.TIGHT if is_bare else Joint.LOOSE
        elif gap and not tokens[own].relation.startswith(("flat", "compound")):
            continue
        # An adjective of "réseau" that follows "de neurones" is less a part of the term.
        is_distant = own > head and tags[own] == Tag.MODIFIER
        is_distant = is_distant and any(tags[n] != Tag.MODIFIER for n in range(head + 1, own))
        joints[left + 1 : right + 1] = [Joint.TIGHT] * (right - left)
        joints[left + 1] = Joint.LOOSE if is_distant else joint
    return list(joints)


def _joint(token: Token, tag: Tag, head: Tag, lexicon: Lexicon) -> Joint:
    relation = token.relation.partition(":")[0]
    if relation == "flat":  # A title is no part of the name that follows it.
        is_title = head == Tag.NOUN and tag == Tag.NAME and not lexicon.is_unspaced
        return Joint.NONE if is_title or not head & (_NOMINAL | Tag.MODIFIER) else Joint.TIGHT
    if not head & _NOMINAL:
        return Joint.NONE
    if relation in ("amod", "compound") and tag & (_NOMINAL | Tag.MODIFIER):
        return Joint.TIGHT
    if relation == "nmod" and tag & _NOMINAL:
        return Joint.LOOSE if lexicon.language in ("de", "pl", "ru") else Joint.TIGHT
    return Joint.NONE
