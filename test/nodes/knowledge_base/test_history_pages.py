import numpy as np
import pytest
from hallway import demonstration, reported, taught, tell

from ddl_ros.client.model.history import Logbook
from ddl_ros.data.entries import Critique, Enrolment, SetAside
from ddl_ros.nodes.knowledge_base.history_pages import PAGE, HistoryPages
from ddl_ros.runtime.delivery.chunking import CHUNK
from ddl_ros.runtime.history_rows import rows_from_json


class Reader:
    def __init__(self, history_pages, participant=""):
        self.history_pages, self.participant = history_pages, participant
        self.logbook, self.epoch, self.position = Logbook(), "", 0

    def catch_up(self, knowledge):
        pages = []
        while not pages or pages[-1].more:
            pages.append(
                page := self.history_pages.page(knowledge, self.epoch, self.position, self.participant)
            )
            self.logbook.take(rows_from_json(page.rows), afresh=page.epoch != self.epoch)
            self.epoch, self.position = page.epoch, page.position
        return pages


@pytest.fixture
def knowledge():
    """Ana blames a slow run, and the next is quicker."""
    slow = reported(np.arange(20), duration=9.0)
    return taught(
        demonstration("ana", 2),
        demonstration("ben", 2),
        slow,
        Critique(teacher="ana", run=slow.id, score=-1, comment="<b>slow</b>"),
        Critique(teacher="ben", run=slow.id, score=1),
        reported(np.arange(20), duration=2.0),
        method="paper",
    )


def test_a_panel_gets_the_whole_history_once_and_then_only_the_news(knowledge):
    reader = Reader(HistoryPages())
    reader.catch_up(knowledge)
    logbook = reader.logbook
    assert [run.duration for run in logbook.runs.values()] == [9, 2]
    assert [each.teacher for each in logbook.demonstrations.values()] == ["ana", "ben"]
    assert logbook.critiques[1].comment == "<b>slow</b>"
    assert logbook.critiques[1].answer.startswith("critique 1 by ana is about run 1")
    assert logbook.reputations()["ana"] == {2: knowledge.reputations["ana"]}
    assert [page.rows for page in reader.catch_up(knowledge)] == ["[]"]

    tell(knowledge, Critique(teacher="ben", run=logbook.runs[2].id, score=1))
    [page] = reader.catch_up(knowledge)
    assert [row.number for row in rows_from_json(page.rows)] == [3]
    assert logbook.yet_to_vote(logbook.runs[2].id, ["ana", "ben"]) == ["ana"]


def test_a_critique_of_a_run_under_way_is_sent_again_with_its_answer(knowledge):
    reader, run = Reader(HistoryPages()), reported(np.arange(20))
    tell(knowledge, Critique(teacher="ana", run=run.id, score=-1, moment=1.5))
    reader.catch_up(knowledge)
    assert reader.logbook.critiques[3].pending
    tell(knowledge, run)
    reader.catch_up(knowledge)
    assert not reader.logbook.critiques[3].pending
    assert "less trusted" in reader.logbook.critiques[3].answer


def test_a_retraction_takes_its_verdict_away_and_a_restoration_brings_it_back(knowledge):
    reader = Reader(HistoryPages())
    reader.catch_up(knowledge)
    logbook, before = reader.logbook, list(reader.logbook.verdicts)
    tell(knowledge, SetAside(subject="critique", name="1"))
    reader.catch_up(knowledge)
    assert [verdict.teacher for verdict in logbook.verdicts] == ["ben"]
    assert logbook.yet_to_vote(logbook.runs[1].id, ["ana", "ben"]) == ["ana"]
    tell(knowledge, SetAside(subject="critique", name="1", restore=True))
    reader.catch_up(knowledge)
    assert (logbook.verdicts, logbook.is_aside("critique", 1)) == (before, False)


def test_a_participant_is_sent_nothing_of_anyone_else_and_no_weight(knowledge):
    for subject, name in (("critique", "2"), ("demonstration", "2"), ("teacher", "ben"), ("run", "2")):
        tell(knowledge, SetAside(subject=subject, name=name))
    reader = Reader(HistoryPages(), participant="ana")
    sent = "".join(page.rows for page in reader.catch_up(knowledge))
    assert not any(word in sent for word in ("ben", "weight", "Verdict", "critique 2", "demonstration 2"))
    logbook = reader.logbook
    assert (list(logbook.critiques), list(logbook.demonstrations), list(logbook.runs)) == ([1], [1], [1, 2])
    assert logbook.is_aside("run", 2)


@pytest.mark.parametrize(
    "count, comment", [(2 * PAGE, ""), (30, "\N{ROBOT FACE}" * 2000)], ids=["many", "long"]
)
def test_pages_are_bounded_and_lose_nothing(knowledge, count, comment):
    for _ in range(count):
        tell(knowledge, Critique(teacher="ana", run="under way", score=1, comment=comment))
    reader = Reader(HistoryPages())
    pages = reader.catch_up(knowledge)
    assert all(len(page.rows.encode()) <= CHUNK and len(rows_from_json(page.rows)) <= PAGE for page in pages)
    assert list(reader.logbook.critiques) == list(range(1, count + 3))


def test_another_life_of_the_knowledge_base_starts_the_copy_afresh(knowledge):
    reader = Reader(HistoryPages())
    reader.catch_up(knowledge)
    reader.catch_up(taught(Enrolment(teacher="cy")))
    assert not (reader.logbook.runs or reader.logbook.critiques or reader.logbook.verdicts)
