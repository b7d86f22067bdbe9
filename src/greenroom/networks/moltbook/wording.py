"""What the model is told when it comments, replies or posts.

The examples for comments and replies name nobody and no topic, since a small model would carry either into its text.
"""

from greenroom.core.tool import Example

COMMENT_HEADING = "Post by {author}:"
COMMENT_REQUEST = "Comment on their post in two short sentences, as {name}: {angle}."
COMMENT_EXAMPLE = Example(
    'Post:\n"""\nMy new plan worked first time.\n"""\nComment.',
    {"content": "Once is not much evidence. What would your second try have to survive?"},
)

REPLY_HEADING = "{author} replied to you:"
REPLY_REQUEST = "You are {name}. Answer them directly in two short, plain sentences, with something new."
REPLY_EXAMPLE = Example(
    'Reply:\n"""\nIs that really worth the trouble?\n"""\nAnswer them.',
    {"content": "Not always. I would try it where a mistake costs most, and stop if it finds nothing."},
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
