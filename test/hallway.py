"""A hallway worked out in closed form, for tests of the core that need no simulator.

It runs along x from -1 to 13 and widens from 2 m to 4.8 m, so that every place in it looks different.
"""

import math

import numpy as np

from ddl_ros.control.controller import Situation
from ddl_ros.control.ego_motion import Motion
from ddl_ros.control.run_loop import RunLoop
from ddl_ros.data.entries import Demonstration, Run
from ddl_ros.data.settings import Settings
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.localisation.estimate import Step
from ddl_ros.perception.obstacles import Obstacles
from ddl_ros.perception.view import DIRECTIONS, Coverage
from ddl_ros.policy.pairs import PACE
from ddl_ros.robot.kinematics import STOP, Twist2D
from ddl_ros.robot.response import Response
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.schema import parse

LENGTH = 10.0
PERIOD = 0.1
WALLS = [(-1, 1.0), (1, 13.0), (-0.1 + 1j, 1.1), (-0.1 - 1j, 1.1)]  # the points p with normal . p <= level


def view_from(x, y=0.0, yaw=0.0):
    rays = DIRECTIONS * np.exp(1j * yaw)
    ranges = np.full(len(rays), np.inf)
    for normal, level in WALLS:
        closing = (rays * np.conj(normal)).real
        room = level - (complex(x, y) * np.conj(normal)).real
        ranges = np.minimum(ranges, np.where(closing > 1e-9, room / np.maximum(closing, 1e-9), np.inf))
    return ranges.astype(np.float32)


def demonstration(teacher, speed, y=0.0, start=0.0, end=LENGTH, **fields):
    times = np.arange(0, (end - start) / speed + PERIOD / 2, PERIOD)
    return Demonstration(
        teacher=teacher,
        times=times,
        views=np.array([view_from(start + speed * time, y) for time in times]),
        commands=np.tile([speed, 0, 0], (len(times), 1)),
        **{"coverage": Coverage(), **fields},
    )


def taught(*entries, **settings):
    """Knowledge of these entries. Settings are given as in `guard__enabled=False`."""
    knowledge = Knowledge(parse(Settings, {key.replace("__", "."): value for key, value in settings.items()}))
    for entry in entries:
        tell(knowledge, entry)
    return knowledge


def tell(knowledge, entry):
    knowledge.check(entry)
    return knowledge.apply(entry)


def drive(
    knowledge, pose=(0.0, 0.0, 0.0), see=view_from, bump_at=None, odometry=lambda *pose: pose, **options
):
    """One run by a base that does exactly as it is told. Gives the report and the poses."""
    loop = RunLoop(knowledge.policy(), Coverage(), **options)
    poses, twist = [pose], STOP
    while not loop.ending:
        x, y, yaw = poses[-1]
        touching = None if bump_at is None else bump_at < x < bump_at + 0.3
        forward, _, turn = twist = loop.step(
            PERIOD * len(poses), see(x, y, yaw), twist, touching, Pose2D(*odometry(x, y, yaw))
        )
        step = forward * PERIOD
        poses.append((x + step * math.cos(yaw), y + step * math.sin(yaw), yaw + turn * PERIOD))
    return loop.report(), np.array(poses)


def situation(view, velocity=STOP, goal=None, period=PERIOD, lag=0.0, ahead=0.0, moving=False):
    """One scan of a robot that will have gone `ahead` metres by the time that a command acts."""
    seen = np.isfinite(view)
    obstacles = Obstacles(view[seen] * DIRECTIONS[seen], np.full(seen.sum(), moving))
    motion = Motion(Step(), Twist2D(*velocity), Pose2D(ahead), Twist2D(*velocity), Response(0, lag, 0, True))
    return Situation(0.0, period, view, obstacles, motion, goal)


def reported(pairs, **fields):
    """The report of a made-up, uneventful run that used these pairs."""
    count = len(pairs)
    uneventful = {
        "times": PERIOD * np.arange(count),
        "views": None,
        "commands": np.tile([1, 0, 0], (count, 1)),
        "distances": np.zeros(count),
        "advised": np.zeros((count, 2)),
        "progress": np.linspace(0, LENGTH, count),
        "clearances": np.ones((count, 2)),
        "contacts": np.zeros(count),
        "interventions": np.zeros(count),
        "duration": PERIOD * count,
        "ending": "goal",
    }
    return Run(pairs=pairs, **{**uneventful, **fields})


def speeds_of(knowledge):
    """The speed at which each pair is to be followed."""
    return knowledge.pairs.speeds * np.exp(knowledge.adjustments[:, PACE])


def planned_run(knowledge, contact=False, **fields):
    """The report of a run that followed the first demonstration just as advised, with a contact halfway."""
    pairs = np.arange(knowledge.history.demonstrations[0].count)
    speeds, progress = speeds_of(knowledge)[pairs], knowledge.pairs.progress[pairs]
    times = np.cumsum(np.diff(progress, prepend=progress[0]) / speeds)
    followed = {
        "times": times,
        "duration": float(times[-1]),
        "commands": np.outer(speeds, [1, 0, 0]),
        "advised": knowledge.adjustments[pairs, PACE:],
        "contacts": contact & (pairs == len(pairs) // 2),
    }
    return reported(pairs, **{**followed, **fields})
