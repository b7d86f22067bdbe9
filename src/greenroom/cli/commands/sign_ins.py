"""`sign-ins` and its subcommands."""

from typing import Annotated

import typer

from greenroom.cli.common import HERE, HomeOption, JsonOption, home_at, opened, print_result, stored

app = typer.Typer()
sign_ins = typer.Typer(no_args_is_help=True, help="Let a colleague review drafts in the control room.")
app.add_typer(sign_ins, name="sign-ins")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The colleague, as the journal will name them.")]


@sign_ins.command()
def add(name: Name, as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """Print a link that can only read and decide on drafts. It is shown this once."""
    from greenroom.app.access import ControlRoomSettings, served_at
    from greenroom.app.sign_ins import SignIns

    with opened(home) as open_home:
        settings = ControlRoomSettings.read(open_home.home.environment)
        sign_in, token = SignIns(open_home.home.data).add(name, open_home.runtime.clock.now())
    link = f"{settings.public_url or served_at(open_home.home.data) or settings.local_url()}/?token={token}"
    told = f"Give this to {sign_in.name} alone. It is not shown again."
    print_result(as_json, {**sign_in.as_json(), "token": token, "link": link}, told, link)


@sign_ins.command("list")
def list_all(as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """Show who has a sign-in."""
    from greenroom.app.sign_ins import SignIns

    with stored(home):
        found = [each.as_json() for each in SignIns(home_at(home).data).all()]
    lines = [f"{each['name']}, since {each['created_at'][:10]}" for each in found]
    print_result(as_json, found, *lines or ["Nobody but you. `greenroom sign-ins add NAME` makes one."])


@sign_ins.command()
def revoke(name: Name, home: HomeOption = HERE) -> None:
    """End a sign-in, at once and in every browser."""
    from greenroom.app.sign_ins import SignIns

    # The home is not opened, so that nothing wrong with it can stand in the way.
    SignIns(home_at(home).data).revoke(name)
    print(f"{name} can no longer sign in.")
