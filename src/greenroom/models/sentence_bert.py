"""Runs a sentence-transformers model of the BERT kind without their own library, which needs PyTorch."""

import json
import math
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]
from tokenizers import Tokenizer, Truncation

Vectors = NDArray[np.float32]
FILES = ("config.json", "tokenizer.json", "1_Pooling/config.json", "model.safetensors")
ONNX_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
_MOST_TOKENS, _MOST_ONNX_TOKENS = 256, 512
_WORDS = "embeddings.word_embeddings.weight"


def read_config(folder: Path) -> dict[str, Any]:
    """The model's description, if it is of a kind that can be run."""
    config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
    if (kind := (config.get("model_type"), config.get("hidden_act"))) != ("bert", "gelu"):
        raise ValueError(f"it is a model of the kind {kind[0]} ({kind[1]}), and only bert (gelu) can be run")
    return config


def _tokenizer(folder: Path, most_tokens: int) -> Any:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.padding = None
    tokenizer.truncation = Truncation(most_tokens)
    return tokenizer.compile()


class OnnxBert:
    """A model's 8-bit export, which is several times faster where ONNX Runtime can be had."""

    def __init__(self, folder: Path) -> None:
        from greenroom.models.onnx_sessions import open_session

        self._session = open_session(folder / ONNX_FILES[-1])
        self._tokenizer = _tokenizer(folder, _MOST_ONNX_TOKENS)

    def embed(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        pooled: Vectors = self._session.run(None, inputs)[0][0].mean(axis=0)
        return pooled


class SentenceBert:
    """A model's own weights in NumPy, which every machine has."""

    def __init__(self, folder: Path) -> None:
        self._config = read_config(folder)
        self._takes_first = json.loads((folder / "1_Pooling/config.json").read_bytes()).get("pooling_mode_cls_token")
        self._tokenizer = _tokenizer(folder, min(_MOST_TOKENS, self._config["max_position_embeddings"]))
        # Opened twice, since what has been read through an open file counts as memory.
        file, kept_open = (cast(Any, safe_open(folder / "model.safetensors", "numpy")) for _ in range(2))
        self._weights = {name: file.get_tensor(name).astype(np.float32) for name in {*file.keys()} - {_WORDS}}
        # Most of a multilingual model is its vocabulary, which stays on the disk.
        self._words = kept_open.get_slice(_WORDS)
        threadpool_limits(1, "blas")  # its idle workers spin too

    def embed(self, text: str) -> Vectors:
        ids, weights = self._tokenizer.encode(text).ids, self._weights
        states = np.concatenate([self._words[at : at + 1] for at in ids]).astype(np.float32)
        states += weights["embeddings.position_embeddings.weight"][: len(ids)]
        states = self._norm("embeddings", states + weights["embeddings.token_type_embeddings.weight"][0])
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            states = self._added(f"{layer}.attention.output", self._attend(f"{layer}.attention.self", states), states)
            states = self._added(f"{layer}.output", _gelu(self._dense(f"{layer}.intermediate.dense", states)), states)
        pooled: Vectors = states[0] if self._takes_first else states.mean(axis=0)
        return pooled

    def _attend(self, name: str, states: Vectors) -> Vectors:
        shape = (len(states), self._config["num_attention_heads"], -1)
        query, key, value = (
            self._dense(f"{name}.{part}", states).reshape(shape).swapaxes(0, 1) for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / math.sqrt(query.shape[-1])
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed: Vectors = (shares / shares.sum(axis=-1, keepdims=True)) @ value
        return mixed.swapaxes(0, 1).reshape(states.shape)

    def _dense(self, name: str, states: Vectors) -> Vectors:
        result: Vectors = states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return result

    def _added(self, name: str, change: Vectors, states: Vectors) -> Vectors:
        return self._norm(name, self._dense(f"{name}.dense", change) + states)

    def _norm(self, name: str, states: Vectors) -> Vectors:
        spread = np.sqrt(states.var(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        even = (states - states.mean(axis=-1, keepdims=True)) / spread
        result: Vectors = even * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]
        return result


def _gelu(states: Vectors) -> Vectors:
    result: Vectors = 0.5 * states * (1 + np.tanh(0.7978846 * states * (1 + 0.044715 * states * states)))
    return result
