"""The executor of our nodes: rclpy's own, with a short cut for messages and timers.

For each callback rclpy builds a task and, twice, a wait set of all the node's entities, most of which are
handlers of QoS events. That takes longer than choosing a command. So messages and timers are served here
straight from a wait set, as in `rclpy.wait_for_message`, and rclpy gets a turn when anything else is due.
"""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable
from typing import Any

from rclpy.exceptions import InvalidHandle
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.impl.implementation_singleton import rclpy_implementation as rcl
from rclpy.node import Node
from rclpy.waitable import NumberOfEntities

EVENT_PERIOD = 10.0  # s after which rclpy gets a turn anyway, to log any incompatible QoS


class Dispatcher(SingleThreadedExecutor):
    """One thread. Messages come first, in the order of subscription, one from each topic in a turn.

    Whoever completes a future that a callback awaits must call `wake`, as `Reply` does.
    """

    def __init__(self, node: Node) -> None:
        super().__init__(context=node.context)
        self._node, self._rclpy_is_due = node, True
        self.add_node(node)

    def wake(self) -> None:
        self._rclpy_is_due = True
        super().wake()

    def create_task(self, *callback: Any, **arguments: Any) -> Any:
        self._rclpy_is_due = True
        return super().create_task(*callback, **arguments)

    def spin_until(self, done: Callable[[], object]) -> None:
        """`done` is asked after each turn. Another thread can end a wait with one of the node's guards."""
        while not done():
            self._rclpy_is_due = False
            self._rclpy_turn()
            self._quick_turns(done, time.monotonic() + EVENT_PERIOD)

    def _rclpy_turn(self) -> None:
        with contextlib.suppress(TimeoutException):
            while True:
                task, entity, _ = self.wait_for_ready_callbacks(timeout_sec=0)
                task()
                if task.exception():
                    self._survive(entity, task.exception())

    def _quick_turns(self, done: Callable[[], object], deadline: float) -> None:
        """The node calls `wake` when it makes or destroys an entity, so the lists hold until the end."""
        node = self._node
        subscriptions, timers, guards = list(node.subscriptions), list(node.timers), list(node.guards)
        clients, services = (list(filter(self.can_execute, each)) for each in (node.clients, node.services))
        actions = [each for each in node.waitables if not each.get_num_entities().num_events]
        size = NumberOfEntities(*map(len, (subscriptions, guards, timers, clients, services)))
        size = sum((action.get_num_entities() for action in actions), size)
        counts = size.num_subscriptions, size.num_guard_conditions, size.num_timers
        waiting = rcl.WaitSet(*counts, size.num_clients, size.num_services, 0, node.context.handle)

        while not (self._rclpy_is_due or done() or time.monotonic() > deadline):
            waiting.clear_entities()
            listening = list(filter(self.can_execute, subscriptions))
            for add, entities in (
                (waiting.add_subscription, listening),
                (waiting.add_timer, timers),
                (waiting.add_guard_condition, guards),
                (waiting.add_client, clients),
                (waiting.add_service, services),
            ):
                for entity in entities:
                    add(entity.handle)
            for action in actions:
                action.add_to_wait_set(waiting)
            waiting.wait(-1)

            for index, subscription in enumerate(listening):
                if waiting.is_ready("subscription", index) and (message := take(subscription)) is not None:
                    try:
                        subscription.callback(message)
                    except Exception as error:
                        self._survive(subscription, error)
            for index, timer in enumerate(timers):
                if waiting.is_ready("timer", index) and _expire(timer):
                    timer.callback()
            for index, guard in enumerate(guards):
                if waiting.is_ready("guard_condition", index):
                    guard.callback()
            if waiting.get_ready_entities("service") or waiting.get_ready_entities("client"):
                return
            if any(action.is_ready(waiting) for action in actions):
                return

    def _survive(self, entity: Any, error: BaseException) -> None:
        """rclpy's own callbacks, for parameters and /clock, raise on odd values. Ours must not."""
        if not getattr(getattr(entity, "callback", None), "__module__", "").startswith("rclpy."):
            raise error
        self._node.get_logger().warning(f"Ignored a malformed message: {error}", throttle_duration_sec=5)


def take(subscription: Any) -> Any:
    """The next message that waits for a subscription, or None."""
    try:
        with subscription.handle:
            taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
    except InvalidHandle:  # an earlier callback of this turn destroyed it
        return None
    return taken and taken[0]


def _expire(timer: Any) -> bool:
    """Begin a timer's next period, unless an earlier callback has reset, cancelled or destroyed it."""
    with contextlib.suppress(InvalidHandle), timer.handle:
        if timer.handle.is_timer_ready():
            timer.handle.call_timer()
            return True
    return False
