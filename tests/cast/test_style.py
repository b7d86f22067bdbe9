import pytest
from hypothesis import given
from hypothesis import strategies as st

from greenroom.core.errors import GreenroomError
from greenroom.features.style.settings import StyleSettings
from greenroom.rehearsal.report import report_on
from greenroom.rehearsal.voice import distinctness, drift
from tests.support.models import Puppet, offered

STRICT = {"hashtags": False, "emoji": False, "capitalization": "lower"}


@pytest.mark.parametrize(
    ("settings", "written", "mended"),
    [
        ({"hashtags": False}, "I like #bees a lot. #spring #2027hives", "I like bees a lot."),
        ({"hashtags": False}, "Ask me about #bees", "Ask me about bees"),
        ({"hashtags": False}, "C# is #1 at https://a.org/b#c", "C# is #1 at https://a.org/b#c"),
        ({"emoji": False}, "Rain 🌧️ again 👨‍👩‍👧 🇫🇷, 5° → 3°. 雨", "Rain again, 5° → 3°. 雨"),
        ({"capitalization": "lower"}, "See @Ada on $SOL: https://a.org/AbC", "see @Ada on $SOL: https://a.org/AbC"),
        ({"capitalization": "upper"}, "go to a.org/b now", "GO TO a.org/b NOW"),
        ({"capitalization": "sentence"}, "it rains, e.g. now. iPods rust! so?", "It rains, e.g. now. iPods rust! So?"),
        ({"hyphens": False}, "A well-kept hive — at -5, 2-3 days", "A well kept hive, at -5, 2-3 days"),
    ],
)
def test_repairs(settings, written, mended):
    assert StyleSettings(**settings).repaired(written) == mended


@given(
    st.lists(st.sampled_from([*"aAßİ#＃ .,-—\n@$1_/🐝️\0", "https://", "b.org/", "#tag"])).map("".join),
    st.sampled_from(["lower", "upper", "sentence"]),
)
def test_a_repaired_text_passes_the_gate(text, case):
    style = StyleSettings(hashtags=False, emoji=False, hyphens=False, capitalization=case)
    assert not any(rule.fault(style.repaired(text)) for rule in style.rules)


def test_a_topic_is_matched_by_whole_words_in_either_number():
    style = StyleSettings(avoid_topics=["elections", "war", "interest rate", "boss"])
    assert all(map(style.avoids, ["our bosses", "The Election!", "two wars", "Interest rates rose"]))
    assert not any(map(style.avoids, ["a warm selection", "the rate of interest"]))


async def test_repairs_cost_no_call_on_either_network_and_the_report_counts_them(stage):
    model = Puppet(lambda request: {"content": f"{model.sentence(14)} 🐝. #bees"} if offered(request) else None)
    theatre = stage({"style": {**STRICT, "reminder": "Buzz."}, "x": True, "moltbook": True}, model=model)
    await theatre.play(0.2)

    published = [action for action in theatre.actions(state="published") if action.content]
    assert {"x_post", "create_post", "comment_post"} <= {action.tool for action in published}
    assert all(action.content.islower() and action.content.isascii() for action in published)
    assert not any("#" in action.content for action in published)
    assert not theatre.actions(state="blocked")
    assert "No hashtags. No emoji. Write in lower case." in model.offering("x_post")[0].messages[0]["content"]
    assert "Buzz." in model.offering("x_post")[0].messages[-1]["content"]
    kept = (await report_on(theatre)).characters[0].style["no emoji"]
    assert (kept.as_written, kept.as_published) == (0, 1)


@pytest.mark.parametrize(
    ("style", "reason"), [({"avoid_topics": ["elections"]}, "“elections”"), ({"max_length": 60}, "the most is 60")]
)
async def test_what_cannot_be_repaired_is_refused(stage, style, reason):
    model = Puppet(lambda request: {"content": f"The election {model.sentence(14)}."} if offered(request) else None)
    theatre = stage({"style": style}, model=model)
    await theatre.play(0.1)

    assert not [action for action in theatre.actions(state="published") if action.content]
    assert reason in theatre.actions(state="blocked")[0].reason


async def test_the_rules_hold_for_the_owners_edit(stage):
    theatre = stage({"style": STRICT}, approve=False)
    await theatre.play(0.1)
    draft = theatre.actions(state="waiting", tool="comment_post")[0]
    with pytest.raises(GreenroomError, match="no hashtags"), theatre.runtime.database.writing() as tx:
        theatre.runtime.approvals.edit(tx, draft.id, {"content": "a thought about #backups and their uses"})


async def test_rotating_prompts_serve_posts_and_leave_the_other_steps_one_stable_prefix(stage):
    settings = {
        "style": {"rotating_prompts": ["Be a bee.", "Be a wasp."]},
        "posting": {"min_hours": 0.3, "max_hours": 0.5},
    }
    theatre = stage({**settings, "x": {"poll_seconds": 900}})
    await theatre.play(5)

    def personas(tool):
        return {request.messages[0]["content"].split("\n")[0] for request in theatre.model.offering(tool)}

    assert personas("x_post") == {"Be a bee.", "Be a wasp."}
    assert personas("x_reply") == {theatre.cast[0].persona}


def texts(seed, template):
    model = Puppet(seed=seed)
    return [template.format(model.sentence(3).lower()) for _ in range(18)]


def test_drift_tells_a_changed_voice_from_a_steady_one():
    calm, loud = "mm... {}, soft as rain...", "MOVE IT, CHEF! {}! Now!"
    assert not drift(texts(1, calm)).drifted
    changed = drift(texts(1, calm) + texts(2, loud))
    assert changed.drifted
    assert (changed.first.exclaiming, changed.last.exclaiming) == (0, 1)
    assert distinctness({"a": texts(1, calm), "b": texts(2, loud)}).recognised == 1
    assert distinctness({"a": texts(1, calm), "b": texts(2, calm)}).recognised < 0.75
