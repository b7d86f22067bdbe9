"""Sentence embeddings, for ranking and recall by meaning."""

import asyncio
import logging
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from httpx2 import HTTPError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
_MODEL_FILE = "onnx/model_quantized.onnx"
_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", _MODEL_FILE)
_THREAD_COUNT, _LEAST_SHARE = min(os.cpu_count() or 1, 4), 4
_loading = threading.Lock()
# Not asyncio's own, which a cast that wakes together would fill while every DNS look-up waited.
_threads = ThreadPoolExecutor(_THREAD_COUNT, "embed")
logger = logging.getLogger(__name__)


class Embedder(Protocol):
    async def embed(self, texts: Sequence[str]) -> "Vectors | None":
        """One unit-length row per text. None when no model is to be had; callers then go by words alone."""


def _folder() -> str:
    """The hub is asked only for what is missing, so that a start-up needs no network."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    is_cached = all(isinstance(try_to_load_from_cache(MODEL, name), str) for name in _FILES)
    return str(snapshot_download(MODEL, allow_patterns=[*_FILES], local_files_only=is_cached))


@cache
def _model() -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    TextEmbedding.add_custom_model(MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), DIMENSIONS, _MODEL_FILE)
    try:
        # One thread: idle workers spin, which starves a language model on the same cores.
        return TextEmbedding(MODEL, cache_dir=(folder := _folder()), specific_model_path=folder, threads=1)
    except (OSError, ValueError, HTTPError) as error:
        logger.warning("%s could not be loaded, so ranking and recall go by words alone: %s", MODEL, error)
        return None


def embed_now(texts: Sequence[str]) -> "Vectors | None":
    import numpy as np

    with _loading:
        model = _model()
    if model is None:
        return None
    # One at a time: padding costs more than batching saves, and would make a vector depend on its batch.
    return np.array(list(model.embed(list(texts), batch_size=1)), dtype=np.float32).reshape(-1, DIMENSIONS)


class MiniLM:
    async def embed(self, texts: Sequence[str]) -> "Vectors | None":
        import numpy as np

        size = max(len(texts) // _THREAD_COUNT, _LEAST_SHARE)
        shares = [texts[start : start + size] for start in range(0, max(len(texts), 1), size)]
        loop = asyncio.get_running_loop()
        parts = await asyncio.gather(*(loop.run_in_executor(_threads, embed_now, share) for share in shares))
        return None if parts[0] is None else np.concatenate([part for part in parts if part is not None])


class NoEmbedder:
    async def embed(self, texts: Sequence[str]) -> "Vectors | None":
        return None
