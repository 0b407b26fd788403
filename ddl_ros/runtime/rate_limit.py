"""How often each teacher may be heard. No ROS: time is passed in."""

from __future__ import annotations

from collections import deque

from ddl_ros.errors import Refusal

RATE_WINDOW = 10.0  # s


class RateLimit:
    """Lets each teacher through `rate` times a second, averaged over the window."""

    def __init__(self, rate: float) -> None:
        self._rate = rate
        self._recent: deque[tuple[float, str]] = deque()

    def allows(self, teacher: str, time: float) -> bool:
        """Counts this time, if it does."""
        while self._recent and self._recent[0][0] < time - RATE_WINDOW:
            self._recent.popleft()
        if sum(name == teacher for _, name in self._recent) >= self._rate * RATE_WINDOW:
            return False
        self._recent.append((time, teacher))
        return True

    def admit(self, teacher: str, time: float) -> None:
        if not self.allows(teacher, time):
            raise Refusal(f"{teacher} has sent more than {self._rate:g} critiques a second; wait a little")
