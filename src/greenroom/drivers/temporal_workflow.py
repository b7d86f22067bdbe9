"""A unit's timetable, kept by Temporal. Its history holds the unit's name, times and lease numbers, and no more."""

import contextlib
from dataclasses import dataclass
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

from greenroom.core.clock import NEVER

RUN_UNIT = "run_unit"
HEARTBEAT_TIMEOUT = timedelta(seconds=6)
_RETRY = RetryPolicy(maximum_interval=timedelta(seconds=1))


@dataclass(frozen=True)
class Turn:
    """What the database said of a unit after a run."""

    due_at: float
    epoch: int


@dataclass(frozen=True)
class Timetable:
    unit: str
    turn: Turn
    turns_per_history: int = 100


@workflow.defn(name="unit", sandboxed=False)
class UnitWorkflow:
    def __init__(self) -> None:
        self._woken_in = -1

    @workflow.signal
    def wake(self, epoch: int) -> None:
        """The unit was seen to be due. If it has run since then, its epoch has moved on and this is old news."""
        self._woken_in = max(self._woken_in, epoch)

    @workflow.run
    async def run(self, timetable: Timetable) -> None:
        turn, queue = timetable.turn, activity_queue(workflow.info().task_queue, timetable.unit)
        for _ in range(timetable.turns_per_history):
            await self._until_due(turn)
            self._woken_in = -1
            turn = await workflow.execute_activity(
                RUN_UNIT,
                timetable.unit,
                result_type=Turn,
                task_queue=queue,
                start_to_close_timeout=timedelta(hours=6),
                heartbeat_timeout=HEARTBEAT_TIMEOUT,
                retry_policy=_RETRY,
            )
            if workflow.info().is_continue_as_new_suggested():
                break
        if self._woken_in >= turn.epoch:
            turn = Turn(0, turn.epoch)
        workflow.continue_as_new(Timetable(timetable.unit, turn, timetable.turns_per_history))

    async def _until_due(self, turn: Turn) -> None:
        if (wait := turn.due_at - workflow.time()) > 0:
            with contextlib.suppress(TimeoutError):
                timeout = wait if turn.due_at < NEVER else None
                await workflow.wait_condition(lambda: self._woken_in >= turn.epoch, timeout=timeout)


def activity_queue(home_queue: str, unit: str) -> str:
    """Thinking and delivering queue apart, so that slow models never delay an approved draft."""
    return f"{home_queue}/{unit.partition('/')[0]}"
