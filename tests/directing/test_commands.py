"""From a topic to a deletion, with the real command over real sockets."""

from datetime import datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

from greenroom.core.clock import RealClock
from greenroom.core.integration import Profile, Stage
from greenroom.networks.x.integration import X
from greenroom.networks.x.settings import HOST, XSettings
from tests.directing.conftest import TEXTS, photo
from tests.support.models import ModelServer
from tests.support.servers import Command
from tests.support.theatre import write_character
from tests.x.scene import saying


def test_a_draft_is_redone_illustrated_scheduled_and_deleted_in_the_terminal(tmp_path, serve):
    sandbox, command = X().sandbox(Stage(RealClock(), Random(0), tmp_path)), Command(tmp_path)
    sandbox.residents.fall_silent()
    keys = {**sandbox.enrol(Profile("wren", "Wren", "", ()), XSettings()).secrets, "OPENAI_MODEL": "scripted"}
    keys |= {"TWITTER_BASE_URL": serve(sandbox.apps[HOST]), "GREENROOM_WEB": "false"}
    keys["OPENAI_BASE_URL"] = f"{serve(ModelServer(saying(*TEXTS)).app)}/v1"
    (tmp_path / ".env").write_text("".join(f"{key}={value}\n" for key, value in keys.items()))
    (tmp_path / "card.jpg").write_bytes(photo())
    now = datetime.now(ZoneInfo("Asia/Tokyo"))
    quiet = f"{now - timedelta(hours=1):%H:%M}-{now + timedelta(hours=2):%H:%M}"
    write_character(tmp_path, posting={"enabled": False, "time_zone": "Asia/Tokyo"}, quiet_hours=quiet)

    number = command.json("post", "wren", "--topic", "backups")[0]["id"]
    assert TEXTS[1] in command("review", "redo", number, "--note", "drier").stdout
    assert f"quiet hours, until {quiet[-5:]} JST" in command("review", "approve", number).stdout
    assert command.json("review", "approve", number, "--at", "tomorrow 9am")[0]["send_at"].endswith("T00:00:00.000Z")
    assert "--alt" in command("review", "attach", number, tmp_path / "card.jpg", expect=1).stderr
    assert "A card" in command("review", "attach", number, tmp_path / "card.jpg", "--alt", "A card").stdout
    assert "needs approval again" in command("review", "week").stdout
    assert "quiet" not in command("review", "approve", number, "--at", "now").stdout
    command("run", "--once")
    (post,) = sandbox.world.users["wren"].posts
    assert (post.text, sandbox.world.attached[post.id][0].alt) == (TEXTS[1], "A card")

    command("review", "delete", number)
    command("run", "--once")
    assert post.deleted
