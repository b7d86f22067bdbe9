"""Sets up a new home. Nothing that exists is overwritten."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from inspect import cleandoc
from pathlib import Path
from typing import Any

from greenroom.app.workshop.versions import Versions
from greenroom.character.environment import suffix
from greenroom.character.files import BUNDLED, character_files, files_in
from greenroom.character.home import KEPT_OUT_OF_GIT, PRIVATE_FILE, Home
from greenroom.character.markdown import read_markdown
from greenroom.character.validation import suggestion
from greenroom.core.errors import GreenroomError
from greenroom.core.integration import Integration
from greenroom.core.registry import integration_classes
from greenroom.models.providers import provider_named


def env_template() -> str:
    """The text of a new `.env`, with each integration's example, the networks' first."""
    kinds = sorted(integration_classes(), key=lambda kind: not kind.network)
    examples = "\n\n".join(cleandoc(kind.env_example) for kind in kinds if kind.env_example)
    return Path(__file__).with_name("env_template.txt").read_text(encoding="utf-8").format(integrations=examples)


def bundled_characters() -> dict[str, str]:
    """The bundled characters' descriptions, by id."""
    return {path.stem: str(read_markdown(path).settings.get("description", "")) for path in files_in(BUNDLED)}


def checked_example(example: str) -> str:
    if (name := example.strip().lower()) not in (known := bundled_characters()):
        raise GreenroomError(
            f"there is no bundled character {example}.{suggestion(example, known)} There are {', '.join(known)}."
        )
    return name


def networks() -> dict[str, type[Integration[Any]]]:
    return {kind.name: kind for kind in integration_classes() if kind.network}


def checked_networks(names: Iterable[str]) -> tuple[str, ...]:
    known, wanted = networks(), [part.strip().lower() for name in names for part in name.split(",")]
    for name in wanted:
        if name not in known:
            raise GreenroomError(f"there is no network {name}.{suggestion(name, known)} There are {', '.join(known)}.")
    return tuple(dict.fromkeys(wanted))


def checked_id(character_id: str) -> str:
    # Many scripts write vowels as marks, which `\w` leaves out.
    letters = "".join(each for each in character_id if not unicodedata.category(each).startswith("M"))
    if not re.fullmatch(r"[^\W_][\w-]{0,63}", letters) or character_id.upper() == "README":
        raise GreenroomError("an id is up to 64 letters, digits, hyphens and underscores.")
    return character_id


def checked_model(model: str) -> str:
    provider_named(model.partition(":")[0].strip().lower())
    return model.strip()


def has_character(home: Home, character_id: str) -> bool:
    return any(suffix(path.stem) == suffix(character_id) for path in character_files(home))


@dataclass(frozen=True)
class NewCharacter:
    id: str
    example: str
    model: str | None = None
    networks: tuple[str, ...] = ()
    """In place of the example's."""

    @property
    def files(self) -> dict[str, str]:
        """The texts of its files, by their paths within `characters/`."""
        text = (BUNDLED / f"{self.example}.md").read_text(encoding="utf-8")
        name = self.id[0].upper() + self.id[1:]
        text = re.sub(rf"(?mi)^(You are ){self.example}\b", rf"\g<1>{name}", text)
        lines = [f"name: {_scalar(name)}", *([f"model: {_scalar(self.model)}"] if self.model else [])]
        text = re.sub(r"(?m)^name: .*", lambda _: "\n".join(lines), text, count=1)
        text = _on_networks(text, self.networks) if self.networks else text
        notes = (BUNDLED / "notes").glob(f"{self.example}*.md")
        return {f"{self.id}.md": text, **{f"notes/{path.name}": path.read_text(encoding="utf-8") for path in notes}}


def _on_networks(text: str, wanted: Sequence[str]) -> str:
    """A bundled file with a section for each of these networks, and for no other."""
    front_matter, _, persona = text.partition("\n---\n")
    for name in networks().keys() - set(wanted):
        front_matter = re.sub(rf"\n{name}:.*(?:\n .*)*", "", front_matter)
    added = "".join(f"\n{name}: true" for name in wanted if f"\n{name}:" not in front_matter)
    return f"{front_matter}{added}\n---\n{persona}"


def _scalar(text: str) -> str:
    """A text for YAML: quoted, unless it is sure to be read as this very text."""
    is_plain = re.fullmatch(r"(?!(?i:yes|no|on|off|true|false|null)$)[^\W\d][\w:./-]*\w", text)
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def _ignore_secrets(path: Path) -> str | None:
    before = path.read_bytes() if path.exists() else b""
    listed = {line.strip().strip("/") for line in before.decode("utf-8-sig", "replace").splitlines()}
    if not (missing := [pattern for pattern in KEPT_OUT_OF_GIT if pattern.strip("/") not in listed]):
        return None
    ending = "\r\n" if b"\r\n" in before else "\n"
    opening = ending if before and not before.endswith(b"\n") else ""
    with path.open("a", encoding="utf-8", newline="") as file:
        file.write(opening + "".join(pattern + ending for pattern in missing))
    return f"added {' and '.join(missing)} to {path}" if before else f"made {path}"


def _create(path: Path, text: str, mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=mode, exist_ok=False)
    try:
        path.write_text(text, encoding="utf-8")
    except OSError:
        path.unlink()  # another try would take it for the owner's, and leave it empty
        raise


def initialise(home: Home, character: NewCharacter | None) -> list[str]:
    """Makes the files that a home lacks, and returns what was done."""
    texts = character.files if character and not has_character(home, character.id) else {}
    files = {home.characters / name: (text, 0o666) for name, text in texts.items()}
    files[home.env_file] = (env_template(), PRIVATE_FILE)
    missing = [path for path in files if not path.exists()]
    for path in missing:
        _create(path, *files[path])
    if character and texts:
        Versions(home, home.characters / f"{character.id}.md").note()
    return [*(f"made {path}" for path in missing), *filter(None, [_ignore_secrets(home.path / ".gitignore")])]
