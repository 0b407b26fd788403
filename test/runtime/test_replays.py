import zlib

import numpy as np
import pytest
from hallway import LENGTH, demonstration, reported, view_from

from ddl_ros.client.model.playback import Playback
from ddl_ros.data.entries import Amendment
from ddl_ros.data.floor_plan import FloorPlan
from ddl_ros.errors import Refusal
from ddl_ros.runtime import replays
from ddl_ros.runtime.replays import Plans, Replay, Replays
from ddl_ros.store.codec import decode
from ddl_ros.store.knowledge_file import KnowledgeFile


@pytest.fixture
def replay(tmp_path):
    """Of a file in which a run was driven by ana's pairs, and from its middle on by ben's."""
    ana, ben = demonstration("ana", 1), demonstration("ben", 1)
    ticks = np.arange(len(ana))
    with KnowledgeFile(tmp_path / "k.ddl", write=True) as file:
        views = np.array([view_from(tick / 10) for tick in ticks])
        for entry in (
            ana,
            ben,
            reported(ticks + len(ana) * (ticks >= 50), views=views, contacts=ticks == 31),
        ):
            file.append(entry)
        yield lambda *request: Replay.decoded(Replays(file).encoded(*request))


def test_a_run_is_played_back_along_its_path_in_the_colours_of_those_who_drove(replay):
    playback = Playback(replay("run", 1, ""))
    scene = playback.scene(4.0, stretch=(2.0, 5.0))
    assert [teacher for teacher, _ in scene.path] == ["ana", "ben"]
    assert abs(scene.position) == pytest.approx(4, abs=0.2)
    assert abs(scene.stretch[-1] - scene.stretch[0]) == pytest.approx(3, abs=0.2)
    assert abs(scene.ground.contacts) == pytest.approx([3.1], abs=0.2)


def test_a_long_one_is_thinned_and_keeps_its_contacts_and_its_length(replay, monkeypatch):
    monkeypatch.setattr(replays, "MOST_TICKS", 40)
    thin = replay("run", 1, "")
    assert len(thin.times) == len(thin.views) <= 40
    assert thin.contacts == pytest.approx([3.1])
    assert abs(Playback(thin).scene(99).position) == pytest.approx(LENGTH, abs=0.5)


def test_a_participant_learns_of_no_author_and_sees_only_their_own_demonstrations(replay):
    run = replay("run", 1, "ana")
    assert (run.teachers, run.drivers.any()) == ([""], False)
    assert replay("demonstration", 1, "ana").teachers == ["ana"]
    with pytest.raises(Refusal, match="not shown here"):
        replay("demonstration", 2, "ana")


def test_a_plan_is_sent_again_only_once_it_has_changed_and_names_no_teacher_to_a_participant(tmp_path):
    with KnowledgeFile(tmp_path / "k.ddl", write=True) as file:
        file.append(demo := demonstration("zelda", 1))
        plans = Plans(file)
        first = plans.encoded(0, "")
        assert (b"zelda" in first, b"zelda" in plans.encoded(0, "ana")) == (True, False)
        assert plans.encoded(zlib.crc32(first), "") == b""
        file.append(Amendment(demonstration=demo.id, one_way=True))
        assert len(decode(plans.encoded(zlib.crc32(first), ""), FloorPlan).arrows)


@pytest.mark.parametrize("subject, number", [("run", 0), ("run", 2), ("critique", 1)])
def test_what_does_not_exist_is_refused(replay, subject, number):
    with pytest.raises(Refusal, match=f"there is no {subject} {number}"):
        replay(subject, number, "")
