"""RViz's command line. No ROS."""

from __future__ import annotations

import os

from ddl_ros.errors import Refusal
from ddl_ros.paths import share_folder
from ddl_ros.robot.topic_roles import listed
from ddl_ros.runtime.processes.child_process import has_display, ros_program
from ddl_ros.runtime.processes.node_command import NodeProcess
from ddl_ros.runtime.settings.node_settings import NodeSettings


def rviz_command(settings: NodeSettings, namespace: str = "") -> list[str]:
    """RViz with the shipped configuration, whose topics are relative. Refuses if it could not open."""
    if not (program := ros_program("rviz2", "rviz2")):
        distro = os.environ.get("ROS_DISTRO", "jazzy")
        raise Refusal(f"rviz:=true needs a sourced ROS 2 with RViz: sudo apt install ros-{distro}-rviz2")
    if not has_display():
        raise Refusal("rviz:=true needs a display, and there is none here")
    simulated = settings.environment != "real"
    remappings = {"scan": listed(settings.topics.scan)[0]}
    if simulated:  # our simulators keep their transforms in the namespace
        remappings |= {"/tf": "tf", "/tf_static": "tf_static"}
    node = NodeProcess("", {"use_sim_time": simulated}, remappings, namespace)
    return [program, "-d", str(share_folder() / "config/ddl_ros.rviz"), "--ros-args", *node.ros_arguments()]
