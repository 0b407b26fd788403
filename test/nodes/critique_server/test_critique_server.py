import math

import pytest
from hallway import demonstration, drive

from ddl_ros.msg import Critique, CritiqueAnswer, RunState, Status
from ddl_ros.paths import knowledge_path
from ddl_ros.ros.outbox import Outbox
from ddl_ros.ros.qos import LATCHED
from ddl_ros.runtime.settings.node_settings import NodeSettings
from ddl_ros.srv import SubmitCritique
from ddl_ros.store.knowledge_file import KnowledgeFile

REFUSALS = [
    ({"teacher": "zoe"}, "unknown teacher 'zoe'"),
    ({"teacher": " "}, "name is needed"),
    ({"teacher": "a" * 100_000}, "at most 64 characters"),
    ({"run": 7}, "there is no run 7"),
    ({"score": math.nan}, "from -1 to 1, not nan"),
    ({"score": math.inf}, "from -1 to 1, not inf"),
    ({"score": 1.5}, "from -1 to 1, not 1.5"),
    ({"start": 5.0, "end": 2.0}, "must end after its start"),
    ({"start": -1.0}, "'start' must be"),
    ({"start": 500.0}, "no scan in that stretch"),
    ({"now": True}, "needs a run under way"),
    ({"advice": "slowr"}, "did you mean 'slower'"),
    ({"comment": "a" * 5000}, "at most 2000 characters"),
    ({"id": "a" * 5000}, "at most 64 characters"),
]


@pytest.fixture
def next_run(graph):
    """Starts the two nodes on a file with one run, and gives a second run that is not yet in it."""
    with KnowledgeFile(knowledge_path(None, "real"), write=True) as file:
        file.append(demonstration("ana", 1.0))
        file.append(drive(file.knowledge)[0])
        run = drive(file.knowledge)[0]
    graph.start("critique_server")
    graph.start("knowledge_base")
    return run


def submit(graph, **fields):
    request = SubmitCritique.Request(critique=Critique(**{"teacher": "ana", "score": -1.0, **fields}))
    return graph.call(SubmitCritique, "ddl/submit_critique", request).answer


def test_each_critique_on_the_topic_is_answered_and_logged(graph, next_run):
    answers, topic = graph.listen(CritiqueAnswer, "ddl/answers"), graph.publisher(Critique, "ddl/critique")
    graph.wait_for(lambda: submit(graph, run=99) and answers, "the answers' topic")
    for fields, words in REFUSALS:
        answers.clear()
        topic.publish(Critique(**{"teacher": "ana", "score": -1.0, **fields}))
        graph.wait_for(lambda words=words: any(words in answer.text for answer in answers), words)
        assert not any(answer.accepted for answer in answers)
        graph.wait_for_output(graph.processes[0], words)
    assert graph.latched(Status, "ddl/status").critiques == 0

    topic.publish(Critique(teacher=" Ana", score=-1.0))
    graph.wait_for(lambda: answers[-1].accepted, "the answer")
    assert (answers[-1].teacher, answers[-1].run) == ("ana", 1)
    assert answers[-1].pairs > 0
    graph.wait_for_output(graph.processes[0], answers[-1].text)
    assert topic.get_subscription_count() == 1


def test_a_critique_during_a_run_is_on_disk_at_once_and_takes_effect_with_the_report(graph, next_run):
    answers, states = (
        graph.listen(CritiqueAnswer, "ddl/answers"),
        graph.publisher(RunState, "ddl/run", LATCHED),
    )

    def react():
        states.publish(RunState(running=True, id=next_run.id, number=2, elapsed=4.0))
        return (answer := submit(graph, now=True)).accepted and answer

    first = graph.wait_for(react, "the server to know of the run")
    assert (first.pending, first.run) == (True, 2)
    with KnowledgeFile(knowledge_path(None, "real")) as file:
        assert [critique.moment for critique in file.knowledge.history.critiques] == [4.0]
    Outbox(graph.node, NodeSettings()).send(next_run)
    [second] = graph.wait_for(lambda: [answer for answer in answers if answer.pairs], "the second answer")
    assert (second.id, second.pending, second.run) == (first.id, False, 2)
