"""The `notes` section."""

from pydantic import Field

from greenroom.core.settings import Section, Words

LARGE_MODELS_TOKENS, SMALL_MODELS_TOKENS, STRICT_SMALL_MODELS_TOKENS = 900, 500, 700


class NotesSettings(Section):
    files: Words = ()
    """Files, folders or globs of Markdown, text, HTML and PDF, sought beside the character and then in the home.
    The character may quote them."""
    strict: bool = False
    """Answer only from the notes, and list the questions that they do not cover."""
    base_url: str | None = Field(default=None, pattern=r"^https?://[^\s/{]+(/\S*)?$")
    """Where the documents are published. An answer then ends with the link to the page that it was drawn from."""
    tokens: int | None = Field(default=None, ge=100, le=20_000)
    """The room for notes in a prompt. Default: 900, or for a small model 500, and 700 in strict mode."""
    passages: int = Field(default=12, ge=1, le=50)
    """The most passages in one prompt."""
