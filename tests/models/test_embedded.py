import pytest
from sqlalchemy import select

from greenroom.character.environment import Environment
from greenroom.core.http import Http
from greenroom.models.providers import Providers
from greenroom.store.tables.models import traces


@pytest.mark.downloads
async def test_a_small_real_model_goes_through_the_loop(stage, tmp_path):
    settings = {"model": "local:HuggingFaceTB/SmolLM2-135M-Instruct", "sessions": {"steps": 3, "free_share": 0}}
    theatre = stage(settings, resolve_model=Providers(Environment({}), Http(), tmp_path).resolve)
    await theatre.play(0.02)

    with theatre.runtime.database.reading() as tx:
        calls = tx.execute(select(traces)).all()
    assert len(calls) >= 3
    assert all(call.prompt_tokens > 100 and call.answer.startswith("{") for call in calls)
    assert any(call.problem is None for call in calls)
    published = {action.content for action in theatre.actions(state="published") if action.content}
    agent = theatre.moltbook.world.agents["wren"]
    assert published == {item.content for item in (*agent.posts, *agent.comments)}
    assert theatre.told("problem") == theatre.breaches() == []
