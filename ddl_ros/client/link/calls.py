"""Calls that must not be repeated, and that someone is waiting to hear about."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any, TypeVar

from rclpy.node import Node

from ddl_ros.ros.deferred_reply import Reply

T = TypeVar("T")


def ask(node: Node, service: Any, request: Any, patience: float, answered: Callable[[Any], None]) -> None:
    """`answered` gets the response, or None if the service is not there or takes over `patience` seconds."""
    if not service.service_is_ready():
        answered(None)
        return
    reply, call = Reply(node, patience), service.call_async(request)
    call.add_done_callback(lambda _: reply.set(call.result()))

    def finish(future: Any) -> None:
        service.remove_pending_request(call)
        answered(future.result())

    reply.future.add_done_callback(finish)


def news_of(kind: type[T], message: Any) -> T:
    """The dataclass that has some of a message's fields."""
    fields = dataclasses.fields(kind)  # type: ignore[arg-type]
    return kind(**{field.name: getattr(message, field.name) for field in fields})
