"""A character, connected to its services."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from greenroom.character.model import Character
from greenroom.core.integration import Connection
from greenroom.core.tool import Tool


@dataclass(frozen=True)
class Link:
    name: str
    account: str
    connection: Connection
    external: bool = True
    """False for the engine's own tools, such as memory."""

    @property
    def is_outlet(self) -> bool:
        """Whether the character can act on the world through it."""
        return self.external and self.connection.acts and any(tool.uses_outbox for tool in self.connection.tools)


@dataclass(frozen=True)
class Actor:
    character: Character
    links: Mapping[str, Link]

    @property
    def id(self) -> str:
        return self.character.id

    @cached_property
    def tools(self) -> Mapping[str, Tool]:
        return {tool.name: tool for link in self.links.values() for tool in link.connection.tools}

    @property
    def notices(self) -> list[str]:
        """What the owner should hear when the character starts."""
        of_links = (notice for link in self.links.values() for notice in link.connection.notices)
        return [*self.character.notices, *of_links]

    def uses(self, account: str) -> bool:
        return any(link.account == account for link in self.links.values())

    def has_tool(self, name: str) -> bool:
        """Whether a connection has it and the owner has left it on."""
        return name in self.tools and name not in self.character.settings.disabled_tools

    @property
    def allowed_links(self) -> list[str]:
        own = (address for link in self.links.values() for address in link.connection.own_links)
        return [*self.character.settings.links, *own]

    @cached_property
    def link_for(self) -> Mapping[str, Link]:
        """By tool name."""
        return {tool.name: link for link in self.links.values() for tool in link.connection.tools}
