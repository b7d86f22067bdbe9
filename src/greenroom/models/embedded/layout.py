"""What a GGUF file must say about a model from the hub: its architecture, sizes, vocabulary and chat template."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gguf import MODEL_ARCH, GGUFWriter, SpecialVocab, TokenType


@dataclass(frozen=True)
class Architecture:
    gguf: MODEL_ARCH
    pairs_rotations: bool
    """Whether llama.cpp rotates neighbouring rows of a head, where the hub's weights pair its two halves."""


_ARCHITECTURES = {
    "llama": Architecture(MODEL_ARCH.LLAMA, True),
    "smollm3": Architecture(MODEL_ARCH.SMOLLM3, True),
    "granite": Architecture(MODEL_ARCH.GRANITE, True),
    "qwen2": Architecture(MODEL_ARCH.QWEN2, False),
    "qwen3": Architecture(MODEL_ARCH.QWEN3, False),
}
_SETTINGS = {
    "num_hidden_layers": GGUFWriter.add_block_count,
    "max_position_embeddings": GGUFWriter.add_context_length,
    "hidden_size": GGUFWriter.add_embedding_length,
    "intermediate_size": GGUFWriter.add_feed_forward_length,
    "num_attention_heads": GGUFWriter.add_head_count,
    "num_key_value_heads": GGUFWriter.add_head_count_kv,
    "rms_norm_eps": GGUFWriter.add_layer_norm_rms_eps,
    "rope_theta": GGUFWriter.add_rope_freq_base,
    "attention_multiplier": GGUFWriter.add_attention_scale,
    "embedding_multiplier": GGUFWriter.add_embedding_scale,
    "residual_multiplier": GGUFWriter.add_residual_scale,
    "logits_scaling": GGUFWriter.add_logit_scale,
}
_WORDS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|%s| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
_SPLITTERS = {
    ("ByteLevel",): "gpt-2",
    ("Digits", "ByteLevel"): "smollm",
    (_WORDS % r"\p{N}", "ByteLevel"): "qwen2",
    (_WORDS % r"\p{N}{1,3}", "ByteLevel"): "llama-bpe",
}
"""llama.cpp's names for the ways of cutting a text into words."""


class Unsupported(Exception):
    def __init__(self, what: str) -> None:
        super().__init__(f"Greenroom cannot convert {what}. Name a GGUF file of the model, or serve it with Ollama")


class Layout:
    """Raises `Unsupported` for a model that would come out wrong. It needs no weights."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        if not (folder / "config.json").is_file():
            raise Unsupported("a model without config.json")
        config = json.loads((folder / "config.json").read_bytes())
        rotation = config.get("rope_parameters") or config.get("rope_scaling") or {}
        self.config: dict[str, Any] = config | rotation
        if (kind := config.get("model_type")) not in _ARCHITECTURES:
            raise Unsupported(f"the architecture {kind}, only {', '.join(_ARCHITECTURES)}")
        self.architecture = _ARCHITECTURES[kind]
        if rotation.get("rope_type", rotation.get("type", "default")) != "default":
            raise Unsupported("a model with rope scaling")
        if config.get("quantization_config"):
            raise Unsupported("weights that are quantised already")
        if not (folder / "tokenizer.json").is_file():
            raise Unsupported("a model without tokenizer.json")
        self._tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
        splitter = self._tokenizer["pre_tokenizer"] or {}
        steps = splitter.get("pretokenizers", [splitter])
        names = tuple(step.get("pattern", {}).get("Regex", step.get("type")) for step in steps)
        if names not in _SPLITTERS:
            raise Unsupported("this model's kind of tokenizer")
        self._splitter = _SPLITTERS[names]

    @property
    def head_size(self) -> int:
        return int(self.config.get("head_dim") or self.config["hidden_size"] // self.config["num_attention_heads"])

    def describe(self, writer: GGUFWriter) -> None:
        for key, add in _SETTINGS.items():
            if (value := self.config.get(key)) is not None:
                add(writer, value)
        for add_size in (writer.add_key_length, writer.add_value_length, writer.add_rope_dimension_count):
            add_size(self.head_size)
        tokens = {number: (text, TokenType.NORMAL) for text, number in self._tokenizer["model"]["vocab"].items()}
        for added in self._tokenizer["added_tokens"]:
            tokens[added["id"]] = added["content"], TokenType.CONTROL if added["special"] else TokenType.USER_DEFINED
        listed = [tokens.get(n, (f"[PAD{n}]", TokenType.UNUSED)) for n in range(self.config["vocab_size"])]
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(self._splitter)
        writer.add_token_list([text for text, _ in listed])
        writer.add_token_types([kind for _, kind in listed])
        special = SpecialVocab(self._folder, load_merges=True)
        special.add_special_token = {"bos": False}  # a chat template writes its own
        special.add_to_gguf(writer, quiet=True)
