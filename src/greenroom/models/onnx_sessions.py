"""Opens a model in ONNX Runtime, frugally."""

import logging
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zlib import crc32

from huggingface_hub import constants

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or importing it starts a thread that reports to its maker
import onnxruntime  # type: ignore[import-untyped]

_GRAPH, _WEIGHTS = "graph.onnx", "weights"
logger = logging.getLogger(__name__)


def _session(model: Path, *, is_prepared: bool = False, save_in: Path | None = None) -> Any:
    options, levels = onnxruntime.SessionOptions(), onnxruntime.GraphOptimizationLevel
    # Idle workers spin, which starves a language model on the same cores.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # Neither gives back what the longest text took.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.graph_optimization_level = levels.ORT_DISABLE_ALL if is_prepared else levels.ORT_ENABLE_EXTENDED
    options.log_severity_level = 4  # what fails is raised
    if save_in:
        options.optimized_model_filepath = str(save_in / _GRAPH)
        options.add_session_config_entry("session.optimized_model_external_initializers_file_name", _WEIGHTS)
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def _prepare(model: Path, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        (whole := Path(scratch, "model")).mkdir()
        _session(model, save_in=whole)
        for file in whole.iterdir():
            with file.open("ab") as written:
                os.fsync(written.fileno())
        if not folder.exists():  # another process may have been quicker
            whole.rename(folder)


def open_session(model: Path) -> Any:
    """From an optimised copy whose weights are mapped, where the model's own file is read and copied twice over."""
    source = crc32(os.fsencode(model))  # the hub's cache has the revision in the path
    folder = Path(constants.HF_ASSETS_CACHE, "greenroom", f"onnxruntime-{onnxruntime.__version__}-{source:x}")
    try:
        if not folder.exists():
            _prepare(model, folder)
        return _session(folder / _GRAPH, is_prepared=True)
    except Exception as error:  # noqa: BLE001 (its errors have no common class)
        logger.info("no optimised copy of the model can be kept in %s: %s", folder, error)
        shutil.rmtree(folder, ignore_errors=True)
        return _session(model)
