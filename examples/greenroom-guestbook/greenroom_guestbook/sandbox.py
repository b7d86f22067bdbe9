from collections import defaultdict
from typing import Annotated, Any

from fastapi import Body, FastAPI

from greenroom.core.integration import Enrolment, Integration, Profile, Sandbox, Stage
from greenroom_guestbook.connection import HOST, KEY

ENTRIES = ["I lost a year of notes last week. How do you keep yours?", "What is the oldest thing that you remember?"]


class GuestbookSandbox(Sandbox):
    def __init__(self, stage: Stage, integration: Integration[Any]) -> None:
        self.integration, app = integration, FastAPI()
        self.apps = {HOST: app}
        self.answers: dict[int, list[str]] = defaultdict(list)
        entries = [{"id": number, "text": text, "at": stage.clock.now()} for number, text in enumerate(ENTRIES, 1)]

        @app.get("/me")
        async def me() -> dict[str, str]:
            return {"name": "host"}

        @app.get("/entries")
        async def read(after: int) -> list[dict[str, Any]]:
            return entries[after:]

        @app.get("/entries/{entry}/answers")
        async def answers(entry: int) -> list[str]:
            return self.answers[entry]

        @app.post("/entries/{entry}/answers")
        async def answer(entry: int, text: Annotated[str, Body(embed=True)]) -> dict[str, bool]:
            self.answers[entry].append(text)
            return {"ok": True}

    def enrol(self, profile: Profile, settings: Any) -> Enrolment:
        return Enrolment({KEY: "rehearsal"}, {"url": f"https://{HOST}"})

    def breaches(self) -> list[str]:
        return [f"entry {entry} was answered twice" for entry, texts in self.answers.items() if len(texts) > 1]
