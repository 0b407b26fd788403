"""Decides when something has been silent for too long. No ROS: time is passed in."""

from __future__ import annotations

import math
import statistics
from collections import deque
from typing import NamedTuple

from ddl_ros.runtime.rate_monitor import BURST, RateMonitor
from ddl_ros.runtime.settings.topic_settings import Timeouts

DISCOVERY_TIME = 3.5  # s in which all of the graph turns up, since each part announces itself every 3
ABSENCE_TIMEOUT = 4.0  # s of listening before a user is told that something is missing
RESEND_TIME = 0.1  # s for DDS to resend the last messages of a process that is ending
PAUSED_FACTOR = (
    10  # a silence counts after this many limits of wall time, even if simulated time stands still
)
STALE_PERIODS = 1.9  # it takes two checks to believe it, so the zero goes out after 2 to 2.5 periods
LONGEST_CHECK = 0.05  # s between checks, which are also the heartbeat
IN_STEP = 0.3  # s; stamps this near the clock are taken to come from the same clock
HUNG = "the executor was held up for longer than the watchdog allows"


class Instant(NamedTuple):
    """A moment by two clocks, in seconds. They differ only under simulated time."""

    wall: float
    """Monotonic."""
    robot: float
    """The time in which the robot moves."""


class Silence:
    """Whether a stream has been silent for more than `limit` seconds, by both clocks. Ask it regularly.

    A process that has been kept waiting finds its timer due before its messages have been read. So only
    time spent listening counts: however long the gap between two checks, it adds only so much.
    """

    def __init__(self, limit: float, now: Instant) -> None:
        self.limit = limit
        self.heard(now)

    def heard(self, now: Instant) -> None:
        self._last, self._checked, self._listened = now, now.wall, 0.0

    def is_too_long(self, now: Instant) -> bool:
        self._listened += min(now.wall - self._checked, max(2 * LONGEST_CHECK, self.limit / 4))
        self._checked = now.wall
        moved = abs(now.robot - self._last.robot) > self.limit
        return self._listened > (self.limit if moved else PAUSED_FACTOR * self.limit)


class ClockWatch:
    """Notices simulated time jumping back or standing still."""

    def __init__(self, limit: float, now: Instant) -> None:
        self._time, self._ticks = now.robot, Silence(limit, Instant(now.wall, now.wall))

    def trouble(self, now: Instant) -> str:
        """What is wrong with the clock, or nothing."""
        if now.robot < self._time:
            return f"the clock jumped back by {self._time - now.robot:.3g} s"
        by_the_wall = Instant(now.wall, now.wall)
        if now.robot > self._time:
            self._time = now.robot
            self._ticks.heard(by_the_wall)
        if not self._ticks.is_too_long(by_the_wall):
            return ""
        return "the clock is paused" if now.robot else "use_sim_time is set, but nothing has come on /clock"


class ScanRhythm(RateMonitor):
    """How often scans arrive in the robot's time, and how old their stamps are when they do."""

    def __init__(self) -> None:
        super().__init__(memory=15)
        self.last: Instant | None = None
        self._first = math.inf
        self._ages: deque[float] = deque(maxlen=15)

    def scanned(self, now: Instant, age: float) -> None:
        self.heard(now.robot)
        self.last, self._first = now, min(self._first, now.wall)
        self._ages.append(age)

    @property
    def is_known(self) -> bool:
        """One bunch of scans shows no rhythm."""
        spread = self.last is not None and self.last.wall - self._first > 4 * BURST
        return len(self._ages) >= (3 if spread else 15)

    @property
    def check_period(self) -> float:
        """How often to check on a run. Counted from one scan, no check falls on the next and delays it."""
        period = max(self.period, 0.02)
        return period / max(3.5, math.ceil(period / LONGEST_CHECK) + 0.5)

    @property
    def is_in_step(self) -> bool:
        """Whether the stamps can be compared with our clock. Many robots' cannot."""
        return bool(self._ages) and abs(statistics.median(self._ages)) < IN_STEP


class RunWatch:
    """All that must stay alive while the robot drives: the lidar, the clock, a watchdog and the teachers.

    `starter` is how the name of the program that asked for the run begins, if that will answer for it.
    """

    def __init__(
        self,
        timeouts: Timeouts,
        rhythm: ScanRhythm,
        supervised: bool,
        now: Instant,
        guarded: bool = False,
        starter: str = "",
    ) -> None:
        self._rhythm, self._in_step, self._timeouts = rhythm, rhythm.is_in_step, timeouts
        self._supervised, self._starter = supervised and timeouts.link > 0, starter * (timeouts.link > 0)
        self._clock = ClockWatch(timeouts.clock, now)
        self._scans = Silence(max(timeouts.scan, rhythm.wait + 2 * rhythm.period), now)
        self._first_answer = Silence(PAUSED_FACTOR * max(timeouts.link, timeouts.executor * guarded), now)
        self._links: dict[str, Silence] = {}
        self._guarded = guarded
        self._watchdog: Silence | None = None
        self._fresh, self._stale_checks, self._lateness = now, 0, 0.0
        self._checked = now

    @property
    def may_drive(self) -> bool:
        """A run does not move before those who must be able to stop it have answered."""
        return not self._awaited()

    def answered(self, name: str, now: Instant) -> None:
        if self._timeouts.link:
            self._links[name] = Silence(self._timeouts.link, now)

    def watchdog_answered(self, now: Instant) -> None:
        if self._guarded:
            self._watchdog = Silence(self._timeouts.executor, now)

    def has_hung(self, now: Instant) -> bool:
        """Whether the watchdog has had cause to stop the robot. Its own word may come after the next scan."""
        gap = min(now.wall - self._checked.wall, now.robot - self._checked.robot)
        return 0 < self._timeouts.executor < gap

    def accepts_scan(self, now: Instant, age: float) -> bool:
        """A scan that was held up on its way shows where the robot was, and is as good as none."""
        if self.has_hung(now):
            return False
        self._lateness = age if self._in_step and age > self._scans.limit + IN_STEP else 0.0
        if not self._lateness:
            self._fresh, self._stale_checks = now, 0
            self._scans.heard(now)
        return not self._lateness

    def must_hold(self, now: Instant) -> bool:
        """True once for each gap in the scans, as soon as the last command is too old to be left in force."""
        if now.robot - self._fresh.robot > self._rhythm.wait + (STALE_PERIODS - 1) * self._rhythm.period:
            self._stale_checks += 1
        return self._stale_checks == 2

    def trouble(self, now: Instant) -> str:
        """Why the run cannot go on, or nothing."""
        if self.has_hung(now):
            return HUNG
        self._checked = now
        if clock := self._clock.trouble(now):
            return clock
        if self._scans.is_too_long(now):
            if self._lateness:
                return f"the scans are stale: they arrive {self._lateness:.1f} s after their stamps"
            return f"the scan is stale: none has come for {now.robot - self._fresh.robot:.2f} s"
        if not self.may_drive and self._first_answer.is_too_long(now):
            return f"no answer came from {self._awaited()}"
        if self._watchdog and self._watchdog.is_too_long(now):
            return "the watchdog fell silent"
        lost = [name for name, link in self._links.items() if link.is_too_long(now)]
        return f"lost the link to {lost[0]}, from which the run could be stopped" if lost else ""

    def _awaited(self) -> str:
        if self._supervised and not self._links:
            return "the teachers' machine, from which a teaching run can be stopped"
        if self._starter and not any(name.startswith(self._starter) for name in self._links):
            return f"the {self._starter} that asked for the run"
        return "the watchdog" if self._guarded and not self._watchdog else ""
