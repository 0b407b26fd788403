import math
import subprocess
import sys

import numpy as np
from hallway import view_from

from ddl_ros.errors import Refusal
from ddl_ros.perception.view import BIN, Scan
from ddl_ros.robot.model import Mount, Robot
from ddl_ros.runtime.delivery.recording_log import RecordingLog


def recorded(folder):
    log = RecordingLog.begin(folder, Robot(radius=0.3), "ana", environment="gazebo", corrects="")
    log.add_command(0.0, (0.5, 0.0, 0.0))
    for tick in range(20):
        scan = Scan(view_from(0.05 * tick), -math.pi, BIN, 0.05, 30.0) if tick != 7 else Refusal("no beams")
        log.add_odometry(tick / 10, (0.5, 0.0, 0.0), (0.05 * tick, 0.0, 0.0), 0.0)
        log.add_scan(tick / 10, scan, Mount(yaw=1.0), 0.0)
    log.sync()
    return log


def left_behind(log, folder, length=None):
    folder.mkdir()
    (folder / log.path.name).write_bytes(log.path.read_bytes()[:length])
    return list(RecordingLog.left_in(folder))


def test_a_log_that_was_left_behind_gives_the_same_demonstration(tmp_path):
    log = recorded(tmp_path)
    [found] = left_behind(log, tmp_path / "crashed")
    (original, summary), (recovered, same) = log.finish(), found.finish()
    assert (recovered.id, recovered.teacher, recovered.environment) == (original.id, "ana", "gazebo")
    assert summary == same and summary.pairs == 19 and not recovered.ends_at_goal
    np.testing.assert_array_equal(recovered.views, original.views)


def test_a_torn_log_costs_only_its_last_row_and_one_without_a_heading_is_passed_over(tmp_path):
    log = recorded(tmp_path)
    [torn] = left_behind(log, tmp_path / "torn", -100)
    assert torn.finish()[1].pairs == 18
    assert left_behind(log, tmp_path / "empty", 10) == []


def test_a_log_in_use_is_left_alone_and_a_deleted_one_is_gone(tmp_path):
    log = recorded(tmp_path)
    assert list(RecordingLog.left_in(tmp_path)) == []
    log.delete()
    assert list(tmp_path.iterdir()) == []


def test_recording_goes_on_in_memory_when_the_disk_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    log = recorded(tmp_path / "file" / "folder")
    assert log.error.startswith("cannot write") and log.finish()[1].pairs == 19


def test_a_log_catches_up_once_the_disk_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    log = recorded(tmp_path / "file" / "folder")
    (tmp_path / "file").unlink()
    log.sync()
    [found] = left_behind(log, tmp_path / "crashed")
    assert not log.error and found.finish()[1].pairs == 19


def test_the_names_of_both_ends_are_found_again_after_a_crash(tmp_path):
    crash = f"""if True:
        import os, pathlib
        from ddl_ros.robot.model import Robot
        from ddl_ros.runtime.delivery.recording_log import RecordingLog
        log = RecordingLog.begin(pathlib.Path({str(tmp_path)!r}), Robot(), "ana", from_place="dock")
        log.add_details(to_place="lab")
        os._exit(0)"""
    subprocess.run([sys.executable, "-c", crash], check=True)
    [found] = RecordingLog.left_in(tmp_path)
    assert (found.details["from_place"], found.details["to_place"]) == ("dock", "lab")
