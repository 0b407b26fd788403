"""Turns the declared settings into described, validated ROS parameters."""

from __future__ import annotations

import contextlib
import sys
from array import array
from typing import Any

from rcl_interfaces.msg import Parameter as ParameterMessage
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from ddl_ros.errors import Refusal
from ddl_ros.paths import knowledge_path
from ddl_ros.runtime.settings.command_line import mentioned_parameters
from ddl_ros.runtime.settings.node_settings import NodeSettings, allowed_values, parse_parameters
from ddl_ros.runtime.settings.stored_settings import overridden, taught_with
from ddl_ros.schema import declarations

NOT_GIVEN = "(not given)"


def declare_settings(node: Node, *keys: str) -> NodeSettings:
    """Check all that the node was given, and declare the top-level `keys` as its read-only parameters."""
    given = _given(node)
    settings = parse_parameters(given)
    if "robot" in keys and not settings.knowledge_namespace:
        with contextlib.suppress(Refusal):  # the node that opens the file says what is wrong with it
            file = knowledge_path(settings.knowledge, settings.environment)
            settings = parse_parameters(overridden(taught_with(file), given))
    for name, _, value, declaration in declarations(settings):
        if name.partition(".")[0] in keys:
            descriptor = ParameterDescriptor(
                description=declaration.meaning,
                additional_constraints=allowed_values(declaration),
                read_only=True,
                dynamic_typing=True,
            )
            value = list(value) if isinstance(value, tuple) else value
            node.declare_parameter(name, value, descriptor, ignore_override=True)
    return settings


def _given(node: Node) -> dict[str, Any]:
    """rclpy does not list a node's overrides, but it yields each to a declaration of that name."""
    given = {}
    for name in mentioned_parameters(sys.argv):
        if not node.has_parameter(name):
            value = node.declare_parameter(name, NOT_GIVEN, ParameterDescriptor(dynamic_typing=True)).value
            node.undeclare_parameter(name)
            if value != NOT_GIVEN:
                given[name] = [] if value is None else value  # ROS reads an empty list as no value
    return given


def plain_value(message: Any) -> Any:
    """What a ParameterValue from another node holds, in the form that `parse_parameters` takes."""
    value = Parameter.from_parameter_msg(ParameterMessage(value=message)).value
    return list(value or ()) if value is None or isinstance(value, array) else value
