"""Who is answered, and in what form."""

import pytest

from tests.support.models import Puppet, offered, prompt_of


async def test_a_reply_names_its_addressee_repeats_the_warning_and_spares_nobot_profiles(server):
    on = server()
    on.profile("lu", note="Birds and trains. #NoBot")
    warned, unwilling = on.say("ham & eggs?\n\nOr not?", spoiler_text="food"), on.say(author="lu")
    await on.minutes(2)

    (answer,) = on.answers(warned)
    assert answer.said == f"@{on.handle('kit')} {on.about(warned).content}" and answer.spoiler_text == "food"
    assert on.about(warned).url == answer.url
    assert "content warning:\nfood\nham & eggs?\n\nOr not?" in prompt_of(on.theatre.model.requests[0])
    assert "#nobot" in on.about(unwilling).reason and len(on.published()) == 1


async def test_the_bot_flag_waits_for_approval_and_keeps_the_profile(server):
    on = server(approve=False)
    on.profile(note="I study backups.", bot=False)
    await on.minutes(1)
    assert not on.profile()["bot"]

    on.decide("approve")
    await on.minutes(1)
    assert on.profile()["bot"] and "I study backups." in on.profile()["note"]


@pytest.mark.parametrize("warning", ["see cheap-pills.com", "hello @lu", "so long " * 20])
async def test_a_warning_that_is_more_than_a_label_is_not_repeated(sandbox, warning):
    on = sandbox()
    message = on.say(spoiler_text=warning)
    await on.minutes(1)

    assert [each.spoiler_text for each in on.answers(message)] == ["content warning"]


async def test_a_stranger_from_another_server_is_known_by_the_whole_address(sandbox):
    on = sandbox({"never_answer": ["kit", "@lu@mastodon.example"]})
    on.profile("kit", acct="kit@far.example")
    remote, local = on.say(), on.say(author="lu")
    await on.minutes(1)

    assert on.world.posts[on.answers(remote)[0].id].text.startswith("@kit@far.example ")
    assert (on.answers(remote)[0].visibility, on.answers(local)) == ("unlisted", [])


@pytest.mark.parametrize("change", ["deleted", "#nobot"])
async def test_the_parent_is_read_again_just_before_sending(sandbox, change):
    on = sandbox(approve=False)
    message = on.say()
    await on.minutes(1)
    if change == "deleted":
        on.world.posts[message.id].deleted = True
    else:
        on.profile("kit", fields=[{"name": "Bots", "value": '<a href="/tags/nobot">#<span>nobot</span></a>'}])
    on.decide("approve")
    await on.minutes(1)

    assert (on.about(message).state, on.writes()) == ("blocked", []) and change in on.about(message).reason


async def test_strangers_who_talk_under_its_post_are_left_alone_until_they_turn_to_it(sandbox):
    on = sandbox()
    first = on.say("is tape dead?")
    aside = on.say("@wren no, I use it daily", "lu", first, to="kit")
    asked = on.say("I wonder what @wren makes of that", "mo", first, to="kit")
    summoned = on.say("@wren can you settle this?", "ida", on.say("tape is dead", "kit", to="lu"), to="kit")
    await on.minutes(2)

    assert [len(on.answers(each)) for each in (first, aside, asked, summoned)] == [1, 0, 1, 1]
    assert "carried along" in on.about(aside).reason


async def test_a_conversation_is_capped_although_notifications_name_no_root(sandbox):
    on = sandbox()
    last = None
    for number in range(4):
        message = on.say(f"and what about backup number {number}?", after=last)
        await on.minutes(2)
        last = next(iter(on.answers(message)), None)

    assert len(on.published()) == 3 and "deep enough" in on.about(message).reason


async def test_a_flood_is_read_to_its_end(sandbox):
    on = sandbox(model=Puppet(lambda request: {"tool": "pass"} if offered(request) else None))
    await on.minutes(1)
    messages = [on.say("stop", f"reader{number}") for number in range(70)]
    await on.minutes(2)

    assert {action.subject.key for action in on.actions()} == {f"mastodon:post:{each.id}" for each in messages}


async def test_a_question_behind_a_warning_prompts_no_post(sandbox):
    on = sandbox(settings={"posting": {"min_hours": 0.2, "max_hours": 0.3}, "memory": False})
    on.say("how do hospices keep notes about their patients' last wishes?", spoiler_text="death")
    on.say("how do lighthouses keep logs about their keepers' last rounds?", "lu")
    await on.minutes(120)

    asked = "".join(map(prompt_of, on.theatre.model.offering("mastodon_post")))
    assert "lighthouses" in asked and "hospices" not in asked
