"""Calls one of the owner's servers. Each call has its own session, so one that hangs spoils no other."""

import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, TextIO, TypeVar
from urllib.parse import urlsplit

import anyio
import httpx2

from greenroom.core.errors import GreenroomError
from greenroom.core.http import USER_AGENT, is_loopback
from greenroom.core.integration import Secrets
from greenroom.core.text import one_line
from greenroom.integrations.mcp.settings import KEY, ListedTool, Server

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import CallToolResult, Tool

T = TypeVar("T")
_LONGEST = 20_000
_SHORTEST_SECRET = 6


def _first_cause(error: BaseException) -> BaseException:
    return _first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _text_of(result: "CallToolResult") -> str:
    """Pictures and sounds are dropped, and no link is followed."""
    blocks = (block.resource if block.type == "resource" else block for block in result.content)
    text = "\n".join(filter(None, (getattr(block, "text", "")[:_LONGEST] for block in blocks)))
    if not text and result.structured_content is not None:
        text = json.dumps(result.structured_content, ensure_ascii=False)
    return text[:_LONGEST]


def _last_words(errors: TextIO) -> str:
    """What a program said before it ended: the last line that names an error, or else its last."""
    errors.seek(max(errors.seek(0, 2) - _LONGEST, 0))
    lines = [line for line in errors.read().splitlines() if line.strip()]
    return next((line for line in reversed(lines) if "error" in line.lower()), "".join(lines[-1:]))


async def _tools_of(client: "Client") -> dict[str, "Tool"]:
    tools, cursor = dict[str, "Tool"](), None
    while True:
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        if not (cursor := page.next_cursor):
            return tools


@dataclass(frozen=True)
class Peer:
    server: Server
    secrets: Secrets
    home: Path

    async def call(self, tool: str, listed: ListedTool, query: str) -> str:
        arguments = {**({listed.query: query} if listed.query else {}), **listed.arguments}
        result = await self._in_session(lambda client: client.call_tool(tool, arguments))
        text = self._scrubbed(_text_of(result))
        if result.is_error:
            raise GreenroomError(f"the server said: {text}")
        return text

    async def check(self, tool: str, listed: ListedTool) -> None:
        """Holds the entry against the server's own list, since a server may ignore a misspelt argument."""
        if tool not in (tools := await self._in_session(_tools_of)):
            raise GreenroomError(f"the server has no tool `{tool}`. It has: {one_line(', '.join(tools), 500)}")
        schema, given = tools[tool].input_schema, [*listed.arguments, *filter(None, [listed.query])]
        known = schema.get("properties") or {}
        for name in (name for name in given if name not in known and not schema.get("additionalProperties")):
            raise GreenroomError(f"`{tool}` has no argument `{name}`. It has: {one_line(', '.join(known), 300)}")
        for name in (name for name in schema.get("required") or () if name not in given):
            raise GreenroomError(f"`{tool}` needs `{name}`. Give it under `arguments`, or name it as the `query`")

    def _filled(self, text: str) -> str:
        for key in (key for key in KEY.findall(text) if not self.secrets(key)):
            raise GreenroomError(f"{key} is not set in .env")
        return KEY.sub(lambda found: self.secrets(found[1]) or "", text)

    def _scrubbed(self, text: str) -> str:
        """A server may repeat what it was given, under a name by which the engine knows no secret."""
        for value in filter(None, map(self.secrets, self.server.env_keys)):
            text = text.replace(value, "[secret]") if len(value) >= _SHORTEST_SECRET else text
        return text

    async def _in_session(self, work: Callable[["Client"], Awaitable[T]]) -> T:
        """No callback is registered, so a server cannot have the model or the owner asked anything."""
        from mcp import Client

        # It logs a traceback for each stray line of a server's, and failures are reported from here.
        logging.getLogger("mcp.client").setLevel(logging.CRITICAL)
        seconds, done = self.server.timeout_seconds, list[T]()
        with TemporaryFile("w+", encoding="utf-8", errors="replace") as errors:
            try:
                with anyio.move_on_after(seconds):  # unlike asyncio's timeout, it lets the SDK end the program
                    async with Client(self._transport(errors), validate_tool_results=False) as client:
                        done.append(await work(client))
            except Exception as error:
                if not done:
                    raise GreenroomError(self._scrubbed(self._explained(_first_cause(error), errors))) from error
        if not done:
            raise GreenroomError(f"no answer came within {seconds:g} seconds")
        return done[0]

    def _explained(self, cause: BaseException, errors: TextIO) -> str:
        if isinstance(cause, OSError) and self.server.command:
            hint = ". Its arguments go under `args`" if " " in self.server.command else ""
            return f"`{self.server.command}` cannot be started: {cause.strerror}{hint}"
        said = _last_words(errors)
        return (str(cause) or type(cause).__name__) + (f". The server's last words: {said}" if said else "")

    @asynccontextmanager
    async def _transport(self, errors: TextIO) -> AsyncIterator[Any]:
        from mcp.client.stdio import StdioServerParameters, stdio_client
        from mcp.client.streamable_http import streamable_http_client

        server = self.server
        if server.url:
            headers = {"User-Agent": USER_AGENT} | {name: self._filled(each) for name, each in server.headers.items()}
            # A proxy would see the key in a request that has no TLS.
            is_direct = (parts := urlsplit(server.url)).scheme == "http" or is_loopback(parts.hostname or "")
            async with (
                httpx2.AsyncClient(
                    headers=headers, timeout=server.timeout_seconds * 2, trust_env=not is_direct
                ) as http,
                streamable_http_client(server.url, http_client=http) as streams,
            ):
                yield streams
            return
        command = server.command or ""
        program = StdioServerParameters(
            command=str(Path(command).expanduser()) if command.startswith("~") else command,
            args=[*map(self._filled, server.args)],
            env={name: self._filled(value) for name, value in server.env.items()},
            cwd=self.home,
        )
        async with stdio_client(program, errors) as streams:
            yield streams
