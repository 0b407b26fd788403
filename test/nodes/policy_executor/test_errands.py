import signal
import sys
from array import array
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import Twist
from hallway import demonstration
from hallway_robot import PATIENT, HallwayRobot, command, knowledge_file, stored
from std_srvs.srv import Trigger

from ddl_ros.data.entries import Run
from ddl_ros.msg import Status
from ddl_ros.ui.cli import main

EXAMPLE = Path(__file__).parents[3] / "examples" / "errand.py"
LAB, KITCHEN = 1.5, 3.0


@pytest.fixture
def knowledge(tmp_path):
    return knowledge_file(
        tmp_path,
        demonstration("ana", 1.0, end=KITCHEN, from_place="dock", to_place="kitchen"),
        demonstration("ben", 1.0, end=LAB, from_place="dock", to_place="lab"),
    )


def start(graph, knowledge, **parameters):
    return graph.start("policy_executor", {**PATIENT, "learn": False, "knowledge": knowledge, **parameters})


def wait_at_the_lab(robot):
    robot.graph.wait_for(
        lambda: robot.states and robot.states[-1].activity.endswith("s at lab"), "the wait at the lab"
    )


def test_what_cannot_succeed_is_refused_before_the_robot_moves(graph, knowledge):
    assert main(["places", "one-way", "1", "--knowledge", knowledge]) == 0
    start(graph, knowledge)
    robot = HallwayRobot(graph)

    def refusal(**goal):
        robot.ask(**goal)
        assert robot.result().ending == "refused"
        return robot.result().reason

    assert "kitchen and lab" in refusal()
    assert "there is no place 'kitchn'" in refusal(to=["kitchn"])
    assert "nothing to resume" in refusal(resume=True)
    robot.x = KITCHEN
    assert "no taught way leads from here to dock" in refusal(to=["dock"])
    elsewhere = array("f", 3 + 2 * np.sin(np.arange(360) * np.pi / 36))
    robot.edit = lambda scan: setattr(scan, "ranges", elsewhere)
    assert "another building" in refusal(to=["lab"])
    assert robot.commands == []


def test_an_errand_that_is_stopped_while_it_waits_is_resumed_with_a_recorded_run_to_each_place(
    graph, knowledge
):
    graph.start("knowledge_base", {"knowledge": knowledge})
    start(graph, knowledge, learn=True)
    robot = HallwayRobot(graph)
    assert graph.latched(Status, "ddl/status").places == ["dock", "kitchen", "lab"]
    robot.ask(to=["Lab", "kitchen"], wait=60.0)
    wait_at_the_lab(robot)
    assert robot.states[-1].running and robot.states[-1].on_errand and robot.speeds[-1] == 0
    assert graph.call(Trigger, "ddl/stop", Trigger.Request()).message == "Stopped the run."
    result = robot.result()
    assert (result.ending, result.reached_goal, result.reached) == ("stopped", False, ["lab"])
    assert robot.x == pytest.approx(LAB, abs=0.3)

    robot.ask(resume=True)
    assert (robot.result().ending, robot.result().reached, robot.result().number) == ("goal", ["kitchen"], 2)
    assert robot.x == pytest.approx(KITCHEN, abs=0.3)
    assert [run.reason for run in stored(knowledge, Run)] == ["reached lab", "reached kitchen"]


def test_a_takeover_or_the_death_of_ddl_run_ends_a_wait(graph, knowledge):
    start(graph, knowledge, **{"timeouts.link": 1.5})
    robot = HallwayRobot(graph)
    asker = graph.ddl("run", "--to", "lab", "kitchen", "--wait", "60")
    graph.wait_for_output(asker, "waiting 60 s at lab")
    asker.end(signal.SIGKILL)
    graph.wait_for(lambda: not robot.states[-1].running, "the errand's end")

    robot.ask(to=["lab", "kitchen"], wait=60.0)
    wait_at_the_lab(robot)
    graph.publisher(Twist, "cmd_vel", subscribers=2).publish(command(0.0, 0.125))
    assert (robot.result().ending, robot.result().reached) == ("takeover", ["lab"])
    assert robot.x == pytest.approx(LAB, abs=0.3)


def test_and_back_returns_as_an_evaluation_run_and_the_example_sends_the_robot_on(graph, knowledge):
    start(graph, knowledge)
    robot = HallwayRobot(graph)
    asker = graph.finish(graph.ddl("run", "--to", "lab", "--and-back", "--wait", "0.3"))
    assert asker.returncode == 0 and "The robot got to lab and dock." in asker.output
    runs = {state.id: (state.destination, state.evaluation) for state in robot.states if state.id}
    assert list(runs.values()) == [("lab", False), ("dock", True)]
    assert robot.x == pytest.approx(0, abs=0.3)

    robot.yaw = 0.0
    example = graph.finish(graph.spawn([sys.executable, str(EXAMPLE), "lab", "attic"]))
    assert example.returncode == 1
    assert "At lab after" in example.output and "Did not get to attic (refused)" in example.output
