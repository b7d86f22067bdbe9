"""Reviewing at the keyboard."""

import asyncio
import io

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output.plain_text import PlainTextOutput

from greenroom.cli.reviewing import review_waiting
from tests.moltbook.scene import NO_POSTS, Scene

ALT_ENTER, CTRL_C = "\x1b\r", "\x03"


@pytest.fixture
def review(stage):
    async def type_at_prompts(*typed):
        """Each of `typed` is a part of a prompt, and the keys that are pressed once it shows."""
        scene = Scene(stage(NO_POSTS | {"approval": "manual", "disabled_tools": ["upvote_post"]}, approve=False))
        scene.post(), scene.post()
        await scene.play(0.01)
        screen = io.StringIO()
        with create_pipe_input() as keyboard, create_app_session(keyboard, PlainTextOutput(screen)):
            reviewing = asyncio.create_task(review_waiting(scene.theatre.review, set()))
            async with asyncio.timeout(60):
                for prompt, keys in typed:
                    while prompt not in screen.getvalue():
                        await asyncio.sleep(0.02)
                    keyboard.send_text(keys)
                    screen.seek(0), screen.truncate()
                await reviewing
        return scene.actions(tool="comment_post")

    return type_at_prompts


async def test_a_typed_word_decides_only_the_draft_that_was_seen(review):
    drafts = await review(("[q]uit", "approve\r"), ("[q]uit", "q"))

    assert [draft.state for draft in drafts] == ["approved", "waiting"]


async def test_an_edit_can_add_a_line(review):
    drafts = await review(("[q]uit", "e"), ("content:", f"{ALT_ENTER}And one more.\r"), ("[q]uit", "q"))

    assert drafts[0].content == f"{drafts[0].original['content']}\nAnd one more."


async def test_ctrl_c_leaves_an_edit_and_not_the_review(review):
    drafts = await review(("[q]uit", "e"), ("content:", f" no{CTRL_C}"), ("[q]uit", "a"), ("[q]uit", "q"))

    assert (drafts[0].state, drafts[0].revision) == ("approved", 1)
