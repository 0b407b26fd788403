"""How often the messages of a stream come, and whether it has fallen silent. No ROS: time is passed in."""

from __future__ import annotations

import statistics
from collections import deque
from collections.abc import Iterable

UNKNOWN_PERIOD = 0.2  # s, of the slowest common lidars
BURST = 0.015  # s; messages closer together than this were held up, and came in a bunch
LEAST_SILENCE = 1.0  # s after which a stream is silent, or three periods if that is longer


class RateMonitor:
    """Goes by the latest `memory` intervals between messages. It has been listening `since` then.

    With `forgets_gaps`, a stream that comes back from silence is measured afresh.
    """

    def __init__(self, since: float = 0.0, memory: int | None = 30, forgets_gaps: bool = False) -> None:
        self.has_heard = False
        self._latest, self._forgets_gaps = since, forgets_gaps
        self._intervals: deque[float] = deque(maxlen=memory)

    @staticmethod
    def of(arrivals: Iterable[float]) -> RateMonitor:
        monitor = RateMonitor(memory=None)
        for arrival in arrivals:
            monitor.heard(arrival)
        return monitor

    def heard(self, now: float) -> None:
        if self._forgets_gaps and self._intervals and self.is_silent(now):
            self._intervals.clear()
        elif self.has_heard and now > self._latest:
            self._intervals.append(now - self._latest)
        self.has_heard, self._latest = True, now

    @property
    def rate(self) -> float:
        """Messages that arrive in a second; 0 before the second one."""
        return 1 / statistics.fmean(self._intervals) if self._intervals else 0.0

    @property
    def is_bunched(self) -> bool:
        """Whether messages come in twos or more, as they do over Wi-Fi."""
        close = sum(interval < BURST for interval in self._intervals)
        return close > len(self._intervals) / 6 and max(self._intervals) > 4 * BURST

    @property
    def period(self) -> float:
        """The sender's own, whatever was lost or held up on the way."""
        if self.is_bunched:
            return statistics.fmean(self._intervals)
        return statistics.median_high(self._intervals) if self._intervals else UNKNOWN_PERIOD

    @property
    def wait(self) -> float:
        """How long it is from one message to the next, when none is missing."""
        if self.is_bunched:
            return max(self._intervals)
        # A bunch that is read at one go shows only as a long interval. One or two of those are losses.
        return max([self.period, *sorted(self._intervals)[-3:-2]])

    @property
    def silence_limit(self) -> float:
        return max(LEAST_SILENCE, 3 * self.period)

    def silence(self, now: float) -> float:
        return now - self._latest

    def is_silent(self, now: float) -> bool:
        return not self.has_heard or self.silence(now) > self.silence_limit
