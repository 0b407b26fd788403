"""Trips between named places in the simulator, after about one drive to each."""

import itertools
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ddl_ros.control.errand import Errand
from ddl_ros.control.run_loop import RunLoop
from ddl_ros.data.entries import Amendment, new_id
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.perception.view import coverage_of, view_of
from ddl_ros.sim.demonstration import demonstrate
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.sim.studies.session import chance, drive, recorded, settings_of
from ddl_ros.sim.teacher_spec import Teacher
from ddl_ros.sim.world.course import Box

pytestmark = pytest.mark.slow

# A corridor round a block, with a room off two of its corners.
COURSE = """
walls:
  - [[0, 0], [14, 0], [14, 3], [10, 3], [10, 9], [2.5, 9], [2.5, 13], [-1, 13], [-1, 7], [0, 7], [0, 0]]
boxes:
  - {at: [5, 4.5], size: [5, 4]}
  - {at: [3.5, 0.2], size: [0.8, 0.4]}
  - {at: [7, 8.8], size: [1.2, 0.4]}
  - {at: [9.8, 5], size: [0.4, 0.7]}
  - {at: [13.6, 2.6], size: [0.8, 0.8]}
"""
SPOTS = {"dock": (1.2, 1.2), "lab": (12.5, 1.3), "office": (0.8, 11.5)}
CORNERS = {"south east": (8.7, 1.3), "north east": (8.7, 7.7), "north west": (1.2, 7.7)}
WAYS = {
    "to lab": ["dock", "south east", "lab"],
    "to office": ["dock", "north west", "office"],
    "the long way": ["dock", "south east", "north east", "north west", "office"],
    "round": ["dock", "south east", "north east", "north west", "dock"],
}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    (folder / "course.yaml").write_text(COURSE)
    (folder / "scenario.yaml").write_text(
        "map: course.yaml\nstart: [1.2, 1.2, 0]\ngoal: [12.5, 1.3]\nteachers: [{name: ana, route: [[5, 1]]}]"
    )
    return load_scenario(folder / "scenario.yaml")


@pytest.fixture(scope="module")
def shown(world):
    demonstrations = {}
    for name, stops in WAYS.items():
        start, *corners, end = ((SPOTS | CORNERS)[stop] for stop in stops)
        teacher = Teacher("ana", tuple(corners), speed=0.7)
        heading = math.atan2(corners[0][1] - start[1], corners[0][0] - start[0])
        task = replace(world, start=(*start, heading), goal=end, teachers=(teacher,))
        attempt = demonstrate(task, teacher, chance(1, name))
        demonstrations[name] = recorded(
            attempt, "ana", settings_of(world), from_place=stops[0], to_place=stops[-1]
        )
    return demonstrations


def learned(world, *entries):
    knowledge = Knowledge(settings_of(world))
    for entry in entries:
        knowledge.check(entry)
        knowledge.apply(entry)
    return knowledge


def standing(world, spot, heading=0.0):
    simulator = world.simulator(chance(2))
    simulator.reset(pose=(*SPOTS.get(spot, spot), heading))
    return simulator


def trip(simulator, knowledge, to="", **options):
    return drive(simulator, knowledge.policy(), lambda _: True, to=to, **options)


def arrived(trial, place):
    return trial.sight.clean and math.dist(trial.sight.poses[-1, :2], SPOTS[place]) < 0.4


def length(trial):
    return np.hypot(*np.diff(trial.sight.poses[:, :2], axis=0).T).sum()


def located(simulator, knowledge, to=""):
    loop = RunLoop(knowledge.policy(), coverage_of(simulator.scan(), simulator.robot.mount), to=to)
    while not loop.locate(view_of(simulator.scan(), simulator.robot.mount)):
        pass
    return loop


def test_with_two_destinations_the_robot_asks_which_before_it_moves(world, shown):
    knowledge = learned(world, shown["to lab"], shown["to office"])

    with pytest.raises(Refusal, match="lab and office; say where"):
        located(standing(world, "dock"), knowledge)
    with pytest.raises(Refusal, match=r"no place 'ofice'.*office"):
        Errand(knowledge.policy(), ["lab", "ofice"])


def test_it_makes_a_trip_that_nobody_drove_whole_and_partly_backwards(world, shown):
    trial = trip(standing(world, "lab"), learned(world, shown["to lab"], shown["to office"]), "office")

    assert arrived(trial, "office")
    assert trial.run.against[20:100].all() and not trial.run.against[-100:].any()


def test_it_turns_off_at_a_junction_without_going_back_to_where_both_ways_began(world, shown):
    trial = trip(standing(world, "lab"), learned(world, shown["to lab"], shown["the long way"]), "office")

    assert arrived(trial, "office")
    assert trial.sight.poses[trial.sight.poses[:, 1] < 3, 0].min() > 6


@pytest.mark.parametrize("order", [*itertools.permutations(["to lab", "to office", "the long way"])], ids=str)
def test_the_network_is_the_same_in_whatever_order_it_was_taught(world, shown, order):
    policy = learned(world, *(replace(shown[way], from_place="", to_place="") for way in order)).policy()

    assert sorted(len(place.ends) for place in policy.network.places) == [1, 2, 3]
    assert len(np.unique(policy.pairs.progress // 0.5)) / 2 == pytest.approx(35, abs=4)


@pytest.mark.parametrize("cut", [80, 82, 84, 86])
def test_a_demonstration_that_begins_about_where_another_ended_goes_on_from_it(world, shown, cut):
    def part(rows, **places):
        whole = shown["to lab"]
        columns = {name: getattr(whole, name)[rows] for name in ("times", "views", "commands", "velocities")}
        return replace(whole, id=new_id(), **columns, **places)

    first, second = part(slice(cut), to_place="hall"), part(slice(cut + 8, None), from_place="hall")

    assert located(standing(world, "dock"), learned(world, first, second), "lab").destination == "lab"


def test_a_way_that_stays_blocked_is_given_up_for_another(world, shown):
    blocked = replace(world, boxes=(Box((1.25, 4.5), (2.5, 0.4)),))
    knowledge = learned(world, shown["to office"], shown["the long way"])

    trial = trip(standing(blocked, "dock", math.pi / 2), knowledge, "office")

    assert arrived(trial, "office")
    assert trial.sight.poses[:, 0].max() > 8


def test_a_one_way_stretch_is_not_driven_back(world, shown):
    knowledge = learned(world, shown["to lab"], Amendment(demonstration=shown["to lab"].id, one_way=True))

    with pytest.raises(Refusal, match="no taught way leads from here to dock"):
        located(standing(world, "lab"), knowledge, "dock")


def test_each_lap_is_driven_whole(world, shown):
    knowledge, simulator, loops = learned(world, shown["round"]), standing(world, "dock"), [None]
    errand, laps = Errand(knowledge.policy(), laps=2), []

    while not errand.is_done:
        watch = {"before": loops[-1], "before_scan": lambda _, loop: loops.append(loop)}
        laps.append(trip(simulator, knowledge, errand.destination, **watch))
        errand.arrived(loops[-1].destination)

    assert list(errand.reached) == ["dock", "dock"]
    assert all(arrived(lap, "dock") and length(lap) > 24 for lap in laps)


def test_laps_of_a_way_that_is_no_loop_are_refused(world, shown):
    with pytest.raises(Refusal, match="laps need several places"):
        Errand(learned(world, shown["to lab"]).policy(), laps=2)


@pytest.mark.parametrize(("spot", "heading"), [((6, 2), 3), ((1.9, 6), -1)])
def test_it_finds_itself_beside_a_path_and_facing_anywhere(world, shown, spot, heading):
    knowledge = learned(world, shown["to lab"], shown["to office"])

    assert arrived(trip(standing(world, spot, heading), knowledge, "lab"), "lab")


def test_among_identical_doors_it_creeps_to_the_corridors_end_before_it_picks_one():
    course = Path(__file__).parents[2] / "benchmarks/courses/doors_on_one_side.yaml"
    corridor = replace(load_scenario("corridor"), map=str(course), passers_by=())
    attempt = demonstrate(corridor, corridor.teachers[0], chance(1))
    knowledge = learned(corridor, recorded(attempt, "ana", settings_of(corridor)))

    trial = trip(standing(corridor, (6.2, 0.55), 2.5), knowledge)

    assert trial.sight.poses[:, 0].min() < 2
    assert trial.sight.clean and math.dist(trial.sight.poses[-1, :2], attempt.rest[:2]) < 0.1


def test_a_file_from_another_building_is_refused_before_the_robot_moves(world, shown):
    elsewhere = load_scenario("five_teachers").simulator(chance(2))

    with pytest.raises(Refusal, match="another building"):
        located(elsewhere, learned(world, shown["to lab"]))


def test_a_place_can_be_renamed_but_not_to_another_places_name(world, shown):
    renaming = Amendment(demonstration=shown["to lab"].id, from_place="home")
    knowledge = learned(world, shown["to lab"], shown["to office"], renaming)

    assert [place.name for place in knowledge.policy().network.places] == ["home", "lab", "office"]
    with pytest.raises(Refusal, match="already called 'office'"):
        knowledge.check(Amendment(demonstration=shown["to lab"].id, to_place="office"))


def test_a_trimmed_demonstration_ends_where_it_was_cut(world, shown):
    whole = shown["to lab"]
    knowledge = learned(world, whole, Amendment(demonstration=whole.id, kept=(0, len(whole) // 2)))

    trial = trip(standing(world, "dock"), knowledge)

    assert trial.sight.clean
    assert trial.sight.poses[-1, 0] == pytest.approx(6.8, abs=0.8)


def test_a_short_true_overlap_beats_a_long_one_the_wrong_way_round_a_nearly_symmetric_yard():
    school = load_scenario("school_run")
    north = replace(school.teachers[0], route=school.teachers[0].route[:4])
    south = Teacher("ana", ((4, 2.3), (7.5, 1.1), (10, 1.1), (13.5, 1.1), (15.2, 1.55)))
    tasks = (replace(school, goal=(17, 6)), north), (replace(school, goal=(17.5, 1.1)), south)
    demonstrations = [recorded(demonstrate(*task, chance(1)), "ana", settings_of(school)) for task in tasks]

    policy = learned(school, *demonstrations).policy()

    assert abs(policy.pairs.progress[policy.sources[1].first]) < 0.5


def test_two_corridors_that_look_alike_are_not_merged(tmp_path):
    """Both are 10 m long, with the same doorway. One ends in a wide room, and the other in a narrow one."""
    walls = [
        [[0, y], [4, y], [4, y - 0.5], [5, y - 0.5], [5, y], [10, y], [10, y - wide], [13, y - wide],
         [13, y + 2 + wide], [10, y + 2 + wide], [10, y + 2], [0, y + 2], [0, y]]
        for y, wide in ((0, 2), (10, 0.01))
    ]  # fmt: skip
    (tmp_path / "course.yaml").write_text(f"walls: {walls}")
    (tmp_path / "twins.yaml").write_text(
        "map: course.yaml\nstart: [1, 1, 0]\ngoal: [12, 1]\nteachers: [{name: ana, route: [[5, 1]]}]"
    )
    twins, demonstrations = load_scenario(tmp_path / "twins.yaml"), []
    for y in (1, 11):
        teacher = Teacher("ana", ((5, y),))
        attempt = demonstrate(replace(twins, start=(1, y, 0), goal=(12, y)), teacher, chance(1))
        demonstrations.append(recorded(attempt, "ana", settings_of(twins)))

    policy = learned(twins, *demonstrations).policy()

    first, second = (policy.pairs.progress[source.rows] for source in policy.sources)
    assert second.min() > first.max()
    assert len(policy.network.places) == 4
