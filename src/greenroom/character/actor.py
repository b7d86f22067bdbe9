"""A character, connected to its services."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from greenroom.character.model import Character
from greenroom.core.integration import Connection, Standing
from greenroom.core.look_ups import LookUp
from greenroom.core.tool import Role, Tool, tools_by_name


@dataclass(frozen=True)
class Channel:
    """A connection, with the account that it uses."""

    name: str
    account: str
    connection: Connection
    external: bool = True
    """False for the engine's own tools, such as memory, and for look-ups, which need no account."""
    network: bool = False
    """A social network, rather than a means such as mail."""

    @cached_property
    def post_tool(self) -> str | None:
        """The name of its tool for an original post."""
        return next((tool.name for tool in self.connection.tools if tool.role is Role.POST), None)

    @property
    def is_outlet(self) -> bool:
        """Whether the character can act on the world through it."""
        return self.external and self.connection.acts and any(tool.uses_outbox for tool in self.connection.tools)


@dataclass(frozen=True)
class Actor:
    character: Character
    channels: Mapping[str, Channel]

    def __post_init__(self) -> None:
        tools_by_name((name, channel.connection.tools) for name, channel in self.channels.items())

    @property
    def id(self) -> str:
        return self.character.id

    @cached_property
    def tools(self) -> Mapping[str, Tool]:
        return {tool.name: tool for channel in self.channels.values() for tool in channel.connection.tools}

    @cached_property
    def look_ups(self) -> Mapping[str, LookUp]:
        return {each.name: each for channel in self.channels.values() for each in channel.connection.look_ups}

    def adapt(self, service: str, standing: Standing) -> None:
        """Lets a service's tools follow the limits that its server has stated."""
        if self.channels[service].connection.adapt(standing):
            self.__dict__.pop("tools", None)

    @property
    def notices(self) -> list[str]:
        """What the owner should hear when the character starts."""
        of_channels = (notice for channel in self.channels.values() for notice in channel.connection.notices)
        return [*self.character.notices, *of_channels]

    def uses(self, account: str) -> bool:
        return any(channel.account == account for channel in self.channels.values())

    def has_tool(self, name: str) -> bool:
        """Whether a connection has it and the owner has left it on."""
        return name in self.tools and name not in self.character.settings.disabled_tools

    @property
    def allowed_links(self) -> list[str]:
        own = (address for channel in self.channels.values() for address in channel.connection.own_links)
        return [*self.character.settings.links, *own]

    @cached_property
    def channel_for(self) -> Mapping[str, Channel]:
        """By tool name."""
        return {tool.name: channel for channel in self.channels.values() for tool in channel.connection.tools}
