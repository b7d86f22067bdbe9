"""Sentence embeddings, for ranking and recall by meaning."""

import asyncio
import logging
import os
import re
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from greenroom.core.proxies import network_settings_problem
from greenroom.core.text import one_line

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
"""Of every embedder's vectors, whichever model is chosen."""
FIX = "Let this machine reach Hugging Face once, or copy a cache that holds the model to HF_HOME."
_RETRY_SECONDS = 900
_MODEL_FILE = "onnx/model_quantized.onnx"
_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", _MODEL_FILE)
_THREAD_COUNT, _LEAST_SHARE = min(os.cpu_count() or 1, 4), 4
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f\u1e00-\u1eff]")
_loading = threading.Lock()
# Not asyncio's own, which a cast that wakes together would fill while every DNS look-up waited.
_threads = ThreadPoolExecutor(_THREAD_COUNT, "embed")
logger = logging.getLogger(__name__)


class Embedder(Protocol):
    name: str
    """Keep it with stored vectors. Those of another name cannot be compared, and are made again."""
    standard: "Embedder"
    """The model to which the gate's classifier was fitted, whichever is chosen."""
    problem: str | None
    """Why the model is missing, for the owner."""

    async def embed(self, texts: Sequence[str]) -> "Vectors | None":
        """One unit-length row per text. None when no model is to be had; callers then go by words alone."""


def can_read(embedder: Embedder, text: str) -> bool:
    """The standard model finds all texts of another script alike, so their words are the better guide."""
    return embedder.name != MODEL or 2 * len(_OTHER_SCRIPT.findall(text)) <= sum(map(str.isalpha, text))


def folder_of(model: str, files: Sequence[str]) -> str:
    """The hub is asked only for what is missing, so that a start-up needs no network."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    is_cached = all(isinstance(try_to_load_from_cache(model, name), str) for name in files)
    return str(snapshot_download(model, allow_patterns=[*files], local_files_only=is_cached))


def _explain(model: str, error: Exception) -> str:
    cause = network_settings_problem() or one_line(str(error), 200)
    return f"{model} could not be loaded, so what needs it goes by words alone: {cause.rstrip('.')}."


def fetch() -> str | None:
    """Downloads the model unless it is here, and returns what kept it away."""
    try:
        folder_of(MODEL, _FILES)
    except Exception as error:  # noqa: BLE001 (the hub's client raises errors of many kinds)
        return _explain(MODEL, error)
    return None


@cache
def _engine() -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    TextEmbedding.add_custom_model(MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), DIMENSIONS, _MODEL_FILE)
    return TextEmbedding


@cache
def _model() -> Any:
    folder = folder_of(MODEL, _FILES)
    # One thread: idle workers spin, which starves a language model on the same cores.
    return _engine()(MODEL, cache_dir=folder, specific_model_path=folder, threads=1)


def embed_now(texts: Sequence[str]) -> "Vectors":
    import numpy as np

    with _loading:
        model = _model()
    # One at a time: padding costs more than batching saves, and would make a vector depend on its batch.
    return np.array(list(model.embed(list(texts), batch_size=1)), dtype=np.float32).reshape(-1, DIMENSIONS)


class LocalEmbedder(ABC):
    """Loads a model on first use, and runs it on threads."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.problem: str | None = None
        self._retry_at = 0.0

    @abstractmethod
    def _load(self) -> Callable[[Sequence[str]], "Vectors"]: ...

    def _embed_if_loaded(self, texts: Sequence[str]) -> "Vectors | None":
        with _loading:
            if time.monotonic() < self._retry_at:
                return None
            try:
                run = self._load()
            except Exception as error:  # noqa: BLE001 (a failed download or a damaged file raises errors of many kinds)
                self.problem, self._retry_at = _explain(self.name, error), time.monotonic() + _RETRY_SECONDS
                logger.warning("%s", self.problem)
                return None
        self.problem = None
        return run(texts)

    async def embed(self, texts: Sequence[str]) -> "Vectors | None":
        import numpy as np

        size = max(len(texts) // _THREAD_COUNT, _LEAST_SHARE)
        shares = [texts[start : start + size] for start in range(0, max(len(texts), 1), size)]
        loop = asyncio.get_running_loop()
        parts = await asyncio.gather(
            *(loop.run_in_executor(_threads, self._embed_if_loaded, share) for share in shares)
        )
        whole = [part for part in parts if part is not None]
        return np.concatenate(whole) if len(whole) == len(parts) else None


class MiniLM(LocalEmbedder):
    """The standard model, which knows English."""

    def __init__(self) -> None:
        super().__init__(MODEL)
        self.standard: Embedder = self

    def _load(self) -> Callable[[Sequence[str]], "Vectors"]:
        _model()
        return embed_now


class NoEmbedder:
    def __init__(self) -> None:
        self.name = ""
        self.problem: str | None = None
        self.standard: Embedder = self

    async def embed(self, texts: Sequence[str]) -> "Vectors | None":
        return None
