"""Opens an account for a character."""

from dataclasses import replace

from greenroom.app.installed import installed_catalogue
from greenroom.app.opening import home_cast_files
from greenroom.character.environment import suffix
from greenroom.character.home import Home
from greenroom.core.errors import GreenroomError
from greenroom.core.http import Http


async def register(home: Home, character_id: str | None, service: str, name: str | None = None) -> str:
    """Opens an account, saves its key, and returns what the owner must do next."""
    catalogue = installed_catalogue()
    integration = catalogue.integration(service)
    cast_files = home_cast_files(home, catalogue)
    character, *others = cast_files.only([character_id] if character_id else []).sound()
    if others:
        raise GreenroomError("say which character to register: `greenroom register ID`.")
    # A shared key counts when it is this character's alone.
    is_alone = len(cast_files.characters) == 1
    keys = [f"{key}_{suffix(character.id)}" for key in integration.credentials]
    if taken := home.environment.find(*keys, *(integration.credentials if is_alone else ())):
        raise GreenroomError(f"{character.id} has an account already ({taken}). Remove that key to open another.")
    try:
        home.save_secrets({})  # the key is given once, so find out now whether it can be kept
    except OSError as error:
        raise GreenroomError(
            f"{home.env_file} cannot be written ({error.strerror}), so nothing was registered."
        ) from error
    profile, http = replace(character.profile, name=name or character.name), Http(environment=home.environment.values)
    try:
        registration = await integration.register(profile, character.sections[integration.name], http)
        secrets = {f"{key}_{suffix(character.id)}": value for key, value in registration.secrets.items()}
        home.save_secrets(secrets)
    finally:
        await http.close()
    with home.env_file.open("a", encoding="utf-8") as file:
        file.write(f"# {' '.join(registration.instructions.split())}\n")
    return f"The key is saved in {home.env_file} as {', '.join(secrets)}.\n{registration.instructions}"
