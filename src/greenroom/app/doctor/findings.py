"""What a check has to say, and how to mend it."""

from typing import Literal

from pydantic import BaseModel


class Finding(BaseModel):
    status: Literal["ok", "note", "fail"]
    """A note is worth reading, but keeps nothing from running."""
    about: str
    message: str
    fix: str = ""


def ok(about: str, message: str) -> Finding:
    return Finding(status="ok", about=about, message=message)


def note(about: str, message: str, fix: str = "") -> Finding:
    return Finding(status="note", about=about, message=message, fix=fix)


def fail(about: str, message: object, fix: str) -> Finding:
    return Finding(status="fail", about=about, message=str(message), fix=fix)


def explained(about: str, error: object, otherwise: str) -> Finding:
    """A failure from an error's text, whose first sentence says what is wrong and whose next how to mend it."""
    problem, stop, fix = str(error).rpartition(". ")
    return fail(about, f"{problem}.", fix) if stop else fail(about, error, otherwise)
