"""Example requests and answers for the API's page, made from the OpenAPI document where it says enough."""

import json
import re
import shlex
from collections.abc import Mapping
from typing import Any

from greenroom.app.journal import as_json
from greenroom.core.action import Action, State
from greenroom.core.labels import FROM_STRANGER
from greenroom.core.observation import Kind, Observation

Schema = Mapping[str, Any]
_AT = 1_800_000_000.0
_TEXT = "I would restore one backup a month."
_VALUES: Mapping[str, Any] = {
    **dict.fromkeys(("character_id", "character"), "wren"),
    **dict.fromkeys(("content", "text"), _TEXT),
    "action_id": 7,
    "id": "wren",
    "name": "Sam",
    "person": "moltbook:ada",
    "tweetId": "1846987139428634858",
    "state": "idle",
    "why": "between sessions",
}
_BODIES: Mapping[str, Any] = {
    "edit": {"revision": 1, "content": _TEXT, "approve": True},
    "reject": {"reason": "Too vague"},
    "schedule": {"revision": 1, "at": "2027-03-14T18:30:00Z"},
    "redo": {"revision": 1, "note": "Shorter"},
    "attach": {"revision": 1, "prompt": "A heron in fog"},
    "write_post": {"topic": "tide tables", "adapt": True},
    "pause": {"characters": ["wren"]},
    "request_post": {"topic": "tide tables"},
    "change_mood": {"valence": 0.3},
    "add_agent": {"id": "moss", "description": "A gardener who distrusts plans."},
    "inject_event": {"type": "mood", "data": {"valence": 0.3}},
}
_BY_TYPE = {"string": "…", "integer": 1, "number": 0.5, "boolean": True}


def resolved(schema: Schema, document: Schema) -> Schema:
    """Follows references, and takes the first of several forms."""
    while "$ref" in schema or "anyOf" in schema:
        name = schema.get("$ref", "").rpartition("/")[2]
        schema = document["components"]["schemas"][name] if name else schema["anyOf"][0]
    return schema


def _sample(schema: Schema, document: Schema, name: str = "", *, required_only: bool = False) -> Any:
    schema = resolved(schema, document)
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("type") == "array":
        return [item] if (item := _sample(schema.get("items", {}), document, required_only=required_only)) else []
    if schema.get("type") in _BY_TYPE:
        known = _VALUES.get(name)
        return known if known and isinstance(known, str) == (schema["type"] == "string") else _BY_TYPE[schema["type"]]
    fields = schema.get("properties", {})
    names = schema.get("required", ()) if required_only else fields
    return {each: _sample(fields[each], document, each, required_only=required_only) for each in names}


def _action(state: State) -> dict[str, Any]:
    post = Observation(key="", kind=Kind.FIND, tools=(), label=FROM_STRANGER, author="ada", text="Who tests backups?")
    said: dict[str, Any] = {"tool": "comment", "arguments": {"content": _TEXT}, "subject": post, "label": post.label}
    return as_json(Action(id=7, character="wren", account=None, state=state, created_at=_AT, updated_at=_AT, **said))


def _answers() -> dict[str, Any]:
    """For the routes whose answers have no schema."""
    waiting, sign_in = _action(State.WAITING), {"name": "Sam", "created_at": "2027-01-15T08:00:00.000Z"}
    return {
        **dict.fromkeys(("approve", "edit", "resend", "schedule", "delete_text"), _action(State.APPROVED)),
        **dict.fromkeys(("hold", "undo", "withdraw", "redo", "bring_back", "attach", "detach"), waiting),
        **{name: {"forgotten": 1} for name in ("forget_person", "forget_memory", "drop_advice")},
        "reject": _action(State.REJECTED),
        "dismiss": _action(State.UNKNOWN),
        "list_waiting": [waiting],
        "list_scheduled": [_action(State.APPROVED)],
        "write_post": {"drafts": [waiting], "problems": {}},
        "keep": {"added": True},
        "list_advice": [{"id": 7, "character": "wren", "text": "Never name a price"}],
        "search_journal": {"actions": [waiting], "before": None},
        "read_action": {**waiting, "history": [], "xp": 0, "trace": None},
        "mark_editor": {"open": True},
        "pause": {"paused": ["wren"]},
        "resume": {"resumed": ["wren"], "frozen": {}},
        "unfreeze": {"unfrozen": {}},
        "request_post": {"draft": None, "message": "It will be written in the character's next step, …"},
        "request_reply": {"draft": waiting},
        "add_memory": {"id": 12},
        "change_mood": {"valence": 0.3, "arousal": 0.5, "dominance": 0.5, "words": "cheerful"},
        "cancel_event": {"cancelled": 1},
        "read_health": {"status": "ok", "problems": {}},
        "read_pulse": {"pulse": 412, "stamp": "5f2c9e01b7d34a68"},
        "list_sign_ins": [sign_in],
        "add_sign_in": {**sign_in, "token": "…", "link": "…"},
        "revoke_sign_in": {"revoked": "Sam"},
    }


def example_request(method: str, address: str, operation: Schema, document: Schema) -> str:
    """As a `curl` command."""
    needed = [each for each in operation.get("parameters", ()) if each["required"]]
    values = {each["name"]: _sample(each["schema"], document, each["name"]) for each in needed}
    query = "&".join(f"{each['name']}={values[each['name']]}" for each in needed if each["in"] == "query")
    address = re.sub(r"\{(\w+)\}", lambda name: str(values[name[1]]), address) + (f"?{query}" if query else "")
    lines = [f"curl -X {method} {shlex.quote(address)}", '-H "Authorization: Bearer $TOKEN"']
    if form := operation.get("requestBody", {}).get("content", {}).get("application/json"):
        body = _BODIES.get(operation["operationId"]) or _sample(form["schema"], document, required_only=True)
        lines.append(f"--json {shlex.quote(json.dumps(body, ensure_ascii=False))}")
    return " \\\n  ".join(lines)


def example_answers(document: Schema) -> dict[str, str]:
    """By the route's name. One with neither a schema nor an example has none."""
    answers = _answers()
    for operation in (each for methods in document["paths"].values() for each in methods.values()):
        success = operation["responses"][min(operation["responses"])]
        schema = success.get("content", {}).get("application/json", {}).get("schema", {})
        answers.setdefault(operation["operationId"], _sample(schema, document))
    return {name: json.dumps(answer, indent=2, ensure_ascii=False) for name, answer in answers.items() if answer}
