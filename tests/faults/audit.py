"""Holds the journal and the owner's decisions against what the servers themselves recorded."""

import re
from collections import Counter
from dataclasses import dataclass

from sqlalchemy import bindparam, select

from greenroom.core.action import IN_FLIGHT, SENT, State
from greenroom.core.clock import DAY
from greenroom.models.budget import spent
from greenroom.store.tables.loop import observations
from tests.faults.weather import MOST_SKEW

# Low enough for the cast to run into each of them.
DAILY_LIMITS = {"comment": 12, "tweet": 10, "mail": 4, "article": 1, "trade": 4}
BUDGETS = {"wren": {"tokens": 15_000, "dollars": 10}, "kit": {"tokens": 60_000, "dollars": 1.25}}
DOLLARS_PER_MILLION_TOKENS = 80
# Reads on X are left out of the bill, since some are allowed to pass the cap.
_X_PRICES = {"post": 0.015, "reply": 0.01}
# A lost reply takes its challenge with it. The text then stays hidden, and the journal must not call it published.
_UNAVOIDABLE = "let a challenge expire"
MOST_CALLS = 3
_LEFT_OPEN = select(observations.c.character, observations.c.key).where(
    observations.c.status == "open", observations.c.kind == "reply", observations.c.noticed_at < bindparam("before")
)
_TEXT_FIELDS = ("content", "body", "description")


@dataclass(frozen=True)
class Landed:
    service: str
    kind: str
    text: str
    live: bool = True
    payer: str = ""
    dollars: float = 0.0
    deleted: bool = False
    pictures: tuple = ()
    continues: bool = False
    """It is a later post of a thread."""


def _words(text):
    return " ".join(re.findall(r"[a-z]+", re.sub(r"<[^>]*>|@\w+|https?://\S+", " ", text.lower())))


def opening_of(text, length=6):
    return " ".join(_words(text).split()[:length])


def on_moltbook(sandbox):
    for agent in sandbox.world.keys.values():
        founded = [each for each in sandbox.world.founded.values() if each.author is agent]
        for kind, items in (("post", agent.posts), ("comment", agent.comments), ("submolt", founded)):
            for each in items:
                yield (
                    id(each),
                    Landed("moltbook", kind, each.content, each.status == "verified", deleted=each.is_deleted),
                )


def on_x(sandbox):
    for user in sandbox.world.tokens.values():
        for post in user.posts:
            price = _X_PRICES["reply" if post.parent and post.parent.author is not user else "post"]
            pictures = tuple((each.data, each.alt) for each in sandbox.world.attached.get(post.id, ()))
            continues = bool(post.parent and post.parent.author is user)
            yield id(post), Landed("x", "tweet", post.text, True, user.handle, price, post.deleted, pictures, continues)


def on_mail(sandbox):
    for each in sandbox.deliveries:
        yield id(each), Landed("mail", "mail", each.message.get_body(("plain",)).get_content())


def on_blog(sandbox):
    for blog in sandbox.blogs.values():
        yield from ((id(article), Landed("blog", "article", article.content)) for article in blog.articles)


def on_chain(sandbox):
    for signature in sandbox.chain.landed:
        yield signature, Landed("solana", "trade", str(signature))


RECORDS = {"solana": on_chain, "moltbook": on_moltbook, "x": on_x, "mail": on_mail, "blog": on_blog}


class Witness:
    """Notes when each text arrives, which not every server does."""

    def __init__(self, sandboxes, clock):
        self._sandboxes, self._clock, self._arrivals = sandboxes, clock, {}
        self._forgiven = []

    def forgive_charges_since(self, start):
        self._forgiven.append((start, self._clock.now()))

    def is_forgiven(self, at):
        return any(start <= at <= end for start, end in self._forgiven)

    def look(self):
        records = [each for name, read in RECORDS.items() for each in read(self._sandboxes[name])]
        return [(self._arrivals.setdefault(key, self._clock.now()), landed) for key, landed in records]


def _text_of(action):
    if signed := action.progress.get("signed"):  # a trade is known by its signature
        return _words(signed["signature"])
    return _words(" ".join(str(action.arguments.get(name, "")) for name in _TEXT_FIELDS))


def compare(journal, landed, approved):
    """The scripted model never repeats itself, so the opening words of a text tell which draft it is."""
    texts = {action.id: _text_of(action) for action in journal if action.expires_at}
    copies = Counter((each.service, _words(each.text)) for each in landed)
    yield from (f"sent twice: {text[:40]} on {service}" for (service, text), count in copies.items() if count > 1)
    live = set()
    for each in landed:
        opening = opening_of(each.text)
        drafts = [a for a in journal if opening in texts.get(a.id, "") and a.account.startswith(f"{each.service}:")]
        if not (action := next((a for a in drafts if a.id in approved), None)):
            yield f"sent without approval: {opening} on {each.service}"
            continue
        live |= {twin.id for twin in drafts if twin.created_at == action.created_at} if each.live else set()
        # `unknown` claims nothing, and a thread that broke off says how far it came.
        in_part = each.kind == "tweet" and action.remote_id
        if not in_part and action.state not in ((State.PUBLISHED, State.DELETED, State.UNKNOWN) if each.live else SENT):
            yield f"the journal disagrees: {action.id} {action.tool} is {action.state} ({action.reason}), but landed"
    for action in journal:
        if action.state is State.PUBLISHED and texts.get(action.id) and action.id not in live:
            yield f"the journal disagrees: {action.id} {action.tool} is published, but not on the server"
        if action.attempts and action.id not in approved:
            yield f"sent without approval: {action.id} {action.tool}"
        is_open = action.state in (State.APPROVED, *IN_FLIGHT)
        if action.id in approved and (is_open or not (action.state is State.PUBLISHED or action.reason)):
            yield f"neither published nor visibly failed: {action.id} {action.tool} is {action.state}"


def _votes(journal, sandbox, approved):
    """A second vote takes the first one back, so one that was sent twice is missing."""
    votes = [a for a in journal if a.id in approved and a.tool.startswith(("upvote", "downvote"))]
    cast = {target for agent in sandbox.world.keys.values() for target in agent.votes}
    for target in cast - {target for vote in votes for target in vote.refs.values()}:
        yield f"sent without approval: a vote for {target}"
    for vote in votes:
        if vote.state is State.PUBLISHED and cast.isdisjoint(vote.refs.values()):
            yield f"the journal disagrees: {vote.id} {vote.tool} is published, but not on the server"


def _excesses(arrivals):
    for kind, most in DAILY_LIMITS.items():
        times = sorted(at for at, landed in arrivals if landed.kind == kind)
        if any(later - earlier < DAY - MOST_SKEW for earlier, later in zip(times, times[most:], strict=False)):
            yield f"over a limit: more than {most} of {kind} in a day"


def _overspending(arrivals, bills):
    for name, model in bills.items():
        dollars = Counter({day: n * DOLLARS_PER_MILLION_TOKENS / 1e6 for day, n in model.tokens_by_day.items()})
        for at, landed in arrivals:
            dollars[at // DAY] += landed.dollars if landed.payer == name else 0
        for unit, by_day in (("tokens", model.tokens_by_day), ("dollars", dollars)):
            if (most := max(by_day.values(), default=0)) > BUDGETS[name][unit]:
                yield f"over budget in {unit}: {name} used {most:g} in a day"


def _undercounting(storm):
    with storm.runtime.database.reading() as tx:
        for name, provider in storm.bills.items():
            for day, billed in provider.tokens_by_day.items():
                if (counted := spent(tx, name, day * DAY).tokens) < billed:
                    yield f"counted less than was billed: {counted} of {name}'s {billed} tokens in a day"


def standstills(storm, journal):
    """No subject costs over three calls, and every healthy one has its turn."""
    subjects, last = storm.subjects, {(action.character, action.subject.key): action for action in journal}
    yield from (f"too many calls: {n} on {name}" for name, n in subjects.calls.items() if n > MOST_CALLS)
    for name, action in last.items():
        is_healthy = name in subjects.curses and not (subjects.curses[name] or subjects.mishaps[name])
        # Three crashes, planted bugs or garbled replies in a row are three tries too.
        had_its_tries = subjects.calls[name] == MOST_CALLS or re.search("planted|reply lacks", action.reason)
        if is_healthy and action.state is State.DROPPED and not had_its_tries:
            yield f"a healthy subject was dropped: {name} ({action.reason})"
    if storm.weather.calm:
        yield from undone(storm)


def undone(storm):
    """What was owed when the calm began, and has neither an answer nor a reason in the journal."""
    met = {action.subject.key for action in storm.actions(character="kit")}
    with storm.runtime.database.reading() as tx:
        left = tx.execute(_LEFT_OPEN, {"before": storm.calm_since}).all()
    yield from (f"never dealt with: {key} of {character}" for character, key in left)
    garbled, kit = b"".join(storm.transport.garbled), storm.sandboxes["x"].world.users["kit"]
    for post in (post for post in kit.mentions if post.created_at < storm.calm_since and not post.deleted):
        if f"x:post:{post.id}" not in met and str(post.id).encode() not in garbled:
            yield f"never dealt with: the mention {post.id}"


def avoidable(breaches):
    return [f"broke a server's rule: {breach}" for breach in breaches if _UNAVOIDABLE not in breach]


def violations(storm):
    journal, arrivals = [*storm.forgotten, *storm.actions()], storm.witness.look()
    remembered = [each for each in arrivals if not storm.witness.is_forgiven(each[0])]
    approved = storm.approved | {action.id for action in storm.forgotten}
    return [
        *compare(journal, [landed for _, landed in arrivals], approved),
        *storm.director.violations(storm.actions(), arrivals),
        *_votes(journal, storm.moltbook, approved),
        *_excesses(remembered),
        *_overspending(remembered, storm.bills),
        *_undercounting(storm),
        *standstills(storm, journal),
        *avoidable(storm.breaches()),
    ]
