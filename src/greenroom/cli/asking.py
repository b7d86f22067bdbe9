"""Reads a line from the owner, at a terminal or through a pipe."""

import sys
from functools import cache
from io import FileIO

from prompt_toolkit import PromptSession

from greenroom.core.threads import in_own_thread


@cache
def _session() -> PromptSession[str]:
    return PromptSession(interrupt_exception=EOFError)


@cache
def _piped() -> FileIO:
    """Unbuffered, since a thread that waits on a buffer holds a lock which Python needs in order to exit."""
    return FileIO(sys.stdin.fileno(), closefd=False)


async def read_line(label: str) -> str | None:
    """None at the end of the input, and for Ctrl-C or Ctrl-D."""
    if not sys.stdin.isatty():
        return (await in_own_thread(_piped().readline)).decode("utf-8-sig", "replace") or None
    try:
        return await _session().prompt_async(label, handle_sigint=False)
    except EOFError:
        return None
