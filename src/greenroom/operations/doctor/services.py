"""Asks each service who the account is."""

from greenroom.character.actor import Link
from greenroom.core.errors import AccountProblem, GreenroomError, RateLimited, Suspended
from greenroom.operations.doctor.findings import Finding, explained, fail, note, ok


async def check_account(link: Link) -> Finding:
    try:
        standing = await link.connection.check()
    except Suspended as error:
        return fail(link.account, error, "Settle it with the service, then run `greenroom unfreeze`.")
    except RateLimited as error:
        return note(link.account, f"not checked: {error}", "Try again later.")
    except AccountProblem as error:
        return explained(link.account, error, f"Check the account at the service, and its {link.name} keys in .env.")
    except GreenroomError as error:
        return fail(link.account, error, f"Check the network and the {link.name} address, or try again later.")
    return ok(link.account, f"signed in as {standing.handle}." if standing.handle else "ready.")
