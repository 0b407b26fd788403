"""The action `ddl/execute` and the topic `ddl/run`: how a run is asked for, announced and answered."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.node import Node

from ddl_ros.action import Execute
from ddl_ros.control.run_loop import RunLoop
from ddl_ros.data.entries import Run, teacher_name
from ddl_ros.data.outcomes import outcomes_of
from ddl_ros.errors import Refusal
from ddl_ros.msg import RunState
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.ros.deferred_reply import Reply
from ddl_ros.ros.qos import LATCHED

HEARTBEAT_PERIOD = 0.04  # s, at least
FEEDBACK_PERIOD = 0.2  # s, at least
RUN_RECEIPT_TIMEOUT = 2.0  # s that a result waits for the run to be stored
RESULT_KEPT = 60  # s; until then each goal is also in every status message, and rclpy would keep it for 900


class Request:
    """One goal of the action, from its arrival to its result."""

    def __init__(self, node: Node, handle: Any, publish: Callable[[RunState], None]) -> None:
        self.goal: Execute.Goal = handle.request
        if len(self.goal.goal) == 1:
            raise Refusal("a goal needs both x and y")
        teacher = teacher_name(self.goal.teacher) if self.goal.teacher else ""
        self.state = RunState(teacher=teacher, evaluation=self.goal.evaluation)
        self.arrived = self._beaten = self._fed_back = time.monotonic()
        self.handle, self._node, self._publish = handle, node, publish
        self._outcome = Reply(node)
        self._receipt: Reply | None = None

    def begin(self, loop: RunLoop) -> None:
        self.state.id = loop.id
        self._beaten = self._fed_back = 0.0
        self.announce(loop, None)

    def announce(self, loop: RunLoop, pose: Pose2D | None) -> None:
        """Publish the run's state if that is due. The watchdog takes this as the sign of life."""
        state, now = self.state, time.monotonic()
        if now - self._beaten < HEARTBEAT_PERIOD and not loop.ending:
            return
        self._beaten = now
        if not state.elapsed:  # the run's time begins with its first command
            began = self._node.get_clock().now().nanoseconds - round(loop.elapsed * 1e9)
            state.started.sec, state.started.nanosec = divmod(max(began, 0), 10**9)
        state.running, state.ending, state.reason = not loop.ending, loop.ending, loop.reason
        state.elapsed, state.progress = float(loop.elapsed), float(loop.progress)
        state.pair, state.driven_by = loop.choice.pair if loop.choice else -1, loop.teacher
        state.pose = pose or ()
        self._publish(state)
        if now - self._fed_back >= FEEDBACK_PERIOD:
            self._fed_back = now
            self.handle.publish_feedback(Execute.Feedback(state=state))

    def refuse(self, reason: str) -> None:
        self._outcome.set(Refusal(reason))

    def answer(self, run: Run) -> None:
        self._receipt = Reply(self._node, RUN_RECEIPT_TIMEOUT) if self.state.number else None
        self._outcome.set(run)

    def recorded(self, number: int) -> None:
        """The run has this number in the knowledge file, whichever it was expected to get."""
        if number != self.state.number:
            self.state.number = number
            self._publish(self.state)
        if self._receipt:
            self._receipt.set()

    async def result(self) -> Execute.Result:
        if isinstance(run := await self._outcome.future, Refusal):
            raise run
        if self._receipt:
            await self._receipt.future
        outcomes = outcomes_of(run)
        return Execute.Result(
            ending=run.ending,
            reason=run.reason,
            id=run.id,
            number=self.state.number,
            reached_goal=outcomes.reached_goal,
            duration=float(outcomes.duration),
            progress=self.state.progress,
            contacts=outcomes.contacts,
            interventions=outcomes.interventions,
            clearance=outcomes.clearance,
            jerk=outcomes.jerk,
        )


class ExecuteAction:
    """Accepts every goal, since only a result can carry the reason for a refusal."""

    def __init__(
        self, node: Node, on_request: Callable[[Request], None], on_cancel: Callable[[Any], None]
    ) -> None:
        self._node, self._on_request, self._on_cancel = node, on_request, on_cancel
        self.unanswered = 0
        self._states = node.create_publisher(RunState, "ddl/run", LATCHED)
        self._latest = RunState()
        self._publish(self._latest)
        ActionServer(
            node,
            Execute,
            "ddl/execute",
            self._execute,
            cancel_callback=self._cancel,
            result_timeout=RESULT_KEPT,
        )

    async def _execute(self, handle: Any) -> Execute.Result:
        self.unanswered += 1
        try:
            if handle.is_cancel_requested:
                raise Refusal("the run was cancelled before it began")
            request = Request(self._node, handle, self._publish)
            self._on_request(request)
            result = await request.result()
        except Refusal as refusal:
            self._node.get_logger().warning(f"No run: {refusal}.")
            result = Execute.Result(ending="refused", reason=str(refusal))
        if handle.is_cancel_requested:
            handle.canceled()
        elif result.reached_goal:
            handle.succeed()
        else:
            handle.abort()
        self.unanswered -= 1
        return result

    def _cancel(self, handle: Any) -> CancelResponse:
        self._on_cancel(handle)
        return CancelResponse.ACCEPT

    def _publish(self, state: RunState) -> None:
        """Late news of a run is dropped once the next has begun."""
        if state.running or state is self._latest:
            self._latest = state
            self._states.publish(state)
