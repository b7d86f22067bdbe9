"""Each guide gives its result to somebody who does what it says."""

import pytest

from tests.manual.reader import Reader
from tests.operating.props import ROOT

GUIDES = sorted((ROOT / "docs" / "guides").glob("*.md"))


@pytest.fixture
def reader(tmp_path, serve, monkeypatch):
    return Reader(tmp_path, serve, monkeypatch)


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_a_guide_can_be_followed(guide, reader):
    reader.follow(guide.read_text("utf-8"))

    assert reader.transcript
    assert [breach for sandbox in reader.sandboxes.values() for breach in sandbox.breaches()] == []


@pytest.mark.parametrize(
    "page",
    [
        "```console\n$ greenroom init wren\nmade nothing\n```",
        "```console\n$ greenroom init wren\nNext:\nmade …wren.md\n```",
        "```sh\ngreenroom init --exemple moss\n```",
        "`.env`:\n\n```ini\nBLUESKY_HANDLE=wren.bsky.social\n```",
    ],
    ids=["other output", "another order", "a wrong option", "a missing key"],
)
def test_a_wrong_page_cannot(page, reader):
    with pytest.raises(AssertionError):
        reader.follow(page)
