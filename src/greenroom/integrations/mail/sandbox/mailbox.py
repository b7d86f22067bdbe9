"""One address at the sandbox's post office."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from greenroom.core.clock import NEVER, Clock
from greenroom.integrations.mail.letters import read_letter
from greenroom.integrations.mail.post_office import ANSWERED, SEEN, Folder, Place, StoredLetter
from greenroom.integrations.mail.sandbox.correspondents import Post


@dataclass
class MemoryMailbox:
    address: str
    clock: Clock
    stream: Iterator[tuple[float, Post]]
    inbox: dict[int, StoredLetter] = field(default_factory=dict)
    folders: dict[Folder, list[str]] = field(default_factory=lambda: {folder: [] for folder in Folder})
    """The Message-IDs in each."""
    received: dict[str, Post] = field(default_factory=dict)
    """All that ever came, by Message-ID."""
    _coming: list[tuple[float, Post]] = field(default_factory=list)
    _streamed_until: float = 0.0

    def receive(self, post: Post, at: float | None = None) -> None:
        self._coming.append((self.clock.now() if at is None else at, post))

    def _arrived(self) -> list[StoredLetter]:
        now = self.clock.now()
        while self._streamed_until <= now:
            self._streamed_until, post = next(self.stream, (NEVER, None))
            if post:
                self.receive(post, self._streamed_until)
        self._coming.sort(key=lambda coming: coming[0])
        while self._coming and self._coming[0][0] <= now:
            at, post = self._coming.pop(0)
            uid = len(self.received) + 1
            message_id = f"<{uid}.{self.address}>"
            self.received[message_id] = post
            self.inbox[uid] = StoredLetter(read_letter(post.raw(self.address, message_id)), 1, uid, frozenset(), at)
        return [*self.inbox.values()]

    async def check(self) -> None:
        self._arrived()

    async def unread(self, after: Place, since: float, limit: int) -> Sequence[StoredLetter]:
        new = [each for each in self._arrived() if each.uid > after.uid and each.arrived_at >= since]
        return [each for each in new if not each.flags & {SEEN, ANSWERED}][:limit]

    async def newest(self, limit: int, containing: str = "") -> Sequence[StoredLetter]:
        def matches(filed: StoredLetter) -> bool:
            return containing.lower() in f"{filed.letter.sender} {filed.letter.subject} {filed.letter.text}".lower()

        return [*filter(matches, reversed(self._arrived()))][:limit]

    async def fetch(self, place: Place) -> StoredLetter | None:
        return self.inbox.get(place.uid)

    async def flag(self, place: Place, *flags: str) -> bool:
        if filed := self.inbox.get(place.uid):
            self.inbox[place.uid] = replace(filed, flags=filed.flags.union(flags))
        return filed is not None

    async def move(self, place: Place, folder: Folder) -> bool:
        if filed := self.inbox.pop(place.uid, None):
            self.folders[folder].append(filed.letter.message_id)
        return filed is not None

    async def has_sent(self, message_id: str) -> bool:
        return message_id in self.folders[Folder.SENT]

    async def keep_sent(self, message_id: str, raw: bytes) -> None:
        if not await self.has_sent(message_id):
            self.folders[Folder.SENT].append(message_id)
