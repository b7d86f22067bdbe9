"""Schemathesis, seeded, against the API on loopback."""

import asyncio
import json
import os
import sys

import pytest

pytest.importorskip("schemathesis", reason="the API is fuzzed by Schemathesis")
EXAMPLES = os.environ.get("TEST_FUZZ_EXAMPLES", "25")
PHASES = os.environ.get("TEST_FUZZ_PHASES", "fuzzing")


async def test_no_request_ends_in_a_server_error(open_house, tmp_path):
    house = await open_house({"x": {}, "moltbook": {}})
    # With made-up names, most requests would stop at a 404.
    known = f'[parameters]\n"path.character_id" = "wren"\n"path.action_id" = {house.drafts()[0].id}\n'
    (tmp_path / "schemathesis.toml").write_text(known)
    process = await asyncio.create_subprocess_exec(
        sys.executable,
        *("-c", "from schemathesis.cli import schemathesis; schemathesis()", "run"),
        f"{house.address.url}/api/openapi.json",
        f"--header=Authorization: Bearer {house.address.token}",
        *("--checks=not_a_server_error", f"--phases={PHASES}", f"--max-examples={EXAMPLES}", "--seed=1"),
        cwd=tmp_path,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    output = (await process.communicate())[0].decode()
    print(output)

    assert process.returncode == 0
    operations = sum(map(len, (await house.get("/api/openapi.json"))["paths"].values()))
    assert f"Tested: {operations}" in output


async def test_awkward_json_is_refused_cleanly(open_house):
    house = await open_house(hours=0)
    values = ['"\\ud800 \\u0000"', "NaN", "1e999", "9" * 5000, "[" * 400 + "]" * 400, "[" * 50_000]
    fields = {
        "/api/agents": ("id", "personality", "interests"),
        "/api/events": ("type", "data", "delay", "targetAgentIds"),
        "/api/agents/wren/post": ("topic", "content", "network"),
        "/api/agents/wren/memories": ("content", "type", "importance"),
        "/api/pause": ("characters",),
    }
    for path, names in fields.items():
        for name in names:
            for value in values:
                usual = '"id": "ada", ' if path == "/api/agents" and name != "id" else ""
                for body in (f"{{{usual}{json.dumps(name)}: {value}}}", f'{{{usual}"\\ud800": {value}}}'):
                    response = await house.client.post(path, content=body, headers={"Content-Type": "application/json"})
                    assert response.status_code < 500, (path, body[:60])
