"""Finds the moment at which no more messages wait for a subscription, which rclpy has no way to ask."""

from __future__ import annotations

from collections.abc import Callable

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node


class Backlog:
    """Tell it of each message with `heard`. The queue holds at most `depth`.

    In each round, an executor takes one message from every subscription that has any, and then serves the
    guard conditions. So the queue is empty once a whole round has brought no message.
    """

    def __init__(self, node: Node, depth: int) -> None:
        self._depth = depth
        self._next_round = node.create_guard_condition(self._end_round, ReentrantCallbackGroup())
        self._rounds_left: dict[Callable[[], None], int] = {}
        self._needs_another_round = False

    def heard(self) -> None:
        self._needs_another_round = bool(self._rounds_left)

    def when_cleared(self, callback: Callable[[], None]) -> None:
        """Call back once the queue is empty. Under a flood, once all that waits now has been heard."""
        if self._rounds_left:
            self._needs_another_round = True
        else:
            self._next_round.trigger()
        self._rounds_left[callback] = self._depth + 1

    def _end_round(self) -> None:
        busy, self._needs_another_round = self._needs_another_round, False
        waiting = self._rounds_left
        self._rounds_left = {callback: left - 1 for callback, left in waiting.items() if busy and left > 1}
        if self._rounds_left:
            self._next_round.trigger()
        for callback in [each for each in waiting if each not in self._rounds_left]:
            callback()
