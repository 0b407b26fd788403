import numpy as np
import pytest
from hallway import demonstration

from ddl_ros.recording.touches import notes_on_touches, touches_in
from ddl_ros.robot.model import Robot

ROBOT = Robot()


def test_a_brush_with_something_is_told_once_with_its_time():
    demo = demonstration("ana", 0.5, end=4)
    demo.views[30:34, 260:280] = ROBOT.radius
    assert touches_in(demo, ROBOT) == pytest.approx([3.0])
    assert "touched something at 3.0 s" in notes_on_touches(demo, ROBOT)[0]


def test_ghosts_and_the_robots_own_parts_are_no_contacts():
    demo = demonstration("ana", 0.5, end=4)
    demo.views[np.arange(5, 80, 10), np.arange(5, 80, 10) * 4] = ROBOT.radius
    demo.views[:, 45:50] = ROBOT.radius
    assert notes_on_touches(demo, ROBOT) == ()
