import numpy as np
from hallway import view_from

from ddl_ros.client.model.scene import PosedScans, Trail


def driven(places):
    trail = Trail()
    for x, teacher in places:
        trail.see(view_from(x, yaw=0.3), (x, 0.0, 0.3), teacher)
    return trail.scene


def test_the_path_changes_colour_with_the_teacher_and_the_walls_stay_where_they_are():
    scene = driven((x, "ana" if x < 2 else "ben") for x in np.arange(0, 4, 0.25))
    assert [(name, piece[0], piece[-1]) for name, piece in scene.path] == [("ana", 0, 2), ("ben", 2, 3.75)]
    sides = scene.ground.walls[scene.ground.walls.real > -0.9]
    assert np.abs(np.abs(sides.imag) - 1.1 - 0.1 * sides.real).max() < 0.06


def test_a_robot_that_is_put_back_leaves_no_path():
    assert not driven([(3, "ana"), (3.5, "ana"), (0, "")]).path


def test_a_scan_waits_for_the_odometry_of_its_own_instant():
    scans = PosedScans()
    assert scans.add_scan(0.9, "first") == [("first", None)]
    scans.add_pose(0.9, (0, 0, 0))
    assert scans.add_scan(1.0, "second") == []
    assert scans.add_pose(1.0, (1, 0, 0)) == [("second", (1, 0, 0))]


def test_scans_on_another_clock_than_odometry_take_the_latest_pose():
    scans = PosedScans()
    scans.add_pose(100.0, (0, 0, 0))
    scans.add_pose(100.1, (1, 0, 0))
    assert scans.add_scan(5.0, "early") == [("early", (1, 0, 0))]
    assert scans.add_scan(900.0, "late") + scans.add_scan(900.1, "later") == [("late", (1, 0, 0))]
