"""The network as a floor plan of bounded size, which the report, the panel and RViz all draw."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.floor_plan import FloorPlan, PlaceMark, corners_of
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.common_frame import placement_of
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.localisation.local_map import returns_of
from ddl_ros.localisation.sketch import SIGHT, squaring_turn
from ddl_ros.policy.network.smoothing import distances_along
from ddl_ros.policy.network.taught_path import NO_LEG
from ddl_ros.policy.pairs import Pairs, Source

MOST_POINTS, MOST_WALLS, MOST_ARROWS = 5000, 12_000, 300
MOST_SCANS = 6000
STEP, GRAIN, ARROW_STEP = 0.15, 0.07, 2.5  # m between points of paths, of walls, and arrows, at the finest
SEEN = 3  # returns in a square that make it a wall; passers-by leave fewer
BETWEEN_PARTS = 3.0  # m


def floor_plan_of(knowledge: Knowledge, detail: int = 1) -> FloorPlan:
    """`detail` multiplies the bounds on its size."""
    if not knowledge.settings.follows_paths:
        raise Refusal("there is no network, since this robot does not follow paths")
    sources, pairs = knowledge.history.demonstrations, knowledge.pairs
    pieces = [(source, ids) for source in sources if not source.aside for ids in _pieces(source, pairs)]
    if not pieces:
        raise Refusal("there is no network until a demonstration has been kept")
    ids = np.concatenate([ids for _, ids in pieces])
    turns, shifts, parts = placement_of([ids for _, ids in pieces], pairs)
    points, walls = turns * pairs.waypoints[ids] + shifts, []

    keys = np.flatnonzero(pairs.keys[ids])
    keys = keys[:: 1 + len(keys) // (detail * MOST_SCANS)]
    for part in range(parts.max() + 1):
        rows = keys[parts[keys] == part]
        x, y, yaws = pairs.poses[ids[rows]].astype(float).T
        stood, yaws = turns[rows] * (x + 1j * y) + shifts[rows], yaws + np.angle(turns[rows])
        contours = pairs.contours[ids[rows]].astype(np.float32)
        contours[contours > SIGHT] = np.nan
        seen = returns_of(contours, np.column_stack([stood.real, stood.imag, yaws]))
        square = np.exp(1j * squaring_turn(seen))
        walls.append(square * seen)
        points[parts == part] *= square
    offsets = _side_by_side([np.append(seen, points[parts == part]) for part, seen in enumerate(walls)])
    points += offsets[parts]

    paths = np.split(points, np.cumsum([len(ids) for _, ids in pieces])[:-1])
    kept = _spaced(paths, STEP, detail * MOST_POINTS)
    squares, grain = _squares(
        np.concatenate([seen + offset for seen, offset in zip(walls, offsets, strict=True)]),
        detail * MOST_WALLS,
    )
    return FloorPlan(
        walls=squares,
        grain=grain,
        points=np.concatenate([path[at] for path, at in zip(paths, kept, strict=True)]).astype(np.complex64),
        pairs=np.concatenate([ids[at] for (_, ids), at in zip(pieces, kept, strict=True)]).astype(np.int32),
        starts=np.cumsum([0, *map(len, kept[:-1])]),
        teachers=[source.teacher for source, _ in pieces],
        arrows=_arrows([path for path, (source, _) in zip(paths, pieces, strict=True) if source.one_way]),
        places=[
            PlaceMark(place.name, place.is_named, at.real, at.imag, sources[end.source].id, end.is_last)
            for place in knowledge.places
            for end in place.ends[:1]
            for at in [complex(points[ids.searchsorted(end.pair)])]
        ],
        parts=parts[ids.searchsorted([ids[0] for _, ids in pieces])],
    )


def _pieces(source: Source, pairs: Pairs) -> Iterator[Array]:
    rows = source.kept_rows
    ids = rows.start + np.flatnonzero(pairs.legs[rows] != NO_LEG)
    return filter(len, np.split(ids, ids.searchsorted([source.first + row for row in source.breaks])))


def _side_by_side(parts: Sequence[Array]) -> Array:
    """The shift of each, into rows that are about twice as wide as they are high together."""
    lows, highs = np.array([corners_of(part, BETWEEN_PARTS / 2) for part in parts]).T
    sizes = highs - lows
    width, corner, height, corners = (2 * sizes.real @ sizes.imag) ** 0.5, 0j, 0.0, []
    for size in sizes:
        if corner.real > width:
            corner, height = 1j * (corner.imag - height), 0.0
        corners.append(corner - 1j * size.imag)
        corner, height = corner + size.real, max(height, size.imag)
    shifts: Array = np.array(corners) - lows
    shifts -= shifts[0]
    return shifts


def _spaced(paths: Sequence[Array], step: float, most: int) -> list[Array]:
    """Evenly spaced rows of each path, with its first and last."""
    alongs = [distances_along(path) for path in paths]
    step = max(step, sum(along[-1] for along in alongs) / most)
    return [np.union1d(np.unique(along // step, return_index=True)[1], len(along) - 1) for along in alongs]


def _squares(returns: Array, most: int) -> tuple[Array, float]:
    grain = GRAIN
    while True:
        squares, counts = np.unique((returns / grain).round(), return_counts=True)
        if (counts >= SEEN).sum() <= most:
            return (grain * squares[counts >= SEEN]).astype(np.complex64), grain
        grain *= 1.25


def _arrows(paths: Sequence[Array]) -> Array:
    arrows = [np.zeros((0, 2))]
    for path, rows in zip(paths, _spaced(paths, ARROW_STEP, MOST_ARROWS), strict=True):
        along = distances_along(path)
        middles = (along[rows[1:]] + along[rows[:-1]]) / 2
        behind, ahead = (np.interp(middles + offset, along, path) for offset in (-STEP, STEP))
        arrows.append(np.column_stack([(behind + ahead) / 2, np.exp(1j * np.angle(ahead - behind))]))
    return np.concatenate(arrows).astype(np.complex64)
