import numpy as np
import pytest
from bag_files import assert_same_pairs, drive, write_bag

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


@storages
@pytest.mark.parametrize("clock_from", [0.005, 1.015, 99])
def test_what_was_recorded_before_the_first_clock_gets_its_true_time(tmp_path, read, storage, clock_from):
    late = read(write_bag(tmp_path / "late", drive(), storage, clock_from=clock_from))
    clean = read(write_bag(tmp_path / "clean", drive()))
    np.testing.assert_allclose(late.times, clean.times, atol=1e-6)
    np.testing.assert_array_equal(late.commands, clean.commands)
