"""Robots, teleops and users as they come, under the default timeouts."""

import signal
import time

import pytest
from geometry_msgs.msg import Twist, TwistStamped
from hallway import demonstration
from hallway_robot import PERIOD, HallwayRobot, command, knowledge_file

from ddl_ros.ros.clock import seconds


@pytest.fixture
def nodes(graph, tmp_path):
    """Starts the executor and the watchdog, and gives both."""

    def start(parameters=(), entries=()):
        given = {"learn": False, "knowledge": knowledge_file(tmp_path, *entries), **dict(parameters)}
        return [graph.start(name, given) for name in ("policy_executor", "watchdog")]

    return start


def test_a_run_under_drive_ends_with_the_ddl_run_that_was_killed(graph, nodes):
    nodes()
    robot, run = HallwayRobot(graph), graph.ddl("run")
    graph.wait_for_output(run, "driving as ana")
    run.end(signal.SIGKILL)
    graph.wait_for(lambda: not robot.states[-1].running, "the run to end")
    assert "lost the link to ddl run" in robot.states[-1].reason
    robot.wait_for_zero()


def test_ddl_stop_stops_the_robot_with_no_run_and_with_no_node(graph, nodes):
    processes = nodes({"topics.cmd_vel": "base/cmd_vel"})
    heard = graph.listen(Twist, "base/cmd_vel")
    graph.wait_for(lambda: graph.node.count_publishers("ddl/run"), "the executor")
    for said in ("No run is under way.", "No executor answered."):
        stop = graph.finish(graph.ddl("stop"))
        assert heard and all(twist == Twist() for twist in heard)
        assert (stop.returncode, stop.output) == (0, f"{said} Sent a zero on /base/cmd_vel.\n")
        for process in processes:
            process.end(signal.SIGKILL)
        graph.pause(0.1)
        heard.clear()


def test_scans_that_come_in_threes_are_driven_by_without_a_halt(graph, nodes):
    nodes(entries=[demonstration("ana", 0.5, end=1.2)])
    robot, held = HallwayRobot(graph), []
    publish = robot.lidar.publish

    def hold(scan):
        held.append(scan)
        if len(held) == 3:
            for each in held:
                publish(each)
                time.sleep(0.004)
            held.clear()

    robot.lidar.publish = hold
    robot.ask()
    assert robot.result().ending == "goal"
    assert robot.speeds[:-1].count(0) <= 1  # a busy machine may hold up a bunch


class SkewedRobot(HallwayRobot):
    """Its clock is ahead of ours, and its base drops commands that it finds old."""

    AHEAD = 116

    def __init__(self, graph):
        super().__init__(graph, base=TwistStamped)
        self.commands, publish = [], self._odometry.publish
        graph.node.create_subscription(TwistStamped, "cmd_vel", self._hear, 100)

        def publish_ahead(odometry):
            odometry.header.stamp.sec += self.AHEAD  # the scan has the same stamp
            publish(odometry)

        self._odometry.publish = publish_ahead

    def _hear(self, message):
        if abs(time.time() + self.AHEAD - seconds(message.header.stamp)) < 0.5:
            self.commands.append(message)


def test_a_base_whose_clock_differs_obeys_the_executor_and_the_watchdog(graph, nodes):
    executor, _ = nodes()
    robot = SkewedRobot(graph)
    robot.drive(0.3)
    executor.end(signal.SIGKILL)
    robot.wait_for_zero()


def test_a_base_that_ignores_its_commands_is_a_fault_and_not_the_policys_failure(graph, nodes):
    nodes({"run.stuck_after": 2.5})
    robot = HallwayRobot(graph)
    robot.commands = []  # no longer the list that they arrive in
    robot.ask()
    assert robot.result().ending == "fault"
    assert "the base ignores the commands on /cmd_vel" in robot.result().reason


def idle_teleop(graph, topic):
    """As turtlebot3_teleop is. Gives its command, to be changed."""
    twist, publisher = command(0), graph.node.create_publisher(Twist, topic, 10)
    graph.node.create_timer(PERIOD, lambda: publisher.publish(twist))
    graph.wait_for(lambda: publisher.get_subscription_count() > (topic == "cmd_vel"), "the executor")
    return twist


def test_a_teleop_that_streams_zeros_on_its_own_topic_takes_over_only_when_it_is_used(graph, nodes):
    nodes({"topics.teleop": "keys"})
    robot, twist = HallwayRobot(graph), idle_teleop(graph, "keys")
    robot.drive(1.0)
    twist.angular.z = 0.1
    assert robot.result().ending == "takeover"


def test_a_teleop_that_streams_zeros_on_cmd_vel_is_named_and_no_run_begins(graph, nodes):
    nodes()
    robot = HallwayRobot(graph)
    idle_teleop(graph, "cmd_vel")
    graph.wait_for(lambda: graph.node.count_publishers("ddl/watchdog"), "the watchdog")
    robot.ask()
    assert robot.result().ending == "refused"
    assert f"{graph.node.get_name()} keeps sending zeros on /cmd_vel" in robot.result().reason
    assert not any(robot.speeds)
