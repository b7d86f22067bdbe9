"""What is installed: integrations and features, with their settings and tools."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from greenroom.character.environment import Environment
from greenroom.character.loading import load_character
from greenroom.character.model import Character
from greenroom.character.validation import suggestion
from greenroom.core.errors import GreenroomError
from greenroom.core.integration import Integration
from greenroom.core.settings import Section
from greenroom.core.tool import Tool, tools_by_name
from greenroom.loop.feature import Feature


@dataclass
class Catalogue:
    integrations: Sequence[Integration[Any]]
    features: Sequence[type[Feature]]
    tools: Mapping[str, Tool] = field(init=False)

    def __post_init__(self) -> None:
        of_features = [(each.name, each.tools) for each in self.features]
        self.tools = tools_by_name([*((each.name, each.tools) for each in self.integrations), *of_features])

    @cached_property
    def sections(self) -> Mapping[str, type[Section]]:
        integrations = {integration.name: integration.section for integration in self.integrations}
        return integrations | {feature.name: feature.section for feature in self.features}

    def integration(self, name: str) -> Integration[Any]:
        known = {integration.name: integration for integration in self.integrations}
        if name not in known:
            raise GreenroomError(f"there is no integration named {name}. Installed: {', '.join(known)}.")
        return known[name]

    def has_look_ups(self, character: Character) -> bool:
        return any(each.only_looks_up and character.sections[each.name].enabled for each in self.integrations)

    def try_out(self, file_name: str, text: str, environment: Environment, called: str) -> Character:
        """Loads a file that is yet to be written. Errors give it the name `called`."""
        with TemporaryDirectory(prefix="greenroom-") as folder:
            trial = Path(folder, file_name)
            trial.write_text(text, encoding="utf-8")
            try:
                character = self.load(trial, environment)
            except GreenroomError as error:
                raise GreenroomError(str(error).replace(str(trial), called)) from None
        return replace(character, notices=[notice.replace(str(trial), called) for notice in character.notices])

    def load(self, path: Path, environment: Environment) -> Character:
        character = load_character(path, environment, self.sections)
        settings = character.settings
        for setting, names in (("tool_approval", settings.tool_approval), ("disabled_tools", settings.disabled_tools)):
            for name in set(names) - self.tools.keys():
                raise GreenroomError(f"{path}: {setting}: `{name}` is not a tool.{suggestion(name, self.tools)}")
        return character
