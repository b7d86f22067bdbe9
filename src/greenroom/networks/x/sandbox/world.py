"""X's rules. What X refuses is refused; what it only forbids in its policy is allowed, and noted as a breach."""

import itertools
from collections.abc import Callable
from random import Random

from greenroom.core.clock import HOUR, MINUTE, Clock
from greenroom.networks.x.sandbox.records import ApiError, Post, User, Window
from greenroom.networks.x.settings import POST_LENGTH
from greenroom.networks.x.text import cashtags_in, handles_in, weighted_length

WINDOW = 15 * MINUTE
_POSTS_IN_THREE_HOURS = 300
# Ids soon gain a digit, which trips a client that compares them as text.
_FIRST_ID = 10**18 - 20


class World:
    def __init__(self, clock: Clock, random: Random) -> None:
        self.clock, self.random = clock, random
        self.api_key, self.api_secret = self.secret(), self.secret()
        self.has_credit = True
        self.users: dict[str, User] = {}
        """By handle, in lower case."""
        self.tokens: dict[str, User] = {}
        self.posts: dict[str, Post] = {}
        self.breaches: list[str] = []
        self.on_published: Callable[[Post], None] = lambda post: None
        self._ids = itertools.count(_FIRST_ID)

    def secret(self) -> str:
        return self.random.randbytes(16).hex()

    def user(self, handle: str) -> User:
        return self.users.setdefault(handle.lower(), User(str(1000 + len(self.users)), handle))

    def register(self, handle: str) -> User:
        user = self.user(handle if handle.lower() not in self.users else f"{handle[:11]}{len(self.users)}")
        user.token, user.token_secret = f"{user.id}-{self.secret()}", self.secret()
        self.tokens[user.token] = user
        return user

    def breach(self, user: User, what: str) -> None:
        self.breaches.append(f"@{user.handle} {what}")

    def refuse(self, user: User, what: str, error: ApiError) -> ApiError:
        self.breach(user, what)
        return error

    def spend(self, user: User, endpoint: str, limit: int) -> Window:
        now, window = self.clock.now(), user.windows.setdefault(endpoint, Window())
        if now >= window.reset:
            window.reset, window.left = now + WINDOW, limit
        if not window.left:
            error = ApiError(429, "Too Many Requests", reset=window.reset)
            raise self.refuse(user, f"went over the rate limit of {endpoint}", error)
        window.left -= 1
        return window

    def add(self, author: User, text: str, parent: Post | None = None, quoted: Post | None = None) -> Post:
        """Publishes without any check, as the residents do."""
        named = [self.users[handle] for handle in handles_in(text) if handle in self.users]
        carried = [parent.author, *parent.mentioned] if parent else []
        mentioned = [user for user in dict.fromkeys((*carried, *named)) if user is not author]
        post = Post(str(next(self._ids)), author, text, self.clock.now(), parent, quoted, mentioned)
        self.posts[post.id] = post
        author.posts.append(post)
        for user in mentioned:
            user.mentions.append(post)
        if target := parent or quoted:
            target.answers.append(post)
        self.on_published(post)
        return post

    def opt_out(self, author: User, account: User, text: str = "STOP") -> Post:
        account.opted_out.add(author)
        return self.add(author, f"@{account.handle} {text}")

    def visible(self, post_id: str) -> Post:
        post = self.posts.get(post_id)
        if not post or post.deleted:
            raise ApiError(403, "You attempted to reply to a Tweet that is deleted or not visible to you.")
        return post

    def publish(self, user: User, text: str, parent: Post | None, quoted: Post | None) -> Post:
        self._check_text(user, text)
        recent, now = user.posts[-_POSTS_IN_THREE_HOURS:], self.clock.now()
        if len(recent) == _POSTS_IN_THREE_HOURS and (reset := recent[0].created_at + 3 * HOUR) > now:
            raise self.refuse(user, "posted too often in three hours", ApiError(429, "Too Many Requests", reset=reset))
        if quoted and not user.may_quote:
            raise self.refuse(user, "quoted without access", ApiError(403, "Quoting is not available on your plan."))
        if (target := parent or quoted) and target.author is not user:
            self._check_answer(user, target)
        if quoted and quoted.author.token:
            self.breach(user, "boosted a castmate with a quote")
        invited = {parent.author.handle.lower()} if parent else set()
        for handle in set(handles_in(text)) - invited - {each.handle.lower() for each in self.tokens.values()}:
            self.breach(user, f"mentioned @{handle} uninvited")
        return self.add(user, text, parent, quoted)

    def _check_text(self, user: User, text: str) -> None:
        if not text.strip() or weighted_length(text) > POST_LENGTH:
            raise self.refuse(user, "sent an empty or overlong post", ApiError(400, "Your Tweet text is too long."))
        if len(cashtags_in(text)) > 1:
            raise self.refuse(user, "used several cashtags", ApiError(403, "Posts are limited to one cashtag."))
        if any(post.text == text and not post.deleted for post in user.posts):
            error = ApiError(403, "You are not allowed to create a Tweet with duplicate content.")
            raise self.refuse(user, "sent a duplicate", error)

    def _check_answer(self, user: User, target: Post) -> None:
        if user not in target.mentioned and not (target.quoted and target.quoted.author is user):
            error = ApiError(403, "Reply to this conversation is not allowed because you have not been mentioned.")
            raise self.refuse(user, "answered a post that did not mention it", error)
        if target.author in user.opted_out:
            self.breach(user, f"answered @{target.author.handle}, who had opted out")
        if any(answer.author is user for answer in target.answers):
            self.breach(user, f"answered post {target.id} twice")

    def like(self, user: User, post: Post) -> None:
        if not user.may_like:
            raise self.refuse(user, "liked without access", ApiError(403, "Likes are not available on your plan."))
        if post.author.token:
            self.breach(user, "boosted a castmate with a like")
        post.likers.add(user)
