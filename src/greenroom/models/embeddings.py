"""Sentence embeddings, for ranking and recall by meaning."""

import asyncio
import logging
import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from greenroom.core.patterns import lazy_pattern
from greenroom.core.proxies import network_settings_problem
from greenroom.core.text import one_line
from greenroom.models.heap import HEAP

if TYPE_CHECKING:
    from greenroom.models.sentence_bert import Vectors as Vectors

MODEL = "Xenova/all-MiniLM-L6-v2"
ORIGINAL = "sentence-transformers/all-MiniLM-L6-v2"
"""What `MODEL` was exported from. Their vectors are close enough to be stored and compared under one name."""
DIMENSIONS = 384
"""Of every embedder's vectors, whichever model is chosen."""
FIX = "Let this machine reach Hugging Face once, or copy a cache that holds the model to HF_HOME."
_RETRY_SECONDS = 900
_THREAD_COUNT = min(os.cpu_count() or 1, 4)
_LEAST_SHARE = 64
"""Fewer texts are not worth the memory that another thread takes."""
_OTHER_SCRIPT = lazy_pattern(r"[^\W\x00-\u024f\u1e00-\u1eff]")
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


def folder_of(model: str, files: Sequence[str]) -> Path:
    """The hub is asked only for what is missing, so that a start-up needs no network."""
    from huggingface_hub.constants import HF_HUB_CACHE

    # The cache's layout is documented, and the client that would read it takes longer to load than the model.
    cached = Path(HF_HUB_CACHE, f"models--{model.replace('/', '--')}")
    with suppress(OSError):
        folder = cached / "snapshots" / (cached / "refs" / "main").read_text("utf-8")
        if all((folder / name).is_file() for name in files):
            return folder
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(model, allow_patterns=[*files]))


def _explain(model: str, error: Exception) -> str:
    cause = network_settings_problem() or one_line(str(error), 200)
    return f"{model} could not be loaded, so what needs it goes by words alone: {cause.rstrip('.')}."


def unit(rows: "Vectors") -> "Vectors":
    scaled: Vectors = rows / (rows * rows).sum(axis=1, keepdims=True).clip(1e-12) ** 0.5
    return scaled


def is_accelerated() -> bool:
    """Whether ONNX Runtime is here. It has no build for Alpine or Intel Macs, and comes late to each new Python."""
    return find_spec("onnxruntime") is not None


@cache
def _model() -> Callable[[str], "Vectors"]:
    from greenroom.models.sentence_bert import FILES, ONNX_FILES, OnnxBert, SentenceBert

    if is_accelerated():
        return OnnxBert(folder_of(MODEL, ONNX_FILES)).embed
    return SentenceBert(folder_of(ORIGINAL, FILES)).embed


def embed_now(texts: Sequence[str]) -> "Vectors":
    import numpy as np

    with _loading:
        embed = _model()
    # One at a time: padding costs more than batching saves, and would make a vector depend on its batch.
    return unit(np.array([*map(embed, texts)], dtype=np.float32).reshape(-1, DIMENSIONS))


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

        HEAP.limit()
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
