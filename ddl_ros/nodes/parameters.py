"""Turns the declared settings into described, validated ROS parameters."""

from __future__ import annotations

import contextlib
from array import array
from typing import Any

from rcl_interfaces.msg import Parameter as ParameterMessage
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from ddl_ros.errors import Refusal
from ddl_ros.nodes.inheritance import overridden, taught_with
from ddl_ros.nodes.settings import NodeSettings, allowed_values, parse_parameters
from ddl_ros.paths import knowledge_path
from ddl_ros.schema import declarations


def declare_settings(node: Node, *keys: str) -> NodeSettings:
    """Check all that the node was given, and declare the top-level `keys` as its read-only parameters."""
    # rclpy's public way to list what was given is to declare it all, which leaves it undescribed.
    given = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
    # ROS reads an empty list as a parameter with no value.
    given = {name: [] if value is None else value for name, value in given.items()}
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


def plain_value(message: Any) -> Any:
    """What a ParameterValue from another node holds, in the form that `parse_parameters` takes."""
    value = Parameter.from_parameter_msg(ParameterMessage(value=message)).value
    return list(value or ()) if value is None or isinstance(value, array) else value
