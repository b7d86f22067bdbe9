"""`greenroom init`: a question for each flag that was left out, if somebody is there to answer."""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import typer

from greenroom.app.setup import scaffolding
from greenroom.app.setup.finding_models import has_provider, ollama_models
from greenroom.app.setup.scaffolding import NewCharacter
from greenroom.character.files import DEFAULT_CHARACTER, character_files
from greenroom.character.home import Home
from greenroom.core.errors import GreenroomError
from greenroom.core.integration import Integration
from greenroom.core.text import printable
from greenroom.models.providers import PROVIDERS

_AUTOMATIC = "default"
_NEXT = """
Next:
  {trying:<20} hear its voice, and edit its file until you like it
  greenroom rehearse   watch it take part in a network, offline

To go live, one network is enough:
{accounts}

Then:
  greenroom doctor     check everything
  greenroom run        go live; each draft waits for your approval

To run it unattended later, set `approval: reviewed`: a large model then checks each text."""


def _checked_model(answer: str) -> str:
    return answer if answer == _AUTOMATIC else scaffolding.checked_model(answer)


@dataclass(frozen=True)
class Interview:
    home: Home
    asks: bool

    def _answer(self, question: str, default: str, check: Callable[[str], str], offers: Mapping[str, str]) -> str:
        if not self.asks:
            return default
        numbered = {str(number): name for number, name in enumerate(offers, 1)}
        for number, name in numbered.items():
            print(printable(f"{number:>3}  {name:<{max(map(len, offers))}}  {offers[name]}"))
        while True:
            answer = typer.prompt(question, default).strip()
            try:
                return check(numbered.get(answer, answer))
            except GreenroomError as error:
                print(printable(str(error)))

    def _model(self, character_id: str, given: str | None) -> str | None:
        is_configured = has_provider(self.home, character_id)
        if given != "ollama" and (given or (is_configured and not self.asks)):
            return given
        found = asyncio.run(ollama_models(self.home, character_id))
        if found is not None:
            names = ", ".join(name.partition(":")[2] for name in found)
            print(printable(f"Ollama is running, with {names or 'no model that writes. Try `ollama pull qwen3:8b`'}."))
        if given and not found:
            raise GreenroomError("no Ollama with a model was found. Start it, or name one: --model ollama:qwen3:8b")
        offers = dict.fromkeys(found or (), "in your Ollama")
        offers[_AUTOMATIC] = "the one that .env names" if is_configured else "embedded: a 6 GB download, to try things"
        offers |= {name: f"needs {each.api_key} in .env" for name, each in PROVIDERS.items() if each.api_key}
        default = found[0] if found and (given or not is_configured) else _AUTOMATIC
        model = self._answer("Which model? A number, or provider:name", default, _checked_model, offers)
        return None if model == _AUTOMATIC else model

    def character(
        self, character_id: str | None, example: str | None, model: str | None, networks: Sequence[str] = ()
    ) -> NewCharacter | None:
        chosen = scaffolding.checked_networks(networks)
        character_id = character_id and scaffolding.checked_id(character_id)
        example, model = example and scaffolding.checked_example(example), model and scaffolding.checked_model(model)
        if any(path.parent != self.home.characters and path.is_file() for path in character_files(self.home)):
            # The first file in `characters/` would take the place of them all, and post from their account.
            raise GreenroomError(
                "this folder runs a predecessor's personas as it is, and needs no `init`. "
                "To add a character, first `greenroom import` it into a new home."
            )
        # A character that nobody asked for would post from the same account as the others.
        if not (character_id or example) and character_files(self.home):
            print("This home has a character already. `greenroom init ID` adds another.")
            return None
        examples = scaffolding.bundled_characters()
        if not example and character_id in examples:
            example = character_id
        example = example or self._answer("Start from which?", DEFAULT_CHARACTER, scaffolding.checked_example, examples)
        character_id = character_id or self._answer("What is its id?", example, scaffolding.checked_id, {})
        if scaffolding.has_character(self.home, character_id):
            print(f"{character_id} exists already, and is left as it is.")
            return None
        return NewCharacter(character_id, example, self._model(character_id, model), chosen)


def _ways_to_an_account(chosen: Sequence[str]) -> Iterator[str]:
    for name, kind in scaffolding.networks().items():
        if chosen and name not in chosen:
            continue
        if kind.register is Integration.register:
            yield f"  {'edit .env':<20} for {name}, set {', '.join(kind.credentials)}"
        else:
            command = "greenroom register" + ("" if kind.default_stage else f" --service {name}")
            yield f"  {command:<20} open an account on {name}"


def set_up(home: Home, character: NewCharacter | None) -> None:
    for done in scaffolding.initialise(home, character):
        print(done)
    if character and character.model:
        provider = PROVIDERS[character.model.partition(":")[0].strip().lower()]
        lookup = partial(home.environment.get, character_id=character.id)
        is_missing = (key := provider.api_key) and not provider.is_configured(lookup)
        print(printable(f"{character.id} uses {character.model}.") + (f" Set {key} in .env." if is_missing else ""))
    if character:
        print(
            _NEXT.format(
                trying=f"greenroom try {character.id}", accounts="\n".join(_ways_to_an_account(character.networks))
            )
        )
