"""Turns the declared settings into described, validated ROS parameters."""

from __future__ import annotations

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from ddl_ros.nodes.settings import NodeSettings, allowed_values, parse_parameters
from ddl_ros.schema import declarations


def declare_settings(node: Node, *keys: str) -> NodeSettings:
    """Check all that the node was given, and declare the top-level `keys` as its read-only parameters."""
    # rclpy's public way to list what was given is to declare it all, which leaves it undescribed.
    given = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
    # ROS reads an empty list as a parameter with no value.
    settings = parse_parameters({name: [] if value is None else value for name, value in given.items()})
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
