"""Other people's recordings. docs/evaluation/robustness.md says where they are from."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from bag_files import assert_same_pairs

from ddl_ros.errors import Refusal

BAGS = Path(os.environ.get("DDL_PUBLIC_DATA", ""), "bags")
MOVING_SCANS = {
    "raspimouse_gamepad": 657,
    "raspimouse_gamepad_dropouts": 811,
    "neato_keys_a": 63,
    "tb3_wall_follower_zeros": 894,
    "tb3_varying_beams": 448,
    "tb3_sim_time": 132,
    "f1tenth_sim_twist": 272,
}
"""Scans that arrived while the last command was not zero."""

pytestmark = pytest.mark.skipif(not os.environ.get("DDL_PUBLIC_DATA"), reason="DDL_PUBLIC_DATA is not set")


@pytest.mark.parametrize("name", MOVING_SCANS)
def test_nine_in_ten_moving_scans_are_kept(read, name):
    assert read(BAGS / name).commands.any(axis=1).sum() >= 0.9 * MOVING_SCANS[name]


@pytest.mark.parametrize("name", MOVING_SCANS)
@pytest.mark.parametrize(
    "options",
    ["--dst-storage mcap", "--dst-storage mcap --compress zstd --compress-mode storage", "--compress zstd"],
)
def test_a_converted_bag_gives_the_same_pairs_with_or_without_metadata(tmp_path, read, name, options):
    source, copy = next((BAGS / name).glob("*.bag"), BAGS / name), tmp_path / "copy"
    topics = [prefix + topic for prefix in ("", "/") for topic in ("scan", "cmd_vel", "odom", "tf_static")]
    words = ["--src", source, "--dst", copy, *options.split(), "--include-topic", *topics]
    subprocess.run([sys.executable, "-m", "rosbags.convert", *words], check=True)
    assert_same_pairs(read(copy), read(source))
    (copy / "metadata.yaml").unlink()
    assert_same_pairs(read(copy), read(source))


def test_the_ackermann_bag_is_refused_by_name(read):
    with pytest.raises(Refusal, match="/vesc/input/navigation are Ackermann steering"):
        read(BAGS / "racecar_ackermann")
