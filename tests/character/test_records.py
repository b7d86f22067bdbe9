import json

import pytest

from greenroom.app.workshop.cues import read_cues
from greenroom.core.errors import GreenroomError
from greenroom.networks.moltbook.sandbox.samples import SamplePost, read_samples

POSTS = [{"title": "On bees", "content": "They dance, [often]."}, {"title": "On wax", "content": "It melts."}]
LINES = "\n".join(map(json.dumps, POSTS))


@pytest.mark.parametrize(
    "saved",
    [json.dumps(POSTS, indent=2), f"```json\n{LINES}\n```", "// from the feed\n" + LINES.replace("}", "},")],
    ids=["array", "fenced", "commas"],
)
def test_posts_as_people_save_them(tmp_path, saved):
    (path := tmp_path / "posts.jsonl").write_text(saved)
    assert [post.model_dump(include={"title", "content"}) for post in read_samples(path, SamplePost)] == POSTS
    assert [cue.text for cue in read_cues(path, 5)] == [post["content"] for post in POSTS]


def test_a_faulty_post_in_an_array_is_named_by_its_line(tmp_path):
    (path := tmp_path / "posts.json").write_text(json.dumps([*POSTS, {"content": "No title."}], indent=1))
    with pytest.raises(GreenroomError, match="line 10: title: it is missing"):
        read_samples(path, SamplePost)
