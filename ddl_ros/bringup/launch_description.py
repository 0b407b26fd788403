"""The node list as a launch description."""

from __future__ import annotations

from typing import Any

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, RegisterEventHandler, Shutdown
from launch.event_handlers import OnShutdown
from launch_ros.actions import Node

from ddl_ros.bringup.plan import ARGUMENTS, plan
from ddl_ros.runtime.processes.launch_roster import RollCall
from ddl_ros.runtime.processes.node_command import REFUSED, RESTART_DELAY


def launch_description(mode: str) -> LaunchDescription:
    """What teach.launch.py ("teach") or drive.launch.py ("drive") launches."""

    def actions(context: Any) -> list[Any]:
        given = {name: context.launch_configurations[name] for name in ARGUMENTS}
        given["namespace"] = given["namespace"] or context.launch_configurations.get("ros_namespace", "")
        planned = plan(mode, given)
        roll_call = RollCall()
        nodes = [
            Node(
                package="ddl_ros",
                executable=node.name,
                ros_arguments=node.ros_arguments(),
                additional_env={**planned.environment, **roll_call.environment},
                output="screen",
                on_exit=lambda exited, _: [Shutdown()] if exited.returncode == REFUSED else [],
                respawn=True,
                respawn_delay=RESTART_DELAY,
            )
            for node in planned.nodes
        ]
        closing = RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: roll_call.close()))
        return [LogInfo(msg=planned.advice), closing, *nodes]

    declarations = [
        DeclareLaunchArgument(name, default_value="", description=meaning)
        for name, meaning in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=actions)])
