from tests.blog.test_publishing import MODERATOR, blog_of
from tests.support.models import Puppet, offered


async def test_a_request_for_a_key_can_be_refused(stage):
    model = Puppet(lambda request: {"tool": "reject_comment_key"} if "reject_comment_key" in offered(request) else None)
    theatre = stage(MODERATOR, model=model)
    applicant = blog_of(theatre).apply("ada", "I sell watches.")
    await theatre.play(2)
    assert applicant.status == "reject"
    assert len(theatre.actions(tool="reject_comment_key", state="published")) == 1
