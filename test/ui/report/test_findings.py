import dataclasses

import numpy as np
import pytest
from afternoon import run_on
from hallway import demonstration, reported

from ddl_ros.data.entries import Critique, SetAside
from ddl_ros.data.settings import Settings
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.report.cells import NOT_DRIVEN, shares_of
from ddl_ros.ui.report.findings import findings_of
from ddl_ros.ui.report.summary import summary_of


@pytest.fixture
def file(tmp_path):
    """Two teachers who drove the hallway alike, with 101 pairs each."""
    with KnowledgeFile(tmp_path / "k.ddl", write=True) as file:
        file.append(demonstration("ana", 1.0))
        file.append(demonstration("ben", 1.0))
        yield file


def stretch(file):
    [only] = findings_of(file).stretches
    return only


def metres(file, spot):
    return pytest.approx(stretch(file).cells.width * np.array([spot.cells.start, spot.cells.stop]), abs=0.6)


def test_each_place_goes_to_whoever_drove_it_and_shares_are_of_distance(file):
    file.append(reported(np.r_[0:30, 131:202]))
    file.append(reported(np.arange(0, 50, 7), ending="stopped"))
    drivers = stretch(file).cells.drivers(file.knowledge.history.runs)
    assert drivers.tolist() == [[0] * 6 + [1] * 14, [0] * 10 + [NOT_DRIVEN] * 10]
    assert shares_of(drivers, 2)[:, [2, 8, 15]].tolist() == [[1, 0.5, 0], [0, 0.5, 0.5]]
    file.append(SetAside(subject="run", name="2"))
    assert [each.share for each in findings_of(file).standings] == pytest.approx([0.3, 0.7], abs=0.02)


def test_teachers_who_drive_alike_without_trouble_have_no_spots(file):
    run_on(file, 1)
    assert stretch(file).disagreements == stretch(file).needs == []


def test_opposite_critiques_disagree_just_where_they_overlap_until_one_is_retracted(file):
    run = run_on(file, 1)
    file.append(Critique(teacher="ana", run=run.id, score=-1, start=2, end=6, advice="faster"))
    file.append(Critique(teacher="ben", run=run.id, score=-1, start=4, end=9, advice="slower"))
    [spot] = stretch(file).disagreements
    assert metres(file, spot) == [4, 6]
    assert spot.reasons[0].endswith("In run 1, ana said “faster” and ben said “slower”.")
    file.append(SetAside(subject="critique", name="2"))
    assert stretch(file).disagreements == []


def test_a_teacher_who_changes_their_mind_disagrees_with_nobody(file):
    run = run_on(file, 1)
    for score in (1, -1):
        file.append(Critique(teacher="ana", run=run.id, score=score, start=2, end=6))
    assert stretch(file).disagreements == []


def test_different_paths_and_speeds_are_a_disagreement_before_any_run(file):
    file.append(demonstration("cat", 0.25, y=0.4))
    reasons = " ".join(stretch(file).disagreements[0].reasons)
    assert "0.4 m apart" in reasons
    assert "cat at 0.25 m/s" in reasons


def test_demonstrations_are_needed_where_the_latest_runs_go_wrong_and_not_where_old_ones_did(file):
    run_on(file, 1, contacts=np.arange(101) == 12)
    for _ in range(5):
        run_on(file, 1, contacts=np.arange(101) == 42)
        file.append(reported(np.arange(83), ending="stuck"))
    stuck, touched = stretch(file).needs
    assert (metres(file, stuck), metres(file, touched)) == ([8, 8.5], [4, 4.5])
    assert touched.reasons == ["The robot touched something here in 5 of the latest 10 runs."]


def test_a_demonstration_is_needed_where_there_is_only_one(file):
    file.append(SetAside(subject="demonstration", name="2"))
    file.append(demonstration("cat", 1.0, end=6.0, ends_at_goal=False))
    [spot] = stretch(file).needs
    assert metres(file, spot) == [6, 10]


def test_unrelated_routes_have_their_own_runs(file):
    there = demonstration("cat", 1.0)
    file.append(dataclasses.replace(there, views=np.full_like(there.views, 0.5)))
    run_on(file, 1), run_on(file, 3), run_on(file, 2)
    assert [each.series.numbers.tolist() for each in findings_of(file).stretches] == [[1, 3], [2]]
    file.append(SetAside(subject="teacher", name="cat"))
    assert [each.numbers.tolist() for each in findings_of(file).series] == [[1, 3], [2]]


def test_a_contact_on_a_detour_asks_for_no_demonstration(file):
    ticks = np.arange(101)
    run_on(file, 1, contacts=ticks % 50 == 12, detours=ticks > 50, distances=np.ones(101))
    [spot] = stretch(file).needs
    assert metres(file, spot) == [1, 1.5]


def test_a_run_against_the_taught_direction_covers_only_what_it_drove(file):
    file.append(reported(np.arange(100, 50, -1)))
    assert stretch(file).cells.drivers(file.knowledge.history.runs).tolist() == [[NOT_DRIVEN] * 10 + [0] * 10]


def test_under_the_papers_method_each_teachers_path_is_drawn_all_the_same(tmp_path):
    with KnowledgeFile(tmp_path / "paper.ddl", Settings(method="paper"), write=True) as file:
        file.append(demonstration("ana", 1.0, y=0.3))
        file.append(demonstration("ben", 1.0, y=-0.3))
        assert "0.6 m apart" in stretch(file).disagreements[0].reasons[0]
        assert findings_of(file).plan.places == []


def test_the_summary_compares_the_first_runs_with_the_latest(file):
    run_on(file, 1, 0.5, contacts=np.arange(101) == 12), run_on(file, 2)
    assert summary_of(findings_of(file))[1:3] == [
        "At first, 0 of 1 run reached the goal without a bump, and a trip took 20 s. "
        "Lately, 1 of 1 run reached the goal without a bump, and a trip took 10 s.",
        "The driving now comes from the demonstrations of ben (100%).",
    ]
