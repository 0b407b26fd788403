"""The command lines of Gazebo and its bridge, and what to install where they are missing. No ROS."""

from __future__ import annotations

import math
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ddl_ros.errors import Refusal
from ddl_ros.paths import share_folder
from ddl_ros.runtime.processes.child_process import has_display, ros_program
from ddl_ros.runtime.processes.node_command import NodeProcess
from ddl_ros.sim.gazebo_sdf import MODEL, WORLD

HARMONIC = 8
WINDOW = ("gz", "sim", "-g")


def installation() -> str:
    """How to get both Gazebo and a bridge that was built for it."""
    distro = os.environ.get("ROS_DISTRO")
    if distro == "humble":
        return "add Gazebo's own apt repository, then: sudo apt install gz-harmonic ros-humble-ros-gzharmonic"
    if distro:
        return f"sudo apt install ros-{distro}-ros-gz"
    return "install and source ROS 2 with ros_gz, such as ros-jazzy-ros-gz"


def require_gazebo() -> None:
    """Gazebo Classic has a `gz` too, but no `gz sim`."""
    if not shutil.which("gz"):
        raise _missing("Gazebo Harmonic or later, and there is no `gz` command")
    answer = subprocess.run(["gz", "sim", "--versions"], capture_output=True, text=True).stdout
    if max(map(int, re.findall(r"^(\d+)\.\d+", answer, re.MULTILINE)), default=0) < HARMONIC:
        raise _missing(f"Gazebo Harmonic or later, and {shutil.which('gz')} is from an older Gazebo")


def server_command(world: Path, seed: int) -> list[str]:
    headless = [] if has_display() else ["--headless-rendering"]
    return ["gz", "sim", "-s", "-r", *headless, "--seed", str(seed + 1), str(world)]  # it takes 0 for no seed


def bridge_command(replacement: str, namespace: str = "") -> list[str]:
    """ros_gz_bridge with the shipped configuration, or the `gazebo.bridge` that is to run in its place."""
    program = shlex.split(replacement) or [ros_program("ros_gz_bridge", "parameter_bridge") or ""]
    if not shutil.which(program[0]):
        if replacement:
            raise Refusal(f"'gazebo.bridge' names {program[0]}, which is not a program")
        raise _missing("the package ros_gz_bridge, which is not installed")
    bridge = NodeProcess("", {"config_file": share_folder() / "config/gazebo_bridge.yaml"}, {}, namespace)
    return [*program, "--ros-args", *bridge.ros_arguments()]


def placing_command(pose: Sequence[float]) -> list[str]:
    """Puts the robot on x, y and yaw."""
    x, y, yaw = pose
    request = (
        f'name: "{MODEL}" position {{x: {x} y: {y}}} '
        f"orientation {{z: {math.sin(yaw / 2)} w: {math.cos(yaw / 2)}}}"
    )
    types = ["--reqtype", "gz.msgs.Pose", "--reptype", "gz.msgs.Boolean"]
    return ["gz", "service", "-s", f"/world/{WORLD}/set_pose", *types, "--timeout", "5000", "--req", request]


def _missing(what: str) -> Refusal:
    return Refusal(f"sim:=gazebo needs {what}. To get it, {installation()}. sim:=builtin needs nothing more")
