"""What the model is told when it posts or answers on a network of the kit."""

from greenroom.core.tool import Example

ANY_TOPIC = "something that is on your mind"
POST_REQUEST = "Write a post for {network} about {topic}: one thought of your own, in under {words} words."
THREAD_REQUEST = (
    "Write about {topic} for {network}: one thought of your own, in {parts} paragraphs of under {words} words."
)
POST_EXAMPLE = Example(
    "Write a post about gardens.",
    {"content": "Fruit splits when a dry week ends in a storm. Steady beats generous, in watering at least."},
)

MENTION_HEADING = "{author} wrote to you on {network}:"
FIND_HEADING = "{author} wrote on {network}:"
REPLY_REQUEST = "Reply in one or two short sentences: answer what they said."
REPLY_EXAMPLE = Example(
    'kit wrote to you:\n"""\nWhy would mulch matter?\n"""\nReply.',
    {"content": "It keeps the soil evenly damp, so rain is less of a shock. Try it on one row first."},
)
