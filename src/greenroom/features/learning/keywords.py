"""Finds keywords in the titles of the posts that a character has answered."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from greenroom.character.actor import Actor
from greenroom.core.action import Action, Draft, State
from greenroom.core.keywords import stems
from greenroom.core.observation import Kind, Observation
from greenroom.core.saved import Saved
from greenroom.core.text import one_line, words
from greenroom.features.learning.corrections import forget_corrections
from greenroom.features.learning.settings import LearningSettings
from greenroom.features.learning.suggestions import SUGGEST_KEYWORD, room_for, suggested, suggestion, text_of
from greenroom.loop.erasure.eraser import Echo, Eraser
from greenroom.loop.sources import sources_of
from greenroom.store.database import Tx
from greenroom.store.derivations import derive
from greenroom.store.values import load, save

_LEARNED: Saved[tuple[str, ...]] = Saved("learned_keywords", tuple[str, ...], ())
_FEWEST_AUTHORS = 3
_LENGTHS = range(4, 30)
_VAGUE = """actually again always anyone around back before best better between build building built come different
    doesn done every everyone everything find first found getting good happen hello help keep know last learned life
    little look made make many matter might much need never next nobody nothing people problem question real really
    right same someone something start still take tell thing think thought three time today tried trying used using
    want week without work world wrong year"""


def learned_keywords(tx: Tx, character_id: str) -> list[str]:
    return list(load(tx, character_id, _LEARNED))


def save_keywords(tx: Tx, character_id: str, keywords: Iterable[str]) -> None:
    save(tx, character_id, _LEARNED, tuple(dict.fromkeys(keywords)))


def candidates(posts: Sequence[Observation], known: Iterable[str]) -> list[tuple[str, list[Observation]]]:
    """Words and pairs of words, best first, each with its posts. Authors are counted, so one cannot plant a word."""
    taken = {stem for keyword in (*known, _VAGUE) for stem in stems(keyword)}
    found: dict[tuple[str, ...], dict[str, Observation]] = defaultdict(dict)
    spellings: dict[tuple[str, ...], str] = {}
    for post in posts:
        title = words(post.title)
        for phrase in (*pairwise(title), *((word,) for word in title)):
            key = tuple(stems(" ".join(phrase)))
            if len(key) == len(phrase) and all(word.isalpha() and len(word) in _LENGTHS for word in phrase):
                found[key].setdefault(post.author, post)
                spellings.setdefault(key, " ".join(phrase))
    best = []
    for key, by_author in sorted(found.items(), key=lambda item: (-len(item[1]) * len(item[0]), item[0])):
        if len(by_author) >= _FEWEST_AUTHORS and taken.isdisjoint(key):
            taken.update(key)
            best.append((spellings[key], [*by_author.values()]))
    return best


def keyword_drafts(tx: Tx, actor: Actor, recent: Sequence[Action]) -> list[Draft]:
    settings, earlier = actor.character.section(LearningSettings), suggested(tx, actor.id, [SUGGEST_KEYWORD])
    answered = (each.subject for each in recent if each.state is State.PUBLISHED and each.subject.kind is Kind.FIND)
    posts = [*{post.key: post for post in answered if post.title}.values()]
    if not settings.keywords or len(posts) < settings.keyword_min_titles:
        return []
    known = (*actor.character.settings.interests, *learned_keywords(tx, actor.id), *map(text_of, earlier))
    room, drafts = room_for(SUGGEST_KEYWORD, actor, earlier, settings.keywords_waiting), []
    for keyword, sources in candidates(posts, known)[:room]:
        titles = "; ".join(f"“{one_line(post.title, 70)}”" for post in sources[:3])
        evidence = f"“{keyword}” is in titles by {len(sources)} authors, among {len(posts)} posts answered: {titles}"
        drafts.append(draft := suggestion(SUGGEST_KEYWORD, keyword, evidence))
        derive(tx, draft.subject.key, [source for post in sources for source in sources_of(post)])
    return drafts


class LearningEraser(Eraser):
    changes = pooled = (SUGGEST_KEYWORD.name,)

    def citing(self, tx: Tx, character_id: str, echo: Echo) -> list[Action]:
        return [each for each in suggested(tx, character_id, [SUGGEST_KEYWORD]) if echo.is_quoted_in(each.summary)]

    def forget_post(self, tx: Tx, cast: Iterable[Actor], answers: Sequence[Action], blanked: Sequence[Action]) -> None:
        forget_corrections(tx, [action.id for action in (*answers, *blanked)])

    def forget_person(self, tx: Tx, character_id: str, person: str, drawn: Sequence[Action]) -> bool:
        forget_corrections(tx, [action.id for action in drawn], edits_only=True)
        if gone := {text_of(action) for action in drawn if action.tool == SUGGEST_KEYWORD.name}:
            save_keywords(tx, character_id, (word for word in learned_keywords(tx, character_id) if word not in gone))
        return False
