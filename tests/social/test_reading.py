import httpx2
import pytest

from greenroom.core.http import Reply
from greenroom.networks.moltbook import shapes
from greenroom.networks.moltbook.client import parse
from greenroom.networks.x.shapes import Page
from greenroom.social.reading import pruned

ODD = {
    "null": "null",
    "object": '{"a": []}',
    "list": "[7]",
    "half an emoji": '"\\ud83d"',
    "huge number": "9" * 5000,
    "large number": "9" * 400,
    "deep": "[" * 5000 + "]" * 5000,
    "long": '"' + "x" * 200_000 + '"',
}
odd_values = pytest.mark.parametrize("odd", ODD.values(), ids=ODD)


def reply(text):
    return Reply(200, httpx2.Headers(), text.encode())


@odd_values
def test_an_odd_field_costs_a_moltbook_comment_neither_its_neighbours_nor_its_replies(odd):
    for field in ("content", "author", "upvotes", "created_at", "is_spam", "parent_id", "extra"):
        item = f'{{"id": "b", "{field}": {odd}, "replies": [{{"id": "c"}}]}}'
        page = parse(reply(f'{{"comments": [{{"id": "a"}}, {item}, {odd}, {{"id": "z"}}]}}'), shapes.CommentPage)

        assert [path[-1].id for root in page.comments for path in root.paths()] == ["a", "b", "c", "z"]
        assert len(page.comments[1].content) <= 40_000 and abs(page.comments[1].upvotes) < 2**31


@odd_values
def test_an_odd_post_or_user_costs_a_page_of_x_only_itself(odd):
    for field in ("text", "note_tweet", "author_id", "created_at", "referenced_tweets", "public_metrics"):
        data = f'[{{"id": "3"}}, {{"id": "2", "{field}": {odd}}}, {{"id": {odd}}}, {{"id": "1"}}]'
        users = f'[{{"id": "5", "username": {odd}}}, {{"id": "6", "username": "kit"}}]'
        page = pruned(reply(f'{{"data": {data}, "includes": {{"users": {users}}}}}')).read_as(Page, "X")

        assert ([post.id for post in page.data], page.size) == (["3", "2", "1"], 4)
        assert [user.username for user in page.includes.users] == ["kit"]


def test_a_very_deep_chain_of_replies_leaves_the_thread_readable():
    chain = '{"id": "c", "replies": [' * 300 + "]}" * 300
    page = parse(reply(f'{{"comments": [{chain}, {{"id": "z"}}]}}'), shapes.CommentPage)

    assert [root.id for root in page.comments] == ["c", "z"]
