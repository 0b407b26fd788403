"""The action `ddl/execute` and the topic `ddl/run`: how a run is asked for, announced and answered."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.node import Node

from ddl_ros.action import Execute
from ddl_ros.data.entries import Run, teacher_name
from ddl_ros.data.outcomes import Outcomes, outcomes_of
from ddl_ros.errors import Refusal
from ddl_ros.msg import RunState
from ddl_ros.nodes.policy_executor.driving import Driving
from ddl_ros.nodes.policy_executor.itinerary import Itinerary, Order
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.ros.deferred_reply import Reply
from ddl_ros.ros.qos import LATCHED

HEARTBEAT_PERIOD = 0.04  # s, at least
FEEDBACK_PERIOD = 0.2  # s, at least
RUN_RECEIPT_TIMEOUT = 2.0  # s that a result waits for the run to be stored
MOST_REACHED = 1000  # places that a result names: the latest
RESULT_KEPT = 60  # s; until then each goal is also in every status message, and rclpy would keep it for 900


class Request:
    """One goal of the action, from its arrival to its result."""

    def __init__(self, node: Node, handle: Any, publish: Callable[[RunState], None]) -> None:
        self.goal: Execute.Goal = handle.request
        self.order = _order_in(self.goal)
        self.itinerary: Itinerary | None = None
        self.state = RunState(teacher=teacher_name(self.goal.teacher) if self.goal.teacher else "")
        """Of the run under way, or else the latest."""
        self.handle, self._node, self._publish = handle, node, publish
        self._beaten = self._fed_back = time.monotonic()
        self._ending = Reply(node)
        self._receipt: Reply | None = None
        self._outcomes: Outcomes | None = None
        self._reached: deque[str] = deque(maxlen=MOST_REACHED)

    @property
    def has_begun(self) -> bool:
        """Whether any of its runs has."""
        return bool(self.state.id)

    def begin(self, driving: Driving, number: int) -> None:
        self.state = RunState(
            id=driving.loop.id,
            number=number,
            teacher=self.state.teacher,
            evaluation=driving.itinerary.is_evaluation,
            on_errand=driving.itinerary.order.is_errand,
        )
        self._beaten = self._fed_back = 0.0
        self.announce(driving, None)

    def announce(self, driving: Driving, pose: Pose2D | None, is_over: bool = False) -> None:
        """Publish the run's state if that is due. The watchdog takes this as the sign of life."""
        state, loop, now = self.state, driving.loop, time.monotonic()
        if now - self._beaten < HEARTBEAT_PERIOD and not is_over:
            return
        self._beaten = now
        if not state.elapsed:  # the run's time begins with its first command
            began = self._node.get_clock().now().nanoseconds - round(loop.elapsed * 1e9)
            state.started.sec, state.started.nanosec = divmod(max(began, 0), 10**9)
        state.running = not is_over
        state.ending, state.reason = (loop.ending, loop.reason) if is_over else ("", "")
        state.elapsed, state.progress = float(loop.elapsed), float(loop.progress)
        state.pair, state.driven_by = loop.choice.pair if loop.choice else -1, loop.teacher
        state.pose, state.destination = pose or (), loop.destination
        state.response = str(loop.response) if loop.response.measured else ""
        activity = "" if is_over else driving.activity
        if activity != state.activity and not is_over:
            self._node.get_logger().info(f"The robot is {activity or 'driving on'}.")
        state.activity = activity
        self._publish(state)
        self._feed_back(state, is_due=is_over)

    def tell_of_search(self) -> None:
        """No run is under way, so only whoever asked is told."""
        self._feed_back(RunState(activity="finding out where it is"))

    def ended(self, run: Run) -> Callable[[int], None]:
        """Gives what to call with the number that the run gets in the knowledge file, expected or not."""
        state, outcomes = self.state, outcomes_of(run)
        receipt = self._receipt = Reply(self._node, RUN_RECEIPT_TIMEOUT) if state.number else None
        self._outcomes = _together(self._outcomes, outcomes) if self._outcomes else outcomes
        if outcomes.reached_goal and state.destination:
            self._reached.append(state.destination)

        def on_recorded(number: int) -> None:
            if number != state.number:
                state.number = number
                self._publish(state)
            if receipt:
                receipt.set()

        return on_recorded

    def answer(self, ending: str, reason: str) -> None:
        self._ending.set((ending, reason))

    async def result(self) -> Execute.Result:
        ending, reason = await self._ending.future
        if not (outcomes := self._outcomes):
            raise Refusal(reason)
        if self._receipt:
            await self._receipt.future
        return Execute.Result(
            ending=ending,
            reason=reason,
            id=self.state.id,
            number=self.state.number,
            reached_goal=ending == "goal",
            reached=list(self._reached),
            duration=float(outcomes.duration),
            progress=self.state.progress,
            contacts=outcomes.contacts,
            interventions=outcomes.interventions,
            clearance=outcomes.clearance,
            jerk=outcomes.jerk,
        )

    def _feed_back(self, state: RunState, is_due: bool = False) -> None:
        if (now := time.monotonic()) - self._fed_back >= FEEDBACK_PERIOD or is_due:
            self._fed_back = now
            self.handle.publish_feedback(Execute.Feedback(state=state))


def _order_in(goal: Execute.Goal) -> Order:
    if len(goal.goal) == 1:
        raise Refusal("a goal needs both x and y")
    position = (goal.goal[0], goal.goal[1]) if goal.goal else None
    order = Order(
        tuple(goal.to), goal.laps, goal.wait, goal.and_back, position, goal.time_limit, goal.evaluation
    )
    if goal.resume and order != Order():
        raise Refusal("a run is resumed as it was asked for, so only its teacher can be given anew")
    return order


def _together(earlier: Outcomes, later: Outcomes) -> Outcomes:
    duration = earlier.duration + later.duration
    squares = earlier.jerk**2 * earlier.duration + later.jerk**2 * later.duration
    return Outcomes(
        later.reached_goal,
        earlier.contacts + later.contacts,
        duration,
        earlier.interventions + later.interventions,
        min(earlier.clearance, later.clearance) if later.duration else earlier.clearance,
        math.sqrt(squares / duration) if duration else 0.0,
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
