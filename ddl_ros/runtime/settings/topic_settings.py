"""Which topics the robot uses, and how long each kind of silence may last."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ddl_ros.schema import Declared, setting

COMMAND_TYPES = ("auto", "twist", "stamped")


@dataclass(frozen=True)
class Topics(Declared):
    """The robot's topics. Names are relative to the namespace, and can also be remapped."""

    scan: str = setting(
        "scan", "The lidar's LaserScan, best-effort or reliable. Several topics, with commas, give one view."
    )
    odom: str = setting(
        "odom", "The base's Odometry; without it, the pose on tf. It helps, but need not exist."
    )
    cmd_vel: str = setting("cmd_vel", "Where the policy's commands go.")
    teleop: str = setting("", "Where the teachers' commands come from. Empty is the same as cmd_vel.")
    bumper: str = setting(
        "", "A bumper or contact topic. Empty takes one with a usual name, if there is one."
    )
    cmd_vel_type: str = setting(
        "auto", "Twist or TwistStamped on cmd_vel; auto follows the base.", choices=COMMAND_TYPES
    )
    teleop_type: str = setting(
        "auto", "The same for a teleop topic of its own; auto follows its publisher.", choices=COMMAND_TYPES
    )

    def for_teleop(self) -> Topics:
        """The topics of a program that sends its commands where a teleop does."""
        if self.teleop in ("", self.cmd_vel):
            return self
        return replace(self, cmd_vel=self.teleop, cmd_vel_type=self.teleop_type)


@dataclass(frozen=True)
class Timeouts(Declared):
    """How long a run or a recording outlasts the loss of something that it needs."""

    scan: float = setting(
        0.5,
        "A run ends after this long without a scan. The robot is held still from the second missed scan.",
        unit="s",
        low=0.1,
        high=60,
    )
    link: float = setting(
        0.35,
        "A run ends after this long without word from the `ddl run` or panel that began it, or in teaching, "
        "from demo_recorder. 0 turns that off.",
        unit="s",
        low=0,
        high=60,
    )
    executor: float = setting(
        0.35,
        "The watchdog and the executor each stop the robot after this long without word from the other. "
        "0 drives without a watchdog.",
        unit="s",
        low=0,
        high=60,
    )
    base: str = setting(
        "unknown",
        "Whether the base stops when its commands do. While that is unknown, a run needs a watchdog on the "
        "base's own machine.",
        choices=("unknown", "stops_by_itself", "accept_risk"),
    )
    clock: float = setting(
        3.0,
        "A run or recording ends when simulated time stands still this long.",
        unit="s",
        low=0.1,
        high=600,
    )
