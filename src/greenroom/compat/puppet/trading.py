"""The trading blocks of a Puppet Engine character."""

from collections.abc import Iterator, Mapping
from typing import Any

from greenroom.character.environment import is_placeholder
from greenroom.character.validation import suggestion
from greenroom.compat.puppet.fields import PuppetFields

_WALLET, _HABITS, _KIT = "solana_integration", "behavior.trading_behavior", "agent_kit_integration"
_PUBLIC_RPC = "https://api.mainnet-beta.solana.com"
# Each keeps its last name in the `solana` section, so that an error names what the owner wrote.
_SETTINGS = (
    f"{_WALLET}.wallet_address",
    f"{_WALLET}.network",
    f"{_WALLET}.rpc_url",
    f"{_WALLET}.trade_safety.max_trade_amount_sol",
    f"{_WALLET}.trade_safety.min_wallet_balance_sol",
    f"{_WALLET}.trade_safety.max_slippage_percent",
    f"{_HABITS}.trading_frequency.min_hours_between_trades",
    f"{_HABITS}.trading_frequency.max_hours_between_trades",
    f"{_HABITS}.trading_frequency.random_probability",
    f"{_HABITS}.trade_decision_factors",
    f"{_HABITS}.trade_tweet_probability",
    f"{_HABITS}.max_trade_amount_per_transaction",
    f"{_HABITS}.allowed_tokens.always_tradable",
    f"{_HABITS}.allowed_tokens.consider_trending",
    f"{_HABITS}.allowed_tokens.blacklist",
    f"{_KIT}.methods",
    f"{_KIT}.autonomy_rules.ignore_human_trading_requests",
    f"{_KIT}.autonomy_rules.max_daily_trades",
    f"{_KIT}.autonomy_rules.max_single_trade_amount_sol",
    f"{_KIT}.autonomy_rules.require_trending_validation",
)
_KEY, _TRADING_ON, _KIT_ON = f"{_WALLET}.private_key", f"{_WALLET}.trading_enabled", f"{_KIT}.enabled"
_KNOWN = (*_SETTINGS, _KEY, _TRADING_ON, _KIT_ON)


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping) and any(known.startswith(f"{path}.") for known in _KNOWN):
        for name, item in value.items():
            yield from _leaves(f"{path}.{name}", item)
    elif value not in (None, "") and not (isinstance(value, str) and is_placeholder(value)):
        yield path, value


def _written(fields: PuppetFields) -> dict[str, Any]:
    blocks = {
        _WALLET: fields.solana_integration,
        _HABITS: fields.behavior.trading_behavior,
        _KIT: fields.agent_kit_integration,
    }
    return dict(leaf for path, block in blocks.items() for leaf in _leaves(path, block))


def trading(fields: PuppetFields) -> tuple[Mapping[str, Any], Mapping[str, str]]:
    """Settings by section, and secrets by their `.env` names. Nothing here can make trading live."""
    if not (written := _written(fields)):
        return {}, {}
    settings = {path.rpartition(".")[2]: written[path] for path in _SETTINGS if path in written}
    if settings.get("rpc_url") == _PUBLIC_RPC:
        del settings["rpc_url"]  # the template's value must not outrank the owner's own node in `.env`
    switches = (written.get(_TRADING_ON), written.get(_KIT_ON, True))
    settings["enabled"] = all(str(switch).casefold() == "true" for switch in switches)
    secrets = {"SOLANA_PRIVATE_KEY": written.get(_KEY, ""), "SOLANA_RPC_URL": settings.get("rpc_url", "")}
    return {"solana": settings}, {name: str(value).strip() for name, value in secrets.items()}


def unread_trading(fields: PuppetFields) -> list[str]:
    """A notice for each unknown trading field, since a misspelt limit would pass for one that holds."""
    names = [path.rpartition(".")[2] for path in _KNOWN]
    unknown = [path for path in _written(fields) if path not in _KNOWN]
    return [f"`{path}` has no effect.{suggestion(path.rpartition('.')[2], names)}" for path in unknown]
