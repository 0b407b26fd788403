"""How the sensors, the knowledge and the run are doing, for /diagnostics. No ROS: time is passed in."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

from ddl_ros.runtime.rate_monitor import LEAST_SILENCE, RateMonitor
from ddl_ros.runtime.timeouts import ABSENCE_TIMEOUT

GOOD_ENDINGS = ("", "goal", "stopped", "takeover")


class Level(IntEnum):
    """As in diagnostic_msgs/DiagnosticStatus."""

    OK, WARN, ERROR, STALE = range(4)


class Health(NamedTuple):
    level: Level
    message: str
    values: Mapping[str, Any] = {}


def monitor_since(now: float) -> RateMonitor:
    return RateMonitor(now, forgets_gaps=True)


def is_awaited(stream: RateMonitor, now: float) -> bool:
    """Whether it is too early to call a stream missing."""
    return not stream.has_heard and stream.silence(now) < ABSENCE_TIMEOUT


AWAITED = Health(Level.STALE, "listening")


def sensor_health(
    stream: RateMonitor, now: float, topic: str, if_silent: Level, why: Callable[[], str]
) -> Health:
    if is_awaited(stream, now):
        return AWAITED
    rate = 0.0 if stream.is_silent(now) else stream.rate
    values = {"topic": topic, "rate (Hz)": f"{rate:.1f}", "silence (s)": f"{stream.silence(now):.2f}"}
    if stream.is_silent(now):
        return Health(if_silent, f"silent for {stream.silence(now):.0f} s: {why()}", values)
    return Health(Level.OK, f"{rate:.1f} Hz", values)


def bumper_health(topic: str, error: str) -> Health:
    if error:
        return Health(Level.WARN, error)
    return Health(Level.OK, f"on {topic}" if topic else "none, so contacts are estimated from the scans")


def knowledge_health(contents: Mapping[str, Any]) -> Health:
    if not contents["pairs"]:
        return Health(Level.WARN, "there is no demonstration to drive by", contents)
    return Health(Level.OK, f"{contents['pairs']} pairs", contents)


def run_health(run: Any, heartbeat: RateMonitor, now: float) -> Health:
    """`run` is the latest `RunState`, or None where policy_executor is missing."""
    if run is None:
        return Health(Level.ERROR, "policy_executor is not running")
    values = {
        "number": run.number,
        "elapsed (s)": f"{run.elapsed:.1f}",
        "progress": f"{run.progress:.2f}",
        "driven by": run.driven_by,
        "ending": run.ending,
    }
    if run.running and heartbeat.silence(now) > LEAST_SILENCE:
        return Health(Level.ERROR, "policy_executor has fallen silent during a run", values)
    if run.running:
        return Health(Level.OK, "running", values)
    level = Level.OK if run.ending in GOOD_ENDINGS else Level.WARN
    return Health(level, f"idle; the last run ended: {run.reason}" if run.ending else "idle", values)
