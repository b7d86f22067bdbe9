"""OpenClaw workspaces, and the lone SOUL.md of other agents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from greenroom.compat.folders import as_id
from greenroom.compat.history.held_notes import OPENCLAW
from greenroom.compat.history.reading import MAX_JSON_BYTES
from greenroom.compat.history.records import History, PastMemory
from greenroom.compat.importing.contents import ImportedCharacter, SourceContents, paragraphs
from greenroom.compat.paths import is_within, locate
from greenroom.core.errors import GreenroomError
from greenroom.core.labels import FOR_OWNERS_EYES
from greenroom.core.text_files import read_text, unfenced
from greenroom.features.memory.memories import Category

KIND = "OpenClaw workspace"
FILES = ("SOUL.md", "IDENTITY.md")
_LABELS = ("name", "creature", "vibe", "theme", "emoji", "avatar")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?=[\w-]+:).*?^---[ \t]*$", re.DOTALL | re.MULTILINE)
_TEMPLATE = re.compile(r"^# IDENTITY|Fill this in during|just metadata|Save this file at|^- For avatars", re.IGNORECASE)
_MARKS = " \t*_`\u00a0"
_ITEM = re.compile(r"\n[ \t]*\n|\n(?=[-*+] )")
_INSTRUCTIONS = "it instructs another runtime and its tools"
_LEFT = {
    "USER.md": "it describes the owner, and a persona is used in public",
    "TOOLS.md": "it describes the owner's machines, and often holds keys. Put those in .env",
    **dict.fromkeys(("AGENTS.md", "HEARTBEAT.md", "BOOTSTRAP.md"), _INSTRUCTIONS),
    "skills": "no skill is ever run",
}


def _split(path: Path | None) -> tuple[str, str]:
    """A file's front matter, and the rest."""
    text = unfenced(read_text(path)) if path else ""
    end = found.end() if (found := _FRONT_MATTER.match(text)) else 0
    return text[:end], text[end:].strip()


@dataclass
class _Identity:
    """IDENTITY.md. A value follows its label, or is alone on the next line; hints are in brackets."""

    facts: dict[str, str] = field(default_factory=dict)
    own_lines: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)

    def read(self, text: str) -> None:
        waiting, settled = "", set[str]()
        for line in text.splitlines():
            if line.startswith("#"):  # a name under a later heading is somebody else's
                settled |= self.facts.keys()
            label, colon, value = line.strip().lstrip("-+").partition(":")
            label = label.strip(_MARKS).casefold()
            if not (colon and label in _LABELS and label not in settled):
                label, value = ("" if line.lstrip().startswith(("#", "- ", "---")) else waiting), line
            value = value.strip(_MARKS)
            is_hint = value.startswith("(") and value.endswith(")")
            if (label and is_hint) or _TEMPLATE.search(line):
                self.unused.append(value)
            elif label and value:
                self.unused.append(self.facts.get(label, ""))
                self.facts[label] = value
            elif not label:
                self.own_lines.append(line)
            waiting = label if line.strip() and (is_hint or not value) else ""

    @property
    def rest(self) -> str:
        """The owner's own lines and sections, without the template's rules and empty list of notes."""
        lines = (line for line in self.own_lines if line.strip() not in ("---", "Notes:"))
        return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _memories(folder: Path, contents: SourceContents) -> Iterator[PastMemory]:
    """The agent's memories, which it wrote in private talks with its owner."""
    days = locate(folder, "memory", confined=True)
    for path in (locate(folder, "MEMORY.md", confined=True), *(sorted(days.glob("*.md")) if days else ())):
        if path and is_within(folder, path):
            text = re.sub(r"(?m)^#+ .*$", "", _FRONT_MATTER.sub("", read_text(path, MAX_JSON_BYTES)))
            items = [item for part in _ITEM.split(text) if (item := part.strip().lstrip("-*+").strip())]
            contents.count(path.relative_to(folder).as_posix(), len(items), "memory, for the owner's eyes only")
            yield from (PastMemory(item, Category.OBSERVATIONS, label=FOR_OWNERS_EYES) for item in items)


def is_workspace(folder: Path) -> bool:
    return any(locate(folder, name, confined=True) for name in FILES)


def read_workspace(folder: Path, contents: SourceContents) -> ImportedCharacter:
    (above_soul, soul), (above_identity, text) = (_split(locate(folder, name, confined=True)) for name in FILES)
    (identity := _Identity()).read(text)
    facts = identity.facts
    if not (soul or facts or identity.rest):
        raise GreenroomError(f"{folder}: SOUL.md and IDENTITY.md say nothing yet")
    contents.account_for({"SOUL.md": soul}, {"SOUL.md": "the persona, whole"}, {})
    fates = {label: "the persona" for label in _LABELS if label != "avatar"}
    contents.account_for(facts, fates, {"avatar": "pictures are not fetched"}, "IDENTITY.md: ")
    contents.account_for({"IDENTITY.md: the rest": identity.rest}, {"IDENTITY.md: the rest": "the persona"}, {})
    contents.dropped |= {name: why for name, why in _LEFT.items() if locate(folder, name, confined=True)}
    name = facts.get("name", "")
    traits = [f"{label.title()}: {facts[label]}" for label in _LABELS if label in facts.keys() - {"name", "avatar"}]
    return ImportedCharacter(
        as_id(name or folder.name),
        paragraphs(name and f"You are {name}.", "\n".join(traits), identity.rest, soul),
        {"name": name} if name else {},
        history=History(OPENCLAW, memories=[*_memories(folder, contents)]),
        written={"SOUL.md": above_soul, "IDENTITY.md": [above_identity, *identity.unused]},
    )
