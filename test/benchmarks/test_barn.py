import importlib
import json
from pathlib import Path

import numpy as np
import pytest

SIDES = [(x, y) for x in (-4.425, -0.075) for y in np.arange(0.075, 9.6, 0.15)]
CYLINDER = (
    "<model><pose>{} {} 0 0 0 0</pose>"
    "<link><collision><geometry><cylinder/></geometry></collision></link></model>"
)


@pytest.fixture
def barn(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("barn")


def write_world(folder, number, obstacles):
    """In the layout of BARN, with a reference path that runs 4.5 m along the left wall."""
    models = "".join(CYLINDER.format(*centre) for centre in [*SIDES, *obstacles])
    (folder / "path_files").mkdir(exist_ok=True)
    (folder / f"world_{number}.world").write_text(f"<sdf><world><model/>{models}</world></sdf>")
    np.save(folder / "path_files" / f"path_{number}.npy", [[3, 2], [3, 32]])


def test_the_score_is_the_optimal_time_over_the_clipped_time(barn, tmp_path):
    write_world(tmp_path, 0, [(-2, 6), (-2, 6)])
    world = barn.World.read(tmp_path, 0)
    length = np.hypot(1.875, 2.375) + 4.5 + np.hypot(1.875, 3.125)
    assert (len(world.obstacles), world.path_length) == (len(SIDES) + 1, pytest.approx(length))
    scores = [world.score("success", seconds) for seconds in (5, 20, 99)]
    assert scores == pytest.approx([0.5, length / 2 / 20, 0.125])
    assert world.score("collision", 20) == 0


def test_teaching_avoids_tested_worlds_and_multiples_of_three(barn):
    worlds = barn.teaching_worlds(range(300), [0, 1, 4, 5])
    assert len(set(worlds)) == 100
    assert all(number % 3 and number not in (1, 4, 5) for number in worlds)


def test_the_robot_passes_a_new_obstacle_but_not_a_closed_wall(barn, tmp_path, monkeypatch, capsys):
    for number, x in ((1, -2.4), (2, -2.1), (4, -2.25)):
        write_world(tmp_path, number, [(x, 6), (x + 0.15, 6)])
    write_world(tmp_path, 0, [(-2.3, 6.5), (-2.15, 6.5)])
    write_world(tmp_path, 6, [(x, 6) for x in np.arange(-4.425, 0, 0.15)])
    monkeypatch.setattr(
        "sys.argv", ["barn.py", str(tmp_path), "--worlds", "0,6", "--seeds", "1000", "--json"]
    )
    barn.main()
    result = json.loads(capsys.readouterr().out)
    passed, walled_in = result["runs"]
    assert passed["ending"] == "success"
    assert walled_in["ending"] in ("stuck", "lost")
    assert passed["seconds"] > 8.9 / 2.0
    assert (result["success"], result["score"]) == (0.5, passed["score"] / 2)
    assert result["teaching_worlds"] == [1, 4, 2]


def test_a_collision_ends_the_run(barn, tmp_path, monkeypatch):
    write_world(tmp_path, 1, [(-4, 6)])
    write_world(tmp_path, 0, [(x, 6) for x in np.arange(-4.425, 0, 0.15)])
    monkeypatch.setattr(barn, "SETTINGS", barn.changed(barn.SETTINGS, {"guard.enabled": False}))
    monkeypatch.setattr(
        "ddl_ros.control.collision_check.SweptFootprint.obstacles", lambda self, view: np.zeros(0, complex)
    )
    monkeypatch.setattr("barn_teachers.RECOVERIES", 0)
    result = barn.measure(tmp_path, [0], [1000])
    assert (result["endings"], result["score"]) == ({"collision": 1}, 0)


def test_a_missing_world_is_named(barn, tmp_path):
    write_world(tmp_path, 1, [])
    with pytest.raises(barn.Refusal, match="cannot read world 9"):
        barn.measure(tmp_path, [9], [1000])
