"""The syntax teacher: a spaCy pipeline's parts of speech, dependencies and names."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from scripts.shipped.corpora import Tag, coarse
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Floats, Ints

PIPELINE = "en_core_web_md"


class Parse(NamedTuple):
    """The parser's tokens of several strings, which are taken to lie end to end."""

    starts: Ints
    tags: Floats  # [token, tag]
    relations: Any  # The name of each token's relation to its head.
    heads: Ints
    entities: list[tuple[int, int, str]]  # Each name's start, end and kind.


@cache
def _pipeline(name: str) -> Any:
    import spacy

    return spacy.load(name, exclude=["lemmatizer", "attribute_ruler", "senter"])


def parse(words: Words, pipeline: str) -> Parse:
    nlp, texts = _pipeline(pipeline), _recased(words)
    documents, tagger = list(nlp.pipe(texts, batch_size=32)), nlp.get_pipe("tagger")
    to_coarse = np.array([[coarse(label) == tag for tag in Tag] for label in tagger.labels], float)
    # The tagger keeps only its best guess, so its last layer is run again for the probabilities.
    logits = tagger.model.get_ref("softmax").predict(
        np.concatenate([document.tensor for document in documents if len(document)])
    )
    odds = np.exp(logits - logits.max(1, keepdims=True)) @ to_coarse
    offsets = np.cumsum([0, *map(len, texts)])
    firsts = np.cumsum([0, *map(len, documents)])
    placed = list(zip(documents, offsets, firsts, strict=False))
    return Parse(
        np.array([offset + token.idx for document, offset, _ in placed for token in document]),
        (odds / odds.sum(1, keepdims=True).clip(min=1e-9)).astype(np.float16),
        np.array([token.dep_ for document in documents for token in document]),
        np.array([first + token.head.i for document, _, first in placed for token in document]),
        [
            (offset + name.start_char, offset + name.end_char, name.label_)
            for document, offset, _ in placed
            for name in document.ents
        ],
    )


def _recased(words: Words) -> Sequence[str]:
    """The strings with their headings in lower case, or the parser would see only names."""
    texts = [list(prose.text) for prose in words.prose]
    lowered = np.flatnonzero((words.read != words.written) & ~words.opens)
    for word, text in zip(lowered, np.searchsorted(words.bounds, lowered, "right"), strict=True):
        for position in range(words.starts[word], words.ends[word]):
            texts[text - 1][position] = texts[text - 1][position].lower()[0]
    return ["".join(text) for text in texts]
