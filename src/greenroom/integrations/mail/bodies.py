"""The text that a person would see in a message, and the names of its attachments."""

from collections.abc import Iterator
from email.message import Message

from greenroom.core.charsets import decoded
from greenroom.core.html_walk import visible_text
from greenroom.core.text import clip, printable

TEXT_CHARACTERS = 1500
_MOST_ATTACHMENTS = 8
_DECODED_BYTES = 500_000


def _parts(message: Message) -> Iterator[Message]:
    """A message's parts. An attached message is one part, and is not opened."""
    if message.get_content_maintype() == "multipart" and message.is_multipart():
        for part in message.get_payload():
            if isinstance(part, Message):
                yield from _parts(part)
    else:
        yield message


def _is_body(part: Message) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    return is_text and part.get_content_disposition() != "attachment" and not part.get_filename()


def _text(part: Message) -> str:
    data = part.get_payload(decode=True)
    text = printable(decoded(data[:_DECODED_BYTES], part.get_content_charset())) if isinstance(data, bytes) else ""
    return visible_text(text) if part.get_content_subtype() == "html" else text


def _tidy(text: str) -> str:
    """Drops blank lines, and the quoted history below an answer."""
    lines = [" ".join(line.split()) for line in text.splitlines()]
    lines = [line for line in lines if line.strip("> ")]
    end = len(lines)
    while end and lines[end - 1].startswith(">"):
        end -= 1
    if 1 < end < len(lines) and lines[end - 1].endswith(":"):
        end -= 1
    return clip("\n".join(lines[:end] or lines), TEXT_CHARACTERS)


def read_body(message: Message) -> tuple[str, list[str]]:
    bodies: list[Message] = []
    attachments: list[str] = []
    for part in _parts(message):
        if _is_body(part):
            bodies.append(part)
        else:
            attachments.append(part.get_filename() or part.get_content_type())
    texts = (
        _tidy("\n".join(_text(part) for part in bodies[:20] if (part.get_content_subtype() == "html") is is_html))
        for is_html in (False, True)
    )
    return next(filter(None, texts), ""), attachments[:_MOST_ATTACHMENTS]
