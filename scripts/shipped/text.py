"""The shipped model's lexicon, and the text that its teachers read."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scripts.shipped import corpora
from scripts.shipped.corpora import Sentence, Tag
from ucphrase_index._base.arrays import Ints
from ucphrase_index._base.parallel import batches
from ucphrase_index._text.lexicon import Lexicon
from ucphrase_index._text.words import Splitter, Words
from ucphrase_index._training.phrases.corpus import to_text_batches
from ucphrase_index._training.phrases.language import base_lexicon, learn_lexicon

ABSTRACTS = 4500  # As many as the large teacher reads in ten minutes on two cores.
UNKNOWN = -1
_LINKERS = frozenset(("of", "the", "for", "and", "in", "on", "to", "'s"))


@dataclass(frozen=True)
class Sample:
    """A batch of text with whatever labels its corpus has, one for each word, or `UNKNOWN`."""

    source: str
    words: Words
    document_of: Ints
    tags: Ints | None = None  # Bits of `Tag`.
    expression: Ints | None = None  # 1: continues a multi-word expression.
    link: Ints | None = None  # 1: begins a hyperlink; 2: continues one.


def build_lexicon(data: Path) -> Lexicon:
    base = base_lexicon("en")
    tagged = [*corpora.streusle(data), *corpora.framenet(data), *corpora.semcor(data)]
    uses: Counter[str] = Counter()
    nouns: Counter[str] = Counter()
    for sentence in (sentence for document in tagged for sentence in document):
        uses.update(token.lower() for token in sentence.tokens)
        pairs = zip(sentence.tokens, sentence.tags, strict=True)
        nouns.update(token.lower() for token, tag in pairs if tag == Tag.NOUN)
    # spaCy stops "side", "name" and "call", which would lose "side effect" and "domain name".
    pronouns = ("thing", "one", "body", "others")
    freed = {
        w for w in base.stop_words if nouns[w] > max(3, 0.15 * uses[w]) and not w.endswith(pronouns)
    }
    base = replace(base, stop_words=base.stop_words - freed, linkers=_LINKERS)
    documents = [*corpora.abstracts(data)[::3], *general_text(data)]
    return learn_lexicon(base, [p.words for p in to_text_batches(documents, Splitter(base))])


def general_text(data: Path) -> list[list[str]]:
    """Every open document that is not an abstract; long ones in parts of a page or so."""
    tagged = [*corpora.framenet(data), *corpora.semcor(data)]
    return [
        *corpora.news(data),
        *([paragraph["text"]] for paragraph in corpora.linked_paragraphs(data)),
        *([" ".join(s.tokens) for s in part] for doc in tagged for part in batches(doc, 15)),
    ]


def sampled_abstracts(data: Path, count: int) -> list[list[str]]:
    abstracts = corpora.abstracts(data)
    random.Random(0).shuffle(abstracts)
    return abstracts[:count]


def samples(data: Path, splitter: Splitter) -> list[Sample]:
    plain = {"acl": sampled_abstracts(data, ABSTRACTS), "news": corpora.news(data)}
    return [
        *_tagged("streusle", corpora.streusle(data), splitter),
        *_tagged("framenet", corpora.framenet(data), splitter),
        *_tagged("semcor", corpora.semcor(data)[::2], splitter),
        *_linked(data, splitter),
        *(
            Sample(source, text_batch.words, text_batch.document_of)
            for source, documents in plain.items()
            for text_batch in to_text_batches(documents, splitter)
        ),
    ]


def _tagged(source: str, documents: list[list[Sentence]], splitter: Splitter) -> list[Sample]:
    found = []
    for batch in batches([(n, s) for n, document in enumerate(documents) for s in document], 800):
        sentences = [sentence for _, sentence in batch]
        joins: list[Sequence[int]] = [s.continues or [UNKNOWN] * len(s.tokens) for s in sentences]
        found.append(
            Sample(
                source,
                splitter.from_tokens([sentence.tokens for sentence in sentences]),
                np.array([number for number, s in batch for _ in s.tokens]),
                np.array([int(tag) for sentence in sentences for tag in sentence.tags]),
                np.array([int(join) for sentence in joins for join in sentence]),
            )
        )
    return found


def _linked(data: Path, splitter: Splitter) -> list[Sample]:
    found = []
    for batch in batches(enumerate(corpora.linked_paragraphs(data)), 150):
        words = splitter.split([paragraph["text"] for _, paragraph in batch])
        starts, _ = words.stored_offsets()
        link = np.zeros(len(words), np.int64)
        for (_, paragraph), low, high in zip(batch, words.bounds, words.bounds[1:], strict=False):
            for anchor in paragraph["links"]:
                first, after = low + np.searchsorted(
                    starts[low:high], [anchor["start"], anchor["end"]]
                )
                link[first:after] = 2
                link[first : min(after, first + 1)] = 1
        owners = np.repeat([number for number, _ in batch], np.diff(words.bounds))
        found.append(Sample("hyperlinks", words, owners, link=link))
    return found
