from random import Random

from greenroom.core.action import Draft, State
from greenroom.core.labels import FROM_STRANGER
from greenroom.core.observation import Kind, Observation
from greenroom.store.history import Sought, account_history


async def test_history_is_the_latest_that_meet_every_condition(stage):
    runtime, random = (theatre := stage()).runtime, Random(0)
    authors, tools = ["ada", "kit", random.randbytes(5000).hex()], ("comment_post", "create_post", "upvote_post")
    with runtime.database.writing() as tx:
        made = []
        for number in range(60):
            theatre.clock.time += random.choice([0, 10])
            about = {"author": random.choice(authors), "thread": random.choice("ab")}
            subject = Observation(key=str(number), kind=Kind.FIND, tools=(), **about)
            draft = Draft(tool=random.choice(tools), subject=subject, label=FROM_STRANGER)
            state = random.choice([State.FAILED, State.EXPIRED])
            made.append(runtime.journal.record(tx, runtime.cast["wren"], draft, state))

        for _ in range(100):
            sought = Sought(
                "moltbook:wren",
                tuple(random.sample(tools, random.randrange(3))),
                random.choice([(), (State.FAILED,)]),
                random.choice([None, "a"]),
                random.choice([None, *authors]),
                random.choice([0, made[30].created_at]),
            )
            expected = [
                action
                for action in reversed(made)
                if action.tool in (sought.tools or tools) and action.state in (sought.states or State)
                if sought.thread in (None, action.subject.thread) and sought.author in (None, action.subject.author)
                if action.created_at >= sought.since
            ]
            assert account_history(tx, sought, 5) == expected[:5]
