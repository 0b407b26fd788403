"""Each run's path among the walls that it saw, made once for all the phones. It names nobody."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.client.model.interface import Link
from ddl_ros.client.model.playback import Playback

MOST_STEPS, MOST_WALLS = 600, 5000  # points; together about 60 kB
REMEMBERED = 8  # plans
TIMEOUT = 30.0  # s after which a replay is asked for again

OnPlan = Callable[[dict[str, Any] | str], None]
"""Gets the plan, or why there is none."""


class FloorPlans:
    """A link fetches one replay at a time, so the requests take turns."""

    def __init__(self, link: Link, clock: Callable[[], float]) -> None:
        self._link, self._clock = link, clock
        self._made: dict[str, dict[str, Any]] = {}
        self._waiting: dict[str, tuple[int, dict[object, OnPlan]]] = {}
        self._asked = 0.0

    def fetch(self, run_id: str, number: int, asker: object, done: OnPlan) -> None:
        """A request takes the place of the same asker's earlier one for that run."""
        if run_id in self._made:
            done(self._made[run_id])
            return
        is_idle = not self._waiting or self._clock() - self._asked > TIMEOUT
        self._waiting.setdefault(run_id, (number, {}))[1][asker] = done
        if is_idle:
            self._ask()

    def _ask(self) -> None:
        run_id, (number, _) = next(iter(self._waiting.items()))

        def arrived(result: Playback | str) -> None:
            if run_id not in self._waiting:
                return
            if isinstance(result, Playback):
                self._made[run_id] = plan_of(result)
            if len(self._made) > REMEMBERED:
                del self._made[next(iter(self._made))]
            for done in self._waiting.pop(run_id)[1].values():
                done(result if isinstance(result, str) else self._made[run_id])
            if self._waiting:
                self._ask()

        self._asked = self._clock()
        self._link.fetch_playback("run", number, arrived)


def plan_of(playback: Playback) -> dict[str, Any]:
    """Points are x and y in centimetres."""
    steps, walls = _spread(len(playback.positions), MOST_STEPS), playback.ground.walls
    return {
        "times": playback.replay.times[steps].round(2).tolist(),
        "path": _points(playback.positions[steps]),
        "walls": _points(walls[_spread(len(walls), MOST_WALLS)]),
        "contacts": _points(playback.ground.contacts),
    }


def _spread(count: int, most: int) -> Array:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _points(points: Array) -> list[list[int]]:
    return np.nan_to_num(100 * np.column_stack([points.real, points.imag])).round().astype(int).tolist()
