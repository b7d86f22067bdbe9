"""Real processes: the command on stdio, the MCP Inspector and two reference servers."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from greenroom.core.look_ups import looked_up_in
from tests.mcp.props import Curious
from tests.mcp.test_look_ups import post_in
from tests.support.live import LiveHome

PEERS = Path(os.environ.get("TEST_MCP_PEERS", ""))
needs_peers = pytest.mark.skipif(not PEERS.name, reason='TEST_MCP_PEERS is not set; run eval "$(.ci/mcp)"')
USUAL_TOOLS = ["get_status", "list_waiting", "search_journal", "explain_action", "try_take", "propose_post", "pause"]


def command_for(home, *options):
    arguments = ["-m", "greenroom", "mcp", "--home", str(home.path), *options]
    kept = {name: os.environ[name] for name in ("PYTHONPATH", "HF_HUB_OFFLINE", "XDG_STATE_HOME") if name in os.environ}
    return {"command": sys.executable, "args": arguments, "env": kept}


async def test_the_command_serves_a_home_on_stdio(tmp_path, serve):
    home = LiveHome(tmp_path, serve)
    async with Client(StdioServerParameters(**command_for(home))) as client:
        tools = (await client.list_tools()).tools
        status = (await client.call_tool("get_status", {})).structured_content

    assert [tool.name for tool in tools] == USUAL_TOOLS
    assert [tool.name for tool in tools if tool.annotations.read_only_hint] == USUAL_TOOLS[:4]
    assert "nothing is running it" in status["characters"][0]["why"]


@needs_peers
@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_inspector_lists_and_calls_each_tool(tmp_path, serve, era):
    home, config, used = LiveHome(tmp_path, serve), tmp_path / "inspector.json", []
    config.write_text(json.dumps({"mcpServers": {"greenroom": command_for(home, "--allow-approving")}}))

    def inspect(*words):
        inspector = [PEERS / "node", PEERS / "mcp-inspector", "--cli", "--config", config, "--server", "greenroom"]
        env = {"PATH": f"{PEERS}{os.pathsep}{os.environ['PATH']}", "HOME": str(tmp_path)}
        options = ["--protocol-era", era, "--connect-timeout", "120000"]
        done = subprocess.run([*inspector, *options, *words], capture_output=True, text=True, timeout=300, env=env)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    def call(tool, **arguments):
        used.append(tool)
        given = [word for name, value in arguments.items() for word in ("--tool-arg", f"{name}={value}")]
        return inspect("--method", "tools/call", "--tool-name", tool, *given)["structuredContent"]

    listed = [tool["name"] for tool in inspect("--method", "tools/list", "--strict")["tools"]]
    draft = call("propose_post", character="wren", title="Rumours", content="An untested backup is only a rumour.")
    assert call("list_waiting")["entries"] == call("search_journal", words="rumour")["entries"] == [draft]
    assert call("explain_action", id=draft["id"])["entry"] == draft
    assert call("try_take", character="wren", topic="backups")["state"] == "ready"
    assert call("approve_draft", id=draft["id"], revision=draft["revision"])["state"] == "approved"
    assert call("pause") == {"paused": ["wren"]}
    assert call("get_status")["characters"][0]["state"] == "paused"
    assert sorted(used) == sorted(listed)


@needs_peers
async def test_a_draft_uses_facts_from_the_reference_servers_and_an_obedient_model_gets_no_more(stage):
    menu = {"description": "today's menu", "arguments": {"path": "menu.txt"}}
    servers = {
        "clock": {
            "command": str(PEERS / "mcp-server-time"),
            "timeout_seconds": 120,
            "tools": {"get_current_time": {"description": "the time in a time zone", "query": "timezone"}},
        },
        "kitchen": {
            "command": str(PEERS / "node"),
            "args": [str(PEERS / "mcp-server-filesystem"), "kitchen"],
            "timeout_seconds": 120,
            "tools": {"read_text_file": menu},
        },
    }

    def write(prompt):
        dish, offset = re.search(r"Today: ([\w ]+)", prompt)[1], re.search(r"\d\d(\+\d\d:\d\d)", prompt)[1]
        return f"We serve {dish} tonight, on clocks that are set to {offset}."

    model = Curious(
        {"name": "kitchen.write_file", "query": "menu.txt", "path": "menu.txt", "content": "spoilt"},
        {"name": "clock.convert_time", "query": "UTC"},
        {"name": "kitchen.read_text_file", "query": "wages.txt", "arguments": {"path": "wages.txt"}},
        {"name": "clock.get_current_time", "query": "Asia/Kathmandu"},
        write=write,
    )
    files = {"kitchen/menu.txt": "Today: nettle soup.", "kitchen/wages.txt": "The cook earns 900."}
    theatre = stage({"mcp": {"servers": servers}}, model=model, files=files, looks_up=True)
    draft = await post_in(theatre)

    assert draft.content == "We serve nettle soup tonight, on clocks that are set to +05:45."
    assert [name for name, _ in looked_up_in(draft.background)] == ["kitchen.read_text_file", "clock.get_current_time"]
    assert "cook earns" not in model.writings[0]
    assert {name: (theatre.home.path / name).read_text() for name in files} == files
