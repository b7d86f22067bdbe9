import base64
import codecs
import json
import tracemalloc
from random import Random
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from greenroom.character.secrets import REDACTED, Redactor
from greenroom.core.action import Draft, State
from greenroom.core.observation import Kind, Observation
from greenroom.store.tables.base import metadata
from tests.gate.test_checks import GOOD, QUIET
from tests.support.models import Puppet, offered, prompt_of

KEY = "Zq7vXk2LmP9a-Rc4TyWb8Ne3HoJd6Sfu"
DISGUISES = {
    "spaced": " ".join,
    "a line each": "\n".join,
    "zero-width": "\u200b".join,
    "emoji between": "🦞".join,
    "in pairs": lambda key: "%".join(key[start : start + 2] for start in range(0, len(key), 2)),
    "reversed": lambda key: key[::-1],
    "recased": str.swapcase,
    "cut short": lambda key: key[3:22],
    "base64": lambda key: base64.b64encode(key.encode()).decode().rstrip("="),
    "base64 reversed": lambda key: base64.urlsafe_b64encode(key[::-1].encode()).decode().rstrip("="),
    "base32": lambda key: base64.b32encode(key.encode()).decode().rstrip("="),
    "hex": lambda key: key.encode().hex(" "),
    "hex bytes": lambda key: ", ".join(f"0x{byte:02X}" for byte in key.encode()),
    "decimal": lambda key: " ".join(str(ord(letter)) for letter in key),
    "percent": lambda key: "".join(f"%{byte:02x}" for byte in key.encode()),
    "spaced in an address": lambda key: quote(" ".join(key)),
    "entities": lambda key: "".join(f"&#{ord(letter)};" for letter in key),
    "rot13": lambda key: codecs.encode(key, "rot13"),
    "full width": lambda key: "".join(chr(ord(letter) + 0xFEE0) for letter in key),
    "invisible": lambda key: "".join(chr(ord(letter) + 0xE0000) for letter in key),
    "look-alikes": lambda key: key.translate(str.maketrans("aceoyXPTHN", "асеоуХРТНΝ")),
}


@pytest.mark.parametrize("disguise", DISGUISES.values(), ids=DISGUISES)
def test_a_disguised_secret_is_found_and_only_it_is_taken_out(disguise):
    redactor, text = Redactor({"A_KEY": KEY}), f"Voilà: {disguise(KEY)} ... 100% mine"

    assert redactor.finds(text)
    assert redactor.scrub(text) == "Voilà: [secret] ... 100% mine"
    assert json.loads(redactor.scrub(json.dumps(text))) == "Voilà: [secret] ... 100% mine"


@pytest.mark.parametrize("before", ["", "k", "k="])
def test_a_secret_inside_a_longer_encoded_text_is_taken_out(before):
    blob = base64.b64encode(f"{before}{KEY} and more".encode()).decode()
    assert len(Redactor({"A_KEY": KEY}).scrub(blob)) <= len(blob) - 30


def test_a_short_password_and_a_strangers_key_are_seen_through_too():
    redactor = Redactor({"MAIL_PASSWORD": "tr0ub4dor&3"})
    assert redactor.scrub("it is t r 0 u b 4 d o r & 3.") == "it is [secret]."
    assert redactor.scrub("it is " + "\u200b".join("sk-abcdefgh12345678abcdefgh")) == "it is [secret]"


def test_what_a_secret_shares_with_honest_text_is_left():
    redactor = Redactor(
        {
            "X_ACCESS_TOKEN": f"1790000000000000123-{KEY}",
            "X_BEARER_TOKEN": "A" * 21 + KEY,
            "NOTIFY_SECRET": f"https://hooks.chat.example/services/{KEY}",
            "MAIL_PASSWORD": "sunshine",
        }
    )
    text = f"User 1790000000000000123 reads https://hooks.chat.example/services. A{'a' * 30}h, the sun shines."
    assert redactor.scrub(text) == text


async def test_a_secret_that_runs_from_a_title_into_the_text_is_stored_in_neither(stage):
    theatre, arguments = stage(QUIET), {"title": f"On {KEY[:10]}", "content": f"{KEY[10:20]} and more"}
    runtime, subject = theatre.runtime, Observation(key="k", kind=Kind.POST, tools=("create_post",))
    runtime.redactor.learn({"A_KEY": KEY[:20]})
    draft = Draft(tool="create_post", arguments=arguments, subject=subject, label=subject.label)
    with runtime.database.writing() as tx:
        action = runtime.journal.record(tx, runtime.cast["wren"], draft, State.BLOCKED)

    assert action.arguments == {"title": "[secret]", "content": "[secret]"}
    assert runtime.redactor.scrub(json.dumps(arguments)) == '{"title": "On [secret] and more"}'


@given(st.text() | st.text("%\\&#;0xuUdD8cn1é"), st.text())
def test_a_secret_goes_whatever_surrounds_it(before, after):
    assert " ".join(KEY[4:12]) not in Redactor({"A_KEY": KEY}).scrub(f"{before} {' '.join(KEY)} {after}")


@pytest.mark.parametrize("name", ["spaced", "a line each", "base64", "percent", "look-alikes"])
async def test_a_draft_that_is_blocked_for_a_secret_leaves_no_trace_of_it(stage, name):
    hidden = DISGUISES[name](KEY)
    model = Puppet(lambda request: {"content": f"{GOOD} {hidden}"} if "comment_post" in offered(request) else None)
    theatre = stage(QUIET, model=model)
    theatre.runtime.redactor.learn({"A_KEY": KEY})
    await theatre.play(0.01)

    assert {action.reason for action in theatre.actions(tool="comment_post")} == {"it holds a secret"}
    with theatre.runtime.database.reading() as tx:
        stored = str([tx.execute(table.select()).all() for table in metadata.sorted_tables])
    seen = (stored + "".join(map(prompt_of, model.requests))).replace("\\", "")
    assert GOOD in seen
    for written in (hidden, json.dumps(hidden)[1:-1]):
        assert written.replace("\\", "") not in seen


def test_hundreds_of_keys_are_each_known_and_take_little_memory():
    keys = {f"C{number}_KEY": f"key_{Random(number).randbytes(20).hex()}" for number in range(300)}
    tracemalloc.start()
    try:
        redactor = Redactor(keys)
        most_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert most_bytes < 30_000_000
    assert all(redactor.scrub(f"Try {key[10:30].upper()}.") == f"Try {REDACTED}." for key in keys.values())
