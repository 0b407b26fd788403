"""Service calls that never block, and are repeated until they are answered."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from ddl_ros.ros.clock import wall_timer

POLL_PERIOD = 0.1  # s
FIRST_WAIT, LONGEST_WAIT = 1.0, 8.0  # s for an answer; the wait doubles while none comes


class Requests:
    """One request at a time, to a service for which hearing it twice is harmless."""

    def __init__(self, node: Node, kind: Any, name: str, on_response: Callable[[Any], None]) -> None:
        self._service = node.create_client(kind, name)
        self._on_response = on_response
        self._timer = wall_timer(node, POLL_PERIOD, self._repeat, running=False)
        self._request: Any = None
        self._futures: list[Any] = []
        self._due, self._wait = 0.0, FIRST_WAIT

    @property
    def busy(self) -> bool:
        return self._request is not None

    @property
    def reachable(self) -> bool:
        return bool(self._service.service_is_ready())

    def send(self, request: Any) -> None:
        self._request, self._due, self._wait = request, 0.0, FIRST_WAIT
        self._timer.reset()
        self._repeat()

    def _repeat(self) -> None:
        if not self.busy or time.monotonic() < self._due or not self.reachable:
            return
        self._due, self._wait = time.monotonic() + self._wait, min(2 * self._wait, LONGEST_WAIT)
        self._futures.append(self._service.call_async(self._request))
        self._futures[-1].add_done_callback(self._answered)

    def _answered(self, future: Any) -> None:
        if future not in self._futures:
            return
        for other in self._futures:
            self._service.remove_pending_request(other)
        self._request, self._futures = None, []
        self._timer.cancel()
        self._on_response(future.result())
