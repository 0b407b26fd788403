import numpy as np
import pytest
import yaml

from ddl_ros.errors import Refusal
from ddl_ros.sim.scenario import load_scenario

ROOM = "walls: [[[0, 0], [8, 0], [8, 4], [0, 4], [0, 0]]]\npillars: [{at: [4, 2], radius: 0.5}]\n"
BOLD = {"name": "Bold", "speed": 1.2, "lookahead": 1.3, "route": [[1, 2], [4, 3], [7, 2]], "critic": "honest"}
CALM = {"name": "calm", "speed": 0.35, "route": [[4, 1]]}
SPOILER = {"name": "spoiler", "critic": "saboteur"}


@pytest.fixture
def load(tmp_path):
    def load(**keys):
        (tmp_path / "room.yaml").write_text(ROOM)
        given = {"map": "room.yaml", "start": [1, 2, 0], "goal": [7, 2], "teachers": [BOLD, CALM, SPOILER]}
        (tmp_path / "task.yaml").write_text(yaml.safe_dump({**given, **keys}))
        return load_scenario(tmp_path / "task.yaml")

    return load


def test_anything_beyond_map_task_and_teachers_has_a_default(load):
    scenario = load()
    assert (scenario.watched_runs, scenario.settings, scenario.robot.radius) == (30, {}, 0.2)
    assert [teacher.name for teacher in scenario.demonstrators] == ["bold", "calm"]
    assert [scenario.demonstrations_of(teacher) for teacher in scenario.teachers] == [3, 3, 0]
    assert scenario.at_goal(scenario.goal)
    assert not scenario.at_goal(scenario.simulator(np.random.default_rng(0)).pose)


def test_a_route_is_joined_to_start_and_goal(load):
    scenario = load()
    assert scenario.route_of(scenario.teacher("calm")) == [(1, 2), (4, 1), (7, 2)]
    assert scenario.route_of(scenario.teacher("bold")) == [(1, 2), (4, 3), (7, 2)]


def test_the_slower_teacher_is_the_more_cautious_unless_the_file_says_otherwise(load):
    scenario = load(teachers=[BOLD, CALM, SPOILER, {**CALM, "name": "rash", "caution": 0}])
    assert [scenario.caution_of(teacher) for teacher in scenario.teachers] == pytest.approx(
        [0.2, 0.8, 0.5, 0]
    )


@pytest.mark.parametrize(("name", "variable"), [("$MAPS/room.yaml", "MAPS"), ("~/room.yaml", "HOME")])
def test_the_map_may_be_named_through_the_environment(load, tmp_path, monkeypatch, name, variable):
    monkeypatch.setenv(variable, str(tmp_path))
    assert load(map=name).map == str(tmp_path / "room.yaml")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"gaol": [1, 1]}, "'gaol' is not a known key; did you mean 'goal'"),
        ({"robot": {"raduis": 1}}, "'robot.raduis' is not a known key"),
        ({"start": [1, 2]}, "'start' must have 3 items"),
        ({"start": [3.4, 2, 0]}, "'start' puts the robot in a wall"),
        ({"start": [100, 2, 0]}, "'start' puts the robot in a wall"),
        ({"goal": [4, 2]}, "'goal' lies in a wall"),
        ({"map": "absent.yaml"}, "'map' names .*absent.yaml"),
        ({"map": "${DDL_NOT_SET}/room.yaml"}, "'map' needs the environment variable DDL_NOT_SET"),
        ({"teachers": [SPOILER]}, "at least one teacher with a route"),
        ({"teachers": [BOLD, {"name": "idle"}]}, r"'teachers\[1\].route' is missing"),
        ({"teachers": [BOLD, {**CALM, "name": " BOLD"}]}, r"'teachers\[1\].name' repeats 'bold'"),
        ({"teachers": [{**BOLD, "name": " "}]}, r"'teachers\[0\].name' cannot be used"),
        ({"teachers": [{**BOLD, "speed": -1}]}, r"'teachers\[0\].speed' must be from"),
        ({"teachers": [{**BOLD, "critic": "onest"}]}, "did you mean 'honest'"),
        (
            {"teachers": [{**BOLD, "route": [[2, 2]]}]},
            r"'teachers\[0\].route' meets a wall.* \[2.0, 2.0\] and",
        ),
        ({"passers_by": [{"path": [[1, 2], [7, 2]]}]}, r"'passers_by\[0\].path' meets a wall"),
        ({"passers_by": [{"path": [[1, 2]]}]}, r"'passers_by\[0\].path' needs at least two"),
        ({"goal": [1, 2], "teachers": [{**CALM, "route": [[1, 2]]}]}, r"'teachers\[0\].route' never leaves"),
    ],
)
def test_a_faulty_scenario_is_refused_by_file_and_key(load, keys, words):
    with pytest.raises(Refusal, match=f"task.yaml: .*{words}"):
        load(**keys)


def test_a_misspelt_shipped_scenario_is_refused_with_the_right_name():
    with pytest.raises(Refusal, match="did you mean 'school_run'"):
        load_scenario("schoolrun")


def test_a_nav2_map_alone_is_a_scenario_with_a_start_in_its_largest_free_area(tmp_path):
    shades = np.zeros((40, 100), np.uint8)
    shades[5:35, 2:18] = shades[5:35, 30:95] = 255
    (tmp_path / "floor.pgm").write_bytes(b"P5 100 40 255\n" + shades.tobytes())
    keys = {"resolution": 0.1, "origin": [-1, -2, 0], "negate": 0, "occupied_thresh": 0.6, "free_thresh": 0.2}
    (tmp_path / "floor.yaml").write_text(yaml.safe_dump({"image": "floor.pgm", **keys}))
    scenario = load_scenario(tmp_path / "floor.yaml")
    assert scenario.start == pytest.approx((2.75, 0, 0), abs=0.11)
    assert not scenario.teachers and not scenario.at_goal(scenario.start)
    with pytest.raises(Refusal, match="at least one teacher"):
        scenario.require_teachers()


def test_teachers_need_a_goal(load):
    with pytest.raises(Refusal, match="'goal' is needed"):
        load(goal=None)
