import sqlite3

import numpy as np
import pytest
from afternoon import afternoon, knowledge_in, run_on

from ddl_ros.data.entries import Critique, SetAside
from ddl_ros.errors import Refusal
from ddl_ros.msg import Status
from ddl_ros.store.forking import fork
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.cli import main


@pytest.fixture
def source(tmp_path):
    return afternoon(tmp_path / "source.ddl")


@pytest.fixture
def new(tmp_path):
    return tmp_path / "forks" / "new.ddl"


def rows(path):
    database = sqlite3.connect(path)
    found = database.execute("SELECT * FROM record LEFT JOIN views USING (sequence)").fetchall()
    database.close()
    return found


def test_a_file_that_is_being_written_is_copied_row_for_row(source, new, capsys):
    with KnowledgeFile(source, write=True) as file:
        before = source.read_bytes()
        assert main(["fork", str(new), "--knowledge", str(source)]) == 0
        assert source.read_bytes() == before
    assert "6 runs and 4 critiques. Its method is 'default'" in capsys.readouterr().out
    assert rows(new) == rows(source)
    assert np.array_equal(knowledge_in(new).adjustments, file.knowledge.adjustments)


def test_demonstrations_alone_keep_their_numbers_and_stay_set_aside(source, new):
    with KnowledgeFile(source, write=True) as file:
        file.append(SetAside(subject="demonstration", name="1"))
        file.append(SetAside(subject="teacher", name="ben"))
        file.append(SetAside(subject="teacher", name="cat"))
    fork(source, new, demonstrations_only=True)
    knowledge = knowledge_in(new)
    assert knowledge.reputations == {"zelda": 1, "ben": 1}
    assert knowledge.summary()["set_aside"] == ["demonstration 1", "teacher ben"]
    assert not (knowledge.history.runs or knowledge.history.critiques or knowledge.adjustments.any())


def test_a_fork_at_a_run_is_what_the_file_held_then(source, new):
    then = knowledge_in(source)
    with KnowledgeFile(source, write=True) as file:
        file.append(Critique(teacher="cat", run=run_on(file, 2).id, score=-1, advice="slower"))
    fork(source, new, at_run=6)
    assert knowledge_in(new).summary() == then.summary()
    assert np.array_equal(knowledge_in(new).adjustments, then.adjustments)
    assert not np.array_equal(file.knowledge.adjustments, then.adjustments)


def test_critiques_of_the_next_run_are_left_out_and_retractions_still_hit_the_right_one(source, new):
    with KnowledgeFile(source, write=True) as file:
        file.append(Critique(teacher="cat", run="next", score=-1))
        file.append(late := Critique(teacher="cat", run=file.knowledge.history.runs[0].id, score=1))
        file.append(SetAside(subject="critique", name="5"))
        file.append(SetAside(subject="critique", name="6"))
        run_on(file, 2, id="next")
    fork(source, new, at_run=6)
    history = knowledge_in(new).history
    assert [critique.id for critique in history.critiques[4:]] == [late.id]
    assert history.aside == {"critique 5": True}


def test_the_same_record_is_learnt_again_under_the_chosen_method(source, new, tmp_path):
    fork(source, new, method="paper")
    fork(new, again := tmp_path / "again.ddl", at_run=0)
    assert knowledge_in(new).reputations != knowledge_in(source).reputations
    assert [knowledge_in(path).settings.method for path in (source, new, again)] == [
        "default",
        "paper",
        "paper",
    ]


def test_a_fork_never_overwrites(source, tmp_path):
    (other := tmp_path / "notes.txt").write_text("mine")
    for target in (source, other, tmp_path):
        with pytest.raises(Refusal, match="never overwrites"):
            fork(source, target)
    assert other.read_text() == "mine"


@pytest.mark.parametrize("run", [-1, 7])
def test_a_run_that_there_is_not_is_refused(source, new, run):
    with pytest.raises(Refusal, match=f"there is no run {run}; .* has 6"):
        fork(source, new, at_run=run)
    assert not new.parent.exists()


def test_a_fork_that_fails_half_way_leaves_nothing(source, new):
    database = sqlite3.connect(source)
    with database:
        database.execute("UPDATE record SET entry = x'00' WHERE sequence = 8")
    database.close()
    with pytest.raises(Refusal, match="damaged"):
        fork(source, new)
    assert [path.name for path in new.parent.iterdir()] == [".new.ddl.lock"]


def test_the_nodes_take_a_forks_method_unless_they_are_given_another(graph, source, new):
    fork(source, new, method="paper")
    base, executor = (
        graph.start(name, {"knowledge": str(new)}) for name in ("knowledge_base", "policy_executor")
    )
    assert graph.latched(Status, "ddl/status").method == "paper"
    graph.wait_for_output(executor, "Ready to drive")
    executor.end(), base.end()
    graph.wait_for_output(
        graph.start("knowledge_base", {"knowledge": str(new), "method": "default"}), "holds"
    )
    assert knowledge_in(new).settings.method == "default"
