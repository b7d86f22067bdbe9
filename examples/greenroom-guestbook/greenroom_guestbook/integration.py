from greenroom.core.integration import Connection, Context, Integration, Sandbox, Stage
from greenroom_guestbook.connection import ANSWER, KEY, GuestbookConnection, GuestbookSettings


class Guestbook(Integration[GuestbookSettings]):
    name = "guestbook"
    section = GuestbookSettings
    tools = (ANSWER,)
    credentials = (KEY,)
    network = True

    def connect(self, context: Context[GuestbookSettings]) -> Connection:
        return GuestbookConnection(context)

    def sandbox(self, stage: Stage) -> Sandbox:
        from greenroom_guestbook.sandbox import GuestbookSandbox

        return GuestbookSandbox(stage, Guestbook())
