"""A run as a person in the room sees it. Scripted critics know nothing else, and studies score by it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.sim.world.simulator import Simulator

GIVING_WAY = 1.2  # m; slowness this near a passer-by is plainly for their sake


@dataclass(frozen=True)
class Sight:
    times: Array
    poses: Array
    clearances: Array
    """True gap to the nearest thing, up to a metre."""
    bearings: Array
    """Of that thing."""
    contacts: Array
    """True where a contact began."""
    company: Array
    """True where a passer-by was near."""
    arrived: bool
    """The robot ended its run by itself, at the true goal."""

    @property
    def duration(self) -> float:
        return float(self.times[-1])

    @property
    def clean(self) -> bool:
        return self.arrived and not self.contacts.any()

    @property
    def speeds(self) -> Array:
        steps = np.hypot(*np.diff(self.poses[:, :2], axis=0).T) / np.maximum(np.diff(self.times), 1e-6)
        return np.concatenate([[0.0], steps])

    @property
    def along(self) -> Array:
        """Metres driven by each tick."""
        return np.cumsum(np.hypot(*np.diff(self.poses[:, :2], axis=0, prepend=self.poses[:1, :2]).T))

    def by_distance(self, values: Array) -> float:
        """The mean of a value for each tick, over the distance driven."""
        return float(np.diff(self.along, prepend=0) @ values / max(self.along[-1], 1e-9))


class Onlooker:
    """Call `look` at each scan of a run."""

    def __init__(self) -> None:
        self._rows: list[tuple[float, ...]] = []

    def look(self, simulator: Simulator, time: float | None = None) -> None:
        """What is seen is put down to the simulator's `time`, unless another is given."""
        pose, time = simulator.pose, simulator.time if time is None else time
        company = any(math.dist(person[:2], pose[:2]) < GIVING_WAY for person in simulator.people)
        self._rows.append((time, *pose, *simulator.clearance(), simulator.contacts, company))

    def sight(self, arrived: bool) -> Sight:
        rows = np.array(self._rows)
        contacts = np.diff(rows[:, 6], prepend=0) > 0
        return Sight(
            rows[:, 0] - rows[0, 0], rows[:, 1:4], rows[:, 4], rows[:, 5], contacts, rows[:, 7] > 0, arrived
        )
