"""Whether a teacher drove into something, going by the scans of their demonstration."""

from __future__ import annotations

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Demonstration
from ddl_ros.data.settings import Settings
from ddl_ros.perception.contacts import grazing, onsets
from ddl_ros.perception.footprint import Footprint
from ddl_ros.perception.ghosts import REMEMBERED, GhostFilter
from ddl_ros.perception.self_filter import fixed_returns, own_ranges, without_own_parts
from ddl_ros.robot.kinematics import LONGEST_STEP, Twist2D
from ddl_ros.robot.model import Robot
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.words import listed

TOUCHING = Settings().run.contact_clearance
BATCH = 512  # views that are held in single precision at a time


def touches_in(demo: Demonstration, robot: Robot) -> Array:
    """The times at which a contact began."""
    assert demo.views is not None
    views, motion, footprint = demo.views, demo.motion, Footprint(robot)
    own = own_ranges(footprint, fixed_returns(views, footprint))
    touching = np.concatenate(
        [grazing(views[row : row + BATCH], footprint, own, TOUCHING)[0] for row in range(0, len(demo), BATCH)]
    )
    periods = np.diff(demo.times, prepend=demo.times[0]).clip(max=LONGEST_STEP)
    for row in np.flatnonzero(touching).tolist():
        ghosts = GhostFilter()
        for each in range(max(row - REMEMBERED, 0), row + 1):
            step = Pose2D.driven(Twist2D(*motion[each].tolist()), periods.item(each))
            view = ghosts.filtered(
                without_own_parts(views[each].astype(np.float32), own), step.position, step.yaw
            )
        touching[row] = grazing(view[None], footprint, own, TOUCHING)[0][0]
    times: Array = demo.times[onsets(demo.times, touching)]
    return times


def notes_on_touches(demo: Demonstration, robot: Robot) -> tuple[str, ...]:
    moments = listed((f"{time:.1f}" for time in touches_in(demo, robot)), 5)
    advice = "`ddl trim` or `ddl set-aside` keeps it from driving there"
    return (f"the robot seems to have touched something at {moments} s ({advice})",) if moments else ()
