"""The kinds of post that a character starts with. Each completes "Write a post about a topic: ..."."""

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
