"""A demonstration becomes pairs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ddl_ros.data.dead_reckoning import goal_bearings
from ddl_ros.data.entries import Demonstration
from ddl_ros.data.settings import Settings
from ddl_ros.localisation.local_map import contour_of
from ddl_ros.localisation.mounting import Misalignment, misalignment_in
from ddl_ros.localisation.scan_odometry import traced
from ddl_ros.perception.features import sector_ranges
from ddl_ros.perception.footprint import Footprint
from ddl_ros.perception.self_filter import fixed_returns, own_ranges, without_own_parts
from ddl_ros.policy.network.joining import join
from ddl_ros.policy.network.legs import Atlas
from ddl_ros.policy.network.taught_path import path_of
from ddl_ros.policy.pairs import Pairs, Source, scenery
from ddl_ros.policy.route_alignment import Routes
from ddl_ros.robot.kinematics import Twist2D, rates, travelled
from ddl_ros.robot.response import Response, response_in, run_out
from ddl_ros.robot.se2 import Pose2D

BATCH = 512  # views that are held in single precision at a time
ONE_CARRY = 5.0  # s within which several breaks are told as one


def pairs_of(
    demo: Demonstration, known: Atlas, routes: Routes, settings: Settings, expected: Sequence[tuple[int, int]]
) -> tuple[Source, Pairs]:
    """The paper's rule 1: each scan gives a pair. `expected` is as for `join`."""
    assert demo.views is not None
    footprint, motion, measured = Footprint(settings.robot), demo.motion, demo.motion is not demo.commands
    misalignment = (
        misalignment_in(demo.times, demo.views, motion) if settings.follows_paths else Misalignment()
    )
    views = misalignment.corrected(demo.views)
    fixed = fixed_returns(views[demo.commands.any(axis=1)], footprint)
    views = without_own_parts(views, own_ranges(footprint, fixed))

    pairs, clearances = Pairs.none(settings.perception.sectors).blank(len(demo)), np.empty((len(demo), 2))
    pairs.commands[:], pairs.speeds[:], pairs.contours[:] = (
        demo.commands,
        rates(demo.commands),
        contour_of(views),
    )
    for rows in (slice(row, row + BATCH) for row in range(0, len(demo), BATCH)):
        batch = views[rows].astype(np.float32)
        pairs.ranges[rows] = sector_ranges(batch, settings.perception.sectors)
        if settings.follows_paths:
            clearances[rows] = footprint.clearances(batch)
    if settings.perception.goal_weight:
        pairs.goal_bearings[:] = goal_bearings(demo)

    response = _response_in(demo, settings) if measured else Response()
    along, rest = travelled(demo.times, motion), Pose2D()
    breaks: tuple[int, ...] = ()
    if settings.follows_paths:
        trace = traced(demo, views)
        response = response if trace.scan_age is None else response._replace(scan_age=trace.scan_age)
        if demo.ends_at_goal and response.measured:
            rest = run_out(demo.times, demo.commands, Twist2D(*motion[-1].tolist()), response, settings.robot)
        path, breaks = path_of(trace, demo.commands, clearances, rest), trace.breaks
        pairs.poses[:], pairs.keys[:] = trace.poses, trace.keys
        pairs.waypoints[:], pairs.legs[:], pairs.speeds[:], along = (
            path.waypoints,
            path.legs,
            path.speeds,
            path.along,
        )

    route, pairs.progress[:] = 0, along
    if settings.perception.progress_weight and not settings.follows_paths:
        route, pairs.progress[:] = routes.place(scenery(pairs.ranges, settings), along)
    source = Source(
        id=demo.id,
        teacher=demo.teacher,
        first=len(known.pairs),
        count=len(demo),
        duration=float(demo.times[-1] - demo.times[0]),
        coverage=misalignment.coverage(demo.coverage),
        route=route,
        ends_at_goal=demo.ends_at_goal,
        fixed_returns=fixed,
        corrects=bool(demo.corrects),
        breaks=breaks,
        final_yaw=float(pairs.poses[-1, 2]) + rest.yaw,
        misalignment=(misalignment.bins, misalignment.mirrored),
        response=(response.delay, response.lag, response.scan_age, True) if response.measured else None,
        environment=demo.environment,
        from_place=demo.from_place,
        to_place=demo.to_place,
        one_way=demo.one_way,
        kept=demo.kept,
    )
    if settings.follows_paths:
        opens = join(source, pairs, views, known, routes, expected, settings.perception.horizon)
        source = replace(
            source,
            opens_a_stretch=opens,
            route=routes.route_at(float(np.sort(pairs.progress)[len(demo) // 2])),
        )
    return source, pairs


def remarks_on(demo: Demonstration, source: Source) -> tuple[str, ...]:
    """What its teacher should know about how a demonstration was taken."""
    remarks = []
    if any(source.misalignment):
        remarks.append(
            f"allowed for a lidar that the scans show to be mounted {Misalignment(*source.misalignment)}"
        )
    times = demo.times[list(source.breaks)]
    if len(times):
        moments = ", ".join(f"{time:.0f}" for time in times[np.diff(times, prepend=-np.inf) > ONE_CARRY][:5])
        remarks.append(
            f"it is split at {moments} s, where the robot seems to have been carried or scans are missing"
        )
    return tuple(remarks)


def _response_in(demo: Demonstration, settings: Settings) -> Response:
    assert demo.velocities is not None
    return response_in(demo.times, demo.commands, demo.velocities, settings.robot)
