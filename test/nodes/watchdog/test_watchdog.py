import signal

import pytest
from geometry_msgs.msg import Twist
from hallway_robot import PATIENT, HallwayRobot, knowledge_file
from std_msgs.msg import Bool

from ddl_ros.ros.topics.cmd_vel_echo_filter import is_mark


@pytest.fixture
def pair(graph, tmp_path):
    """Starts the executor and the watchdog, and gives both and the robot."""

    def start(sim_time=False):
        parameters = {
            **PATIENT,
            "learn": False,
            "knowledge": knowledge_file(tmp_path),
            "use_sim_time": sim_time,
        }
        parameters["timeouts.executor"] = 1.5
        executor, watchdog = (graph.start(name, parameters) for name in ("policy_executor", "watchdog"))
        robot = HallwayRobot(graph, sim_time=sim_time)
        graph.wait_for(lambda: graph.node.count_subscribers("ddl/run") == 2, "the watchdog")
        return executor, watchdog, robot

    return start


def test_the_base_gets_its_zero_when_the_executor_is_killed(pair):
    executor, watchdog, robot = pair()
    robot.drive(0.5)
    executor.end(signal.SIGKILL)
    robot.wait_for_zero()
    sent = len(robot.commands)
    robot.wait(5)
    assert len(robot.commands) == sent
    assert watchdog.output.count("Stopped the robot") == 1


def test_an_executor_that_hung_does_not_drive_on_when_it_recovers(pair):
    executor, _, robot = pair()
    robot.drive(0.5)
    executor.send_signal(signal.SIGSTOP)
    robot.wait_for_zero()
    stopped = len(robot.commands)
    robot.wait(3)
    executor.send_signal(signal.SIGCONT)
    assert robot.result().ending == "fault" and "held up" in robot.result().reason
    robot.wait(3)
    assert len([speed for speed in robot.speeds[stopped:] if speed]) <= 1  # it may have hung amid a scan
    assert robot.speeds[-1] == 0


def test_it_is_silent_after_a_run(pair):
    executor, watchdog, robot = pair()
    robot.drive(0.5)
    robot.handle.cancel_goal_async()
    assert robot.result().ending == "stopped"
    robot.wait_for_zero()
    executor.end(signal.SIGKILL)
    sent = len(robot.commands)
    robot.wait(20)
    assert watchdog.end() == 0
    assert len(robot.commands) == sent and "Stopped" not in watchdog.output


def test_a_run_does_not_outlast_a_watchdog_that_hangs(pair):
    _, watchdog, robot = pair()
    robot.drive(0.5)
    watchdog.send_signal(signal.SIGSTOP)
    assert robot.result().reason == "the watchdog fell silent"
    robot.wait_for_zero()


def test_a_slow_executor_is_no_danger_while_the_simulation_waits_for_it(graph, pair):
    executor, watchdog, robot = pair(sim_time=True)
    robot.drive(0.5)
    robot.ticking = False
    executor.send_signal(signal.SIGSTOP)
    graph.pause(2.5)  # more than the watchdog's limit
    assert robot.speeds[-1] > 0
    robot.ticking = True
    robot.wait_for_zero()
    graph.wait_for_output(watchdog, "Stopped the robot")


def test_no_run_begins_without_it(graph, tmp_path):
    graph.start("policy_executor", {"learn": False, "knowledge": knowledge_file(tmp_path)})
    robot = HallwayRobot(graph)
    robot.ask()
    assert robot.result().reason == "the watchdog is not running, and no run begins without it"
    assert robot.commands == []


@pytest.mark.parametrize("topic", ["cmd_vel", "key_vel"])
def test_a_panel_that_falls_silent_with_a_key_held_is_followed_by_a_teleops_zero(graph, topic):
    graph.start("watchdog", {"topics.teleop": topic})
    heard, keys = graph.listen(Twist, topic), graph.publisher(Bool, "ddl/keys")
    graph.wait_for(lambda: heard or keys.publish(Bool(data=True)) or graph.pause(2.0), "a zero")
    assert heard[0] == Twist() and not is_mark(heard[0].linear.z, heard[0].angular.x, heard[0].angular.y)
