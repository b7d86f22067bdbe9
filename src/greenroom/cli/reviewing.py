"""Takes the owner's decisions at the keyboard."""

import asyncio
import math
import time
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys

from greenroom.app.directing.takes import Takes
from greenroom.app.review import Review
from greenroom.cli.display import card, console, plain
from greenroom.core.action import UNREAD, Action, State
from greenroom.core.errors import GreenroomError

_CHOICES = "[a]pprove  [e]dit  [n]ew take  [r]eject  [s]kip  [q]uit: "
_QUIET_SECONDS = 0.5


async def _key(goes_out_at: float | None = None) -> str:
    """Reads a key after a quiet moment, or the rest of a typed "approve" would decide drafts not yet seen."""
    keys, ready_at = KeyBindings(), time.monotonic() + _QUIET_SECONDS

    def choose(event: KeyPressEvent) -> None:
        nonlocal ready_at
        if time.monotonic() >= ready_at and event.data.lower() in ("a", "e", "n", "r", "s", "q"):
            event.app.exit(result=event.data.lower())
        else:
            ready_at = time.monotonic() + _QUIET_SECONDS

    def choices() -> str:
        countdown = f"goes out in {max(math.ceil(goes_out_at - time.time()), 0)} s  " if goes_out_at else ""
        return countdown + _CHOICES if time.monotonic() >= ready_at else ""

    for key in (Keys.Any, Keys.Enter, Keys.BracketedPaste):
        keys.add(key)(choose)
    session = PromptSession[str](erase_when_done=True, interrupt_exception=EOFError, key_bindings=keys)
    return await session.prompt_async(choices, handle_sigint=False, refresh_interval=_QUIET_SECONDS / 2)


async def _typed(label: str, text: str = "") -> str:
    """Reads an edited text. Enter ends it, so a new line has keys of its own."""
    keys = KeyBindings()

    def new_line(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    keys.add(Keys.Escape, Keys.Enter)(new_line)
    keys.add(Keys.Enter)(lambda event: event.current_buffer.validate_and_handle())
    session = PromptSession[str](multiline=True, key_bindings=keys, prompt_continuation="")
    return await session.prompt_async(label, default=text, handle_sigint=False)


async def _key_unless_decided(review: Review, action: Action) -> str:
    """Reads a key, giving up when the draft is decided elsewhere or reviewed, or its window runs out."""
    pressing = asyncio.create_task(_key(action.auto_at))
    try:
        while not (await asyncio.wait([pressing], timeout=0.3))[0]:
            now = await review.get(action.id)
            if now.state is not State.WAITING or now.decision or action.reason == UNREAD != now.reason:
                return ""
        return pressing.result()
    finally:
        pressing.cancel()
        await asyncio.wait([pressing])


async def _edit(review: Review, action: Action) -> None:
    changes = {name: str(action.arguments[name]) for name in ("title", "content") if name in action.arguments}
    if not changes:
        raise GreenroomError(f"action {action.id} has no text to edit.")
    console.print(plain("Enter saves, Alt-Enter starts a new line, and Ctrl-C leaves the draft as it was.", "dim"))
    while True:
        for name, text in changes.items():
            changes[name] = await _typed(f"{name}: ", text)
        try:
            await review.edit(action.id, changes, action.revision)
        except GreenroomError as error:
            console.print(plain(error, "red"))
            now = await review.get(action.id)
            if (now.state, now.revision) == (action.state, action.revision):
                continue  # what was typed is offered again, not lost
        return


async def decide(review: Review, action: Action) -> str:
    """Asks the owner about one draft, and returns the key that was pressed."""
    console.print(card(action))
    key = ""
    try:
        match key := await _key_unless_decided(review, action):
            case "a":
                await review.approve({action.id: action.revision})
            case "r":
                with suppress(KeyboardInterrupt):
                    async with review.editing(action.id):
                        await review.reject([action.id], await _typed("reason (optional): "))
            case "n":
                with suppress(KeyboardInterrupt):
                    async with review.editing(action.id):
                        note = await _typed("note (optional): ")
                        with console.status("writing"):
                            await Takes(review.runtime, action.id, action.revision).redo(note)
            case "e":
                with suppress(KeyboardInterrupt):
                    async with review.editing(action.id) as held:
                        await _edit(review, held)
    except GreenroomError as error:
        console.print(plain(error, "red"))
    except (KeyboardInterrupt, EOFError):
        return "q"
    return key


async def review_waiting(review: Review, skipped: set[int]) -> bool:
    """Goes through the queue. False if the owner quit."""
    while action := next((a for a in await review.waiting(limit=len(skipped) + 1) if a.id not in skipped), None):
        key = await decide(review, action)
        if key == "q":
            return False
        if key == "s":
            skipped.add(action.id)
    return True
