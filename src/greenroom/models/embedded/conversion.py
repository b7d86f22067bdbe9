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
        return Precision.F32 if len(self.shape) == 1 or self.shape[-1] % 32 else Precision.Q8_0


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


def _converted(tensor: _Tensor, layout: Layout, threads: ThreadPoolExecutor) -> NDArray[Any]:
    rows: NDArray[Any] = np.memmap(tensor.file, _STORED_AS[tensor.dtype], "r", tensor.offset, tensor.shape)
    if layout.architecture.pairs_rotations and tensor.name.split(".")[-2] in ("attn_q", "attn_k"):
        rows = rows.reshape(-1, 2, layout.head_size // 2, *tensor.shape[1:]).swapaxes(1, 2).reshape(tensor.shape)

    def quantised(part: NDArray[Any]) -> NDArray[Any]:
        # NumPy has no bfloat16, which is the upper half of a float32.
        numbers = (part.astype(np.uint32) << 16).view(np.float32) if tensor.dtype == "BF16" else part.astype(np.float32)
        return gguf.quantize(numbers, tensor.precision)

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
