"""Takes the owner's decisions at the keyboard."""

import asyncio

from prompt_toolkit import PromptSession
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from greenroom.cli.display import card, console, plain
from greenroom.core.action import Action, State
from greenroom.core.errors import GreenroomError
from greenroom.operations.review import Review

_CHOICES = "[a]pprove  [e]dit  [r]eject  [s]kip  [q]uit: "


async def _key() -> str:
    keys = KeyBindings()

    def choose(event: KeyPressEvent) -> None:
        event.app.exit(result=event.data)

    for key in "aersq":
        keys.add(key)(choose)
    session = PromptSession[str](erase_when_done=True, interrupt_exception=EOFError, key_bindings=keys)
    return await session.prompt_async(_CHOICES, handle_sigint=False)


async def _key_unless_decided(review: Review, action: Action) -> str:
    """Gives up when the draft is decided elsewhere, or its window runs out."""
    pressing = asyncio.create_task(_key())
    try:
        while not (await asyncio.wait([pressing], timeout=0.3))[0]:
            if (await review.get(action.id)).state is not State.WAITING:
                return ""
        return pressing.result()
    finally:
        pressing.cancel()
        await asyncio.wait([pressing])


async def _edit(review: Review, action: Action) -> None:
    # While the owner types, an `auto` draft must not leave.
    action = await review.hold(action.id)
    changes = {name: str(action.arguments[name]) for name in ("title", "content") if name in action.arguments}
    while changes:
        for name, text in changes.items():
            changes[name] = await PromptSession[str]().prompt_async(f"{name}: ", default=text, handle_sigint=False)
        try:
            await review.edit(action.id, changes, action.revision)
        except GreenroomError as error:
            console.print(plain(error, "red"))
            if (await review.get(action.id)).revision == action.revision and await _key() == "e":
                continue
        return


async def decide(review: Review, action: Action) -> str:
    """Returns the key that the owner pressed."""
    console.print(card(action))
    key = ""
    try:
        match key := await _key_unless_decided(review, action):
            case "a":
                await review.approve({action.id: action.revision})
            case "r":
                await review.reject([action.id], await _reason(review, action))
            case "e":
                await _edit(review, action)
    except GreenroomError as error:
        console.print(plain(error, "red"))
    except (KeyboardInterrupt, EOFError):
        return "q"
    return key


async def _reason(review: Review, action: Action) -> str:
    await review.hold(action.id)
    return await PromptSession[str]().prompt_async("reason (optional): ", handle_sigint=False)


async def review_waiting(review: Review, skipped: set[int]) -> bool:
    """Goes through the queue. False if the owner quit."""
    while action := next((each for each in await review.waiting() if each.id not in skipped), None):
        key = await decide(review, action)
        if key == "q":
            return False
        if key == "s":
            skipped.add(action.id)
    return True
