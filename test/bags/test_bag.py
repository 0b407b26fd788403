import pytest
from bag_files import assert_same_pairs, drive, write_bag

from ddl_ros.errors import Refusal


def put(folder, name, messages):
    """One bare file in `folder`."""
    storage = {"db3": "sqlite3", "bag": "ros1", "mcap": "mcap"}[kind := name.rpartition(".")[2]]
    (file,) = write_bag(folder.parent / f"for-{name}", messages, storage).glob(f"*.{kind}")
    folder.mkdir(exist_ok=True)
    return file.rename(folder / name)


@pytest.mark.parametrize("pattern", ["a_{}.db3", "a_{}.mcap", "a_2024-05-01-10-00-{0:02}_{0}.bag"])
def test_the_parts_of_a_split_bag_are_one_recording(tmp_path, read, read_all, pattern):
    parts = [put(tmp_path / "split", pattern.format(8 + n), drive(1, start=n)) for n in range(3)]
    put(tmp_path / "split", pattern.format(11), [])
    whole = read(write_bag(tmp_path / "whole", drive(3)))
    assert_same_pairs(read(tmp_path / "split"), whole)
    assert_same_pairs(read_all(*reversed(parts))[0][0], whole)


@pytest.mark.parametrize("second_start", [0, 20])
def test_numbered_files_that_do_not_carry_on_from_each_other_are_separate(tmp_path, read_all, second_start):
    put(tmp_path / "day", "try_1.mcap", drive(3))
    put(tmp_path / "day", "try_2.mcap", drive(4, start=second_start))
    assert [len(demonstration) for demonstration, _ in read_all(tmp_path / "day")] == [30, 40]


def test_a_pause_between_the_parts_in_a_bags_own_folder_is_a_gap(tmp_path, read_all):
    put(tmp_path / "lap", "lap_0.db3", drive(3))
    put(tmp_path / "lap", "lap_1.db3", drive(4, start=20))
    ((demonstration, summary),) = read_all(tmp_path / "lap")
    assert (len(demonstration), demonstration.source, summary.gaps) == (70, "lap", 1)


def test_a_folder_of_bags_gives_each_once_and_ignores_other_files(tmp_path, read_all):
    one = write_bag(tmp_path / "week" / "monday", drive(1))
    write_bag(tmp_path / "week" / "later" / "friday", drive(2), "ros1")
    (one / "._monday.db3").write_text("left by a file manager")
    (one / "metadata.yaml").write_text("{ broken")
    found = read_all(tmp_path / "week", one / "metadata.yaml")
    assert [demonstration.source for demonstration, _ in found] == ["friday/friday.bag", "monday"]


def test_a_path_without_a_bag_is_refused(tmp_path, read):
    with pytest.raises(Refusal, match="holds no .bag, .db3 or .mcap file"):  # noqa: RUF043
        read(tmp_path)
    with pytest.raises(Refusal, match="nowhere does not exist"):
        read(tmp_path / "nowhere")
