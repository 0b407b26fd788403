"""A person's gamepad driving of a real robot, replayed onto the topics in simulated time."""

import os
from array import array
from pathlib import Path

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Twist
from hallway_robot import PATIENT, HallwayRobot, command, stored
from nav_msgs.msg import Odometry
from rosbags.highlevel import AnyReader
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan

from ddl_ros.data.entries import Demonstration
from ddl_ros.srv import StartDemo, StopDemo

pytestmark = pytest.mark.skipif(not os.environ.get("DDL_PUBLIC_DATA"), reason="DDL_PUBLIC_DATA is not set")

MOVING_SCANS = 657  # taken while a command other than zero was in force
SAME = (0.02, 0.1)  # m/s and rad/s within which two commands agree


def messages_of(bag):
    """Bag time, topic and ROS 2 message, with the stamps as they were."""
    with AnyReader([bag]) as reader:
        wanted = [c for c in reader.connections if c.topic in ("/scan", "/cmd_vel", "/odom")]
        for connection, nanoseconds, data in reader.messages(wanted):
            old = reader.deserialize(data, connection.msgtype)
            if connection.topic == "/cmd_vel":
                yield nanoseconds, connection.topic, command(old.linear.x, old.angular.z)
                continue
            if connection.topic == "/scan":
                fields = {
                    n: getattr(old, n) for n in ("angle_min", "angle_increment", "range_min", "range_max")
                }
                new = LaserScan(ranges=array("f", old.ranges.tobytes()), **fields)
            else:
                new = Odometry()
                new.twist.twist = command(old.twist.twist.linear.x, old.twist.twist.angular.z)
            new.header.stamp = Time(sec=old.header.stamp.sec, nanosec=old.header.stamp.nanosec)
            yield nanoseconds, connection.topic, new


def test_a_gamepad_drive_is_recorded_and_its_scans_bring_out_its_commands(graph, tmp_path):
    [bag] = Path(os.environ["DDL_PUBLIC_DATA"], "bags", "raspimouse_gamepad").glob("*.bag")
    messages, path = list(messages_of(bag)), str(tmp_path / "mouse.ddl")
    parameters = {**PATIENT, "knowledge": path, "use_sim_time": True}
    graph.start("knowledge_base", parameters)
    graph.start("demo_recorder", parameters)
    robot = HallwayRobot(graph, odom=False)
    robot.timer.cancel()
    clock = graph.publisher(Clock, "/clock", subscribers=2)
    topics = {"/scan": robot.lidar, "/odom": graph.publisher(Odometry, "odom")}
    topics["/cmd_vel"] = graph.publisher(Twist, "cmd_vel", subscribers=2)

    def send(nanoseconds, topic, message):
        clock.publish(Clock(clock=Time(sec=nanoseconds // 10**9, nanosec=nanoseconds % 10**9)))
        topics[topic].publish(message)

    scans = [message for message in messages if message[1] == "/scan"]
    idle = graph.node.create_timer(0.1, lambda: send(messages[0][0], *scans[0][1:]))
    assert graph.call(StartDemo, "ddl/start_demo", StartDemo.Request(teacher="gamepad")).success
    idle.cancel()
    left = messages[::-1]
    graph.node.create_timer(0.008, lambda: left and send(*left.pop()))
    graph.wait_for(lambda: not left, "the replay")
    answer = graph.call(StopDemo, "ddl/stop_demo", StopDemo.Request())
    assert answer.success, answer.message
    [kept] = graph.wait_for(lambda: stored(path, Demonstration), "the demonstration")
    assert kept.commands.any(axis=1).sum() >= 0.9 * MOVING_SCANS

    # The run gets the scans at the lidar's own pace, from the driver's first command on.
    orders = [(time, m.linear.x, m.angular.z) for time, topic, m in messages if topic == "/cmd_vel"]
    start = next(time for time, *order in orders if any(order))
    scans = [scan for scan in scans if scan[0] >= start]
    graph.wait_for_output(graph.start("policy_executor", parameters), "Ready to drive")
    graph.wait_for(lambda: robot.lidar.get_subscription_count() == 2, "the executor")
    robot.commands.clear()
    robot.ask()
    now = messages[-1][0]
    idle = graph.node.create_timer(0.5, lambda: send(now, *scans[0][1:]))
    graph.wait_for(lambda: robot.commands, "the first command")
    idle.cancel()
    for _, topic, scan in scans[1:]:
        if not robot.states[-1].running:
            break
        now, answered = now + 10**8, len(robot.commands)
        send(now, topic, scan)
        graph.wait_for(lambda n=answered: len(robot.commands) > n or robot.states[-1].ending, "a command")

    driven = np.array([(message.linear.x, message.angular.z) for message in robot.commands])
    in_force = np.searchsorted([order[0] for order in orders], [scan[0] for scan in scans], "right") - 1
    taught = np.array(orders)[in_force, 1:]
    moving = taught.any(axis=1)
    agree = np.zeros(len(scans), bool)
    agree[: len(driven)] = (np.abs(driven - taught[: len(driven)]) <= SAME).all(axis=1)
    print(f"{answer.message} Run: {robot.states[-1].reason}, after {len(driven)} of {len(scans)} scans.")
    print(f"{agree[moving].mean():.1%} of {moving.sum()} moving scans agree.")
    assert agree[moving].mean() > 0.85
