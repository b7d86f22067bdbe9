"""Asks each service who the account is."""

from greenroom.app.doctor.findings import Finding, explained, fail, note, ok
from greenroom.character.actor import Channel
from greenroom.core.errors import AccountProblem, GreenroomError, RateLimited, Suspended


async def check_account(channel: Channel) -> Finding:
    try:
        standing = await channel.connection.check()
    except Suspended as error:
        return fail(channel.account, error, "Settle it with the service, then run `greenroom unfreeze`.")
    except RateLimited as error:
        return note(channel.account, f"not checked: {error}", "Try again later.")
    except AccountProblem as error:
        return explained(
            channel.account, error, f"Check the account at the service, and its {channel.name} keys in .env."
        )
    except GreenroomError as error:
        return fail(channel.account, error, f"Check the network and the {channel.name} address, or try again later.")
    return ok(channel.account, f"signed in as {standing.handle}." if standing.handle else "ready.")
