import numpy as np
import pytest
from bag_files import Raw, assert_same_pairs, drive, room, ros_message, write_bag

from ddl_ros.bags.transforms import typestore

storages = pytest.mark.parametrize("storage", ["sqlite3", "mcap", "ros1"])


@storages
def test_what_came_before_and_after_the_clock_jumped_back_is_not_mixed(tmp_path, read_all, storage):
    path = write_bag(tmp_path / "bag", drive(3, speed=0.25) + drive(2, speed=0.5), storage)
    ((demonstration, summary),) = read_all(path)
    assert demonstration.commands[:, 0].tolist() == [0.25] * 30 + [0.5] * 20
    assert summary.gaps == 1
    assert "jumps back of the recorder's clock, each now a gap: 1" in summary.notes


@storages
def test_a_bag_that_was_written_topic_by_topic_is_read_in_order_of_time(tmp_path, read, storage):
    by_topic = write_bag(tmp_path / "by_topic", sorted(drive(), key=lambda message: message[1]), storage)
    assert_same_pairs(read(by_topic), read(write_bag(tmp_path / "clean", drive())))


def test_a_second_lidar_on_the_same_topic_is_left_out(tmp_path, read, read_all):
    rear = ros_message(room(40), frame="rear")
    rear = Raw(rear.__msgtype__, bytes(typestore().serialize_cdr(rear, rear.__msgtype__)))
    both = sorted(drive() + [(0.05 + tick / 10, "/scan", rear) for tick in range(30)], key=lambda m: m[0])
    ((demonstration, summary),) = read_all(write_bag(tmp_path / "both", both))
    np.testing.assert_array_equal(demonstration.views, read(write_bag(tmp_path / "one", drive())).views)
    assert summary.dropped == {"malformed (from a second lidar, in frame 'rear')": 30}
