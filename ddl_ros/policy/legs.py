"""A demonstration made ready for following: its legs, and the local maps along them."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from ddl_ros.arrays import Array
from ddl_ros.localisation.local_map import LocalMap, returns_of
from ddl_ros.policy.pairs import Pairs, Source
from ddl_ros.policy.smoothing import distances_along, even_marks, tangents_of
from ddl_ros.policy.taught_path import NO_LEG
from ddl_ros.robot.se2 import Pose2D

MAP_STRIDE, MAP_REACH = 8, 18  # key scans from one local map to the next, and to either side of its middle
SIDEWAYS = 0.02  # m/s; a teacher who commands more drives a holonomic base


@dataclass(frozen=True, eq=False)
class Leg:
    """Columns of evenly spaced stations."""

    source: int
    points: Array
    tangents: Array
    yaws: Array
    """Where the teacher faced."""
    pairs: Array
    progress: Array
    backward: bool
    holonomic: bool
    piece: range
    """The pairs between the breaks before and after it."""

    def station_at(self, progress: float) -> int:
        return min(int(self.progress.searchsorted(progress)), len(self.points) - 1)

    def frame(self, station: int) -> Pose2D:
        """How a robot stands that follows the leg exactly."""
        heading = self.tangents[station] * (-1 if self.backward else 1)
        return Pose2D.at(
            complex(self.points[station]), float(self.yaws[station] if self.holonomic else np.angle(heading))
        )


class Atlas:
    """Makes legs and maps when they are first needed, and keeps the latest."""

    def __init__(self, sources: tuple[Source, ...], pairs: Pairs) -> None:
        self._sources, self._pairs = sources, pairs
        self.legs = functools.lru_cache(16)(self._legs)
        self._keys = functools.lru_cache(16)(self._keys_of)
        self._map = functools.lru_cache(48)(self._map_of)

    def leg_of(self, source: int, pair: int) -> tuple[Leg, int]:
        """The leg and the station that are nearest to a pair."""
        leg = min(self.legs(source), key=lambda leg: max(leg.pairs[0] - pair, pair - leg.pairs[-1]))
        return leg, min(int(leg.pairs.searchsorted(pair)), len(leg.pairs) - 1)

    def following(self, leg: Leg, unbroken: bool = False) -> Leg | None:
        """The next leg of the same demonstration; with `unbroken`, only if no break lies between."""
        later = next((later for later in self.legs(leg.source) if later.pairs[0] > leg.pairs[0]), None)
        return None if unbroken and later and later.piece != leg.piece else later

    def local_map(self, leg: Leg, station: int) -> LocalMap:
        middle = int(self._keys(leg.piece).searchsorted(leg.pairs[station]))
        return self._map(leg.piece, round(middle / MAP_STRIDE) * MAP_STRIDE)

    def key_scan(self, leg: Leg, station: int) -> tuple[Pose2D, Array]:
        """Where the teacher stood near a station, and the contour that they saw from there."""
        keys = self._keys(leg.piece)
        key = keys[min(int(keys.searchsorted(leg.pairs[station])), len(keys) - 1)]
        return Pose2D(*self._pairs.poses[key].tolist()), self._pairs.contours[key].astype(np.float32)

    def _keys_of(self, piece: range) -> Array:
        return piece.start + np.flatnonzero(self._pairs.keys[piece.start : piece.stop])

    def _map_of(self, piece: range, middle: int) -> LocalMap:
        keys = self._keys(piece)[max(middle - MAP_REACH, 0) : middle + MAP_REACH]
        return LocalMap(returns_of(self._pairs.contours[keys], self._pairs.poses[keys].astype(float)))

    def _legs(self, number: int) -> list[Leg]:
        source = self._sources[number]
        numbers = self._pairs.legs[source.rows]
        holonomic = bool(np.abs(self._pairs.commands[source.rows, 1]).max() > SIDEWAYS)
        members = (
            source.first + np.flatnonzero(numbers == leg) for leg in np.unique(numbers[numbers != NO_LEG])
        )
        return [self._leg(number, ids, holonomic) for ids in members if self._pairs.speeds[ids].any()]

    def _leg(self, number: int, ids: Array, holonomic: bool) -> Leg:
        pairs, source = self._pairs, self._sources[number]
        along = distances_along(pairs.waypoints[ids].astype(complex))
        marks, driving = even_marks(along), pairs.speeds[ids] > 0
        points = np.interp(marks, along, pairs.waypoints[ids])
        tangents, yaws = (
            tangents_of(points),
            uniform_filter1d(np.interp(marks, along, pairs.poses[ids, 2]), 9, mode="nearest"),
        )
        nearest = np.interp(marks, along[driving], np.arange(driving.sum())).round().astype(int)
        edges = source.first + np.array([0, *source.breaks, source.count])
        piece = int(edges.searchsorted(ids[0], side="right"))
        return Leg(
            source=number,
            points=points,
            tangents=tangents,
            yaws=yaws,
            pairs=ids[driving][nearest],
            progress=np.interp(marks, along, pairs.progress[ids]),
            backward=not holonomic and (tangents * np.exp(-1j * yaws)).real.mean() < 0,
            holonomic=holonomic,
            piece=range(edges[piece - 1], edges[piece]),
        )
