"""Decides which character a mention concerns, where several share an account."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom.core.integration import EngineServices, Profile
from greenroom.core.text import words
from greenroom.networks.x.shapes import Post
from greenroom.networks.x.text import without_addressees


def _has(text: str, phrase: str) -> bool:
    return bool(words(phrase)) and f" {' '.join(words(phrase))} " in f" {' '.join(words(text))} "


@dataclass(frozen=True)
class Routing:
    engine: EngineServices

    async def note_writer(self, post_id: str, character_id: str) -> None:
        await self.engine.save(f"writer:{post_id}", character_id)

    async def recipient(self, post: Post, sharers: Sequence[Profile]) -> str:
        """Whoever wrote the post that it answers, else is named in it, began the thread, or cares for its topic."""
        if len(sharers) == 1:
            return sharers[0].id
        parent = await self.engine.load(f"writer:{post.parent_id or post.refers_to('quoted')}")
        root = await self.engine.load(f"writer:{post.conversation_id}")
        text = without_addressees(post.text)

        def claim(profile: Profile) -> tuple[bool, bool, bool, int]:
            is_named = _has(text, profile.name) or _has(text, profile.id)
            return profile.id == parent, is_named, profile.id == root, sum(_has(text, i) for i in profile.interests)

        best = max(map(claim, sharers))
        tied = sorted(profile.id for profile in sharers if claim(profile) == best)
        # By author, so that one person keeps hearing the same voice.
        return tied[sum(post.author_id.encode()) % len(tied)]
