"""A bag as people really have it gives the same pairs as a clean one."""

import importlib.metadata
import shutil
import sqlite3
from contextlib import closing

import pytest
from bag_files import Raw, assert_same_pairs, drive, write_bag
from rosbags.rosbag2.storage_mcap import McapWriter

from ddl_ros.errors import Refusal

UNKNOWN = (0.0, "/battery", Raw("maker_msgs/msg/Battery", b"\0\1\0\0\7"))


@pytest.fixture
def clean(tmp_path, read):
    return read(write_bag(tmp_path / "clean", drive()))


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        *(("sqlite3", mode) for mode in (None, "file", "message")),
        *(("mcap", mode) for mode in (None, "file", "message", "storage")),
        *(("ros1", mode) for mode in (None, "bz2", "lz4")),
    ],
)
def test_every_storage_and_compression_reads_alike_with_or_without_metadata(
    tmp_path, read, clean, storage, compression
):
    folder = write_bag(tmp_path / "bag", [UNKNOWN, *drive()], storage, compression)
    assert_same_pairs(read(folder), clean)
    (folder / "metadata.yaml").unlink(missing_ok=True)
    assert_same_pairs(read(folder), clean)
    (file,) = folder.iterdir()
    assert_same_pairs(read(file.rename(tmp_path / "50% what? #2 é")), clean)


@pytest.mark.parametrize(
    "change",
    [
        "DROP TABLE message_definitions; DROP TABLE schema",
        "UPDATE message_definitions SET encoding = 'unknown', encoded_message_definition = ''",
    ],
)
def test_a_database_needs_no_type_definitions(tmp_path, read, clean, change):
    file = write_bag(tmp_path / "bag", [UNKNOWN, *drive()]) / "bag.db3"
    with closing(sqlite3.connect(file)) as database:
        database.executescript(change)
    before = file.read_bytes()
    assert_same_pairs(read(file), clean)
    assert file.read_bytes() == before


def test_an_mcap_needs_no_message_indexes(tmp_path, read, clean, monkeypatch):
    """As `ros2 bag record` writes it with `noMessageIndex`."""
    close_chunk = McapWriter.close_chunk
    monkeypatch.setattr(McapWriter, "close_chunk", lambda self: (self.chunk.msgs.clear(), close_chunk(self)))
    assert_same_pairs(read(write_bag(tmp_path / "bag", drive(), "mcap")), clean)


def test_an_mcap_needs_no_type_definitions(tmp_path, read, clean):
    file = write_bag(tmp_path / "bag", drive(), "mcap") / "bag.mcap"
    file.write_bytes(file.read_bytes().replace(b"ros2msg", b"unknown"))
    assert_same_pairs(read(file), clean)


def test_messages_left_in_a_write_ahead_log_are_read(tmp_path, read, clean):
    file = write_bag(tmp_path / "bag", drive()) / "bag.db3"
    with closing(sqlite3.connect(file)) as database:
        database.executescript(
            "CREATE TABLE late AS SELECT * FROM messages WHERE id > 9; DELETE FROM messages WHERE id > 9;"
            "PRAGMA log_mode = WAL; INSERT INTO messages SELECT * FROM late"
        )
        killed = shutil.copytree(file.parent, tmp_path / "killed")
    assert_same_pairs(read(killed), clean)


def test_an_mcap_whose_recorder_was_killed_is_read_as_far_as_it_is_whole(tmp_path, read_all):
    file = write_bag(tmp_path / "bag", drive(120), "mcap") / "bag.mcap"
    file.write_bytes(file.read_bytes()[: int(0.9 * file.stat().st_size)])
    ((demonstration, summary),) = read_all(file)
    assert 500 < len(demonstration) < 1200
    assert "bag.mcap was cut off; it was read as far as it is whole" in summary.notes


@pytest.mark.parametrize(("storage", "cause"), [("ros1", "rosbag reindex"), ("sqlite3", "malformed")])
def test_a_damaged_file_is_refused_by_name(tmp_path, read, storage, cause):
    (file,) = write_bag(tmp_path / "bag", drive(), storage).glob("bag.*")
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with pytest.raises(Refusal, match=f"cannot read {file.name}: .*{cause}"):
        read(file)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b"hello", "it is not a ROS 1 bag"),
        (b"version https://git-lfs", "Git LFS pointer"),
    ],
)
def test_a_file_that_is_no_bag_is_refused(tmp_path, read, content, cause):
    (tmp_path / "a.bag").write_bytes(content)
    with pytest.raises(Refusal, match=cause):
        read(tmp_path)


def test_too_old_a_rosbags_is_named(tmp_path, read, monkeypatch):
    folder = write_bag(tmp_path / "bag", drive())
    monkeypatch.setattr(importlib.metadata, "version", lambda _: "0.10.11")
    with pytest.raises(Refusal, match=r"needs rosbags 0\.11\.9 or later, not 0\.10\.11"):
        read(folder)
