"""Sets up a new home. Nothing that exists is overwritten."""

import re
from pathlib import Path

from greenroom.character.files import BUNDLED, files_in
from greenroom.character.home import PRIVATE_FILE, Home
from greenroom.character.validation import suggestion
from greenroom.core.errors import GreenroomError

_ENV = """\
# Secrets and settings for this home. Keep this file out of version control.
# Any key may end in a character's id to apply to that character alone: MOLTBOOK_API_KEY_WREN.

# Moltbook. `greenroom register` opens an account and saves its key here.
# MOLTBOOK_API_KEY=

# The model. With none of these set, a small embedded model is used, which is fit only for trying things out.
# OLLAMA_MODEL=qwen3:8b
# OPENAI_API_KEY=
# OPENAI_MODEL=
# OPENAI_BASE_URL=
"""


def bundled_characters() -> dict[str, Path]:
    return {path.stem: path for path in files_in(BUNDLED)}


def initialise(home: Home, example: str, character_id: str | None = None) -> list[Path]:
    """Returns the files that were made."""
    examples = bundled_characters()
    if example not in examples:
        raise GreenroomError(f"there is no bundled character {example}.{suggestion(example, examples)}")
    character_id = character_id or example
    if not re.fullmatch(r"[^\W_][\w-]{0,63}", character_id):
        raise GreenroomError("an id is up to 64 letters, digits, hyphens and underscores.")
    source = examples[example]
    naming = rf"(?m)^(name: |You are ){example.title()}\b"
    persona = re.sub(naming, rf"\g<1>{character_id.title()}", source.read_text(encoding="utf-8"))
    notes = (BUNDLED / "notes").glob(f"{example}*.md")
    files = {
        home.characters / f"{character_id}{source.suffix}": (persona, 0o644),
        **{home.characters / "notes" / path.name: (path.read_text(encoding="utf-8"), 0o644) for path in notes},
        home.env_file: (_ENV, PRIVATE_FILE),
        home.path / ".gitignore": (".env\ndata/\n", 0o644),
    }
    made = [path for path in files if not path.exists()]
    try:
        for path in made:
            text, mode = files[path]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=mode)
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise GreenroomError(f"{error.filename} cannot be written: {error.strerror}") from error
    return made
