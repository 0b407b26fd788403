"""Every parameter of every node, as one tree, so that one file and one check serve them all."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ddl_ros.data.entries import ENVIRONMENTS
from ddl_ros.data.settings import Settings
from ddl_ros.runtime.settings.topic_settings import Timeouts, Topics
from ddl_ros.runtime.settings.web_settings import WebSettings
from ddl_ros.schema import Declaration, Declared, parse, setting

CORE_KEYS = tuple(field.name for field in dataclasses.fields(Settings))
ROS_OWN_KEYS = ("use_sim_time", "start_type_description_service", "qos_overrides")


@dataclass(frozen=True)
class SimulatorSettings(Declared):
    """The built-in simulator. Gazebo takes its scenario and seed too."""

    scenario: str = setting("school_run", "A scenario file, or the name of one that comes with the package.")
    seed: int = setting(0, "Seeds the lidar's noise and the jitter of the start.", low=0, high=2**31)
    lockstep: bool = setting(False, "Step as soon as each scan has been answered, rather than in real time.")


@dataclass(frozen=True)
class GazeboSettings(Declared):
    """Gazebo, under sim:=gazebo."""

    gui: bool = setting(True, "Whether Gazebo's window is opened, where there is a display.")
    pace: float = setting(1.0, "The most simulated seconds in a real one.", low=0.05, high=20)
    bridge: str = setting("", "A command to run in place of ros_gz_bridge, with the same arguments.")


@dataclass(frozen=True)
class NodeSettings(Settings):
    """The core's settings, and those that only make sense on ROS."""

    knowledge: str = setting("", "The knowledge file. Empty is the environment's own, under ~/.ros/ddl.")
    knowledge_namespace: str = setting("", "The namespace of knowledge_base, if it is not the node's own.")
    environment: str = setting("real", "Where the robot is. Follows from `sim`.", choices=ENVIRONMENTS)
    learn: bool = setting(True, "Whether runs are recorded and critiqued. False under `drive`.")
    critique_rate: float = setting(
        20.0, "Critiques taken from one teacher, averaged over ten seconds.", unit="Hz", low=0.1, high=10_000
    )
    rviz: bool = setting(False, "Whether the monitor opens RViz.")
    topics: Topics = Topics()
    timeouts: Timeouts = Timeouts()
    simulator: SimulatorSettings = SimulatorSettings()
    gazebo: GazeboSettings = GazeboSettings()
    web: WebSettings = WebSettings()

    def knowledge_name(self, name: str) -> str:
        """The name of one of knowledge_base's topics or services."""
        if not self.knowledge_namespace:
            return name
        return f"/{self.knowledge_namespace.strip('/')}/{name}".replace("//", "/")

    @property
    def core(self) -> Settings:
        """Without the ROS side's settings."""
        return Settings(**{key: getattr(self, key) for key in CORE_KEYS})


def parse_parameters(given: Mapping[str, Any]) -> NodeSettings:
    """The settings that some ROS parameters stand for, apart from those that ROS itself reads."""
    ours = {name: value for name, value in given.items() if str(name).partition(".")[0] not in ROS_OWN_KEYS}
    return parse(NodeSettings, ours)


def allowed_values(declaration: Declaration) -> str:
    """A setting's choices, or its range and unit, in words."""
    if declaration.choices:
        return ", ".join(declaration.choices)
    limits = f"{declaration.low:g} to {declaration.high:g}" if math.isfinite(declaration.low) else ""
    return f"{limits} {declaration.unit}".strip()
