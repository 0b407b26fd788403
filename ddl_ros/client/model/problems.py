"""What is missing from the graph, in words for someone who does not know ROS."""

from __future__ import annotations

from dataclasses import dataclass

LOSSES = {
    "knowledge_base": "Nothing can be saved or looked up",
    "critique_server": "Critiques cannot be given",
    "demo_recorder": "Demonstrations cannot be recorded",
    "policy_executor": "The robot cannot drive by itself",
    "watchdog": "No run can begin",
}
DRIVING_NODES = ("policy_executor", "watchdog")


@dataclass(frozen=True)
class Sighting:
    """What the link has found."""

    nodes: frozenset[str] = frozenset()
    place: str = ""
    """Where it looked, such as "namespace / in domain 0"."""
    settled: bool = False
    """Whether it has looked for long enough to call anything missing."""
    teaching: bool = True
    has_teleop: bool = False
    """Whether the robot's topics and limits are known, so that keys can drive it."""
    lidar: str = ""
    """Why no usable scan is coming, if so."""
    base: str = ""
    """Why the base will not hear commands, if so."""
    odometry: bool = True


def problems_of(seen: Sighting) -> list[str]:
    if not seen.settled:
        return []
    if not seen.nodes:
        return [
            f"No session was found (looked in {seen.place}). Start one with: ddl teach\n"
            'For a simulation, first run the "export" line that it prints, and open this panel from there.'
        ]
    needed = LOSSES if seen.teaching else DRIVING_NODES
    problems = [f"{LOSSES[node]}: {node} is not running." for node in needed if node not in seen.nodes]
    if not seen.teaching:
        problems.append("This robot was started to drive only. To teach it, start it with: ddl teach")
    if seen.lidar:
        problems.append(f"The robot cannot see: {seen.lidar}. Is its lidar on?")
    if seen.base:
        problems.append(f"The robot may not obey: {seen.base}.")
    return problems
