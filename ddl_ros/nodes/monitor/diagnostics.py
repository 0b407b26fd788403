"""How the sensors, the knowledge and the run are doing, for /diagnostics. No ROS: time is passed in."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

SILENT = 1.0  # s, or three periods if that is longer
DISCOVERY = 4.0  # s of listening before an absence is believed
GOOD_ENDINGS = ("", "goal", "stopped", "takeover")


class Level(IntEnum):
    """As in diagnostic_msgs/DiagnosticStatus."""

    OK, WARN, ERROR, STALE = range(4)


class Health(NamedTuple):
    level: Level
    message: str
    values: Mapping[str, Any] = {}


class Pulse:
    """When the latest messages of a stream came, in seconds of wall time."""

    def __init__(self, now: float) -> None:
        self._since = now
        self._arrivals: deque[float] = deque(maxlen=30)

    def heard(self, now: float) -> None:
        if self.is_silent(now) and self.rate:  # a gap says nothing about the rate after it
            self._arrivals.clear()
        self._arrivals.append(now)

    @property
    def rate(self) -> float:
        span = self._arrivals[-1] - self._arrivals[0] if self._arrivals else 0
        return (len(self._arrivals) - 1) / span if span else 0.0

    def silence(self, now: float) -> float:
        return now - (self._arrivals[-1] if self._arrivals else self._since)

    def is_silent(self, now: float) -> bool:
        return not self._arrivals or self.silence(now) > max(SILENT, 3 / self.rate if self.rate else 0)

    def is_awaited(self, now: float) -> bool:
        return not self._arrivals and self.silence(now) < DISCOVERY


AWAITED = Health(Level.STALE, "listening")


def sensor_health(pulse: Pulse, now: float, topic: str, if_silent: Level, why: Callable[[], str]) -> Health:
    if pulse.is_awaited(now):
        return AWAITED
    rate = 0.0 if pulse.is_silent(now) else pulse.rate
    values = {"topic": topic, "rate (Hz)": f"{rate:.1f}", "silence (s)": f"{pulse.silence(now):.2f}"}
    if pulse.is_silent(now):
        return Health(if_silent, f"silent for {pulse.silence(now):.0f} s: {why()}", values)
    return Health(Level.OK, f"{rate:.1f} Hz", values)


def bumper_health(topic: str, flaw: str) -> Health:
    if flaw:
        return Health(Level.WARN, flaw)
    return Health(Level.OK, f"on {topic}" if topic else "none, so contacts are estimated from the scans")


def knowledge_health(contents: Mapping[str, Any]) -> Health:
    if not contents["pairs"]:
        return Health(Level.WARN, "there is no demonstration to drive by", contents)
    return Health(Level.OK, f"{contents['pairs']} pairs", contents)


def run_health(run: Any, heartbeat: Pulse, now: float) -> Health:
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
    if run.running and heartbeat.silence(now) > SILENT:
        return Health(Level.ERROR, "policy_executor has fallen silent during a run", values)
    if run.running:
        return Health(Level.OK, "running", values)
    level = Level.OK if run.ending in GOOD_ENDINGS else Level.WARN
    return Health(level, f"idle; the last run ended: {run.reason}" if run.ending else "idle", values)
