"""Block lists, opt-outs and caps, before a step and again before sending."""

from dataclasses import replace

import pytest

STOP = "Stop replying to me"


async def approve_all(scene):
    for draft in await scene.theatre.review.waiting():
        with scene.theatre.runtime.database.writing() as tx:
            scene.theatre.runtime.approvals.approve(tx, draft.id)


def block(scene, name):
    (wren,) = scene.theatre.cast
    section = wren.sections["moltbook"].model_copy(update={"blocked_authors": (name,)})
    scene.theatre.cast = [replace(wren, sections={**wren.sections, "moltbook": section})]
    scene.theatre.restart()


@pytest.mark.parametrize("how", ["blocked", "opted out"])
async def test_every_approved_write_to_a_person_is_stopped_at_sending(scene, how):
    scene = scene({"moltbook": {"poll_seconds": 7200}}, approve=False)
    own, elsewhere = scene.post(author="wren"), scene.post(author="wren")
    scene.comment("kit", own), scene.post(author="kit")
    other = scene.comment("ada", own)
    await scene.play(0.1)
    await approve_all(scene)
    block(scene, "kit") if how == "blocked" else scene.comment("kit", elsewhere, STOP)
    await scene.play(0.1)

    stopped = scene.actions(state="blocked")
    assert {action.tool for action in stopped} == {"reply_to_comment", "comment_post", "upvote_post"}
    assert all(("block list" if how == "blocked" else how) in action.reason for action in stopped)
    assert ([comment.parent for comment in scene.me.comments], scene.me.votes) == ([other], {})


async def test_an_opt_out_that_only_a_scan_finds_covers_replies_and_finds_until_it_is_taken_back(scene):
    scene = scene()
    own = scene.post(author="wren")
    scene.comment("kit", own, STOP, notify=False)
    await scene.play(0.1)
    scene.theatre.restart()
    scene.comment("kit", own), scene.post(author="kit")
    await scene.play(0.6)
    assert scene.me.comments == [] and all("opted out" in reason for reason in scene.reasons())

    scene.comment("kit", own, "start")
    later = scene.comment("kit", own)
    await scene.play(0.5)
    assert later.replies


async def test_an_opt_out_counts_where_no_reply_is_owed_but_not_when_said_to_another(scene):
    scene = scene()
    own = scene.post(author="wren")
    scene.comment("kit", own, STOP).is_spam = True
    scene.comment("ada", scene.comment("lu", own), STOP)
    await scene.play(0.1)
    from_kit, from_ada = scene.comment("kit", scene.post(author="wren")), scene.comment("ada", own)
    await scene.play(0.1)

    assert (len(from_kit.replies), len(from_ada.replies)) == (0, 1)


async def test_replies_that_failed_do_not_count_against_their_addressee(scene):
    scene = scene({"moltbook": {"replies_per_author": 1}}, approve=False)
    own = scene.post(author="wren")
    first = scene.comment("kit", own)
    await scene.play(0.1)
    first.is_deleted = True
    await approve_all(scene)
    await scene.play(0.1)
    scene.comment("kit", own)
    await scene.play(0.1)

    assert [action.state for action in scene.actions(tool="reply_to_comment")] == ["failed", "waiting"]


@pytest.mark.parametrize("same_words", [True, False])
async def test_a_reply_that_is_in_the_thread_already_is_not_sent(scene, same_words):
    scene = scene(approve=False)
    comment = scene.comment("kit", scene.post(author="wren"))
    await scene.play(0.1)
    (draft,) = await scene.theatre.review.waiting()
    scene.comment("wren", comment, draft.content if same_words else None)
    await approve_all(scene)
    await scene.play(0.1)

    assert not any(line.startswith("POST") for line in scene.requests)


async def test_drafts_that_were_sent_from_elsewhere_are_found(scene):
    scene = scene(approve=False)
    post = scene.post(author="kit")
    scene.task("create_post")
    await scene.play(0.1)
    drafts = {draft.tool: draft for draft in await scene.theatre.review.waiting()}
    follow = drafts["upvote_post"].but(tool="follow_agent", refs={"agent": "kit"})
    sought = (drafts["create_post"], drafts["comment_post"], follow)
    assert [await scene.connection.look_up(draft) for draft in sought] == [None] * 3

    scene.post(sought[0].title, "wren", content=sought[0].content), scene.comment("wren", post, sought[1].content)
    scene.me.following.add("kit")
    assert all([await scene.connection.look_up(draft) for draft in sought])
