"""The GGUF file for what `local:` names, downloaded and converted once."""

import hashlib
import os
import re
import sys
from pathlib import Path

from filelock import FileLock
from huggingface_hub import constants, snapshot_download

from greenroom.models.embedded.conversion import WEIGHTS, convert
from greenroom.models.embedded.layout import Layout

_EDITION = 2
"""Raise it when a conversion would come out differently."""
_DESCRIPTIONS = ("*.json", "*.jinja")


def _download(model: str) -> Path:
    def fetch(*patterns: str) -> Path:
        return Path(snapshot_download(model, allow_patterns=[*patterns], ignore_patterns=["*/*"]))

    Layout(fetch(*_DESCRIPTIONS))  # refuses before the gigabytes come
    return fetch(*_DESCRIPTIONS, WEIGHTS)


def _cache() -> Path:
    return Path(constants.HF_ASSETS_CACHE) / "greenroom"


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def place_of(model: str, home: Path) -> Path:
    """Where the file is or will be. A folder that changes gets a new one; the hub is not asked again."""
    path = home / Path(model).expanduser()
    if path.is_dir():
        sources = sorted(file for pattern in (*_DESCRIPTIONS, WEIGHTS) for file in path.glob(pattern))
        state = _digest([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in sources])
        return _cache() / "folders" / _digest(path.resolve()) / f"{_EDITION}-{state}.gguf"
    if path.is_file():
        return path
    if path.suffix.lower() == ".gguf" or not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model):
        raise FileNotFoundError(f"there is no model at {path}")
    return _cache() / "hub" / model / f"{_EDITION}.gguf"


def gguf_file(model: str, home: Path) -> Path:
    if (target := place_of(model, home)).exists():
        return target
    path = home / Path(model).expanduser()
    folder = path if path.is_dir() else _download(model)
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name("lock")):
        if target.exists():
            return target
        print(f"Converting {model} for llama.cpp. This is done once.", file=sys.stderr)
        partial = target.with_name("partial")
        try:
            convert(folder, partial)
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            for outdated in target.parent.glob("*.gguf"):
                outdated.unlink()
            return partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
