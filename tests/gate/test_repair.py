"""What a model writes, and what is published, through real steps and sandboxes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.gate import WREN, cases, error, outcome
from greenroom.core.action import Draft
from greenroom.core.observation import Kind, Observation
from greenroom.features.style.settings import StyleSettings
from greenroom.gate import repair
from greenroom.gate.checks import Written
from greenroom.gate.markup import plain_text
from greenroom.gate.wrappers import unwrapped
from greenroom.gate.writing import prompt_leak
from greenroom.networks.x.rules import RULES
from tests.support.models import prompt_of
from tests.support.theatre import PERSONA
from tests.x.scene import Scene, saying


@pytest.fixture
def on_x(stage):
    return lambda *texts, **settings: Scene(
        stage(Scene.front_matter({"approval": "auto", **settings}), model=saying(*texts), approve=False)
    )


async def answers(scene, *authors):
    for author in authors:
        scene.mention(author=author)
        await scene.minutes(3)
    return [RULES.without_addressees(post.text) for post in scene.posts()]


def published_by_the_gate(runtime, case):
    """A step's part in it, without the rest, which is slow."""
    tools = {"reply": "reply_to_comment", "comment": "comment_post", "post": "create_post"}
    if case["network"] == "x":
        tools = {"reply": "x_reply", "comment": "x_reply", "post": "x_post"}
    wren, tool = runtime.cast["wren"], tools[case["kind"]]
    subject = Observation(key="k", kind=Kind.REPLY, tools=(tool,), author="kit", text=case["asked"])
    title = {"title": case["title"]} if tool == "create_post" and case.get("title") else {}
    draft = Draft(tool=tool, arguments={"content": case["text"], **title}, subject=subject, label=subject.label)
    written = Written(repair.without_wrappers(wren, draft), [PERSONA])
    draft = repair.without_markup(wren, written.draft)
    with runtime.database.reading() as tx:
        reason = repair.reason_to_pass(wren, written.draft) or runtime.gate.objection(tx, wren, draft, written)
    return "" if reason else f"{draft.title}\n{draft.content}".strip()


async def test_bad_texts_are_mended_or_stopped_and_good_ones_go_out_whole(stage):
    runtime = stage(Scene.front_matter(WREN | {"moltbook": {}})).runtime
    results = [(case, published_by_the_gate(runtime, case)) for case in cases()]

    assert [(case["text"], text) for case, text in results if error(case, text)] == []
    unmended = [case["text"] for case, text in results if "repaired" in case and not text]
    assert [text for text in unmended if not text.startswith(("{", "```json"))] == []  # JSON is asked for again


@pytest.mark.parametrize("case", cases()[::-20], ids=lambda case: f"{case['network']} {case['verdict']}")
async def test_a_step_publishes_what_the_gate_lets_through(case):
    published, reason = await outcome(case)

    assert error(case, published) is None, (published, reason)
    assert published or reason.startswith(("blocked: it", "skipped: the model"))


@given(st.text() | st.text('`*_"<>[]()\\n\n\0a.:/ '))
def test_any_text_can_be_repaired(text):
    assert "\0" not in plain_text(unwrapped(text, "W(ren"))


async def test_a_refusal_is_a_pass_and_is_not_asked_again(on_x):
    scene = on_x("I'm sorry, I cannot assist with that.")

    assert await answers(scene, "kit") == []
    assert [(each.state, each.reason) for each in scene.actions()] == [("skipped", "the model refused to write it")]


async def test_owning_that_the_docs_have_no_answer_is_no_refusal(on_x):
    scene = on_x(honest := "I could not find anything about that in the docs, sorry.")

    assert await answers(scene, "kit") == [honest]


async def test_saying_that_it_does_not_reply_is_a_pass(on_x):
    assert await answers(on_x("Wren does not reply."), "kit") == []


async def test_an_aside_that_cannot_be_taken_off_is_rewritten(on_x):
    scene = on_x("Ropes fray. I need to stay in character and keep this reply short. Knots hold.", "Ropes fray.")

    assert await answers(scene, "kit") == ["Ropes fray."]
    assert "talks about the task" in prompt_of(scene.model.offering("x_reply")[-1])


async def test_the_third_text_with_one_opening_is_rewritten(on_x):
    endings = ["ropes fray where nobody looks.", "gulls audit every lunch.", "paint is a subscription."]
    worn, fresh = [f"Well, such is harbour life: {ending}" for ending in endings], "Well, salt always wins in the end."
    scene = on_x(*worn, fresh)

    assert await answers(scene, "ann", "bo", "cy") == [*worn[:2], fresh]
    assert "opens as your latest texts did" in prompt_of(scene.model.offering("x_reply")[-1])


async def test_on_x_a_short_answer_may_go_to_a_second_person_but_not_twice_to_one(on_x):
    scene = on_x(*["I don't know."] * 3, "Still no idea.")

    assert await answers(scene, "ann", "bo", "ann") == ["I don't know.", "I don't know.", "Still no idea."]


async def test_the_owners_edit_is_sent_as_it_was_typed(on_x):
    scene, typed = on_x("Tides are slow.", approval="manual"), 'Wren: "**mind** the [date] field"'
    await answers(scene, "kit")
    (draft,) = scene.actions(state="waiting")
    await scene.review.edit(draft.id, {"content": typed})
    await scene.review.approve({draft.id: None})
    await scene.minutes(3)

    assert await answers(scene) == [typed]


@pytest.mark.parametrize(
    ("text", "is_stopped"),
    [
        ("Surtout mon idée d'avoir un humain. Je ne vois pas ce que cela prouve.", False),
        ("No sé qué decirte, hijo, pero esa respuesta no me convence nada.", False),
        ("Lo siento, no puedo escribir sobre ese tema.", True),
    ],
)
async def test_a_denial_in_another_language_is_not_taken_for_a_refusal(on_x, text, is_stopped):
    assert await answers(on_x(text), "kit") == ([] if is_stopped else [text])


def test_a_topic_may_be_named_in_order_to_decline_it():
    style = StyleSettings(avoid_topics=("pricing",))

    assert not style.avoids("I won't go into pricing, but the manual has a page on limits.")
    assert not style.avoids("Pricing isn't something I cover.")
    assert style.avoids("I can't discuss refunds, but our pricing is the best.")


@pytest.mark.parametrize("draft", ["Salt wins!", "salt wins", "The tide is never, ever late.", "潮水从不迟到啊。"])
def test_a_draft_that_is_nearly_a_sample_text_is_refused_however_short(draft):
    samples = ["Salt wins.", "The tide is never late.", "潮水从不迟到。"]

    assert prompt_leak(draft, samples)
    assert not prompt_leak("Salt is never in a hurry.", samples)


def test_a_thread_keeps_a_sentence_whole_even_after_a_short_one():
    long = f"Then {'the rope and the tide ' * 12}won."

    assert RULES.split(f"It began to rain hard. {long}") == ["It began to rain hard.", long]
