"""A short-lived node for programs that ask the running nodes something and wait for the answer."""

from __future__ import annotations

import os
import time
import uuid
from collections.abc import Callable
from typing import Any, TypeVar

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from ddl_ros.errors import Refusal
from ddl_ros.ros.dds_profile import choose_transport
from ddl_ros.ros.qos import LATCHED

T = TypeVar("T")
C = TypeVar("C", bound="Client")

CLIENT_TIMEOUT = 10.0  # s; discovery alone can take 3


class Client:
    """Blocking calls on a context of its own. Ctrl-C raises KeyboardInterrupt and leaves it usable."""

    def __init__(
        self, namespace: str = "", patience: float = CLIENT_TIMEOUT, domain: int | None = None
    ) -> None:
        self.patience = patience
        self.transport = choose_transport()
        self.context = rclpy.Context()
        rclpy.init(
            args=[], context=self.context, domain_id=domain, signal_handler_options=SignalHandlerOptions.NO
        )
        self.node = rclpy.create_node(
            f"ddl_client_{uuid.uuid4().hex[:8]}",
            namespace=namespace,
            context=self.context,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self._services: dict[str, Any] = {}

    def __enter__(self: C) -> C:
        return self

    def __exit__(self, *_: object) -> None:
        self.executor.shutdown()
        self.node.destroy_node()
        self.context.try_shutdown()

    def wait_for(self, condition: Callable[[], T | None], what: str, timeout: float | None = None) -> T:
        """Spin until `condition()` is true and return its value. `what` completes "waiting for ..."."""
        timeout = self.patience if timeout is None else timeout
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            if time.monotonic() > deadline:
                raise Refusal(f"gave up after {timeout:g} s of waiting for {what}")
            self.executor.spin_once(timeout_sec=0.05)
        return value

    def call(self, kind: Any, name: str, request: Any, timeout: float | None = None) -> Any:
        """Call a service and return its response."""
        if name not in self._services:
            self._services[name] = self.node.create_client(kind, name)
        service = self._services[name]
        self.wait_for(service.service_is_ready, self.missing(name))
        future = service.call_async(request)
        self.wait_for(future.done, f"an answer from {name}", timeout)
        return future.result()

    def listen(self, kind: Any, topic: str, qos: Any = 100) -> list[Any]:
        """Subscribe, and return the list that the messages are added to while this client waits."""
        messages: list[Any] = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def latched(self, kind: Any, topic: str) -> Any:
        """The current message of a latched topic."""
        messages: list[Any] = []
        subscription = self.node.create_subscription(kind, topic, messages.append, LATCHED)
        try:
            return self.wait_for(lambda: messages, self.missing(topic))[-1]
        finally:
            self.node.destroy_subscription(subscription)

    def missing(self, name: str) -> str:
        """Names an absent service, topic or action, with the usual reasons, for `wait_for`."""
        return (
            f"{self.node.get_namespace().rstrip('/')}/{name} in domain {os.environ.get('ROS_DOMAIN_ID', 0)}. "
            "Is `ddl teach` running? In simulation, first run the `export` line that it printed"
        )
