"""The (perception, action) pairs of all teachers, as columns. A pair's ID is its row, for good."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.settings import Settings
from ddl_ros.localisation.local_map import POINTS
from ddl_ros.perception.features import log_ranges
from ddl_ros.perception.view import Coverage

CONFIDENCE, PACE, SHIFT = range(3)
"""The columns of an array of adjustments, which is all that critiques change. Each is 0 to begin with.

Confidence below 0 makes a pair less likely to be used. Pace is the logarithm of a factor on its command.
Shift moves the teacher's path to the left, in metres.
"""


@dataclass(frozen=True)
class Source:
    """The demonstration that a range of pairs came from."""

    id: str
    teacher: str
    first: int
    count: int
    duration: float
    coverage: Coverage
    route: int
    ends_at_goal: bool
    fixed_returns: Array
    aside: bool = False
    corrects: bool = False
    """Whether it began as a takeover."""
    breaks: tuple[int, ...] = ()
    """Its scans that do not follow on the one before."""
    final_yaw: float = 0.0
    """Where the robot faced once it had come to rest, in the demonstration's own frame."""
    misalignment: tuple[int, bool] = (0, False)
    """A `Misalignment` that its scans were found to have."""
    response: tuple[float, float, float, bool] | None = None
    """The `Response` that the base showed in it."""
    environment: str = "real"
    opens_a_stretch: bool = False
    """Whether it was the first to go somewhere."""
    from_place: str = ""
    to_place: str = ""
    one_way: bool = False
    kept: tuple[int, int] | None = None
    """Its first scan that is used and the one after the last, if it has been trimmed."""

    @property
    def rows(self) -> slice:
        return slice(self.first, self.first + self.count)

    @property
    def kept_rows(self) -> slice:
        return slice(self.first + self.kept[0], self.first + self.kept[1]) if self.kept else self.rows


@dataclass(frozen=True)
class Pairs:
    ranges: Array
    """The least range in each sector, shape (n, sectors)."""
    contours: Array
    commands: Array
    progress: Array
    """Metres along the axis on which all stretches lie."""
    goal_bearings: Array
    speeds: Array
    """Metres of route a second that the pair stands for. One with 0 never drives."""
    poses: Array
    keys: Array
    """As in `Trace`, in the demonstration's own frame."""
    waypoints: Array
    legs: Array
    """As in `TaughtPath`."""
    anchors: Array
    """Rows of (x, y, yaw): where the stretch's point at that progress lies in that frame, facing onward."""

    def __len__(self) -> int:
        return len(self.progress)

    def __getitem__(self, rows: slice) -> Pairs:
        return Pairs(*(getattr(self, column.name)[rows] for column in dataclasses.fields(self)))

    def __setitem__(self, rows: slice, other: Pairs) -> None:
        for name, column in vars(self).items():
            column[rows] = getattr(other, name)

    def blank(self, count: int) -> Pairs:
        """So many pairs of zeros, with columns like these."""
        return Pairs(*(np.zeros((count, *like.shape[1:]), like.dtype) for like in vars(self).values()))

    @staticmethod
    def none(sectors: int) -> Pairs:
        half, single = np.float16, np.float32
        return Pairs(
            ranges=np.zeros((0, sectors), half),
            contours=np.zeros((0, POINTS), half),
            commands=np.zeros((0, 3), single),
            progress=np.zeros(0, single),
            goal_bearings=np.zeros(0, single),
            speeds=np.zeros(0, single),
            poses=np.zeros((0, 3), single),
            keys=np.zeros(0, bool),
            waypoints=np.zeros(0, np.complex64),
            legs=np.zeros(0, np.int32),
            anchors=np.zeros((0, 3), single),
        )

    @staticmethod
    def joined(parts: Sequence[Pairs]) -> Pairs:
        if len(parts) == 1:
            return parts[0]
        names = [column.name for column in dataclasses.fields(Pairs)]
        return Pairs(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


def scenery(ranges: Array, settings: Settings) -> Array:
    """Vectors for comparing pairs with each other. Unlike the policy's, they never change once made."""
    return log_ranges(ranges, settings.perception.horizon) / np.float32(ranges.shape[-1] ** 0.5)
