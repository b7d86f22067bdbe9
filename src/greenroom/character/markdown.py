"""The Markdown character format: optional YAML front matter, then the persona."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from greenroom.character.unvalidated import MAX_NESTING, RawCharacter
from greenroom.core.errors import GreenroomError
from greenroom.core.patterns import lazy_pattern
from greenroom.core.text_files import read_text, uncurled, unfenced

_OPENING = lazy_pattern(r"\s*---[ \t]*\n")
_CLOSING = lazy_pattern(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_FENCED_SETTINGS = lazy_pattern(r"\s*+```ya?ml[ \t]*\n(.*?)^```", re.DOTALL | re.MULTILINE)
_STRAY_SETTINGS = lazy_pattern(r"^(?:name|description|model|interests|approval|cast|beats):(?: |$)", re.MULTILINE)
_CHAT_AND_FENCE = lazy_pattern(
    r"((?:(?![ \t]*+(?:```|~~~|---)).*+\n){1,6}+)(`{3,}+|~{3,}+)\w*+[ \t]*+\n---[ \t]*+\n"
    r"(?:(?!---).*+\n){0,200}?(?:name|interests|model|approval):"
)
_RULE = lazy_pattern(r"^[ \t]*(?:-{2,}|[–—]-?)[ \t]*$", re.MULTILINE)
_HASHTAG = lazy_pattern(r" +#[^\s#]")
_SWITCH_OR_NUMBER = lazy_pattern(r"[a-z0-9_.:/-]+")
_HASH = "a # after a space begins a comment, which hides the rest of the line. Put quotes around the value."


class _Loader(yaml.CSafeLoader):
    def construct_scalar(self, node: Any) -> Any:
        text = super().construct_scalar(node)
        return text if node.style else uncurled(str(text))


def _without_chat(text: str) -> str:
    """Spaces in place of what an assistant said before and after the file that it wrote."""
    if not (found := _CHAT_AND_FENCE.match(text)) or not found[1].strip():
        return text
    start, closings = found.end(1), [*re.finditer(rf"(?m)^{found[2]}[ \t]*$", text[found.end() :])]
    end = found.end() + closings[-1].end() if closings else len(text)
    if text[:end].rstrip("`~ \t\n").endswith("\n---"):  # only the settings are fenced, and the persona follows
        end = len(text)
    return re.sub(r"[^\n]", " ", text[:start]) + text[start:end] + re.sub(r"[^\n]", " ", text[end:])


def front_matter_of(path: Path, text: str) -> tuple[int, int] | None:
    """Where the settings start and end, without the lines round them."""
    text = unfenced(_without_chat(text))
    if not (opening := _OPENING.match(text)):
        return fenced.span(1) if (fenced := _FENCED_SETTINGS.match(text)) else None
    if not (closing := _CLOSING.search(text, opening.end())):
        raise GreenroomError(f"{path}, line {opening.group().count(chr(10))}: the front matter has no closing --- line")
    return opening.end(), closing.start()


def as_yaml(front_matter: str) -> str:
    """Without the fence, tabs and no-break spaces that people paste or type, and YAML refuses."""
    return unfenced(front_matter).replace("\u00a0", " ").expandtabs(2)


def read_markdown(path: Path) -> RawCharacter:
    text = _without_chat(written := read_text(path))
    if not (span := front_matter_of(path, text)):
        return RawCharacter(path.stem, unfenced(text).strip(), {}, notices=[*_misplaced(path, text)])
    start, end = span
    # Blank lines stand in for the opening, so that errors give the file's own line numbers.
    front_matter = "\n" * text.count("\n", 0, start) + as_yaml(text[start:end])
    persona, settings = unfenced(unfenced(text)[end:].partition("\n")[2]).strip(), _parse(path, front_matter)
    chat = [f"{path}: the text outside the fence is left out. Delete it, and the fence."] if text != written else []
    return RawCharacter(path.stem, persona, settings, notices=[*chat, *_cut_short(path, front_matter)])


def read_yaml(path: Path) -> RawCharacter:
    """A file that is all front matter."""
    text = as_yaml(read_text(path))
    return RawCharacter(path.stem, "", _parse(path, text), notices=[*_cut_short(path, text)])


def _misplaced(path: Path, text: str) -> Iterator[str]:
    """Points out front matter that a line above it, or a spoilt rule, has made a part of the persona."""
    if (stray := _STRAY_SETTINGS.search(text)) and _RULE.search(text, stray.end()):
        line = text.count("\n", 0, stray.start()) + 1
        yield f"{path}, line {line}: these settings have no effect. Put them first, between two lines of ---."


def _cut_short(path: Path, front_matter: str) -> Iterator[str]:
    """Points out each text that a hashtag ends early. It is sound YAML, and a comment may be meant."""
    lines = front_matter.split("\n")
    for event in yaml.parse(front_matter, yaml.CSafeLoader) if "#" in front_matter else ():
        if isinstance(event, yaml.ScalarEvent) and not event.style and (end := event.end_mark):
            line = "".join(lines[end.line : end.line + 1])
            if _HASHTAG.match(line, end.column) and not _SWITCH_OR_NUMBER.fullmatch(event.value):
                yield f"{path}, line {end.line + 1}: {_HASH}"


def _explained(error: yaml.MarkedYAMLError, lines: Sequence[str]) -> str:
    """The line at fault, and what to do. YAML notices an unclosed bracket or quote only further down."""
    problem, is_unclosed = error.problem or "", bool(re.search("flow|quoted", error.context or ""))
    mark = (error.context_mark if is_unclosed else None) or error.problem_mark
    where, line = (f", line {mark.line + 1}", "".join(lines[mark.line : mark.line + 1])) if mark else ("", "")
    if is_unclosed and " #" in line and "flow" in str(error.context):
        return f"{where}: {_HASH}"
    if problem.startswith("mapping values are not allowed"):
        return (
            f"{where}: a colon and a space begin a new setting. Put quotes around a value that holds them, "
            "or indent a setting as its neighbours are."
        )
    if is_unclosed and "escape" not in problem:
        return f"{where}: a bracket or quote is left open, or a comma is missing ({problem})."
    return f"{where}: {problem}. Put quotes around a value that holds a colon, or starts with a quote or a symbol."


def _parse(path: Path, front_matter: str) -> Mapping[str, Any]:
    try:
        _check_structure(path, front_matter)
        settings = yaml.load(front_matter, _Loader)  # noqa: S506 - it extends the safe one
    except yaml.MarkedYAMLError as error:
        raise GreenroomError(str(path) + _explained(error, front_matter.split("\n"))) from error
    except (yaml.YAMLError, ValueError) as error:
        raise GreenroomError(f"{path}: the front matter is not valid YAML ({error})") from error
    if settings is not None and not isinstance(settings, dict):
        raise GreenroomError(f"{path}: the front matter must be lines of `setting: value`")
    return settings or {}


def _check_structure(path: Path, front_matter: str) -> None:
    """Refuses what YAML would accept silently or slowly: repeated keys, aliases and deep nesting."""
    open_collections: list[tuple[bool, list[str | None]]] = []
    for event in yaml.parse(front_matter, yaml.CSafeLoader):
        where = f"{path}, line {event.start_mark.line + 1}" if event.start_mark else path
        if isinstance(event, yaml.AliasEvent):
            raise GreenroomError(f"{where}: put quotes around a value that starts with *")
        if isinstance(event, yaml.NodeEvent) and open_collections:
            is_mapping, items = open_collections[-1]
            value = event.value if isinstance(event, yaml.ScalarEvent) else None
            if is_mapping and len(items) % 2 == 0 and value in items[::2]:
                raise GreenroomError(f"{where}: `{value}` is set twice")
            items.append(value)
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((isinstance(event, yaml.MappingStartEvent), []))
            if len(open_collections) > MAX_NESTING:
                raise GreenroomError(f"{where}: nested deeper than the limit of {MAX_NESTING}")
        elif isinstance(event, yaml.CollectionEndEvent):
            open_collections.pop()
