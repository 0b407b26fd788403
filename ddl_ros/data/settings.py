"""Every setting of the core, declared once."""

from __future__ import annotations

from dataclasses import dataclass

from ddl_ros.data.outcomes import ASPECTS
from ddl_ros.perception.features import PerceptionSettings
from ddl_ros.robot.model import Robot
from ddl_ros.schema import Declared, setting


@dataclass(frozen=True)
class PolicySettings(Declared):
    doubt: float = setting(
        0.3, "How much further away a wholly distrusted pair seems, as a distance.", low=0, high=5
    )
    loyalty: float = setting(
        0.1, "How much nearer another demonstration must be before the robot switches to it.", low=0, high=5
    )
    steering: float = setting(
        1.0, "How firmly the robot steers back to the teacher's path; 0 for not at all.", low=0, high=3
    )


@dataclass(frozen=True)
class GuardSettings(Declared):
    enabled: bool = setting(True, "Limit, brake and stop between the policy and cmd_vel.")
    margin: float = setting(0.05, "Room that the guard keeps around the footprint.", unit="m", low=0, high=2)
    latency: float = setting(
        0.0,
        "Time to allow for braking, beyond the measured response and the scan's age.",
        unit="s",
        low=0,
        high=2,
    )
    blind_speed: float = setting(
        0.25, "Top speed toward where the lidar has no valid reading.", unit="m/s", low=0, high=5
    )
    unfamiliar: float = setting(
        0.35,
        "Without a path to follow, the robot is lost when most ranges differ by this log ratio.",
        low=0.01,
        high=10,
    )


@dataclass(frozen=True)
class RunSettings(Declared):
    time_limit: float = setting(
        0.0, "Longest run; 0 for three times the longest demonstration.", unit="s", low=0, high=3600
    )
    stuck_after: float = setting(
        10.0, "A run ends after this long without headway.", unit="s", low=0.5, high=600
    )
    wait_for_way: float = setting(
        60.0, "A run ends after waiting this long for a blocked way to clear.", unit="s", low=0, high=3600
    )
    detour: float = setting(
        1.2, "How far from the taught path a detour may go; 0 for no detours.", unit="m", low=0, high=3
    )
    goal_tolerance: float = setting(
        0.3, "How near a goal that was given as a position counts as there.", unit="m", low=0.01, high=10
    )
    contact_clearance: float = setting(
        0.01, "With no bumper, a clearance below this counts as a contact.", unit="m", low=-0.03, high=1
    )


@dataclass(frozen=True)
class CreditSettings(Declared):
    reaction_time: float = setting(
        1.5, "A critique of a moment is taken to be about this long before it.", unit="s", low=0.1, high=10
    )
    lead: float = setting(1.5, "How far before trouble its causes are looked for.", unit="m", low=0, high=20)
    spread: float = setting(
        0.25,
        "Praise and blame also reach pairs this near those used; 0 keeps all critiques to their place.",
        low=0,
        high=5,
    )
    pace_step: float = setting(
        1.4, "About the factor by which one 'slower' or 'faster' moves its author's wish.", low=1, high=3
    )
    shift_step: float = setting(0.08, "How far 'left' or 'right' moves the path.", unit="m", low=0, high=1)
    room: float = setting(
        0.2, "The clearance that 'room' aims for, and that no advice gives up.", unit="m", low=0, high=2
    )
    near_miss: float = setting(0.1, "A clearance below this is a near miss.", unit="m", low=0, high=2)


@dataclass(frozen=True)
class ReputationSettings(Declared):
    step: float = setting(0.15, "The paper's alpha: what one verdict adds or takes.", low=0, high=1)
    ceiling: float = setting(2.0, "Highest reputation. Everyone starts at 1.", low=1, high=100)


@dataclass(frozen=True)
class PaperSettings(Declared):
    gain: float = setting(0.15, "With method 'paper': f for a score of 1 at distance 0.", low=0, high=100)
    falloff: float = setting(
        0.3, "With method 'paper': the distance at which f has halved.", low=0.001, high=100
    )
    doubt: float = setting(0.2, "With method 'paper': replaces policy.doubt.", low=0, high=5)
    step: float = setting(0.1, "With method 'paper': replaces reputation.step.", low=0, high=1)


@dataclass(frozen=True)
class Settings(Declared):
    method: str = setting(
        "default", "'paper' is the published method, rule for rule.", choices=("default", "paper")
    )
    aspects: tuple[str, ...] = setting(
        ("contacts", "duration", "interventions"),
        "The outcomes on which the teachers agree that runs are compared.",
        choices=tuple(ASPECTS),
    )
    robot: Robot = Robot()
    perception: PerceptionSettings = PerceptionSettings()
    policy: PolicySettings = PolicySettings()
    guard: GuardSettings = GuardSettings()
    run: RunSettings = RunSettings()
    credit: CreditSettings = CreditSettings()
    reputation: ReputationSettings = ReputationSettings()
    paper: PaperSettings = PaperSettings()

    @property
    def follows_paths(self) -> bool:
        """Whether the robot follows taught paths, rather than repeating the commands of single pairs."""
        return self.method != "paper" and self.perception.progress_weight > 0
