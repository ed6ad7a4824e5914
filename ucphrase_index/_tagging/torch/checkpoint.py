"""Finds a pretrained encoder and reads only the weights that are asked for."""

import json
import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import torch
import xxhash
from safetensors import safe_open

from ucphrase_index._base.errors import ModelError, UsageError, reason
from ucphrase_index._base.extras import require

_ROBERTA_FAMILY = ("roberta", "xlm-roberta", "camembert")
_FAMILIES = ("bert", "distilbert", *_ROBERTA_FAMILY)
_RENAMED = {  # Maps DistilBERT's and early BERT's weight names to today's BERT names.
    "transformer.layer": "encoder.layer",
    "attention.q_lin": "attention.self.query",
    "attention.k_lin": "attention.self.key",
    "attention.v_lin": "attention.self.value",
    "attention.out_lin": "attention.output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
    ".gamma": ".weight",
    ".beta": ".bias",
}


class Checkpoint:
    """A BERT- or RoBERTa-family encoder, by its name on the model hub or its folder."""

    def __init__(self, name: str) -> None:
        self.name = name
        _turn_off_telemetry()
        try:
            config = json.loads(self._file("config.json").read_text(encoding="utf-8"))
            family = config.get("model_type")
            if family not in _FAMILIES:
                raise ModelError(
                    f"The encoder {name} is a '{family}' model. "
                    f"Give `encoder` one of these families: {', '.join(_FAMILIES)}."
                )
            self._readers = {_usual_name(key): read for key, read in self._open_weights().items()}
        except ModelError:
            raise
        except Exception as error:
            lacking = getattr(error, "filename", None)
            problem = f"{reason(error).rstrip('.')}{f' ({lacking})' if lacking else ''}"
            raise ModelError(
                f"Cannot load the encoder {name}: {problem}. Check the name and the "
                "connection, or download it elsewhere and give its folder to `encoder`."
            ) from error
        self.layers: int = config.get("num_hidden_layers") or config["n_layers"]
        self.heads: int = config.get("num_attention_heads") or config["n_heads"]
        self.epsilon: float = config.get("layer_norm_eps", 1e-12)
        self.activation: str = config.get("hidden_act") or config["activation"]
        self._first_position = config.get("pad_token_id", 1) + 1 if family in _ROBERTA_FAMILY else 0

    def __contains__(self, key: str) -> bool:
        return key in self._readers

    def __getitem__(self, key: str) -> torch.Tensor:
        if key not in self:
            raise ModelError(f"The encoder {self.name} lacks the weights {key}. Download it again.")
        return self._readers[key]().float()

    def positions(self) -> torch.Tensor:
        """Returns the position embeddings, with the first token type's embedding added."""
        positions = self["embeddings.position_embeddings.weight"][self._first_position :]
        kinds = "embeddings.token_type_embeddings.weight"
        return positions + self[kinds][0] if kinds in self else positions

    def check_layers(self, layers: int) -> None:
        if not 1 <= layers <= self.layers:
            raise UsageError(f"`layers` must be from 1 to {self.layers} for this encoder.")

    @cached_property
    def fingerprint(self) -> str:
        """A hash that tells these weights from other weights with the same encoder name."""
        weights = self["encoder.layer.0.attention.self.query.weight"]
        return xxhash.xxh3_64_hexdigest(weights.contiguous().numpy().tobytes())

    @cached_property
    def tokenizer_json(self) -> str:
        try:
            return self._file("tokenizer.json").read_text(encoding="utf-8")
        except OSError:
            require("torch", "An encoder with no tokenizer.json", also=["transformers"])
            from transformers import AutoTokenizer

        try:
            return str(AutoTokenizer.from_pretrained(self.name).backend_tokenizer.to_str())
        except Exception as error:
            raise ModelError(
                f"Cannot load the tokenizer of {self.name}: {reason(error)} "
                "Put its tokenizer.json beside the weights."
            ) from error

    def _file(self, filename: str) -> Path:
        if Path(self.name).is_dir():
            return Path(self.name, filename).resolve(strict=True)
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        cached = try_to_load_from_cache(self.name, filename)
        return Path(cached if isinstance(cached, str) else hf_hub_download(self.name, filename))

    def _open_weights(self) -> dict[str, Callable[[], torch.Tensor]]:
        try:
            path = self._file("model.safetensors")
        except Exception:  # Sharded or older checkpoints: transformers knows them all.
            from transformers import AutoModel

            state = AutoModel.from_pretrained(self.name).state_dict()
            return {key: tensor.detach for key, tensor in state.items()}

        def reader(key: str) -> Callable[[], torch.Tensor]:
            def read() -> torch.Tensor:
                with safe_open(path, "pt") as file:
                    tensor: torch.Tensor = file.get_tensor(key)
                return tensor

            return read

        with safe_open(path, "pt") as file:
            return {key: reader(key) for key in file.keys()}  # noqa: SIM118


def _turn_off_telemetry() -> None:
    """Also sets the library's constant, as the variable is read only on the first import."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True


def _usual_name(key: str) -> str:
    for prefix in ("bert.", "roberta.", "distilbert."):
        key = key.removeprefix(prefix)
    for old, new in _RENAMED.items():
        key = key.replace(old, new)
    return key
