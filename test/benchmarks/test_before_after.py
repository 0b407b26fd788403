import subprocess
import sys
from pathlib import Path

import numpy as np
import yaml
from PIL import Image, ImageColor

from ddl_ros.colours import PALETTE
from ddl_ros.paths import share_folder

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "before_after.py"


def test_both_halves_show_the_driving_in_its_teachers_colour(tmp_path):
    scenario, picture = tmp_path / "yard.yaml", tmp_path / "picture.png"
    yard = {
        "map": str(share_folder() / "worlds" / "courses" / "school.yaml"),
        "start": [1.2, 2.5, 0],
        "goal": [6, 2.5],
        "watched_runs": 1,
        "teachers": [{"name": "ana", "route": [[3, 2.5], [5, 2.5]], "critic": "honest", "demonstrations": 1}],
    }
    scenario.write_text(yaml.safe_dump(yard))
    command = [sys.executable, SCRIPT, scenario, "--runs", "2", "--output", picture]
    assert subprocess.check_output(command, text=True).count("2 of 2 runs arrive") == 2
    pixels = np.array(Image.open(picture).convert("RGB"), int)[:-100]  # without the legend
    hers = np.abs(pixels - ImageColor.getrgb(PALETTE[0])).max(axis=2) < 30
    assert all(half.sum() > 50 for half in np.hsplit(hers, 2))
