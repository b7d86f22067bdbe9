"""Finds and changes settings in the text of a character's file, and leaves the rest of the text as it is."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from greenroom.character.compatibility import foreign_characters
from greenroom.character.markdown import as_yaml, front_matter_of

_NO_SETTINGS = "---\n---\n"


def _quoted(text: str) -> str:
    """For both JSON and YAML, which would take the rarer line breaks for spaces."""
    return re.sub("[\u00a0\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


@dataclass(frozen=True)
class Outline:
    """A file's text with the tree of its settings, whose marks are places in that text."""

    text: str
    root: yaml.Node | None
    end: int
    """Where a further setting would go in the front matter."""

    @classmethod
    def of(cls, path: Path, text: str) -> "Outline":
        """For a text whose syntax is known to be sound."""
        if path.suffix.lower() == ".json":
            visible = re.sub(r"[^\n -~]", " ", foreign_characters().plain_json(text))
            return cls(text, yaml.compose(visible, yaml.SafeLoader), len(text))
        if not (span := front_matter_of(path, text)):
            return cls.of(path, _NO_SETTINGS + text)
        before, settings = text[: span[0]], as_yaml(text[slice(*span)])
        root = yaml.compose(re.sub(r"[^\n]", " ", before) + settings, yaml.SafeLoader)
        return cls(before + settings + text[span[1] :], root, len(before + settings))

    def _entry(self, names: Sequence[str]) -> tuple[yaml.Node, yaml.Node] | None:
        """The name and the value of a setting, or of as much of its path as is written."""
        found, node = None, self.root
        for name in names:
            if isinstance(node, yaml.MappingNode):
                entries = {key.value: (key, value) for key, value in node.value if isinstance(key.value, str)}
            else:
                items = node.value if isinstance(node, yaml.SequenceNode) else ()
                entries = {str(place): (item, item) for place, item in enumerate(items)}
            if name not in entries:
                break
            node = (found := entries[name])[1]
        return found

    def line_of(self, setting: str) -> int | None:
        entry = self._entry(setting.split("."))
        return entry and self.text.count("\n", 0, entry[0].start_mark.index) + 1

    def _spliced(self, start: int, end: int, new: str) -> str:
        return self.text[:start] + new + self.text[end:]

    def _after_line(self, node: yaml.Node) -> int:
        """The start of the line after a value's last word."""
        while isinstance(node, yaml.CollectionNode) and not node.flow_style:
            node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
        return self.text.index("\n", node.end_mark.index - 1) + 1

    def with_setting(self, names: Sequence[str], value: object) -> str:
        """Front matter with a setting changed, or left out for None. Its section is written anew, on one line."""
        entry = self._entry(names[:1])
        start, end = (entry[0].start_mark.index, self._after_line(entry[1])) if entry else (self.end, self.end)
        section = holder = yaml.safe_load(self.text[start:end]) or {}
        for name in names[:-1]:
            holder = holder.setdefault(name, {})
        holder.pop(names[-1], None)
        holder.update({} if value is None else {names[-1]: value})
        line = yaml.safe_dump(section, default_flow_style=True, sort_keys=False, allow_unicode=True, width=math.inf)
        return self._spliced(start, end, f"{line.strip()[1:-1]}\n" if section else "")

    def with_item(self, name: str, text: str) -> str:
        """The file with a text added to the end of a list, however that is written."""
        root, item = self.root, _quoted(text)
        if not (entry := self._entry([name])):
            if isinstance(root, yaml.MappingNode) and root.flow_style:
                return self._spliced(at := root.start_mark.index + 1, at, f'\n  "{name}": [{item}],')
            indent = " " * root.start_mark.column if root else ""
            return self._spliced(self.end, self.end, f"{indent}{name}:\n{indent}  - {item}\n")
        key, value = entry
        start, end = value.start_mark.index, value.end_mark.index
        if isinstance(value, yaml.SequenceNode) and not value.flow_style:
            return self._spliced(at := self._after_line(value), at, f"{' ' * value.start_mark.column}- {item}\n")
        if isinstance(value, yaml.SequenceNode):
            at = value.value[-1].end_mark.index if value.value else start + 1
            return self._spliced(at, at, f", {item}" if value.value else item)
        written = self.text[start:end]
        only = written if written.startswith('"') else _quoted(value.value)
        items = [item] if value.tag.endswith(":null") or not value.value else [only, item]
        if isinstance(root, yaml.MappingNode) and root.flow_style:
            return self._spliced(start, end, f"[{', '.join(items)}]")
        after = self._after_line(value)
        # A block of text ends with its line. Any other value may have a comment after it, which stays.
        rest = "\n" if written.endswith("\n") else self.text[end:after]
        lines = "".join(f"{' ' * key.start_mark.column}  - {each}\n" for each in items)
        return self.text[:start].rstrip(" ") + rest + lines + self.text[after:]
