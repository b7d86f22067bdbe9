"""What is installed: integrations and features, with their settings and tools."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from greenroom.character.environment import Environment
from greenroom.character.files import load_character
from greenroom.character.model import Character
from greenroom.character.validation import suggestion
from greenroom.core.errors import GreenroomError
from greenroom.core.integration import Integration
from greenroom.core.settings import Section
from greenroom.core.tool import Tool
from greenroom.loop.feature import Feature


@dataclass(frozen=True)
class Catalogue:
    integrations: Sequence[Integration[Any]]
    features: Sequence[type[Feature]]

    @cached_property
    def sections(self) -> Mapping[str, type[Section]]:
        integrations = {integration.name: integration.section for integration in self.integrations}
        return integrations | {feature.name: feature.section for feature in self.features}

    @cached_property
    def tools(self) -> Mapping[str, Tool]:
        groups = [*(each.tools for each in self.integrations), *(each.tools for each in self.features)]
        return {tool.name: tool for group in groups for tool in group}

    def integration(self, name: str) -> Integration[Any]:
        known = {integration.name: integration for integration in self.integrations}
        if name not in known:
            raise GreenroomError(f"there is no integration named {name}. Installed: {', '.join(known)}.")
        return known[name]

    def try_out(self, file_name: str, text: str, environment: Environment, called: str) -> Character:
        """Loads a file that is yet to be written. Errors give it the name `called`."""
        with TemporaryDirectory(prefix="greenroom-") as folder:
            trial = Path(folder, file_name)
            trial.write_text(text, encoding="utf-8")
            try:
                return self.load(trial, environment)
            except GreenroomError as error:
                raise GreenroomError(str(error).replace(str(trial), called)) from None

    def load(self, path: Path, environment: Environment) -> Character:
        character = load_character(path, environment, self.sections)
        settings = character.settings
        for field, names in (("tool_approval", settings.tool_approval), ("disabled_tools", settings.disabled_tools)):
            for name in set(names) - self.tools.keys():
                raise GreenroomError(f"{path}: {field}: `{name}` is not a tool.{suggestion(name, self.tools)}")
        return character
