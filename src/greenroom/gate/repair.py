"""Mends what a model wrote, before the gate checks it. An owner's own or edited text never comes here."""

from collections.abc import Callable

from greenroom.character.actor import Actor
from greenroom.core.action import Draft
from greenroom.core.tool import PASS
from greenroom.gate.markup import plain_text
from greenroom.gate.silence import silence
from greenroom.gate.wrappers import unwrapped


def own_content(draft: Draft) -> str:
    """The main text without the footer that code added."""
    return draft.content.removesuffix(draft.subject.footer).rstrip()


def _changed(draft: Draft, title: Callable[[str], str], content: Callable[[str], str]) -> Draft:
    texts = {"title": title(draft.title), "content": f"{content(own_content(draft))} {draft.subject.footer}".strip()}
    return draft.but(arguments={name: texts.get(name, value) for name, value in draft.arguments.items()})


def without_wrappers(actor: Actor, draft: Draft) -> Draft:
    def unwrap(text: str) -> str:
        return unwrapped(text, actor.character.name)

    return _changed(draft, unwrap, unwrap) if draft.tool != PASS.name and actor.tools[draft.tool].text else draft


def reason_to_pass(actor: Actor, draft: Draft) -> str | None:
    """Why a draft is a pass. A text that is simply missing is not one: the gate asks for it again."""
    if draft.tool == PASS.name:
        return "the character passed"
    text = own_content(draft) if actor.tools[draft.tool].text else ""
    return silence(text, actor.character.name, draft.subject.text) if text else None


def without_markup(actor: Actor, draft: Draft) -> Draft:
    """Removes the markup that the network would show as typed, as every network does in a title."""
    if not (rules := actor.tools[draft.tool].text):
        return draft
    return _changed(draft, plain_text, plain_text if rules.markup == "plain" else str)
