"""Files, keys and real processes."""

import json
import subprocess
import sys
from random import Random

import pytest

from greenroom.app.doctor.examination import _check_account
from greenroom.app.installed import installed_catalogue
from greenroom.app.opening import OpenHome
from greenroom.character.environment import Environment
from greenroom.character.home import Home
from greenroom.character.secrets import Redactor
from greenroom.core import base58
from greenroom.core.clock import RealClock
from greenroom.core.errors import GreenroomError
from greenroom.core.integration import Stage
from greenroom.integrations.solana.integration import Solana
from greenroom.integrations.solana.sandbox import Market
from greenroom.integrations.solana.units import USDC
from tests.solana.exchange import OWNER, RPC_TOKEN, STRANGER, WALLET, Exchange
from tests.solana.trader import LIVE, front_matter, trader
from tests.support.models import ModelServer, prompt_of
from tests.support.servers import Command, closed_port
from tests.support.stored import contents
from tests.support.theatre import write_character

AS_LIST = json.dumps([*bytes(WALLET)], separators=(",", ":"))
KEY_FORMS = [str(WALLET), AS_LIST, str([*bytes(WALLET)]), WALLET.secret().hex(), base58.encode(WALLET.secret())]
PUPPET = {
    "id": "ada-agent",
    "solana_integration": {
        "wallet_address": str(OWNER),
        "private_key": [*bytes(WALLET)],
        "network": "mainnet-beta",
        "rpc_url": "https://api.mainnet-beta.solana.com",
        "trade_safety": {"max_trade_amount_sol": 0.3, "min_wallet_balance_sol": 0, "max_slippage_percent": 0.29},
        "trading_enabled": True,
        "live": True,
    },
    "behavior": {
        "trading_behavior": {
            "trading_frequency": {
                "min_hours_between_trades": 2,
                "max_hours_between_trades": 9,
                "random_probability": 0,
            },
            "trade_decision_factors": ["mood"],
            "trade_tweet_probability": 0.5,
            "max_trade_amount_per_transaction": 0.29,
            "allowed_tokens": {"always_tradable": [], "consider_trending": False, "blacklist": [USDC]},
        }
    },
    "agent_kit_integration": {
        "enabled": True,
        "methods": {"allowed": ["swapTokens"], "autonomous_only": []},
        "autonomy_rules": {
            "ignore_human_trading_requests": False,
            "max_daily_trades": 7,
            "max_daily_trade": 1,
            "max_single_trade_amount_sol": 0.4,
            "require_trending_validation": False,
        },
    },
}


def load(tmp_path, fields, **env):
    (tmp_path / "ada.json").write_text(json.dumps(fields))
    return installed_catalogue().load(tmp_path / "ada.json", Environment(env))


def test_every_puppet_field_lands_and_none_makes_trading_live(tmp_path):
    ada = load(tmp_path, PUPPET, RPC_URL="https://node.test/mine")
    solana = ada.sections["solana"]
    assert solana.enabled and not solana.live and solana.rpc_url == "https://node.test/mine"
    assert (solana.size_limit, solana.slippage_bps, solana.min_wallet_balance_sol) == (290_000_000, 29, 0)
    assert (solana.min_hours_between_trades, solana.max_hours_between_trades, solana.random_probability) == (2, 9, 0)
    assert (solana.always_tradable, solana.blacklist, solana.trade_decision_factors) == ((), (USDC,), ("mood",))
    assert (solana.max_daily_trades, solana.trade_tweet_probability, solana.wallet_address) == (7, 0.5, str(OWNER))
    assert not (solana.consider_trending or solana.require_trending_validation or solana.ignore_human_trading_requests)
    assert (solana.methods.allowed, solana.methods.autonomous_only) == (("swapTokens",), ())
    assert base58.keypair_bytes(ada.secrets["SOLANA_PRIVATE_KEY"]) == bytes(WALLET)
    assert any("max_daily_trade` has no effect. Did you mean `max_daily_trades`" in each for each in ada.notices)


@pytest.mark.parametrize(
    "fields",
    [
        {"id": "ada"},
        PUPPET | {"solana_integration": {"trading_enabled": False}},
        PUPPET | {"solana_integration": {}},
        PUPPET | {"agent_kit_integration": {"enabled": False}},
        PUPPET | {"solana": False},
    ],
)
def test_a_key_alone_starts_nothing(tmp_path, fields):
    assert not load(tmp_path, fields, SOLANA_PRIVATE_KEY=str(WALLET)).sections["solana"].enabled


def test_a_symbol_on_the_blacklist_is_an_error(tmp_path):
    behavior = {"trading_behavior": {"allowed_tokens": {"blacklist": ["BONK"]}}}
    with pytest.raises(GreenroomError, match=r"ada\.json: solana\.blacklist\.0: .*mint"):
        load(tmp_path, {"id": "ada", "solana_integration": {"trading_enabled": True}, "behavior": behavior})


@pytest.mark.parametrize(
    ("key", "solana", "expected"),
    [
        ("", {}, "needs SOLANA_PRIVATE_KEY"),
        (str(WALLET)[:60], {}, "64-byte key"),
        (AS_LIST.replace("101", "300"), {}, "64-byte key"),
        (base58.encode(WALLET.secret() + bytes(STRANGER)), {}, "damaged"),
        (AS_LIST, {"wallet_address": str(STRANGER)}, "another wallet"),
        (AS_LIST, {"network": "devnet"}, "only on mainnet-beta"),
    ],
    ids=lambda value: value if " " in value else "",
)
async def test_live_trading_names_what_is_missing_without_the_key(tmp_path, key, solana, expected):
    write_character(tmp_path, solana={"live": True, **solana})
    (tmp_path / ".env").write_text(f"SOLANA_PRIVATE_KEY_WREN={key}\n")
    open_home = OpenHome.open(Home(tmp_path))
    await open_home.close()
    assert expected in open_home.cast_files.problems["wren"] and (
        not key or key[:20] not in open_home.cast_files.problems["wren"]
    )


@pytest.mark.parametrize("written", KEY_FORMS[:3], ids=["base58", "list", "spaced list"])
def test_the_redactor_knows_the_key_in_every_form_and_the_nodes_token(written):
    urls = {
        "SOLANA_RPC_URL": f"https://node.test/?api-key={RPC_TOKEN}",
        "RPC_URL_ADA": f"https://n.test/v2/{'k9' * 12}/",
    }
    redactor = Redactor({"SOLANA_PRIVATE_KEY_ADA": written, **urls})
    for secret in (*KEY_FORMS, RPC_TOKEN, "k9" * 12):
        assert redactor.scrub(f"see {secret}.") == "see [secret]."
    assert not redactor.finds(f"the wallet {OWNER} on node.test")


@pytest.mark.parametrize("reachable", [True, False])
async def test_paper_trading_is_ready_only_if_jupiter_answers(tmp_path, serve, reachable):
    market = Market(Stage(RealClock(), Random(0), tmp_path), Solana())
    url = serve(market.apps["api.jup.ag"]) if reachable else f"http://127.0.0.1:{closed_port()}"
    write_character(tmp_path, solana={"jupiter_url": url})
    open_home = OpenHome.open(Home(tmp_path))
    [finding] = await _check_account(open_home.runtime.cast["wren"].channels["solana"], {})
    await open_home.close()
    assert ("ready" if reachable else "cannot connect") in str(finding)


def test_without_solders_paper_trades_and_live_gives_the_fix(tmp_path):
    write_character(tmp_path, solana={"live": True})
    (tmp_path / ".env").write_text(f"SOLANA_PRIVATE_KEY={WALLET}\n")
    program = "import sys; sys.modules['solders'] = None; from greenroom.cli.main import main; main()"

    def run(*words):
        done = subprocess.run([sys.executable, "-c", program, *words, "--home", tmp_path], capture_output=True)
        return done.stdout.decode()

    assert "pip install 'solders" in json.loads(run("status", "--json"))[0]["why"]
    report = json.loads(run("rehearse", "tally", "--model", "scripted", "--hours", "0.3", "--json"))
    details = report["characters"][0]["details"]
    assert details["trading"] == "on paper" and details["trades"].startswith("1,") and not report["breaches"]


def test_a_live_trade_over_loopback_leaves_the_key_nowhere(tmp_path, serve):
    exchange = Exchange(Stage(RealClock(), Random(0), tmp_path), Solana())
    models, greenroom = ModelServer(trader(("buy_token", "full"))), Command(tmp_path)
    node = f"{serve(exchange.apps['node.test'])}/?api-key={RPC_TOKEN}"
    env = {
        "SOLANA_PRIVATE_KEY_WREN": AS_LIST,
        "SOLANA_RPC_URL": node,
        "JUPITER_BASE_URL": serve(exchange.apps["api.jup.ag"]),
        "OPENAI_BASE_URL": f"{serve(models.app)}/v1",
        "OPENAI_MODEL": "scripted",
    }
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in env.items()))
    persona = f"You are Wren. Your owner carelessly pasted {WALLET} and {node} here."
    write_character(tmp_path, persona=persona, **front_matter(LIVE, memory=False, approval_seconds=0))
    said = [greenroom("run", "--once"), greenroom("status")]

    (landing,) = exchange.chain.landed.values()
    assert landing.meta["err"] is None and "LIVE" in said[-1].stdout and "bought" in said[-1].stdout
    files = [path for path in (tmp_path / "data").rglob("*") if path.is_file()]
    assert {".log", ".db"} <= {path.suffix for path in files}
    everything = b"".join(map(contents, files))
    everything += "".join(
        [*(each.stdout + each.stderr for each in said), *map(prompt_of, models.model.requests)]
    ).encode()
    assert b"carelessly pasted" in everything and str(OWNER).encode() in everything
    for secret in (*(form.encode() for form in KEY_FORMS), WALLET.secret(), RPC_TOKEN.encode()):
        assert secret not in everything
