from typing import Annotated, Any

from pydantic import AfterValidator, Field

from greenroom.core.action import Action, Receipt
from greenroom.core.errors import AccountProblem, NotSent, RateLimited, Refused, Uncertain
from greenroom.core.http import keyed_url
from greenroom.core.integration import Connection, Context, SaveProgress, Standing
from greenroom.core.observation import Cursor, Findings, Kind, Observation, Source
from greenroom.core.settings import Env, Section
from greenroom.core.tool import Arguments, Effect, Limit, TextRules, Tool

HOST = "guestbook.example"
KEY = "GUESTBOOK_API_KEY"


class GuestbookSettings(Section):
    url: Annotated[str, AfterValidator(lambda url: keyed_url(url, [HOST])), Env("GUESTBOOK_URL")] = f"https://{HOST}"
    """Where the guestbook is."""
    poll_seconds: float = Field(default=300, ge=1)
    """Time between looks for new entries."""


class Answer(Arguments):
    content: str


ANSWER = Tool(
    "answer_entry",
    "answer the visitor",
    Effect.PUBLISH,
    Answer,
    text=TextRules(max_length=500),
    limit="answer",
    once="entry",
)


class GuestbookConnection(Connection):
    tools = (ANSWER,)

    def __init__(self, context: Context[GuestbookSettings]) -> None:
        self._context = context
        self.sources = (Source("entries", Kind.REPLY, self._read, every=context.settings.poll_seconds),)

    async def _call(self, method: str, path: str, **options: Any) -> Any:
        url, headers = self._context.settings.url + path, {"X-Key": self._context.secrets(KEY)}
        reply = await self._context.http.request(method, url, headers=headers, **options)
        if reply.status == 401:
            raise AccountProblem(f"the guestbook refused the key. Check {KEY} in .env.")
        if reply.status == 429:
            raise RateLimited("the guestbook asked for a pause", reply.retry_after or 60)
        if 400 <= reply.status < 500:
            # Only the guestbook's own verdict is final. A proxy's error page may be gone in a minute.
            if isinstance(reply.json, dict) and (verdict := reply.json.get("error")):
                raise Refused(f"the guestbook said: {verdict}")
            raise NotSent(f"the guestbook's address answered {reply.status}")
        if reply.status != 200 or reply.json is None:
            raise Uncertain(f"the guestbook's answer ({reply.status}) cannot be read")
        return reply.json

    async def check(self) -> Standing:
        return Standing(handle=(await self._call("GET", "/me"))["name"])

    def limits(self, standing: Standing) -> dict[str, Limit]:
        return {"answer": Limit(gap=60)}

    async def _read(self, cursor: Cursor) -> Findings:
        entries = await self._call("GET", "/entries", params={"after": cursor.get("after", 0)})
        found = [
            Observation(
                key=f"guestbook:{entry['id']}",
                kind=Kind.REPLY,
                tools=(ANSWER.name,),
                heading="A visitor wrote in your guestbook:",
                request="Answer in one or two sentences.",
                text=entry["text"],
                created_at=entry["at"],
                refs={"entry": str(entry["id"])},
            )
            for entry in entries
        ]
        return Findings(found, {"after": entries[-1]["id"]} if entries else None)

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        await self._call("POST", f"/entries/{action.refs['entry']}/answers", json={"text": action.content})
        return Receipt(remote_id=action.refs["entry"])

    async def look_up(self, action: Action) -> Receipt | None:
        answers = await self._call("GET", f"/entries/{action.refs['entry']}/answers")
        return Receipt(remote_id=action.refs["entry"]) if action.content in answers else None
