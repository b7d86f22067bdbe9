"""A step's own prompt, followed by what the owner wants done with an earlier text."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

from greenroom.core.action import Action, Draft, State
from greenroom.core.errors import GreenroomError
from greenroom.core.labels import Label, Trust
from greenroom.core.quoting import plain, quoted
from greenroom.loop.composing import Composition
from greenroom.loop.prompting.prompt import Prompt
from greenroom.loop.templates import render_beside
from greenroom.models.backend import Message
from greenroom.store.derivations import trace_source


@dataclass(frozen=True, kw_only=True)
class DirectedPrompt(Prompt):
    earlier: Draft
    note: str = ""
    is_adapting: bool = False
    """The earlier text was for another network. Otherwise the answer takes its place."""

    @classmethod
    def after(cls, prompt: Prompt, earlier: Draft, note: str = "", *, is_adapting: bool = False) -> Self:
        usual = {field.name: getattr(prompt, field.name) for field in fields(prompt)}
        if note:  # the draft is among its latest texts, and a note may well want its opening kept
            usual["setting"] = replace(prompt.setting, own_texts=None)
        return cls(**usual, earlier=earlier, note=note, is_adapting=is_adapting)

    @property
    def label(self) -> Label:
        """It names the earlier call as a source, so that erasing what any take was shown finds the draft."""
        trace_id = self.earlier.trace_id if isinstance(self.earlier, Action) else None
        return (super().label | self.earlier.label).drawn_from(*([trace_source(trace_id)] if trace_id else ()))

    @property
    def wants_facts(self) -> bool:
        return not self.is_adapting

    def messages(self, objection: str | None = None) -> list[Message]:
        *before, last = super().messages(objection)
        text = "\n".join(filter(None, (self.earlier.title, self.earlier.content)))
        shown = plain(text) if self.earlier.label.trust is Trust.OWNER else quoted(text)
        direction = render_beside(__file__, "direction", earlier=shown, note=self.note, is_adapting=self.is_adapting)
        return [*before, {**last, "content": f"{last['content']}\n{direction}"}]

    def parse(self, answer: Any) -> Draft:
        """A new take is checked as the stored draft, or the gate would call it a repeat of itself."""
        draft = super().parse(answer)
        if self.is_adapting or draft.tool != self.earlier.tool:
            return draft
        return self.earlier.but(arguments=draft.arguments, label=draft.label, refs=draft.refs)


def usable(written: Composition) -> Draft:
    if written.ending is State.BLOCKED:
        raise GreenroomError(f"what the model wrote was blocked, because {written.reason}.")
    if written.ending:
        raise GreenroomError(f"the model wrote nothing usable: {written.reason.rstrip('.')}.")
    return written.draft
