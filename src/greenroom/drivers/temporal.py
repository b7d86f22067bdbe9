"""Runs units as Temporal activities. Temporal says when and where; leases in the database say who may write."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Iterator
from datetime import timedelta

from temporalio import activity
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.service import RPCError
from temporalio.worker import PollerBehaviorSimpleMaximum, Worker

from greenroom.character.validation import from_environment
from greenroom.core.clock import NEVER
from greenroom.core.errors import GreenroomError
from greenroom.drivers.real_time import RealTime
from greenroom.drivers.temporal_settings import WorkerSettings
from greenroom.drivers.temporal_workflow import (
    HEARTBEAT_TIMEOUT,
    RUN_UNIT,
    Timetable,
    Turn,
    UnitWorkflow,
    activity_queue,
)
from greenroom.drivers.units import Units
from greenroom.store.database import StorageError
from greenroom.store.leases import Wake, due_units, next_turn
from greenroom.store.values import home_name

logger = logging.getLogger(__name__)
_RELAY_SECONDS = 0.4
_SIGNAL_AGAIN_SECONDS = 20.0
_SIGNALS_AT_ONCE = 20
_STRETCH_SECONDS = 5.0
"""A unit that is due again at once goes on for this long before it gives up its slot."""
_AFTER_FAILURE_SECONDS = 5.0
_BEAT = HEARTBEAT_TIMEOUT / 4
_DECISION_TIMEOUT = timedelta(seconds=4)


class OnTemporal(RealTime):
    def __init__(self, units: Units) -> None:
        super().__init__(units)
        self._environment = units.runtime.surroundings.environment
        self._settings = from_environment(WorkerSettings, self._environment)
        self._signalled: dict[tuple[str, int], float] = {}

    async def forever(self) -> None:
        client = await self._connect()
        self._database.patient = True
        queue = await self._database.write(home_name)
        await self._database.write(lambda tx: self._units.start(tx, self._units.runtime.cast.values()))
        try:
            async with contextlib.AsyncExitStack() as workers:
                for worker in self._workers(client, queue):
                    await workers.enter_async_context(worker)
                logger.info("worker %d is taking work from %s", os.getpid(), queue)
                while not self._stopping.is_set():
                    if not await self._relay(client, queue):
                        await asyncio.sleep(_RELAY_SECONDS)
        finally:
            await self._wind_down()

    async def _connect(self) -> Client:
        settings, key = self._settings, self._environment.get("TEMPORAL_API_KEY")
        try:
            client = await Client.connect(
                settings.address,
                namespace=settings.namespace,
                api_key=key,
                tls=settings.tls or bool(key),
                identity=f"greenroom-{os.getpid()}",
            )
            await client.workflow_service.describe_namespace(DescribeNamespaceRequest(namespace=settings.namespace))
        except RPCError as error:
            raise GreenroomError(
                f"check TEMPORAL_NAMESPACE and TEMPORAL_API_KEY. {settings.address} said: {error.message}"
            ) from error
        except (RuntimeError, ValueError) as error:
            raise GreenroomError(
                f"Temporal cannot be reached at {settings.address}. Start it, or set TEMPORAL_ADDRESS in .env."
            ) from error
        return client

    def _workers(self, client: Client, queue: str) -> Iterator[Worker]:
        """With the fewest polls, because each one that a stalled worker leaves open swallows a task for a while."""
        yield Worker(
            client,
            task_queue=queue,
            workflow_task_poller_behavior=PollerBehaviorSimpleMaximum(2),
            workflows=[UnitWorkflow],
            # So long does a workflow wait for the worker that last had it, which may be dead.
            sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
        )
        for kind in ("think", "deliver"):
            yield Worker(
                client,
                task_queue=activity_queue(queue, kind),
                activities=[self._activity],
                activity_task_poller_behavior=PollerBehaviorSimpleMaximum(1),
                max_concurrent_activities=self._settings.slots,
                max_heartbeat_throttle_interval=_BEAT,
            )

    async def _relay(self, client: Client, queue: str) -> bool:
        """Passes on the wake-ups that any process has written, starting missing workflows. True: more are left."""
        now = self._clock.now()
        self._signalled = {key: at for key, at in self._signalled.items() if 0 <= now - at < _SIGNAL_AGAIN_SECONDS}

        async def signal(unit: str, epoch: int) -> None:
            await client.start_workflow(
                UnitWorkflow.run,
                Timetable(unit, Turn(now, epoch)),
                id=f"{queue}/{unit}",
                task_queue=queue,
                task_timeout=_DECISION_TIMEOUT,
                start_signal="wake",
                start_signal_args=[epoch],
                rpc_timeout=HEARTBEAT_TIMEOUT,
            )
            self._signalled[unit, epoch] = now

        try:
            await self._keep_house()
            due = await self._database.read(lambda tx: due_units(tx, now))
            news = [each for each in due.items() if each not in self._signalled and self._is_idle(each[0])]
            # An approval must not wait behind a whole cast that is starting up.
            news.sort(key=lambda each: each[0].startswith("think/"))
            await asyncio.gather(*(signal(*each) for each in news[:_SIGNALS_AT_ONCE]))
            return len(news) > _SIGNALS_AT_ONCE
        except (StorageError, RPCError) as error:
            logger.warning("wake-ups cannot be passed on: %s", error)
            return False

    def _is_idle(self, unit: str) -> bool:
        return unit not in self._running and self._units.is_ours(unit)

    @activity.defn(name=RUN_UNIT)
    async def _activity(self, unit: str) -> Turn:
        """Raises nothing of its own, because the text of an error would be kept in Temporal's history."""
        until = self._clock.now() + _STRETCH_SECONDS
        try:
            while self._units.is_ours(unit):
                outcome = await self._with_heartbeat(unit)
                if not outcome or not outcome.at <= self._clock.now() < until or self._stopping.is_set():
                    return Turn(*await self._database.read(lambda tx: next_turn(tx, unit)))
            # Whichever worker has this character will signal it again.
            return Turn(NEVER, 0)
        except Exception:
            logger.exception("%s failed", unit)
            return Turn(self._clock.now() + _AFTER_FAILURE_SECONDS, 0)

    async def _with_heartbeat(self, unit: str) -> Wake | None:
        """The unit has a task of its own, so that Temporal giving up on us cannot cut a write short."""
        if not (task := self._running.get(unit)):
            task = self._running[unit] = asyncio.create_task(self._units.run(unit))
            task.add_done_callback(lambda _: self._running.pop(unit, None))
        while not (await asyncio.wait([task], timeout=_BEAT.total_seconds()))[0]:
            activity.heartbeat()
        return task.result()
