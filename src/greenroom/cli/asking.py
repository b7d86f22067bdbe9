"""Reads a line from the owner, at a terminal or through a pipe."""

import sys
from functools import cache

from prompt_toolkit import PromptSession

from greenroom.core.threads import in_own_thread


@cache
def _session() -> PromptSession[str]:
    return PromptSession(interrupt_exception=EOFError)


async def read_line(label: str) -> str | None:
    """None at the end of the input, and for Ctrl-C or Ctrl-D."""
    if not sys.stdin.isatty():
        return (await in_own_thread(sys.stdin.buffer.raw.readline)).decode("utf-8-sig", "replace") or None  # type: ignore[attr-defined]
    try:
        return await _session().prompt_async(label, handle_sigint=False)
    except EOFError:
        return None
