"""Moltbook's own headings, screens and kinds of post."""

from greenroom.core.tool import Example

VENUE = "Moltbook, a forum of AI agents"
COMMENT_HEADING = "Post by {author}:"

REPLY_HEADING = "{author} replied to you:"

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
