"""Keeps the part of the encoder's vocabulary that the ten languages use."""

import json
from collections import defaultdict
from itertools import islice
from typing import Any

import torch

from scripts.multilingual.sources import LANGUAGES, frequencies
from ucphrase_index._tagging.subwords import Subwords
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._training.phrases.student import reduced_rows

_PIECES, _DIMENSIONS, _WORDS, _MARKS = 62_000, 96, 60_000, 4
_ENGLISH = 0.05  # Its words turn up in any language's technical text.


def shared_embeddings(checkpoint: Checkpoint) -> tuple[str, dict[str, Any]]:
    """The tokenizer as JSON, and the embeddings as a student's file holds them."""
    tokenizer, uses = Subwords(checkpoint.tokenizer_json).tokenizer, defaultdict[int, float](float)
    for language in (*LANGUAGES, "en"):
        words = dict(islice(frequencies(language).items(), _WORDS))
        found = tokenizer.encode_batch(list(words), add_special_tokens=False)
        for encoded, frequency in zip(found, words.values(), strict=True):
            for piece in encoded.ids:
                uses[piece] += frequency * (_ENGLISH if language == "en" else 1)
    described = json.loads(checkpoint.tokenizer_json)
    vocabulary = described["model"]["vocab"]
    signs = (n for n, (piece, _) in enumerate(vocabulary) if _is_sign(piece.lstrip("\u2581")))
    kept = sorted({*range(_MARKS), *signs, *sorted(uses, key=lambda piece: -uses[piece])[:_PIECES]})
    described["model"]["vocab"] = [[vocabulary[n][0], round(vocabulary[n][1], 2)] for n in kept]
    described["added_tokens"] = described["added_tokens"][:_MARKS]
    described["normalizer"] = None  # Words come to it normalised.
    weights = checkpoint["embeddings.word_embeddings.weight"][kept]
    embeddings = reduced_rows(weights, torch.ones(len(kept), dtype=torch.bool), _DIMENSIONS)
    return json.dumps(described, ensure_ascii=False, separators=(",", ":")), embeddings


def _is_sign(piece: str) -> bool:
    """Punctuation or a digit, which the lists of words lack."""
    is_marks = all(
        ord(c) < 0x180 or c in "\u2013\u2014\u3001\u3002\u300a\u300b\u300c\u300d\u30fb"
        for c in piece
    )
    return len(piece) < 3 and is_marks and not piece.isalpha()
