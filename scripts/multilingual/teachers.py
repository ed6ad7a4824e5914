"""The two teachers on the multilingual encoder: attention, and the treebanks' syntax."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scripts.multilingual import chunks
from scripts.multilingual.sources import fields, treebank
from scripts.shipped import syntax
from scripts.shipped.teachers import reader_of
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.words import Splitter, Words
from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._base.parallel import batches
from ucphrase_index._base.progress import Progress
from ucphrase_index._tagging.attention import AttentionTagger, scorer_of
from ucphrase_index._tagging.torch.attention import AttentionNetwork, SpanClassifier
from ucphrase_index._training.phrases.corpus import TextBatch, to_text_batches
from ucphrase_index._training.phrases.distillation import spread
from ucphrase_index._training.phrases.silver import core_phrases, with_negatives
from ucphrase_index._training.phrases.teacher import Teacher, train_teacher

# In characters for each language, of which Chinese and Japanese need far fewer.
_TREEBANK, _RAW, _EXCERPT, _DENSER = 420_000, 520_000, 5000, 3
_FOR_THE_HEAD = 30_000  # Words of each treebank.
_LABELS = 1500  # Silver spans of each language, and as many others.


class Passage(NamedTuple):
    """A batch of text, and what people say of its words if it is from a treebank."""

    words: Words
    classes: Ints | None = None


class Answers(NamedTuple):
    classes: Floats  # [word, tag, joint]
    attention: Floats  # For each candidate span. Zero for one that the teacher does not read.


def raw_text(data: Path, lexicon: Lexicon) -> list[TextBatch]:
    """Like amounts of each kind of text, as far as there is any."""
    room, chosen = _RAW // (_DENSER if lexicon.is_unspaced else 1), []
    queues = [_excerpts(documents) for documents in fields(data, lexicon.language)]
    sizes = dict.fromkeys(queues, 0)
    while sizes and room > 0:
        queue = min(sizes, key=sizes.__getitem__)
        if excerpt := next(queue, None):
            chosen.append(excerpt)
            sizes[queue] += len(excerpt[1])
            room -= len(excerpt[1])
        else:
            del sizes[queue]
    return to_text_batches(chosen, Splitter(lexicon))


def _excerpts(documents: Sequence[Sequence[str]]) -> Iterator[list[str]]:
    for start in range(0, 4 * _EXCERPT, _EXCERPT):
        for title, text in documents:
            if part := text[start : start + _EXCERPT]:
                yield [title * (not start), part]


def treebank_text(data: Path, lexicon: Lexicon) -> list[Passage]:
    room, splitter = _TREEBANK // (_DENSER if lexicon.is_unspaced else 1), Splitter(lexicon)
    found = []
    for sentences in batches(treebank(data, lexicon.language), 200):
        words = splitter.split([sentence.text for sentence in sentences])
        found.append(Passage(words, chunks.classes_of(sentences, words)))
        if (room := room - sum(len(sentence.text) for sentence in sentences)) <= 0:
            break
    return found


def attention_teacher(corpora: Sequence[list[TextBatch]], encoder: str) -> Teacher:
    """One for all the languages."""
    random, labelled = np.random.default_rng(0), []
    for number, corpus in enumerate(corpora):
        room = 2 * _LABELS
        for batch in corpus:
            if room > 0:
                documents = batch.document_of * len(corpora) + number
                labels = with_negatives(core_phrases(batch.words, documents), random)
                labels = type(labels)(*(column[:room] for column in vars(labels).values()))
                labelled.append((batch.words, labels))
                room -= len(labels.first)
    return train_teacher(labelled, reader_of(encoder), 0, Progress())[0]


def syntax_teacher(treebanks: Sequence[list[Passage]], encoder: str) -> syntax.TagHead:
    """One head for all the languages, so that a small treebank gains from the others."""
    reader, states, classes = reader_of(encoder, syntax.LAYERS), [], []
    for passages in treebanks:
        sizes = np.cumsum([len(passage.words) for passage in passages])
        for words, own in passages[: 1 + np.searchsorted(sizes, _FOR_THE_HEAD)]:
            assert own is not None
            states.append(syntax.word_states(words, reader))
            classes.append(1 << own)
    return syntax.train_head(states, classes, chunks.CLASSES)


def ask(passage: Passage, teacher: Teacher, head: syntax.TagHead, encoder: str) -> Answers:
    words, reader = passage.words, reader_of(encoder)
    if passage.classes is None:
        classes = head.probabilities(syntax.word_states(words, reader_of(encoder, syntax.LAYERS)))
    else:
        classes = np.eye(chunks.CLASSES)[passage.classes]
    classifier = SpanClassifier(reader.encoder.channels)
    classifier.load_state_dict(teacher.weights)
    tagger = AttentionTagger(scorer_of(AttentionNetwork(reader, classifier)), teacher.threshold)
    scores = tagger.score(words)
    attention = spread(scores, scores.phrase, words, 0)
    return Answers(classes.astype(np.float16).reshape(len(words), -1, len(chunks.Joint)), attention)
