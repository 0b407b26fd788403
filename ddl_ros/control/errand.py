"""Several places in turn. Each is a run of its own, so an errand of any length takes no more memory."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence

from ddl_ros.data.entries import place_name
from ddl_ros.errors import Refusal
from ddl_ros.policy.network.places import place_called
from ddl_ros.policy.policy import Policy

MOST_STOPS = 100_000


class Errand:
    """Make a run `to` its `destination`, and tell it that the robot `arrived`, until it `is_done`."""

    def __init__(self, policy: Policy, places: Sequence[str] = (), laps: int = 0, wait: float = 0.0) -> None:
        if max(len(places), 1) * laps > MOST_STOPS or not 0 <= wait < math.inf:
            raise Refusal(f"an errand has at most {MOST_STOPS} stops, and cannot wait {wait} s at each")
        names = [place_name(name) for name in places]
        if (names or laps > 1) and not policy.settings.follows_paths:
            raise Refusal("places and laps need the default method, and a perception.progress_weight above 0")
        stops = [place_called(name, policy.network.places) for name in names]
        if laps > 1 and len(set(names)) < 2:
            loops = [place for place in stops or policy.network.destinations if policy.network.is_loop(place)]
            if not loops:
                raise Refusal(
                    "laps need several places to go to, or a demonstration that ends where it began"
                )
        self.wait = wait
        """Seconds between two runs."""
        self.reached: deque[str] = deque(maxlen=1000)
        """The latest places that the robot got to."""
        self._left = deque((names or [""]) * max(laps, 1))

    @property
    def is_done(self) -> bool:
        return not self._left

    @property
    def destination(self) -> str:
        """Of the next run; empty for the only one that there is."""
        return self._left[0]

    def arrived(self, place: str) -> None:
        self._left.popleft()
        self.reached.append(place)
