import contextlib
import os
import shutil
import sqlite3
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hallway import demonstration, drive, taught, tell
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ddl_ros.data.entries import ADVICE, Critique, Enrolment, SetAside
from ddl_ros.data.settings import Settings
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.schema import changed
from ddl_ros.store import database
from ddl_ros.store.database import InUse, read_summary
from ddl_ros.store.forking import fork
from ddl_ros.store.knowledge_file import KnowledgeFile

DEMONSTRATIONS = demonstration("ana", 1.0), demonstration("ben", 2.0, y=-0.3)


@pytest.fixture
def path(tmp_path):
    """A file with two demonstrations, a run and a critique."""
    with KnowledgeFile(tmp_path / "task.ddl", Settings(), write=True) as file:
        for entry in DEMONSTRATIONS:
            file.append(entry)
        run, _ = drive(file.knowledge)
        file.append(run)
        file.append(Critique(teacher="ben", run=run.id, score=1, comment="'); DROP TABLE record; --"))
    return file.path


def execute(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


def test_a_restart_carries_on_where_it_stopped(path):
    with KnowledgeFile(path, Settings(), write=True) as file:
        first, *_, run, critique = file.entries()

        assert file.knowledge.adjustments[:, 0].max() == 1
        assert file.append(DEMONSTRATIONS[0]).repeated
        assert file.append(drive(file.knowledge)[0]).number == 2
    assert np.array_equal(first.views, DEMONSTRATIONS[0].views)
    assert (run.views.shape, run.settings["guard.enabled"]) == ((len(run), 360), True)
    assert critique.comment == "'); DROP TABLE record; --"


def test_what_was_acknowledged_can_be_read_while_the_writer_still_runs(path):
    with KnowledgeFile(path, write=True) as writer:
        writer.append(Enrolment(teacher="carl"))

        assert [teacher["name"] for teacher in read_summary(path)["teachers"]] == ["ana", "ben", "carl"]
        with KnowledgeFile(path) as reader:
            assert reader.knowledge.summary() == read_summary(path)


def test_perception_can_change_without_teaching_again(path):
    with KnowledgeFile(path, changed(Settings(), {"perception.sectors": 36})) as file:
        assert file.knowledge.pairs.ranges.shape == (152, 36)
        assert file.knowledge.adjustments[:, 0].max() == 1
        assert drive(file.knowledge)[0].ending == "goal"


def test_settings_that_only_bear_on_driving_need_no_new_replay(path, monkeypatch):
    other = changed(Settings(), {"guard.margin": 0.5, "run.stuck_after": 1, "policy.doubt": 2})
    with KnowledgeFile(path, other) as file:
        replayed = taught(*file.entries(), guard__margin=0.5, run__stuck_after=1, policy__doubt=2)
    monkeypatch.delattr(Knowledge, "apply")

    with KnowledgeFile(path, other) as file:
        assert np.array_equal(file.knowledge.adjustments, replayed.adjustments)
        assert file.knowledge.settings == other


def test_a_second_writer_is_refused(path):
    with KnowledgeFile(path, write=True), pytest.raises(InUse, match="another process"):
        KnowledgeFile(path, write=True)


def test_a_full_disk_is_a_clear_error_and_loses_nothing(path):
    with KnowledgeFile(path, write=True) as file:
        before = file.knowledge.summary()
        file._database.execute("PRAGMA max_page_count = 1")  # no more than it has

        with pytest.raises(Refusal, match="disk is full"):
            file.append(demonstration("carl", 0.1))

        assert file.knowledge.summary() == read_summary(path) == before


def test_past_its_limit_a_file_takes_no_more_scans_but_can_be_tidied(path, monkeypatch):
    monkeypatch.setattr(database, "MAX_BYTES", path.stat().st_size)
    with KnowledgeFile(path, write=True) as file:
        with pytest.raises(Refusal, match=r"reached its limit of .* GB; carry on in a `ddl fork"):
            file.append(demonstration("carl", 1.0))

        assert "retracted" in file.append(SetAside(subject="critique", name="1")).text
        assert read_summary(path)["demonstrations"] == 2


def test_a_writer_whose_lock_was_deleted_does_not_write_over_another(path):
    with KnowledgeFile(path, write=True) as first:
        path.with_name(f".{path.name}.lock").unlink()
        with KnowledgeFile(path, write=True) as second:
            second.append(Enrolment(teacher="carl"))

        with pytest.raises(Refusal, match="another process has written"):
            first.append(Enrolment(teacher="dan"))
    assert [teacher["name"] for teacher in read_summary(path)["teachers"]] == ["ana", "ben", "carl"]


@contextlib.contextmanager
def not_as_root():
    if is_root := os.getuid() == 0:
        os.setresuid(65534, 65534, 0)
    try:
        yield
    finally:
        if is_root:
            os.setresuid(0, 0, 0)


@pytest.mark.parametrize(
    ("modes", "message"), [((0o444, 0o777), "it is read-only"), ((0o666, 0o555), "its folder is read-only")]
)
def test_a_read_only_file_can_be_read_and_refuses_a_writer_at_once(path, modes, message):
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are closed to other users
        copy = Path(shutil.copy(path, folder))
        copy.chmod(modes[0]), copy.parent.chmod(modes[1])
        with not_as_root():
            with pytest.raises(Refusal, match=message):
                KnowledgeFile(copy, write=True)
            with KnowledgeFile(copy) as file:
                assert file.knowledge.summary() == read_summary(copy)
        assert copy.read_bytes() == path.read_bytes()


def overwrite(path, found, new):
    """Change the bytes at the start of the last place where `found` is stored."""
    data = bytearray(path.read_bytes())
    start = data.rindex(found)
    data[start : start + len(new)] = new
    path.write_bytes(data)


def test_one_wrong_byte_in_the_scans_is_never_taken_for_what_was_taught(path):
    overwrite(path, DEMONSTRATIONS[1].views[-1, :8].tobytes(), b"\xff\x00")

    with KnowledgeFile(path) as file, pytest.raises(Refusal, match="damaged"):
        list(file.entries())
    with pytest.raises(Refusal, match=r"task\.ddl is damaged"):
        fork(path, path.with_name("copy.ddl"))


def blank_a_page(path):
    with path.open("r+b") as file:
        file.seek(20 * 4096)
        file.write(bytes(4096))


def make_foreign(path):
    path.unlink()
    execute(path, "CREATE TABLE messages (id)")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("image: map.pgm\n" * 50), "damaged or no knowledge file"),
        (lambda path: path.write_bytes(path.read_bytes()[:50_000]), "damaged"),
        (blank_a_page, "damaged"),
        (make_foreign, "is not a knowledge file"),
        (lambda path: execute(path, "PRAGMA user_version = 99"), "has format 99.*upgrade"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_and_left_as_it_was(path, spoil, message):
    spoil(path)
    before = path.read_bytes()

    with pytest.raises(Refusal, match=message):
        KnowledgeFile(path, Settings(), write=True)

    assert path.read_bytes() == before


def test_a_damaged_cache_is_made_again(path):
    overwrite(path, b'"teachers":["ana"', b'"teachers":["eve"')

    with KnowledgeFile(path) as file:
        assert file.knowledge.history.teachers == ["ana", "ben"]
        assert file.knowledge.adjustments[:, 0].max() == 1


TEACHERS = st.sampled_from(["ana", "ben", "carl"])
STEPS = st.one_of(
    st.tuples(st.sampled_from(["run", "run", "restart"])),
    st.tuples(
        st.just("critique"),
        TEACHERS,
        st.integers(0, 2),
        st.sampled_from([-1, 0.5]),
        st.sampled_from(["", *ADVICE]),
    ),
    st.tuples(st.just("aside"), st.sampled_from(["critique", "run"]), st.integers(1, 3), st.booleans()),
)


@settings(max_examples=8, suppress_health_check=list(HealthCheck))
@given(method=st.sampled_from(["default", "paper"]), steps=st.lists(STEPS, min_size=12, max_size=30))
def test_replaying_the_record_gives_the_live_state_exactly(tmp_path_factory, method, steps):
    path, chosen = tmp_path_factory.mktemp("replay") / "task.ddl", Settings(method=method)
    file = KnowledgeFile(path, chosen, write=True)
    for entry in (*DEMONSTRATIONS, Enrolment(teacher="carl")):
        file.append(entry)
    live = taught(*file.entries(), method=method)
    coming = drive(live)[0]
    for kind, *details in steps:
        if kind == "restart":
            file.close()
            file = KnowledgeFile(path, chosen, write=True)
            continue
        if kind == "run":
            entry, coming = coming, drive(live)[0]
        elif kind == "critique":
            teacher, back, score, advice = details
            run = [*live.history.runs, coming][::-1][min(back, len(live.history.runs))]
            entry = Critique(teacher=teacher, run=run.id, score=score, advice=advice, start=back)
        else:
            entry = SetAside(subject=details[0], name=str(details[1]), restore=details[2])
        with contextlib.suppress(Refusal):
            tell(live, entry)
            file.append(entry)
    file.close()

    execute(path, "DELETE FROM cache")
    with KnowledgeFile(path) as replayed:
        tell(replayed.knowledge, SetAside(subject="teacher", name="ben"))  # these two redo all of his
        tell(replayed.knowledge, SetAside(subject="teacher", name="ben", restore=True))
        for other in (file.knowledge, replayed.knowledge):
            assert np.array_equal(other.adjustments, live.adjustments)
            assert (other.reputations, other.verdicts) == (live.reputations, live.verdicts)
