"""The parts of the kit that only the made-up network uses."""

from tests.social.adapters import OnPerch
from tests.support.models import Puppet, offered, prompt_of
from tests.x.test_posting import PARTS, THREAD, is_chain


def in_feed(on, author, text):
    on.sandbox.feed.append(on.scene.world.add(on.scene.world.user(author), text))
    return on.sandbox.feed[-1]


async def test_a_feed_is_answered_except_for_those_who_opted_out(stage):
    on = OnPerch(stage)
    on.say("stop", author="lu")
    posts = [in_feed(on, name, f"How do {name}'s backups and notes fail? Memory is hard.") for name in ("kit", "lu")]
    await on.minutes(35)

    assert [len(post.answers) for post in posts] == [1, 0]
    assert "kit wrote:" in prompt_of(on.theatre.model.offering("perch_comment")[0])
    assert on.theatre.breaches() == []


async def test_the_author_of_a_find_is_followed_once(stage):
    on = OnPerch(
        stage, model=Puppet(lambda request: {"tool": "perch_follow"} if "perch_follow" in offered(request) else None)
    )
    posts = [in_feed(on, "kit", f"How do {topic} and notes fail? Memory is hard.") for topic in ("backups", "logs")]
    await on.minutes(35)

    assert on.sandbox.followed == [posts[0].author.id]


async def test_a_thread_whose_receipt_was_lost_is_found_by_its_key_and_finished(stage):
    on = OnPerch(stage, model=Puppet(lambda request: {"content": THREAD} if "perch_post" in offered(request) else None))
    on.ask_for_post()
    on.fault("error", skip=1, after=True)
    await on.minutes(3)

    assert tuple(post.text for post in on.published()) == PARTS and is_chain(on.published())
    assert len(on.writes()) == 3
