from greenroom.mind.memory import find_memories
from greenroom.mind.relationships import get_relationship


async def test_the_front_matter_is_seeded_once(stage):
    initial = {"moltbook:Ada": {"sentiment": 0.5, "notes": "She keeps bees."}}
    theatre = stage({"memory": {"core": ["I was built in a lighthouse."]}, "relationships": {"initial": initial}})
    theatre.restart()

    with theatre.runtime.database.reading() as tx:
        assert sorted((m.text, m.core, m.mentions) for m in find_memories(tx)) == [
            ("I was built in a lighthouse.", True, 1),
            ("She keeps bees.", False, 1),
        ]
        assert get_relationship(tx, "wren", "moltbook:ada").sentiment == 0.5
