import numpy as np
import pytest
from bag_files import assert_same_pairs, drive, write_bag
from hallway import demonstration, reported, taught
from hallway import drive as drive_hallway
from rosbags.highlevel import AnyReader

from ddl_ros.bags import mcap_format
from ddl_ros.data.entries import Demonstration
from ddl_ros.errors import Refusal
from ddl_ros.perception.view import Coverage


def test_an_exported_demonstration_comes_back_as_it_was(tmp_path, read):
    rng = np.random.default_rng(0)
    views = rng.choice([0.03, 0.5, 3.6, np.inf, np.nan], (5, 360))
    original = Demonstration(
        teacher="zoë",
        times=[0, 0.1, 0.1, 0.3333333, 9],
        views=views,
        commands=[[0, 0, 0], [5, 0.1, -9], [0.1, 0, 0], [0.2, 0, 0], [0, 0, 0]],
        velocities=[[np.nan] * 3, *rng.random((4, 3))],
        goal_bearings=rng.random(5),
        coverage=Coverage(45, 270, 3.5),
        ends_at_goal=False,
        corrects="a run",
        environment="builtin",
    )
    mcap_format.write(original, tmp_path / "bag")
    back = read(tmp_path / "bag", teacher="")
    assert_same_pairs(back, original)
    np.testing.assert_array_equal(back.goal_bearings, original.goal_bearings)
    assert [getattr(back, name) for name in mcap_format.DETAILS] == [
        getattr(original, n) for n in mcap_format.DETAILS
    ]
    assert read(tmp_path / "bag", teacher="Ben").teacher == "ben"


def test_any_reader_finds_standard_messages_with_their_definitions(tmp_path):
    original = demonstration("ana", 1.0, end=1.0)
    mcap_format.write(original, tmp_path / "bag")
    with AnyReader([tmp_path / "bag" / "bag.mcap"]) as reader:
        messages = [(c.topic, reader.deserialize(data, c.msgtype)) for c, _, data in reader.messages()]
    scans = [message for topic, message in messages if topic == "/scan"]
    np.testing.assert_array_equal([scan.ranges for scan in scans], original.views)
    assert all(scan.ranges.max() < scan.range_max and scan.header.frame_id == "base_link" for scan in scans)
    assert [message.linear.x for topic, message in messages if topic == "/cmd_vel"] == [1.0] * len(original)


def test_an_export_of_an_imported_bag_is_the_same_recording(tmp_path, read):
    imported = read(write_bag(tmp_path / "first", drive(odometry=False)))
    mcap_format.write(imported, tmp_path / "second")
    assert_same_pairs(read(tmp_path / "second"), imported)


def test_an_exported_run_is_not_taken_for_a_demonstration(tmp_path, read):
    run, _ = drive_hallway(taught(demonstration("ana", 1.0, end=3.0)))
    mcap_format.write(run, tmp_path / "run")
    with pytest.raises(Refusal, match="the policy's own driving"):
        read(tmp_path / "run")


def test_a_run_that_was_stored_without_scans_still_has_its_commands(tmp_path):
    mcap_format.write(reported([0, 1, 2]), tmp_path / "run")
    with AnyReader([tmp_path / "run"]) as reader:
        assert {topic: info.msgcount for topic, info in reader.topics.items()} == {
            "/ddl/export": 1,
            "/cmd_vel": 3,
        }
