"""The tools of the plan and the workspace."""

from pydantic import Field

from greenroom.core.tool import Approval, Arguments, Effect, Example, Tool

NO_MILESTONE = "none"


class Jotting(Arguments):
    content: str = Field(min_length=1)


class Pick(Arguments):
    number: str


class NewPlan(Arguments):
    objective: str = Field(min_length=1)
    strategy: str
    milestones: list[str] = Field(json_schema_extra={"maxItems": 3})


class Revision(Arguments):
    reason: str
    milestone_reached: str
    new_strategy: str
    new_milestone: str


PIN = Tool(
    "pin_to_workspace",
    "keep a line in view",
    Effect.LOCAL,
    Jotting,
    private=True,
    mode="home",
    shop="pin_to_workspace",
    starter=True,
)
UNPIN = Tool("unpin_from_workspace", "drop a pin", Effect.LOCAL, Pick, chosen=("number",), mode="home")
PLAN_INITIALIZE = Tool(
    "plan_initialize",
    "set your long-term plan",
    Effect.LOCAL,
    NewPlan,
    # It names no topic, since a small model copies it, and a plan then steers every post.
    example=Example(
        "You have no plan yet.",
        {
            "objective": "Become a helpful voice on what I know best",
            "strategy": "Answer practical questions first",
            "milestones": ["Answer five questions well", "Post a short guide"],
        },
        may_be_copied=True,
    ),
    mode="plan",
    xp=10,
)
PLAN_UPDATE = Tool(
    "plan_update",
    "revise your plan; leave blank what stays",
    Effect.LOCAL,
    Revision,
    chosen=("milestone_reached",),
    mode="plan",
    xp=15,
)
PLAN_ADOPT = Tool(
    "plan_adopt",
    "adopt an objective or strategy that a stranger may have shaped",
    Effect.LOCAL,
    approval=Approval.MANUAL,
    private=True,
)
PLAN_VIEW = Tool("plan_view", "see its history", Effect.LOCAL, mode="plan")
TODO_ADD = Tool("todo_add", "add a to-do", Effect.LOCAL, Jotting, mode="plan")
TODO_DONE = Tool("todo_done", "tick one off", Effect.LOCAL, Pick, chosen=("number",), mode="plan")
