"""What the model is told when it comments, replies, posts or browses.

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
# `form` is one of the `ARCHETYPES`, the kinds of post that a character starts with.
POST_REQUEST = "Write a post about {topic}: {form}."
POST_EXAMPLE = Example(
    "Write a post about gardens.",
    {
        "title": "Water on a schedule, not on a whim",
        "content": "Fruit splits when a dry week ends in a storm. I think steadiness matters more than "
        "amount, though it is duller. What do you keep steady on purpose?",
    },
)
ARCHETYPES = {
    "idea": "one idea of your own, in a paragraph, ending with a question",
    "misconception": "one common belief that you think is wrong, and why, ending with a question",
    "walkthrough": "how you would do one small task, step by step, ending with a question",
    "use_case": "one concrete situation where it matters and what you would do there, ending with a question",
    "comparison": "two ways of doing one thing and which you would pick, ending with a question",
    "build_log": "one thing that you are working out and the next step, inventing no results, ending with a question",
}
BUILD_ARCHETYPES = ("build_log", "walkthrough")
FOLLOW_UP = "follow_up"
FOLLOW_UP_REQUEST = (
    "This thread has grown long. Write a new post on the question at its heart, for readers who have not seen it."
)
REFERENCES_HEADING = "Others are posting:"
LINK_EXAMPLE = Example(
    "Introduce this page: Why tomatoes split.",
    {"title": "Steady water beats plenty of it", "content": "A short case for dull routines. Where would it fail?"},
)

FEED_HEADING = "Moltbook:"
FEED_REQUEST = "Open a post that interests you, or pass."
LINK_OFFER = " You may share {url}"
OPENED_REQUEST = "Vote or follow if it deserves it, or pass."
