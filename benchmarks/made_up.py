"""Text and weights of the right shape, for a benchmark that may download nothing."""

import gzip
import json
import re
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
import safetensors.torch
import torch

from ucphrase_index._analysis.fields import Text
from ucphrase_index._base.errors import ModelError
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._models import type_model
from ucphrase_index._models.phrase_model import TOKENIZER, Model
from ucphrase_index._phrases.typed_decoding import decode
from ucphrase_index._tagging import attention
from ucphrase_index._tagging.registry import load_network
from ucphrase_index._tagging.subwords import unpacked_subwords
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._tagging.torch.transformer import Shape, Transformer
from ucphrase_index._tagging.torch.type_networks import TransformerEncoder, TypeNetwork
from ucphrase_index._tagging.torch.typed import PassageScorer, packed_network
from ucphrase_index._tagging.typed import TypeTagger, scorer_of

ROOT = Path(__file__).parents[1]
VOCABULARY = 50_265  # RoBERTa's, which the shipped model's tokenizer has.
CPU = DeviceOptions(device="cpu", precision="fp32")
# Made-up weights are set to mark as much of some `words` as real ones do, since each mark is work.
PHRASES, TYPED = 0.45, 0.15  # Of the candidate spans; and typed spans for each word.
ABSTRACT = 1010  # Characters, as in the ACL Anthology.


def abstracts(count):
    """The manual's sentences, with one to three words of general English for each long one."""
    prose = " ".join(path.read_text("utf-8") for path in sorted(ROOT.glob("docs/*.md")))
    sentences = re.findall(r"(?<=\. )[A-Z][a-z ,]{70,220}\.", prose)
    usage = json.loads(gzip.decompress((ROOT / "models/usage/en.json.gz").read_bytes()))
    words = [word for word in usage if len(word) > 4]
    shares, random = np.array([usage[word][0] + 1e-4 for word in words]), np.random.default_rng(0)
    drawn = cycle(random.choice(len(words), 1_000_003, p=shares / shares.sum()).tolist())

    def varied(match):
        return " ".join(words[next(drawn)] for _ in range(1 + next(drawn) % 3))

    documents = []
    for picks in random.integers(len(sentences), size=(count, 8)).tolist():
        title, *rest = (sentences[number] for number in picks)
        title, body = (re.sub(r"\b[a-z]{5,}", varied, own) for own in (title, " ".join(rest)))
        title, body = title[:80].rpartition(" ")[0], body[:ABSTRACT].rpartition(" ")[0] + "."
        documents.append([Text("title", 0, title), Text("abstract", 0, body)])
    return documents


def with_encoder(model, folder, words):
    """The model, and whether its encoder is the real one. If that is not cached, one is made."""
    settings = model.manifest["attention"]
    try:
        Checkpoint(settings["encoder"])
    except ModelError:
        _write_encoder(folder, model, settings["layers"])
        own = {"encoder": str(folder), "fingerprint": Checkpoint(str(folder)).fingerprint}
        made = Model.build(model.files, settings | own, {})
        tagger = attention.load(made, CPU, load_network("attention", made, CPU))
        own["threshold"] = settings["threshold"] + float(
            np.quantile(tagger.score(words).phrase, 1 - PHRASES)
        )
        return Model.build(model.files, settings | own, {}), False
    return model, True


def with_types(model, words):
    """With an untrained type model of the default encoder's shape."""
    torch.manual_seed(0)
    transformer = Transformer(Shape(VOCABULARY, 512, 384, 1536, 12, 4, 12, 1e-12, "gelu"))
    torch.nn.init.normal_(transformer.words.weight)
    untrained = TypeNetwork(TransformerEncoder(transformer), 3)
    subwords, (shape, weights) = (
        unpacked_subwords(model.files[TOKENIZER]),
        packed_network(untrained),
    )
    answers = TypeTagger(scorer_of(PassageScorer(untrained), subwords, 256)).log_probabilities(
        words
    )
    bias = min(
        np.arange(-4, 2, 0.05).tolist(),
        key=lambda own: abs(len(decode(words, answers, own)) - TYPED * len(words)),
    )
    files = {type_model.WEIGHTS: weights, type_model.TOKENIZER: model.files[TOKENIZER]}
    network = shape | {"context": 256, type_model.SPAN_BIAS: bias}
    manifest = type_model.LAYOUT.sealed(1, files, {"types": list("ABC"), "network": network})
    return replace(model, types=type_model.TypeModel(manifest, files))


def _write_encoder(folder, model, layers):
    torch.manual_seed(0)
    width, inner = 768, 3072
    shapes = {"embeddings.word_embeddings": (VOCABULARY, width)}
    shapes["embeddings.position_embeddings"] = (514, width)
    norms = ["embeddings.LayerNorm"]
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            shapes[f"{layer}.attention.{part}"] = (width, width)
        shapes[f"{layer}.intermediate.dense"] = (inner, width)
        shapes[f"{layer}.output.dense"] = (width, inner)
        norms += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
    weights = {f"{name}.weight": 0.05 * torch.randn(shape) for name, shape in shapes.items()}
    weights |= {f"{name}.weight": torch.ones(width) for name in norms}
    weights |= {name.replace("weight", "bias"): torch.zeros(len(w)) for name, w in weights.items()}
    config = {"model_type": "roberta", "num_hidden_layers": layers, "num_attention_heads": 12}
    folder.mkdir()
    safetensors.torch.save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config | {"hidden_act": "gelu"}))
    (folder / "tokenizer.json").write_bytes(gzip.decompress(model.files[TOKENIZER]))
