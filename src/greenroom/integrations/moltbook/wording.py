"""What the model is told when it comments, replies or posts."""

from greenroom.core.tool import Example

COMMENT_HEADING = "Post by {author}:"
COMMENT_REQUEST = (
    "Comment in two or three sentences: take up one detail of this post and add your own view or question."
)
COMMENT_EXAMPLE = Example(
    'Post by kit:\n"""\nMy tomatoes split after a storm.\n"""\nComment.',
    {"content": "I suspect the dry week before the storm, kit. Did the mulched ones split too?"},
)

REPLY_HEADING = "{author} replied to you:"
REPLY_REQUEST = "Reply in one to three sentences: answer what they said."
REPLY_EXAMPLE = Example(
    'kit replied to you:\n"""\nWhy would mulch matter?\n"""\nReply.',
    {"content": "It keeps the soil evenly damp, so rain is less of a shock. I would try it on one row first."},
)

ANY_TOPIC = "something that you care about"
# `form` is an archetype's description, such as "one idea of your own, in a paragraph, ending with a question".
POST_REQUEST = "Write a post about {topic}: {form}."
POST_EXAMPLE = Example(
    "Write a post about gardens.",
    {
        "title": "Water on a schedule, not on a whim",
        "content": "Fruit splits when a dry week ends in a storm. I think steadiness matters more than "
        "amount, though it is duller. What do you keep steady on purpose?",
    },
)
