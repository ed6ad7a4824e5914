"""What a language's text is like in any field: how common each word is, and how often repeated."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import safetensors.numpy

from scripts.multilingual.sources import fields, frequencies
from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.words import Splitter
from ucphrase_index._models.phrase_model import RANKER, Model
from ucphrase_index._phrases.statistics import Statistics, hashes_of, mixed
from ucphrase_index._ranking.network import General, Ranker, Table
from ucphrase_index._topics.usage import USUAL_REPEAT
from ucphrase_index._training.phrases.corpus import to_text_batches
from ucphrase_index._training.phrases.counting import count_phrases

_FORMS, _WORDS, _CANDIDATES = 150_000, 30_000, 4000
_PASSAGE, _FIELD = 150, 1_200_000  # In words, and in characters.
_MOST_SAY, _PRIOR = 12, 8  # In passages: one field's weight in a repeat rate, and the prior's.
_DOCUMENTS, _EXCERPT = 200, 1500
_SPREAD = 30  # By English's table, the share of passages that use a word, over its frequency.


def zipfs_of(lexicon: Lexicon) -> dict[str, float]:
    """Of the form that stands for all of a word's, the commonest first."""
    totals: dict[str, float] = defaultdict(float)
    for word, frequency in islice(frequencies(lexicon.language).items(), _FORMS):
        totals[lexicon.singular(word)] += frequency
    # The list has "ss" for the German sharp s.
    sharp = {w.replace("ss", "\u00df"): w for w in totals if "ss" in w and lexicon.language == "de"}
    totals |= {lexicon.singular(word): totals[own] for word, own in sharp.items()}
    commonest = sorted(totals, key=lambda word: -totals[word])[:_WORDS]
    return {word: 9 + float(np.log10(totals[word])) for word in commonest}


def general_tables(data: Path, lexicon: Lexicon) -> General:
    zipfs = zipfs_of(lexicon)
    words, zipf = list(zipfs), np.array(list(zipfs.values()))
    share = -np.expm1(-_SPREAD * 10 ** (zipf - 9))
    counted = [_passages(own, lexicon, words) for own in fields(data, lexicon.language)]
    used, repeated = np.moveaxis(np.array(counted), 1, 0)
    say = used.clip(max=_MOST_SAY)
    rates = (repeated / used.clip(min=1) * say).sum(0)
    repeat = (rates + _PRIOR * USUAL_REPEAT) / (say.sum(0) + _PRIOR)
    hashes = hashes_of(words)
    return General(
        Table.summed(hashes[:_CANDIDATES], share[:_CANDIDATES, None]),
        Table.summed(hashes, np.column_stack([zipf, share, repeat])),
    )


def background_of(data: Path, model: Model, ranker: Ranker) -> Statistics:
    """The commonest keys of its text, for plain TF-IDF where there is no collection."""
    ranked = replace(
        model, files={**model.files, RANKER: safetensors.numpy.save(ranker.to_arrays())}
    )
    counted = [
        count_phrases(ranked, [[text[:_EXCERPT]] for _, text in documents[:_DOCUMENTS]])
        for documents in fields(data, model.lexicon.language)
    ]
    return mixed(counted, _CANDIDATES)


def _passages(
    documents: Sequence[Sequence[str]], lexicon: Lexicon, words: Sequence[str]
) -> list[list[int]]:
    """How many passages use each of `words`, and how many repeat it."""
    sizes = np.cumsum([len(text) for _, text in documents])
    using, repeating = Counter[str](), Counter[str]()
    for batch in to_text_batches(
        documents[: 1 + int(np.searchsorted(sizes, _FIELD))], Splitter(lexicon)
    ):
        place = np.arange(len(batch.words)) - np.searchsorted(batch.document_of, batch.document_of)
        own = map(lexicon.singular, batch.words.folded())
        rows = zip(batch.document_of.tolist(), (place // _PASSAGE).tolist(), own, strict=True)
        content = batch.words.has(kind.CONTENT)
        counts = Counter(row for row, is_content in zip(rows, content, strict=True) if is_content)
        using.update(word for *_, word in counts)
        repeating.update(word for (*_, word), count in counts.items() if count > 1)
    return [[counts[word] for word in words] for counts in (using, repeating)]
