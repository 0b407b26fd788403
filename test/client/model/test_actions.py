from types import SimpleNamespace

import pytest

from ddl_ros.client.model.actions import NOT_ALLOWED, ClientSession
from ddl_ros.client.model.interface import RecordingNews, RunNews, Standing
from ddl_ros.client.model.problems import LOSSES, Sighting
from ddl_ros.client.model.state import HEARTBEAT_TIMEOUT, LATE_KEY_WINDOW
from ddl_ros.client.model.wording import headline, turnout
from ddl_ros.data.entries import Enrolment
from ddl_ros.runtime.history_rows import AsideRow, CritiqueRow, DemonstrationRow, RunRow

ZERO = (0, 0, 0)
OWN = CritiqueRow(teacher="ana", run="two", score=-1, number=7, run_number=2)


class Desk:
    """A session that has seen one run, a clock to move by hand, and a note of all that it asks its link."""

    def __init__(self, teacher="ana", participant=False, allowed=()):
        self.time, self.asked = 0.0, []
        self.session = ClientSession(self, teacher, participant, clock=lambda: self.time, allowed=allowed)
        self.situation, self.review = self.session.situation, self.session.review
        self.situation.sighting = Sighting(frozenset(LOSSES), settled=True, has_teleop=True)
        self.situation.hear_standings([Standing("ana", 1.7, 1.7), Standing("ben", 0.05, 0, True)])
        self.session.hear_history([DemonstrationRow(1, "ana", 9, 9), RunRow(1, "one", "goal", "", 20)], True)

    def __getattr__(self, name):
        return lambda *arguments: self.asked.append((name, *arguments))

    def hear_run(self, **fields):
        self.situation.hear_run(RunNews(**{"running": True, "id": "two", "number": 2, **fields}))
        self.session.tick()

    def wait(self, seconds):
        self.time += seconds
        self.session.tick()

    def open_run(self, number):
        self.review.show("run", number)
        self.asked[-1][-1](SimpleNamespace(duration=20.0))

    def vote(self):
        assert self.session.critique(-1)
        sent = self.asked[-1][1]
        return sent.run, sent.start, sent.end, sent.moment

    def driven(self):
        return [request[1] for request in self.asked if request[0] == "drive"]


@pytest.fixture
def desk():
    return Desk()


def test_a_critique_is_about_the_moment_of_a_run_and_just_after_it_and_then_about_all_of_it(desk):
    assert desk.vote() == (1, 0, 0, 0)
    desk.hear_run(elapsed=0.0)
    assert desk.vote()[3] > 0
    desk.hear_run(elapsed=7.5, running=False)
    desk.session.hear_history([RunRow(2, "two", "goal", "", 7.5)], False)
    assert desk.vote() == (2, 0, 0, 7.5)
    desk.wait(LATE_KEY_WINDOW + 0.1)
    assert (desk.review.run, desk.vote()) == (2, (2, 0, 0, 0))


def test_a_stretch_can_be_dragged_either_way_and_a_slipped_click_selects_none(desk):
    desk.open_run(1)
    desk.review.select((25.0, 12.04))
    assert desk.vote() == (1, 12.0, 20.0, 0)
    desk.review.select((3.0, 3.1))
    assert desk.vote() == (1, 0, 0, 0)


def test_someone_elses_run_does_not_take_away_a_stretch_that_is_yet_to_be_critiqued(desk):
    desk.open_run(1)
    desk.review.select((2, 4))
    desk.hear_run(elapsed=1.0)
    assert desk.vote() == (1, 2, 4, 0)
    desk.wait(HEARTBEAT_TIMEOUT + 1)
    desk.hear_run(id="three", number=3, elapsed=1.0)
    assert desk.vote() == (3, 0, 0, 1.0)


def test_a_late_playback_of_what_is_no_longer_shown_is_dropped(desk):
    desk.review.show("run", 1)
    arrived = desk.asked[-1][-1]
    desk.review.show("demonstration", 1)
    arrived(SimpleNamespace(duration=20.0))
    assert desk.review.playback is None
    assert not desk.session.critique(1)


def test_a_run_whose_executor_has_fallen_silent_is_no_longer_under_way(desk):
    desk.hear_run()
    assert desk.session.why_not_record() == "A run is under way"
    desk.wait(HEARTBEAT_TIMEOUT + 0.1)
    assert not desk.session.why_not_record()


def test_a_run_that_teaches_nothing_takes_no_critique(desk):
    desk.session.hear_history([AsideRow("run 1")], False)
    assert not desk.session.critique(1)
    assert desk.session.notice.text == "Run 1 is set aside."
    desk.hear_run(evaluation=True)
    assert desk.session.why_not_critique() == "Run 2 is for evaluation only"


def test_a_new_teacher_is_enrolled_before_their_first_critique():
    desk = Desk(" Cy ")
    desk.session.critique(1)
    [(_, entry, done)] = desk.asked
    assert (type(entry), entry.teacher) == (Enrolment, "cy")
    done(True, "cy is enrolled")
    assert desk.asked[-1][1].teacher == "cy"


def test_an_empty_name_is_refused_and_the_teacher_stays(desk):
    assert not desk.session.add_teacher("  ")
    assert (desk.session.teacher, desk.session.notice.good, desk.asked) == ("ana", False, [])


@pytest.mark.parametrize(
    "act",
    [
        lambda desk: desk.session.stop(),
        lambda desk: desk.session.run(),
        lambda desk: desk.session.pick_teacher("ben"),
        lambda desk: desk.session.end_recording(discard=False),
        lambda desk: desk.situation.hear_recording(RecordingNews(True, "ben")),
        lambda desk: desk.hear_run(teacher="ben"),
    ],
    ids=["stop", "run", "another teacher", "keep", "ben records", "ben runs"],
)
def test_a_held_key_drives_no_further_after(desk, act):
    desk.session.press("forward")
    act(desk)
    desk.wait(0.1)
    desk.wait(0.1)
    assert desk.driven()[1:] == [ZERO]


def test_keys_take_over_only_a_run_that_would_be_put_down_to_this_teacher(desk):
    desk.hear_run(teacher="ben")
    desk.session.press("left")
    assert (desk.driven(), desk.session.notice.text) == ([], "ben holds the controls.")
    desk.hear_run(teacher="ana")
    desk.session.press("left")
    assert desk.driven()[0][2] > 0


def test_a_recording_that_ends_unasked_says_why(desk):
    for news in (RecordingNews(True, "ana"), RecordingNews(False, "ana", message="The clock stood still.")):
        desk.situation.hear_recording(news)
        desk.wait(0.1)
    assert desk.session.notice.text == "The clock stood still."


def test_a_participant_is_locked_in_and_told_of_no_author_reputation_weight_or_other_vote():
    desk = Desk(participant=True, allowed=["run"])
    session, situation = desk.session, desk.situation
    session.pick_teacher("ben")
    assert (session.teacher, situation.standings) == ("ana", [Standing("ana")])
    session.critique(-1)
    desk.asked[-1][-1](True, "critique 7 by ana is about run 1, with weight 1.70: 40 pairs less trusted")
    assert session.notice.text == "Your critique of all of run 1 is recorded."
    session.hear_history([OWN], False)
    session.set_aside("critique", 7, restore=False)
    desk.asked[-1][-1](True, "critique 7 is retracted; that changed 40 pairs")
    assert session.notice.text == "Your critique is retracted."
    assert turnout(situation, 1, "one") == "You have yet to vote on run 1."

    situation.hear_recording(RecordingNews(True, "cy"))
    assert headline(situation) == "Another teacher is recording a demonstration"
    session.tell(False, "it is cy who is recording, near the bench, and not ben")
    assert (
        session.notice.text
        == "It is another teacher who is recording, near the bench, and not another teacher."
    )
    desk.hear_run(teacher="ben", driven_by="ana")
    assert (headline(situation), session.why_not_run()) == (
        "Run 2 is under way: 0 s",
        "Another teacher is recording",
    )


ACTS = {
    "record": lambda session: session.record(),
    "run": lambda session: session.run(),
    "drive": lambda session: session.press("forward"),
    "contact": lambda session: session.mark_contact(),
}


@pytest.mark.parametrize("act", ACTS)
def test_a_participant_can_do_more_than_critique_and_stop_only_if_allowed_just_that(act):
    for allowed in (ACTS.keys() - {act}, {act}):
        desk = Desk(participant=True, allowed=allowed)
        desk.hear_run(running=act in ("drive", "contact"))
        ACTS[act](desk.session)
        assert bool(desk.asked) == (act in allowed)


def test_a_participant_who_may_record_drives_only_while_recording():
    desk = Desk(participant=True, allowed=["record"])
    assert desk.session.why_not_drive() == NOT_ALLOWED
    desk.situation.hear_recording(RecordingNews(True, "ana"))
    assert not desk.session.why_not_drive()


def test_a_participant_can_always_stop_but_can_neither_invite_nor_set_aside_what_is_not_their_critique():
    desk = Desk(participant=True)
    desk.situation.sighting = Sighting(frozenset([*LOSSES, "web"]))
    for subject, number in (("critique", 8), ("run", 1), ("demonstration", 1)):
        desk.session.set_aside(subject, number, restore=False)
    desk.session.invite(True, print)
    desk.session.end_link()
    desk.session.stop()
    assert [request[0] for request in desk.asked] == ["stop"]


def test_a_reaction_is_about_its_moment_until_the_run_is_well_over(desk):
    times = (12.5, 20 + LATE_KEY_WINDOW - 0.1, 20 + LATE_KEY_WINDOW + 0.1)
    assert [desk.session.target_at("one", time).moment for time in times] == [12.5, 20, 0]
    assert desk.session.target_at("unheard of", 1.0) is None
