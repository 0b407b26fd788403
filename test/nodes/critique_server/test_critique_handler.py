"""The desk and its binding, against the real replay. Time is in seconds."""

import math

import pytest
from hallway import demonstration, drive
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ddl_ros.data.entries import Enrolment
from ddl_ros.errors import Refusal
from ddl_ros.nodes.critique_server.binding import KnownRun
from ddl_ros.nodes.critique_server.critique_handler import CritiqueDesk
from ddl_ros.nodes.knowledge_base.append import take_in
from ddl_ros.runtime.submission import Submission
from ddl_ros.store.codec import encode
from ddl_ros.store.knowledge_file import KnowledgeFile

BLAME = Submission("ana", -1)


class Room:
    """A desk whose entries go straight into a knowledge file."""

    pending = 0

    def __init__(self, file):
        self.file, self.answers = file, []
        self.desk = CritiqueDesk(self, self.answers.append, rate=5)
        file.append(demonstration("ana", 1.0))

    def send(self, entry, on_done, target_file):
        try:
            result = take_in(self.file, encode(entry))
        except Refusal as refusal:
            result = refusal
        on_done(result)

    def begin(self, time, elapsed=0.0):
        self.run = drive(self.file.knowledge)[0]
        self.number = len(self.file.knowledge.history.runs) + 1
        self.desk.runs.announce(KnownRun(self.run.id, self.number, True, elapsed, time))

    def end(self, time, reported=True):
        self.desk.runs.announce(KnownRun(self.run.id, self.number, False, self.run.duration, time))
        if reported:
            self.report()

    def report(self):
        self.desk.run_recorded(KnownRun(self.run.id, self.file.append(self.run).number))

    def whole_run(self, time=0.0):
        self.begin(time)
        self.end(time)

    def say(self, submission, time):
        count = len(self.answers)
        self.desk.submit(submission, time)
        [answer] = self.answers[count:]
        return answer

    @property
    def voted_on(self):
        history = self.file.knowledge.history
        return [history.numbers[critique.run] for critique in history.critiques]


@pytest.fixture
def room(tmp_path):
    with KnowledgeFile(tmp_path / "k.ddl", write=True) as file:
        yield Room(file)


def test_a_critique_meets_the_latest_run_or_the_one_that_it_names(room):
    room.whole_run()
    room.whole_run()
    latest, named = room.say(Submission(" Ana", -1), 10), room.say(Submission("ana", -1, run=1), 10)
    assert (latest.accepted, latest.teacher, latest.run, named.run) == (True, "ana", 2, 1)
    assert latest.pairs > 0
    assert room.voted_on == [2, 1]


def test_a_critique_of_the_run_under_way_is_answered_again_when_it_takes_effect(room):
    room.whole_run()
    room.begin(10)
    first = room.say(BLAME, 11)
    assert (first.accepted, first.pending, first.run, first.pairs) == (True, True, 2, 0)
    room.end(12)
    room.whole_run(20)
    [second] = room.answers[1:]
    assert (second.id, second.pending, second.run) == (first.id, False, 2)
    assert second.pairs > 0


def test_a_run_whose_report_is_still_on_its_way_is_the_latest(room):
    room.whole_run()
    room.begin(10)
    room.end(11, reported=False)
    assert room.say(BLAME, 60).pending
    room.report()
    assert room.voted_on == [2]


def test_a_critique_of_a_run_that_has_fallen_silent_waits_for_it_and_spares_the_one_before(room):
    room.whole_run()
    room.begin(10)
    assert room.say(BLAME, 20).pending
    room.report()
    assert room.voted_on == [2]


def test_in_a_shared_file_the_latest_run_is_this_robots_own_and_a_number_is_the_records(room):
    def another_robots_run():
        run = drive(room.file.knowledge)[0]
        room.desk.run_recorded(KnownRun(run.id, room.file.append(run).number))

    room.desk.runs.shared = True
    another_robots_run()
    assert "this robot has had no run yet" in room.say(Submission("ana", 1), 0).text
    room.begin(10)
    another_robots_run()  # takes the number that this robot's run expected
    room.say(Submission("ana", -1, run=2), 11)
    room.end(12)
    another_robots_run()
    room.say(BLAME, 20)
    assert room.voted_on == [2, 3]


def test_now_is_a_moment_of_the_run_under_way_or_of_one_that_has_just_ended(room):
    now = Submission("ana", -1, now=True)
    room.begin(10, elapsed=4.5)
    room.say(now, 10.02)
    room.end(15)
    room.say(now, 16)
    assert [each.moment for each in room.file.knowledge.history.critiques] == [4.5, room.run.duration]
    assert "'now' needs a run under way" in room.say(now, 40).text


@pytest.mark.parametrize("period", [0.1, 1.0, 10.0])
def test_a_repeating_publisher_does_not_vote_on_later_runs(room, period):
    room.whole_run()
    for beat in range(9):
        if beat in (3, 6):
            room.whole_run(beat * period)
        answer = room.say(BLAME, beat * period + 0.01 * (beat % 2))
    assert set(room.voted_on) == {1}
    assert len(room.voted_on) <= 2
    assert not answer.accepted
    assert "repeating a critique of run 1" in answer.text


def test_a_person_who_sends_the_same_line_after_each_run_votes_on_each(room):
    for run in range(4):
        room.whole_run(8 * run)
        room.say(BLAME, 8 * run + 1)
    assert room.voted_on == [1, 2, 3, 4]


def test_a_stream_that_was_refused_votes_once_its_teacher_is_enrolled(room):
    room.whole_run()
    assert "unknown teacher" in room.say(Submission("ben", 1), 1).text
    room.file.append(Enrolment(teacher="ben"))
    room.whole_run(1.5)
    assert [room.say(Submission("ben", 1), time).accepted for time in (2, 3)] == [True, False]
    assert room.voted_on == [1]


def test_an_id_makes_sending_twice_harmless_and_cannot_be_taken_by_another_critique(room):
    room.whole_run()
    room.say(Submission("ana", -1, id="x"), 1)
    room.whole_run()
    assert room.say(Submission("ana", -1, id="x"), 50).run == 1
    assert "already that of something else" in room.say(Submission("ana", 1, id="x"), 60).text
    assert room.voted_on == [1]


def test_before_any_run_a_critique_is_refused(room):
    assert room.say(BLAME, 0).text == "refused: there has been no run yet"


def test_a_flood_is_refused_until_it_ebbs(room):
    room.whole_run()
    answers = [room.say(Submission("ana", -1, id=str(number)), 1) for number in range(51)]
    assert [answer.accepted for answer in answers] == [True] * 50 + [False]
    assert "more than 5 critiques a second" in answers[-1].text
    assert room.say(BLAME, 12).accepted


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(
    st.builds(
        Submission,
        teacher=st.just("ana") | st.text(),
        score=st.floats(-1, 1) | st.floats(),
        run=st.integers(0, 2) | st.integers(0, 2**32 - 1),
        **dict.fromkeys(("start", "end", "moment"), st.just(0.0) | st.floats(0, 12) | st.floats()),
        now=st.booleans(),
        **dict.fromkeys(("advice", "comment", "id"), st.just("") | st.text()),
    )
)
def test_any_message_gets_one_answer_and_is_recorded_only_if_accepted(room, submission):
    if not room.file.knowledge.history.runs:
        room.whole_run()
    before = len(room.voted_on)
    answer = room.say(submission, 100.0 * len(room.answers))
    assert len(room.voted_on) - before == (answer.accepted and not answer.text.startswith("sent before"))
    assert math.isfinite(room.file.knowledge.adjustments.sum())


def test_a_critique_goes_to_the_file_of_its_run_when_another_is_served(room):
    target_files = []
    room.send = lambda entry, on_done, target_file: target_files.append(target_file)
    room.desk.file_served("a" * 32)
    room.begin(0.0)
    room.desk.file_served("b" * 32)
    room.desk.submit(BLAME, 1.0)
    room.begin(10.0)
    room.desk.submit(BLAME, 11.0)
    assert target_files == ["a" * 32, "b" * 32]


def test_the_second_answers_of_a_crowded_run_do_not_hold_up_a_new_critique(room):
    room.begin(0)
    for time in range(20):
        room.say(Submission("ana", -1, id=str(time)), time)
    sent, deliver = [], room.send
    room.send = lambda *parcel: sent.append(parcel)
    room.end(20)
    room.desk.submit(Submission("ana", 1, id="new"), 21)
    assert [entry.id for entry, *_ in sent] == ["0", "new"]
    while sent:
        deliver(*sent.pop(0))
    assert sum(not answer.pending for answer in room.answers) == 21
