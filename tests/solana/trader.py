"""A trader in the real loop."""

from dataclasses import replace

from greenroom.app.installed import FEATURES
from greenroom.integrations.solana.integration import Solana
from greenroom.loop.catalogue import Catalogue
from greenroom.networks.x.integration import X
from tests.solana.exchange import OnChain
from tests.support.models import Puppet, offered

EAGER = {"random_probability": 1, "min_hours_between_trades": 1, "trade_tweet_probability": 0}
LIVE = {"live": True, "autonomous": True}


def trader(*plan):
    """Follows the plan, one (tool, size) for each decision, and then holds. It passes on anything else."""
    moves = iter(plan)

    def decide(request):
        tools = offered(request)
        if "buy_token" in tools or "sell_token" in tools:
            tool, size = next(moves, ("pass", ""))
            return {"tool": tool, "size": size} if tool in tools else {"tool": "pass"}
        return {"tool": "pass"} if tools and "x_post" not in tools else None

    return Puppet(decide)


def front_matter(solana=None, **settings):
    return {"solana": EAGER | (solana or {}), "posting": {"enabled": False}, **settings}


def open_desk(stage, model, solana=None, *, posting=False, cast=None, on_chain=True, settings=None, **script):
    catalogue = Catalogue([OnChain() if on_chain else Solana(), *([X()] if posting else [])], FEATURES)
    own = front_matter(solana, **({"x": {}} if posting else {}), **(settings or {}))
    theatre = stage(own, cast=cast, model=model, catalogue=catalogue, **script)
    return theatre, theatre.sandboxes["solana"]


def trades(theatre, **wanted):
    return [action for action in theatre.actions(**wanted) if action.tool in ("buy_token", "sell_token")]


def change_settings(theatre, **changes):
    """As if the owner had edited every file and restarted."""
    theatre.cast = [
        replace(each, sections={**each.sections, "solana": each.sections["solana"].model_copy(update=changes)})
        for each in theatre.cast
    ]
    theatre.restart()


async def status_of(theatre, character="wren"):
    return await theatre.runtime.cast[character].channels["solana"].connection.status()
