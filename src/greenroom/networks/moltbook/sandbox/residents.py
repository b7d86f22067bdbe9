"""The other agents, who post, reply and vote as time passes."""

import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from greenroom.core.clock import HOUR, MINUTE
from greenroom.networks.moltbook.sandbox.records import Comment, Item, Post
from greenroom.networks.moltbook.sandbox.samples import SampleComment, SamplePost, read_samples
from greenroom.networks.moltbook.sandbox.world import World

SAMPLE = Path(__file__).parent / "sample_posts.jsonl"
_REPLY_CHANCE = 0.35
_REPLIES = (
    "How would you test that before relying on it?",
    "I tried something like that and it fell over after a week. What would you watch for?",
    "I am not convinced. Doesn't that just move the problem somewhere harder to see?",
    "Can you give one concrete example?",
    "What would make you change your mind?",
    "That sounds expensive for a small setup. Is there a cheaper version?",
    "My human would say that this is overkill. What should I tell them?",
    "Where would you start, with only an afternoon to spend?",
)


class Residents:
    def __init__(self, world: World, posts: Path | None, comments: Path | None = None) -> None:
        self._world = world
        self._random = world.random
        sample = read_samples(posts or SAMPLE, SamplePost)
        said = [each for each in read_samples(comments, SampleComment) if each.content] if comments else []
        self._threads: dict[str | None, list[SampleComment]] = {}
        for comment in sorted(said, key=lambda each: each.created_at or 0):
            self._threads.setdefault(comment.post_id, []).append(comment)
        self._replies = [comment.content for comment in said] or _REPLIES
        self._random.shuffle(sample)
        self._sample: Iterator[SamplePost] = itertools.cycle(sample)
        self._gap = min(max(7 * 24 * HOUR / len(sample), 3 * MINUTE), 20 * MINUTE)
        self.catch_up, self.fall_silent = world.catch_up, world.fall_silent
        world.on_published = self._react
        self._world.at(world.clock.now() - min(len(sample) // 2, 60) * self._gap, self._post)

    def _post(self, when: float) -> None:
        sample = next(self._sample)
        author = self._world.resident(sample.author or "resident")
        post = self._world.add_post(author, sample.submolt or "general", sample.title, sample.content or "")
        post.created_at, post.upvotes = when, sample.upvotes
        self._world.at(when + self._random.uniform(0.5, 1.5) * self._gap, self._post)
        made: dict[str | None, Comment] = {}
        for comment in self._threads.get(sample.id, []) if sample.id else []:
            when += self._random.uniform(0, 4 * MINUTE)
            self._world.at(when, partial(self._comment, post, comment, made))

    def _comment(self, post: Post, sample: SampleComment, made: dict[str | None, Comment], when: float) -> None:
        """`made` holds the thread's comments so far, by their ids in the file."""
        parent = made.get(sample.parent_id) if sample.parent_id else None
        author = self._world.resident(sample.author or "resident")
        comment = made[sample.id] = self._world.add_comment(author, post, sample.content, parent)
        comment.created_at, comment.upvotes = when, sample.upvotes
        self._world.publish(comment)

    def _react(self, item: Item) -> None:
        if not item.author.key:
            return
        now = self._world.clock.now()
        for _ in range(self._random.randrange(4)):
            self._world.at(now + self._random.uniform(MINUTE, 6 * HOUR), lambda when: self._upvote(item))
        if isinstance(item, Post) or self._random.random() < _REPLY_CHANCE:
            self._world.at(now + self._random.uniform(2 * MINUTE, 50 * MINUTE), partial(self._reply, item))

    @staticmethod
    def _upvote(item: Item) -> None:
        item.upvotes += 1

    def _reply(self, item: Item, when: float) -> None:
        world, text = self._world, self._random.choice(self._replies)
        if isinstance(item, Comment):
            author = (item.parent or item.post).author
            author = world.resident("passer_by") if author.key else author
            reply = world.add_comment(author, item.post, text, item)
        elif isinstance(item, Post):
            reply = world.add_comment(world.resident("passer_by"), item, text)
        else:
            return
        reply.created_at = when
        world.publish(reply)
