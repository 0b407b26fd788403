"""How far the base's clock is from ours, going by the stamps that it sends. No ROS."""

from __future__ import annotations

from collections import deque

MEMORY = 10.0  # s
AHEAD = 0.05  # s; no delay can explain a stamp from the future
BEHIND = 0.5  # s; less may be the time that the message took


class StampOffset:
    """One topic's stamps minus our clock at their arrival. The least delayed of them tell the most."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, float]] = deque(maxlen=256)

    def heard(self, stamp: float, now: float) -> None:
        if stamp:
            self._samples.append((now, stamp - now))
            while abs(now - self._samples[0][0]) > MEMORY:
                self._samples.popleft()

    def value(self) -> float | None:
        """The second greatest, so that one wild stamp does no harm."""
        return sorted(offset for _, offset in self._samples)[-2:][0] if self._samples else None


class BaseClock:
    def __init__(self) -> None:
        self.odometry, self.scans = StampOffset(), StampOffset()

    def offset(self) -> float:
        """Seconds to add to our clock for a stamp that the base takes for fresh.

        A lidar may have a clock of its own, so it never makes a stamp older: those are what a base drops.
        """
        offset = self.odometry.value()
        if offset is None:
            offset = max(self.scans.value() or 0.0, 0.0)
        return 0.0 if -BEHIND < offset < AHEAD else offset
