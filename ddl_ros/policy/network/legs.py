"""Demonstrations made ready for following: their legs, in either direction, and the local maps along them."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.ndimage import uniform_filter1d

from ddl_ros.arrays import Array
from ddl_ros.localisation.local_map import LocalMap, returns_of
from ddl_ros.policy.network.smoothing import distances_along, even_marks, tangents_of
from ddl_ros.policy.network.taught_path import NO_LEG
from ddl_ros.policy.pairs import Pairs, Source
from ddl_ros.robot.se2 import Pose2D

MAP_STRIDE, MAP_REACH = 8, 18  # key scans from one local map to the next, and to either side of its middle
SIDEWAYS = 0.02  # m/s; a teacher who commands more drives a holonomic base


@dataclass(frozen=True, eq=False)
class Leg:
    """Columns of evenly spaced stations, in the frame of one demonstration."""

    source: int
    points: Array
    tangents: Array
    yaws: Array
    """Where the teacher faced."""
    pairs: Array
    progress: Array
    senses: Array
    """+1 where progress rises along the leg, and -1 where it falls."""
    backward: bool
    holonomic: bool
    piece: range
    """The pairs between the breaks before and after it."""
    as_taught: Leg | None = field(default=None, repr=False)
    """The leg that this one is the reverse of, if any."""

    @property
    def against(self) -> bool:
        return self.as_taught is not None

    @property
    def last(self) -> int:
        return len(self.points) - 1

    @functools.cached_property
    def reverse(self) -> Leg:
        """The same way in the other direction, which the robot drives facing forward."""
        if self.as_taught:
            return self.as_taught
        return replace(
            self,
            points=self.points[::-1],
            tangents=-self.tangents[::-1],
            yaws=self.yaws[::-1] + math.pi * (not self.backward),
            pairs=self.pairs[::-1],
            progress=self.progress[::-1],
            senses=-self.senses[::-1],
            backward=False,
            as_taught=self,
        )

    def frame(self, station: int) -> Pose2D:
        """How a robot stands that follows the leg exactly."""
        heading = self.tangents[station] * (-1 if self.backward else 1)
        return Pose2D.at(
            complex(self.points[station]), float(self.yaws[station] if self.holonomic else np.angle(heading))
        )


class Atlas:
    """Makes legs and maps when they are first needed."""

    def __init__(self, sources: Sequence[Source], pairs: Pairs) -> None:
        self.sources, self.pairs = sources, pairs
        self.legs = functools.cache(self._legs)
        self._keys = functools.lru_cache(64)(self._keys_of)
        self._map = functools.lru_cache(48)(self._map_of)
        self._firsts = np.array([source.first for source in sources])

    def station_of(self, pair: int) -> tuple[Leg, int]:
        """The leg and the station that are nearest to a pair."""
        legs = self.legs(int(self._firsts.searchsorted(pair, side="right")) - 1)
        leg = min(legs, key=lambda leg: max(leg.pairs[0] - pair, pair - leg.pairs[-1]))
        return leg, min(int(leg.pairs.searchsorted(pair)), leg.last)

    def following(self, leg: Leg) -> Leg | None:
        """The leg that goes on from this one's end, in the other gear."""
        legs = self.legs(leg.source)
        at = legs.index(leg.as_taught or leg) + (-1 if leg.against else 1)
        if not 0 <= at < len(legs) or legs[at].piece != leg.piece:
            return None
        return legs[at].reverse if leg.against else legs[at]

    def anchor(self, leg: Leg, station: int, progress: float) -> Pose2D:
        """Where a stretch's point at that progress lies, and which way progress rises there."""
        pair = leg.pairs.item(station)
        return Pose2D(*self.pairs.anchors[pair].tolist()).then(
            Pose2D(progress - self.pairs.progress.item(pair))
        )

    def local_map(self, leg: Leg, station: int) -> LocalMap:
        middle = int(self._keys(leg.piece).searchsorted(leg.pairs[station]))
        return self._map(leg.piece, round(middle / MAP_STRIDE) * MAP_STRIDE)

    def key_scan(self, leg: Leg, station: int) -> tuple[Pose2D, Array]:
        """Where the teacher stood near a station, and the contour that they saw from there."""
        keys = self._keys(leg.piece)
        key = keys[min(int(keys.searchsorted(leg.pairs[station])), len(keys) - 1)]
        return Pose2D(*self.pairs.poses[key].tolist()), self.pairs.contours[key].astype(np.float32)

    def _keys_of(self, piece: range) -> Array:
        return piece.start + np.flatnonzero(self.pairs.keys[piece.start : piece.stop])

    def _map_of(self, piece: range, middle: int) -> LocalMap:
        keys = self._keys(piece)[max(middle - MAP_REACH, 0) : middle + MAP_REACH]
        return LocalMap(returns_of(self.pairs.contours[keys], self.pairs.poses[keys].astype(float)))

    def _legs(self, number: int) -> list[Leg]:
        rows = self.sources[number].kept_rows
        numbers, holonomic = (
            self.pairs.legs[rows],
            bool(np.abs(self.pairs.commands[rows, 1]).max() > SIDEWAYS),
        )
        members = (
            rows.start + np.flatnonzero(numbers == leg) for leg in np.unique(numbers[numbers != NO_LEG])
        )
        return [self._leg(number, ids, holonomic) for ids in members if self.pairs.speeds[ids].any()]

    def _leg(self, number: int, ids: Array, holonomic: bool) -> Leg:
        pairs, source = self.pairs, self.sources[number]
        along = distances_along(pairs.waypoints[ids].astype(complex))
        marks, driving = even_marks(along), pairs.speeds[ids] > 0
        points = np.interp(marks, along, pairs.waypoints[ids])
        tangents = tangents_of(points)
        yaws = uniform_filter1d(np.interp(marks, along, pairs.poses[ids, 2]), 9, mode="nearest")
        nearest = ids[driving][np.interp(marks, along[driving], np.arange(driving.sum())).round().astype(int)]
        rising = np.exp(-1j * pairs.anchors[nearest, 2])
        edges = source.first + np.array([0, *source.breaks, source.count])
        piece = int(edges.searchsorted(ids[0], side="right"))
        return Leg(
            source=number,
            points=points,
            tangents=tangents,
            yaws=yaws,
            pairs=nearest,
            progress=pairs.progress[nearest] + ((points - pairs.waypoints[nearest]) * rising).real,
            senses=np.where((tangents * rising).real < 0, -1, 1).astype(np.int8),
            backward=not holonomic and (tangents * np.exp(-1j * yaws)).real.mean() < 0,
            holonomic=holonomic,
            piece=range(edges[piece - 1], edges[piece]),
        )
