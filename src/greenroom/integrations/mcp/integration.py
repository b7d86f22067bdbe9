"""The owner's MCP servers, as the engine sees them."""

from collections.abc import Mapping
from functools import partial

from greenroom.core.extras import require_extra
from greenroom.core.integration import Connection, Context, Integration, Profile, Secrets
from greenroom.core.look_ups import LookUp
from greenroom.core.text import one_line
from greenroom.integrations.mcp.settings import McpSettings


class Servers(Connection):
    async def status(self) -> Mapping[str, str]:
        return {"look-ups": ", ".join(each.name for each in self.look_ups)}


class Mcp(Integration[McpSettings]):
    name = "mcp"
    section = McpSettings
    only_looks_up = True

    def identity(self, profile: Profile, settings: McpSettings, secrets: Secrets) -> str | None:
        return profile.id if settings.servers else None

    def connect(self, context: Context[McpSettings]) -> Connection:
        from greenroom.integrations.mcp.client import Peer

        require_extra("mcp", "mcp", "mcp.servers")
        connection, look_ups = Servers(), []
        for server_name, server in context.settings.servers.items():
            peer = Peer(server, context.secrets, context.home)
            for name, listed in server.tools.items():
                tool = listed.tool or name
                look_up = LookUp(
                    name=f"{server_name}.{name}",
                    description=one_line(listed.description, 200),
                    fetch=partial(peer.call, tool, listed),
                    check=partial(peer.check, tool, listed),
                    takes_query=bool(listed.query),
                    choices=listed.choices,
                )
                look_ups.append(look_up)
        connection.look_ups = look_ups
        return connection
