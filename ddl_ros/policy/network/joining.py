"""Gives a new demonstration's pairs their places in the network.

Where it shares a way, its pairs take that way's progress. Each other part becomes a new stretch.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.policy.network.fix import Fix, Matcher
from ddl_ros.policy.network.legs import Atlas
from ddl_ros.policy.network.lookalikes import Lookalikes
from ddl_ros.policy.network.overlaps import SAMPLING, Overlap, OverlapSearch, Samples
from ddl_ros.policy.network.smoothing import SPACING
from ddl_ros.policy.network.taught_path import NO_LEG
from ddl_ros.policy.pairs import Pairs, Source
from ddl_ros.policy.route_alignment import Routes
from ddl_ros.robot.se2 import Pose2D

SHORTEST_STRETCH = 1.0  # m; less than this beside an overlap is taken to be part of it
NEARBY = np.arange(-round(SAMPLING / SPACING), round(SAMPLING / SPACING) + 1)  # stations around a sample's


def join(
    source: Source,
    pairs: Pairs,
    views: Array,
    known: Atlas,
    routes: Routes,
    expected: Sequence[tuple[int, int]],
    horizon: float,
) -> bool:
    """Set the progress and the anchors of `pairs`, and say whether they open a stretch.

    Their progress is the metres along their own path until then. `expected` are rows, each with a known pair
    that should be of the same place.
    """
    along, own = pairs.progress.astype(float), Atlas([replace(source, first=0, kept=None)], pairs)
    _anchor_on_own_path(own)
    samples, horizon = _samples(source, pairs, views), min(horizon, source.coverage.reach)
    search = OverlapSearch(
        samples, _recognition(known, source, horizon), Matcher(own, source.coverage.reach, horizon)
    )
    overlaps = search.overlaps([(int(np.abs(samples.rows - row).argmin()), pair) for row, pair in expected])
    claims = _claims(overlaps, samples)

    nearest = np.searchsorted((samples.along[1:] + samples.along[:-1]) / 2, along)
    opens, previous = False, True
    for sample, claim in enumerate(claims):
        rows = np.flatnonzero(nearest == sample)
        if claim:
            overlap, at = claim
            _take_over(
                pairs, rows, samples.poses[at], overlap.fixes[at], pairs if overlap.is_own else known.pairs
            )
        elif len(rows):
            if previous or samples.pieces[sample] != samples.pieces[sample - 1]:
                start, opens = routes.opened() - along[rows[0]], True
            pairs.progress[rows] = start + along[rows]
            routes.end = max(routes.end, float(pairs.progress[rows[-1]]))
        previous = bool(claim) or (previous and not len(rows))
    return opens


def _anchor_on_own_path(own: Atlas) -> None:
    pairs = own.pairs
    pairs.anchors[:] = np.column_stack([pairs.waypoints.real, pairs.waypoints.imag, pairs.poses[:, 2]])
    for leg in own.legs(0):
        rows = np.arange(leg.pairs[0], leg.pairs[-1] + 1)
        pairs.anchors[rows, 2] = np.angle(leg.tangents[leg.pairs.searchsorted(rows).clip(max=leg.last)])
    own.legs.cache_clear()


def _samples(source: Source, pairs: Pairs, views: Array) -> Samples:
    on_path = np.flatnonzero(pairs.legs != NO_LEG)
    pieces = np.searchsorted(source.breaks, on_path, side="right")
    ends = np.diff(pieces, prepend=-1).astype(bool) | np.diff(pieces, append=-1).astype(bool)
    keys = on_path[pairs.keys[on_path]]
    rows = np.union1d(on_path[ends], keys[np.unique(pairs.progress[keys] // SAMPLING, return_index=True)[1]])
    poses = [Pose2D(*pose) for pose in pairs.poses[rows].tolist()]
    return Samples(
        rows,
        pairs.progress[rows].astype(float),
        np.searchsorted(source.breaks, rows, side="right"),
        poses,
        views[rows].astype(np.float32),
    )


def _recognition(known: Atlas, source: Source, horizon: float) -> tuple[Matcher, Lookalikes] | None:
    """Only the demonstrations that opened a stretch are compared with, so each place is searched once."""
    founders = [other.kept_rows for other in known.sources if other.opens_a_stretch]
    ids = np.r_[tuple(founders)] if founders else np.zeros(0, int)
    ids = ids[known.pairs.keys[ids] & (known.pairs.speeds[ids] > 0)]
    return (
        (Matcher(known, source.coverage.reach, horizon), Lookalikes(known.pairs, ids, horizon))
        if len(ids)
        else None
    )


def _claims(overlaps: list[Overlap], samples: Samples) -> list[tuple[Overlap, int] | None]:
    """For each sample: the overlap that gives it its place, if any, and that one's nearest sample."""
    claims: list[tuple[Overlap, int] | None] = [None] * len(samples.rows)
    for overlap in overlaps[::-1]:
        for sample in overlap.fixes:
            claims[sample] = overlap, sample
    edges = np.flatnonzero(np.diff([claim is None for claim in claims], prepend=False, append=False))
    for first, end in edges.reshape(-1, 2).tolist():
        beside = [
            claims[at]
            for at in (first - 1, end)
            if 0 <= at < len(claims) and samples.pieces[at] == samples.pieces[first]
        ]
        if beside and samples.along[end - 1] - samples.along[first] + SAMPLING < SHORTEST_STRETCH:
            claims[first:end] = [beside[0]] * (end - first)
    return claims


def _take_over(pairs: Pairs, rows: Array, stood: Pose2D, fix: Fix, other: Pairs) -> None:
    """Give some rows the progress of another leg. `stood` is the fix's pose in their own frame."""
    there, leg = fix.estimate.pose, fix.leg
    points = there.outward(stood.inward(pairs.waypoints[rows].astype(complex)))
    stations = (fix.station + NEARBY).clip(0, leg.last)
    ids = leg.pairs[stations[np.abs(leg.points[stations] - points[:, None]).argmin(axis=1)]]
    x, y, yaws = other.anchors[ids].astype(float).T
    ahead = ((points - x - 1j * y) * np.exp(-1j * yaws)).real
    anchors = stood.outward(there.inward(x + 1j * y + ahead * np.exp(1j * yaws)))
    pairs.progress[rows] = other.progress[ids] + ahead
    pairs.anchors[rows] = np.column_stack([anchors.real, anchors.imag, yaws - there.yaw + stood.yaw])
