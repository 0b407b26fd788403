import csv
import io

import numpy as np
import pytest
from afternoon import afternoon, knowledge_in, run_on
from hallway import demonstration, drive

from ddl_ros.data.entries import FORGOTTEN, Critique, Enrolment, Erased, SetAside
from ddl_ros.errors import Refusal
from ddl_ros.nodes.knowledge_base.append import take_in
from ddl_ros.robot.model import Robot
from ddl_ros.runtime.delivery.recording_log import RecordingLog
from ddl_ros.runtime.delivery.spool import Spool, sender_folder
from ddl_ros.runtime.settings.node_settings import NodeSettings
from ddl_ros.store import rewriting
from ddl_ros.store.codec import encode
from ddl_ros.store.identity import read_identity
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.cli import main


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("DDL_KNOWLEDGE", str(tmp_path / "k.ddl"))
    return afternoon(tmp_path / "k.ddl")


def forget(name):
    return main(["forget", name, "--yes"])


def all_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_no_trace_of_the_teacher_is_left_in_any_byte(path):
    with KnowledgeFile(path, write=True) as file:
        demo = next(file.entries())
        file.append(SetAside(subject="teacher", name="Zelda"))
        file.append(SetAside(subject="demonstration", name=demo.id))
    scan = demo.views[5, 100:132].tobytes()
    traces = [b"zelda", b"Zelda", b"secret remark", b"first_bag", demo.id.encode(), scan]
    assert [trace for trace in traces if trace not in all_bytes(path.parent)] == []
    assert forget(" ZELDA") == 0
    assert [trace for trace in traces if trace in all_bytes(path.parent)] == []
    summary = knowledge_in(path).summary()
    assert [teacher["name"] for teacher in summary["teachers"]] == ["ben", "cat"]
    assert [summary[key] for key in ("demonstrations", "pairs", "runs", "critiques")] == [1, 81, 6, 3]


def test_everyone_elses_numbers_retractions_and_pair_ids_stay(path):
    with KnowledgeFile(path, write=True) as file:
        file.append(SetAside(subject="critique", name="1"))
        file.append(SetAside(subject="critique", name="3"))
    before = file.knowledge.history
    forget("zelda")
    after = knowledge_in(path).history
    assert after.aside == {"critique 3": True}
    assert [each.id for each in after.critiques[1:]] == [each.id for each in before.critiques[1:]]
    assert after.demonstrations[1].rows == before.demonstrations[1].rows
    assert after.critiques[3].comment == "(forgotten)'s is worse"


def test_runs_on_the_forgotten_pairs_are_still_evidence_for_the_others_verdicts(path):
    before = knowledge_in(path)
    forget("zelda")
    after = knowledge_in(path)
    assert after.reputations["cat"] == before.reputations["cat"] < 1
    assert after.reputations["ben"] == before.reputations["ben"]
    # Ben began 2 m further on, and his demonstration now measures out the route.
    assert after.pairs.progress[after.history.runs[0].pairs[[0, -1]]] == pytest.approx([-2, 8], abs=0.4)


def test_teaching_goes_on_and_the_forgotten_pairs_never_drive_again(path):
    forget("zelda")
    with KnowledgeFile(path, write=True) as file:
        with pytest.raises(Refusal, match="unknown teacher"):
            file.append(SetAside(subject="teacher", name="zelda", restore=True))
        file.append(SetAside(subject="run", name="2"))
        file.append(run := drive(file.knowledge, (2.0, -0.3, 0.0))[0])
        file.append(Critique(teacher="ben", run=file.knowledge.history.runs[0].id, score=-1))
        assert file.append(demonstration("zelda", 0.4)).number == 3
    assert run.ending == "goal"
    assert run.pairs.min() >= file.knowledge.history.demonstrations[1].first


def test_forgetting_a_critic_gives_what_would_have_been_without_them(path):
    with KnowledgeFile(path, write=True) as file:
        file.append(Critique(teacher="cat", run=run_on(file, 2).id, score=-1, advice="slower"))
        with_cat = file.knowledge.adjustments.copy()
        without = KnowledgeFile(path.with_name("without.ddl"), write=True)
        with without:
            for entry in list(file.entries()):
                if getattr(entry, "teacher", "") != "cat":
                    without.append(entry)
    forget("cat")
    assert np.array_equal(knowledge_in(path).adjustments, without.knowledge.adjustments)
    assert not np.array_equal(with_cat, without.knowledge.adjustments)


def test_the_other_commands_still_work_as_one_teacher_after_another_is_forgotten(path, tmp_path, capsys):
    forget("zelda")
    assert main(["export", str(tmp_path / "export")]) == 0
    assert "demonstrations 1, pairs 81, runs 6, critiques 3" in capsys.readouterr().out
    with (tmp_path / "export" / "demonstrations.csv").open() as table:
        assert [(row["demonstration"], row["teacher"]) for row in csv.DictReader(table)] == [("2", "ben")]
    assert main(["fork", str(tmp_path / "a.ddl"), "--at-run", "5"]) == 0
    assert main(["fork", str(tmp_path / "b.ddl"), "--demonstrations-only"]) == 0
    assert [forget("ben"), forget("cat"), main(["status"])] == [0, 0, 0]
    assert knowledge_in(path).summary()["pairs"] == 0


def test_nobody_can_send_a_blank_or_take_its_name(path):
    with KnowledgeFile(path, write=True) as file:
        for entry in (Erased(), Enrolment(teacher=FORGOTTEN)):
            with pytest.raises(Refusal, match="reserved"):
                file.append(entry)


def test_what_the_nodes_still_owe_this_file_is_erased_too_and_nothing_else(path, tmp_path):
    ours, others = (
        sender_folder("/robot1/demo_recorder", NodeSettings(knowledge=str(file)))
        for file in (path, tmp_path / "other.ddl")
    )
    for folder in (ours, others):
        for teacher in ("zelda", "ben"):
            Spool(folder).keep(encode(demonstration(teacher, 2.0, source="zelda_and_ben")))
            journal = RecordingLog.begin(folder, Robot(), teacher)
            journal.sync()
        (folder / "partial").write_bytes(encode(demonstration("zelda", 2.0))[:2000])
    untouched = all_bytes(others)
    assert forget("zelda") == 0
    assert b"zelda" not in all_bytes(ours)
    assert sorted(file.suffix for file in ours.iterdir()) == [".entry", ".journal"]
    assert all_bytes(others) == untouched


@pytest.mark.parametrize(("typed", "status"), [("Zelda\n", 0), ("y\n", 1), ("\n", 1), ("", 1)])
def test_only_the_name_typed_again_confirms(path, monkeypatch, capsys, typed, status):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    assert main(["forget", "zelda"]) == status
    assert "demonstrations, with their scans: 1" in capsys.readouterr().out
    assert ("zelda" in knowledge_in(path).reputations) == bool(status)


def test_a_file_in_use_and_an_unknown_teacher_are_refused(path, capsys):
    before = path.read_bytes()
    with KnowledgeFile(path, write=True):
        assert forget("zelda") == 1
    assert "running knowledge_base; end that first" in capsys.readouterr().err
    assert forget("zeld") == 1
    assert "enrolled: zelda, ben, cat" in capsys.readouterr().err
    assert path.read_bytes() == before


def test_an_interruption_leaves_the_file_as_it_was(path, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    before = path.read_bytes()
    monkeypatch.setattr(rewriting, "KnowledgeFile", interrupted)
    assert forget("zelda") == 130
    assert path.read_bytes() == before
    assert sorted(each.name for each in path.parent.iterdir()) == [".k.ddl.lock", "k.ddl"]


def test_a_private_file_stays_private(path):
    path.chmod(0o600)
    forget("cat")
    assert path.stat().st_mode & 0o777 == 0o600


def crashed_recording(teacher, **settings):
    journal = RecordingLog.begin(
        sender_folder("/robot1/demo_recorder", NodeSettings(**settings)), Robot(), teacher
    )
    journal.sync()
    return journal.path


def test_what_waits_with_a_robot_that_was_given_only_a_knowledge_namespace_is_erased_too(path):
    folder = sender_folder("/robot1/demo_recorder", NodeSettings(knowledge_namespace="lab"))
    theirs, other = (Spool(folder).keep(encode(demonstration(name, 2.0))) for name in ("zelda", "ben"))
    assert forget("zelda") == 0
    assert not theirs.exists() and other.exists()


@pytest.mark.parametrize("has_file", [True, False])
def test_someone_who_is_only_in_a_crashed_recording_can_be_forgotten(path, has_file):
    theirs, other = (crashed_recording(name, knowledge=str(path)) for name in ("zoë", "ben"))
    if not has_file:
        path.unlink()
    assert forget("Zoë") == 0
    assert not theirs.exists() and other.exists()


def test_a_recording_is_not_taken_for_a_teachers_because_their_name_is_in_its_bytes(path):
    journal = RecordingLog.begin(
        sender_folder("/demo_recorder", NodeSettings(knowledge=str(path))), Robot(), "ben"
    )
    journal.sync()
    with journal.path.open("ab") as file:
        file.write(b'},"zelda"')
    assert forget("zelda") == 0 and journal.path.exists()


def test_what_was_made_before_the_forgetting_is_refused_and_what_is_made_after_is_taken(path):
    before = read_identity(path)
    assert forget("zelda") == 0
    between = read_identity(path)
    assert forget("cat") == 0
    with KnowledgeFile(path, write=True) as file:
        for teacher, addressee in (("zelda", before), ("cat", before), ("cat", between)):
            with pytest.raises(Refusal, match="has been forgotten"):
                take_in(file, encode(demonstration(teacher, 2.0)), addressee)
        take_in(file, encode(bens := demonstration("ben", 2.0, source="Zelda_and_catherine")), before)
        assert file.entry(bens.id).source == "(forgotten)_and_catherine"
        assert take_in(file, encode(demonstration("zelda", 2.0)), between).pairs
