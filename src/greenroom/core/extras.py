"""Tells the owner how to add an optional part of Greenroom."""

import os
import shlex
import sys
from importlib.util import find_spec

from greenroom.core.errors import GreenroomError


def install_command(extra: str) -> str:
    """The command that adds an extra to this Python, from any folder and however Greenroom came there.

    It names the extra's own packages, since `greenroom` on the package index is somebody else's.
    """
    from importlib.metadata import distribution

    from packaging.requirements import Requirement

    installed, wanted = distribution("greenroom"), []
    for each in map(Requirement, installed.requires or ()):
        if each.marker and each.marker.evaluate({"extra": extra}) and not each.marker.evaluate({"extra": ""}):
            each.marker = None
            wanted.append(str(each))
    quote = '"{}"'.format if os.name == "nt" else shlex.quote
    python = quote(sys.executable) if " " in sys.executable else sys.executable
    by_uv = (installed.read_text("INSTALLER") or "").strip() == "uv"  # whose environments have no pip
    pip = f"uv pip install --python {python}" if by_uv else f"{python} -m pip install"
    return " ".join([pip, *map(quote, wanted)])


def missing_extra(extra: str, module: str, purpose: str) -> str | None:
    """One line for the owner, if `module`, which the extra brings, is not installed."""
    return None if find_spec(module) else f"{purpose} needs the extra `{extra}`. Run: {install_command(extra)}"


def require_extra(extra: str, module: str, purpose: str) -> None:
    if problem := missing_extra(extra, module, purpose):
        raise GreenroomError(problem)
