"""Safetensors to GGUF, a few rows at a time."""

import json
import math
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Precision
from numpy.typing import NDArray

from greenroom.models.embedded.layout import Layout, Unsupported

WEIGHTS = "model*.safetensors"
_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_NUMBERS_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class _Tensor:
    name: str
    file: Path
    offset: int
    shape: tuple[int, ...]
    dtype: str

    @property
    def precision(self) -> Precision:
        """With AVX2, six bits read a prompt faster than eight, and about as fast as four. Blocks must be whole."""
        kinds = (Precision.Q6_K, Precision.Q8_0) if len(self.shape) > 1 else ()
        return next((kind for kind in kinds if self.shape[-1] % gguf.GGML_QUANT_SIZES[kind][0] == 0), Precision.F32)


def _tensors(folder: Path, layout: Layout) -> Iterator[_Tensor]:
    names = gguf.get_tensor_name_map(layout.architecture.gguf, layout.config["num_hidden_layers"])
    for file in sorted(folder.glob(WEIGHTS)):
        with file.open("rb") as stream:
            length = int.from_bytes(stream.read(8), "little")
            if not 0 < length < file.stat().st_size:
                raise ValueError(f"{file} is damaged")
            header = json.loads(stream.read(length))
        header.pop("__metadata__", None)
        for key, entry in header.items():
            if not (name := names.get_name(key, try_suffixes=(".weight", ".bias"))) or entry["dtype"] not in _STORED_AS:
                raise Unsupported(f"the tensor {key}")
            start, end = (8 + length + offset for offset in entry["data_offsets"])
            if end > file.stat().st_size:
                raise ValueError(f"{file} is cut short")
            yield _Tensor(name, file, start, tuple(entry["shape"]), entry["dtype"])


def six_bits(rows: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Q6_K, which `gguf` only reads: blocks of 256 numbers with one float16 scale, and an int8 scale for each 16."""
    groups = rows.reshape(-1, 16, 16)
    across = np.ascontiguousarray(groups.transpose(2, 0, 1))  # NumPy is slow along a short last axis
    low, high = across.min(0), across.max(0)
    wanted = np.where(high > -low, high, low) / -32
    scale = (abs(wanted).max(1, keepdims=True) / 127).astype(np.float16)
    scales = np.rint(wanted / np.where(scale, scale, np.inf)).clip(-127, 127)
    steps = (scales * scale)[..., None]
    codes = (np.rint(groups / np.where(steps, steps, np.inf)).clip(-32, 31) + 32).astype(np.uint8).reshape(-1, 2, 4, 32)
    lower, upper = codes & 15, codes >> 4
    fields = (
        lower[:, :, :2] | lower[:, :, 2:] << 4,
        upper[:, :, 0] | upper[:, :, 1] << 2 | upper[:, :, 2] << 4 | upper[:, :, 3] << 6,
        scales.astype(np.int8),
        scale,
    )
    return np.hstack([field.view(np.uint8).reshape(len(groups), -1) for field in fields]).reshape(len(rows), -1)


def _converted(tensor: _Tensor, layout: Layout, threads: ThreadPoolExecutor) -> NDArray[Any]:
    rows: NDArray[Any] = np.memmap(tensor.file, _STORED_AS[tensor.dtype], "r", tensor.offset, tensor.shape)
    if layout.architecture.pairs_rotations and tensor.name.split(".")[-2] in ("attn_q", "attn_k"):
        rows = rows.reshape(-1, 2, layout.head_size // 2, *tensor.shape[1:]).swapaxes(1, 2).reshape(tensor.shape)

    def quantised(part: NDArray[Any]) -> NDArray[Any]:
        # NumPy has no bfloat16, which is the upper half of a float32.
        numbers = (part.astype(np.uint32) << 16).view(np.float32) if tensor.dtype == "BF16" else part.astype(np.float32)
        return six_bits(numbers) if tensor.precision is Precision.Q6_K else gguf.quantize(numbers, tensor.precision)

    parts = np.array_split(np.asarray(rows), math.ceil(rows.size / _NUMBERS_AT_ONCE))
    return np.concatenate(list(threads.map(quantised, parts)))


def convert(folder: Path, target: Path) -> None:
    layout = Layout(folder)
    if not (tensors := list(_tensors(folder, layout))):
        raise Unsupported("a model without safetensors")
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[layout.architecture.gguf])
    layout.describe(writer)
    for tensor in tensors:
        size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, tensor.precision))
        writer.add_tensor_info(tensor.name, tensor.shape, np.dtype(np.float32), size, tensor.precision)
    with closing(writer), ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as threads:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for tensor in tensors:
            writer.write_tensor_data(_converted(tensor, layout, threads))
