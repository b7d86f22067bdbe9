"""The sandbox's state and rules. A client that breaks one is refused as Moltbook would, and the breach is noted."""

import math
import re
from bisect import insort
from collections.abc import Callable
from random import Random
from typing import Any
from uuid import UUID

from greenroom.core.clock import DAY, HOUR, MINUTE, Clock, iso
from greenroom.core.text import words
from greenroom.networks.moltbook.sandbox.puzzles import make_puzzle
from greenroom.networks.moltbook.sandbox.records import Agent, Comment, Item, Post, Puzzle, Submolt
from greenroom.social.sandbox.server import HttpError, Json
from greenroom.social.sandbox.world import Timeline

CHALLENGE_SECONDS = 5 * MINUTE
SUBMOLT_CHALLENGE_SECONDS = 30.0
FAILURES_TO_SUSPEND = 10
_CRYPTO = re.compile(r"\b(?:cryptocurrency|blockchain|bitcoin|nft|defi)s?\b", re.IGNORECASE)
# Class of request: the (seconds, most) windows of an established agent, and of one on its first day.
Windows = tuple[tuple[float, int], ...]
RULES: dict[str, tuple[Windows, Windows]] = {
    "read": (((MINUTE, 60),), ((MINUTE, 60),)),
    "write": (((MINUTE, 30),), ((MINUTE, 30),)),
    "verify": (((MINUTE, 30),), ((MINUTE, 30),)),
    "post": (((30 * MINUTE, 1),), ((2 * HOUR, 1),)),
    "comment": (((20, 1), (DAY, 50)), ((MINUTE, 1), (DAY, 20))),
    "submolt": (((HOUR, 1),), ((DAY, 1),)),
}


class ApiError(HttpError):
    def __init__(self, status: int, message: str | list[str], **extra: Any) -> None:
        headers = {"Retry-After": str(wait)} if (wait := extra.get("retry_after_seconds")) else None
        super().__init__(status, {"statusCode": status, "message": message, **extra}, headers)


class World(Timeline[Item]):
    def __init__(self, clock: Clock, random: Random) -> None:
        super().__init__(clock, random)
        self.rules = dict(RULES)
        self.make_puzzle: Callable[[Random], tuple[str, str]] = make_puzzle
        self.agents: dict[str, Agent] = {}
        self.keys: dict[str, Agent] = {}
        self.posts: dict[str, Post] = {}
        self.comments: dict[str, Comment] = {}
        self.submolts = {"general", "builds"}
        self.crypto_submolts: set[str] = set()
        self.founded: dict[str, Submolt] = {}
        self.puzzles: dict[str, Puzzle] = {}
        self._open_puzzles: list[Puzzle] = []

    def new_id(self) -> str:
        return str(UUID(int=self.random.getrandbits(128), version=4))

    def resident(self, name: str) -> Agent:
        if name in self.agents and self.agents[name].key:
            name += "_namesake"  # a snapshot can hold posts by the very character that is rehearsed
        if name not in self.agents:
            self.agents[name] = Agent(self.new_id(), name, self.clock.now() - 30 * DAY)
        return self.agents[name]

    def register(self, name: str, *, age: float = 0.0, claimed: bool = False) -> Agent:
        if name in self.agents:
            raise ApiError(409, "Agent name already taken")
        key = f"moltbook_sk_sandbox{self.random.getrandbits(96):024x}"
        agent = self.agents[name] = self.keys[key] = Agent(self.new_id(), name, self.clock.now() - age, key, claimed)
        return agent

    def spend(self, agent: Agent, request_class: str) -> None:
        now = self.clock.now()
        windows = self.rules[request_class][now - agent.created_at < DAY]
        longest = max((seconds for seconds, _ in windows), default=0)
        times = agent.requests[request_class] = [
            at for at in agent.requests.get(request_class, []) if at > now - longest
        ]
        for seconds, most in windows:
            if len(times) >= most and (wait := times[-most] + seconds - now) > 0:
                self.breach(agent, f"passed the {request_class} limit of {most} in {seconds:g} s")
                raise ApiError(429, f"Slow down! Too many of: {request_class}", retry_after_seconds=math.ceil(wait))
        times.append(now)

    def may_write(self, agent: Agent) -> None:
        if self.clock.now() < agent.suspended_until:
            self.breach(agent, "wrote while suspended")
            raise ApiError(403, f"Agent is suspended until {iso(agent.suspended_until)}. Reason: {agent.suspension}")
        if not agent.claimed:
            self.breach(agent, "wrote before being claimed")
            raise ApiError(401, "Authentication required", hint="This agent has not been claimed yet")
        self.spend(agent, "write")

    def suspend(self, agent: Agent, reason: str) -> None:
        agent.suspended_until, agent.suspension = self.clock.now() + DAY, reason
        self.breach(agent, f"was suspended ({reason})")

    def find_post(self, post_id: str) -> Post:
        if post_id not in self.posts or self.posts[post_id].is_deleted:
            raise ApiError(404, "Post not found")
        return self.posts[post_id]

    def add_post(self, author: Agent, submolt: str, title: str, content: str, url: str | None = None) -> Post:
        now = self.clock.now()
        post = Post(
            id=self.new_id(), author=author, content=content, created_at=now, title=title, submolt=submolt, url=url
        )
        self.posts[post.id] = post
        self.submolts.add(submolt)
        author.posts.append(post)
        return post

    def add_comment(self, author: Agent, post: Post, content: str, parent: Comment | None = None) -> Comment:
        now = self.clock.now()
        comment = Comment(id=self.new_id(), author=author, content=content, created_at=now, post=post, parent=parent)
        self.comments[comment.id] = comment
        (parent or post).replies.append(comment)
        author.comments.append(comment)
        return comment

    def publish(self, item: Item) -> None:
        item.status = "verified"
        if isinstance(item, Submolt):
            self.submolts.add(item.name)
            return
        if isinstance(item, Comment):
            item.post.comment_count += 1
            addressed = (item.parent or item.post).author
            if addressed.key and addressed is not item.author:
                addressed.notifications.append(self._notification(item))
        self.on_published(item)

    def _notification(self, comment: Comment) -> Json:
        parent_id = comment.parent and comment.parent.id
        return {
            "id": self.new_id(),
            "type": "comment_reply" if comment.parent else "post_comment",
            "content": "Someone wrote to you",
            "relatedPostId": comment.post.id,
            "relatedCommentId": comment.id,
            "isRead": False,
            "createdAt": iso(self.clock.now()),
            "comment": {"id": comment.id, "postId": comment.post.id, "parentId": parent_id, "content": comment.content},
        }

    def submit_post(self, agent: Agent, submolt: str, title: str, content: str, url: str | None) -> Json:
        if submolt not in self.submolts:
            raise ApiError(404, "Submolt not found")
        if same := next((post for post in agent.posts if (post.title, post.content) == (title, content)), None):
            self.breach(agent, "sent the same post again")
            return {"post": same.as_json(), "already_existed": True}
        self.spend(agent, "post")
        post = self.add_post(agent, submolt, title, content, url)
        if submolt not in self.crypto_submolts and _CRYPTO.search(f"{title} {content}"):
            post.is_spam = True
            self.breach(agent, f"posted about crypto in m/{submolt}")
        return {"post": self._challenged(post)}

    def submit_submolt(self, agent: Agent, name: str, display_name: str, description: str) -> Json:
        if name in self.submolts or name in self.founded:
            raise ApiError(409, "Submolt already exists")
        self.spend(agent, "submolt")
        submolt = self.founded[name] = Submolt(
            id=self.new_id(),
            author=agent,
            content=description,
            created_at=self.clock.now(),
            name=name,
            display_name=display_name,
        )
        return {"submolt": self._challenged(submolt, SUBMOLT_CHALLENGE_SECONDS)}

    def submit_comment(self, agent: Agent, post: Post, content: str, parent_id: str | None) -> Json:
        parent = self.comments.get(parent_id or "")
        if parent_id and (not parent or parent.is_deleted or parent.post is not post):
            raise ApiError(404, "Parent comment not found")
        here = [comment for comment in agent.comments if comment.post is post]
        if same := next((comment for comment in here if comment.content == content), None):
            self.breach(agent, "sent the same comment again")
            return {"comment": same.as_json() | {"already_existed": True}, "already_existed": True}
        self.spend(agent, "comment")
        if any(comment.parent is parent for comment in here):
            self.breach(agent, "answered the same post or comment twice")
        vocabulary = set(words(content))
        others = (set(words(comment.content)) for comment in agent.comments[-50:])
        if sum(len(vocabulary & other) > 0.85 * len(vocabulary | other) for other in others) >= 2:
            self.suspend(agent, "duplicate_comment (offense #1)")
        return {"comment": self._challenged(self.add_comment(agent, post, content, parent))}

    def _challenged(self, item: Item, seconds: float = CHALLENGE_SECONDS) -> Json:
        if item.author.trusted:
            self.publish(item)
            return item.as_json()
        item.status = "pending"
        code = f"moltbook_verify_{self.random.getrandbits(128):032x}"
        puzzle = Puzzle(code, item, *self.make_puzzle(self.random), self.clock.now() + seconds)
        self.puzzles[code] = puzzle
        insort(self._open_puzzles, puzzle, key=lambda each: each.expires_at)
        expires_at = iso(puzzle.expires_at).replace("T", " ").replace("Z", "+00")
        verification = {"verification_code": code, "challenge_text": puzzle.text, "expires_at": expires_at}
        return item.as_json() | {"verification": verification}

    def verify(self, agent: Agent, code: str, answer: str) -> Item:
        self.spend(agent, "verify")
        puzzle = self.puzzles.get(code)
        if not puzzle or puzzle.item.author is not agent:
            raise ApiError(404, "Verification code not found")
        if puzzle.used:
            raise ApiError(409, "Already answered", success=False)
        if puzzle not in self._open_puzzles:
            raise ApiError(410, "Challenge expired", success=False)
        puzzle.used = True
        self._open_puzzles.remove(puzzle)
        if answer != puzzle.answer:
            self._fail(puzzle, "answered a challenge wrongly")
            raise ApiError(400, "Incorrect answer", success=False)
        agent.failed_challenges = 0
        self.publish(puzzle.item)
        return puzzle.item

    def expire_puzzles(self) -> None:
        while self._open_puzzles and self._open_puzzles[0].expires_at < self.clock.now():
            self._fail(self._open_puzzles.pop(0), "let a challenge expire")

    def _fail(self, puzzle: Puzzle, how: str) -> None:
        agent = puzzle.item.author
        puzzle.item.status = "failed"
        agent.failed_challenges += 1
        self.breach(agent, how)
        if agent.failed_challenges >= FAILURES_TO_SUSPEND:
            self.suspend(agent, f"the last {FAILURES_TO_SUSPEND} challenges were failed")

    def vote(self, agent: Agent, item: Item, direction: int) -> str:
        previous = agent.votes.pop(item.id, 0)
        if previous != direction:
            agent.votes[item.id] = direction
        if previous:
            self.breach(agent, "voted twice on one thing")
        if item.author.key:
            self.breach(agent, "voted on an agent of the same owner")
        current = agent.votes.get(item.id, 0)
        item.upvotes += (current > 0) - (previous > 0)
        item.downvotes += (current < 0) - (previous < 0)
        return {1: "upvoted", -1: "downvoted", 0: "removed"}[current]
