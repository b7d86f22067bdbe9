"""Mentions that arrive in waves, across crashes and rate limits."""

from collections import Counter
from dataclasses import dataclass

SETTINGS = {"budget": {"dollars": 50, "tokens": 10**7}}


@dataclass(frozen=True)
class Tally:
    mentions: int
    crashes: int
    answered_once: int
    answered_twice: int
    reasons: Counter
    """Why the others were not answered."""
    lost: int


async def flood(scene, count, hours):
    await scene.minutes(1)
    scene.fault("rate_limit", request="pagination_token", seconds=120)
    scene.crash("pagination_token", skip=1, after=True)
    scene.fault("rate_limit", skip=count // 5, seconds=300)
    scene.crash(skip=count // 3, after=True)
    scene.crash(skip=count // 2)
    mentions, crashes = [], 0
    for wave in (count * 3 // 5, count // 5, count // 5):
        for number in range(len(mentions), len(mentions) + wave):
            mentions.append(scene.mention(f"what about backup number {number}?", author=f"person{number // 2}"))
        crashes += await scene.through_crashes(10)
    crashes += await scene.through_crashes(hours * 60)

    assert not any(fault.times for fault in scene.sandbox.faults)
    last_words = {action.subject.key: action for action in scene.actions()}
    unanswered = [last_words.get(f"x:post:{post.id}") for post in mentions if not post.answers]
    ended = [each for each in unanswered if each and each.reason and each.state in ("skipped", "blocked", "unknown")]
    answers = Counter(min(len(post.answers), 2) for post in mentions)
    reasons = Counter(f"{each.state}: {each.reason.partition('.')[0]}" for each in ended)
    return Tally(len(mentions), crashes, answers[1], answers[2], reasons, len(unanswered) - len(ended))
