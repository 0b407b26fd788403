import subprocess
import sys
from pathlib import Path

import numpy as np
import yaml
from PIL import Image, ImageColor

from ddl_ros.colours import PALETTE
from ddl_ros.paths import share_folder

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "before_after.py"


def test_both_charts_show_each_teachers_wish_in_their_colour(tmp_path):
    scenario, picture = tmp_path / "yard.yaml", tmp_path / "picture.png"
    way = {"route": [[3, 2.5], [5, 2.5]], "critic": "honest", "demonstrations": 1}
    yard = {
        "map": str(share_folder() / "worlds" / "courses" / "school.yaml"),
        "start": [1.2, 2.5, 0],
        "goal": [6, 2.5],
        "teachers": [{"name": "ana", "speed": 0.9, **way}, {"name": "ben", "speed": 0.4, **way}],
    }
    scenario.write_text(yaml.safe_dump(yard))
    command = [sys.executable, SCRIPT, scenario, "--runs", "1", "--output", picture]
    assert subprocess.check_output(command, text=True).count("goal after") == 2
    _, charts = np.array_split(np.array(Image.open(picture).convert("RGB"), int), 2, axis=1)
    for colour in PALETTE[:2]:
        theirs = np.abs(charts - ImageColor.getrgb(colour)).max(axis=2) < 30
        assert all(half.sum() > 200 for half in np.array_split(theirs, 2))
