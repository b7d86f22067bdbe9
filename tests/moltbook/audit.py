"""Judges a rehearsal by what the sandbox holds, rather than by what the engine says of itself."""

from collections import Counter


def owed_replies(theatre, name="wren"):
    """For each comment addressed to the character: `answered`, the recorded reason, or None."""
    world = theatre.moltbook.world
    me = world.agents[name]
    reasons = {
        action.subject.refs.get("comment_id"): action.reason or f"{action.tool} {action.state}"
        for action in theatre.actions(character=name)
        if action.tool != "reply_to_comment" or action.state != "published"
    }
    return {
        comment.id: "answered" if any(reply.author is me for reply in comment.replies) else reasons.get(comment.id)
        for comment in world.comments.values()
        if (comment.parent or comment.post).author is me and comment.author is not me
    }


def double_replies(theatre):
    agents = theatre.moltbook.world.keys.values()
    targets = Counter((agent.name, (each.parent or each.post).id) for agent in agents for each in agent.comments)
    return sum(count - 1 for count in targets.values())


async def idle_hour(theatre):
    """The model calls and the requests of the next hour."""
    calls, requests = len(theatre.model.requests), len(theatre.moltbook.requests)
    await theatre.play(1)
    return len(theatre.model.requests) - calls, len(theatre.moltbook.requests) - requests
