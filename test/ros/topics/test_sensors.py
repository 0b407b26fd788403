import math
from array import array

import pytest
from geometry_msgs.msg import TransformStamped
from hallway import demonstration, view_from
from hallway_robot import HallwayRobot, command, knowledge_file
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from ddl_ros.perception.view import BIN
from ddl_ros.ros.qos import STATIC
from ddl_ros.srv import StartDemo, StopDemo


def link(parent, child, x, y=0.0, yaw=0.0):
    transform = TransformStamped(child_frame_id=child)
    transform.header.frame_id = parent
    shift, turn = transform.transform.translation, transform.transform.rotation
    shift.x, shift.y, turn.z, turn.w = x, y, math.sin(yaw / 2), math.cos(yaw / 2)
    return transform


@pytest.mark.parametrize("rear_topic", ["scan", "rear"])
def test_two_lidars_in_segments_and_odometry_on_tf_drive_to_a_given_goal(graph, tmp_path, rear_topic):
    knowledge = knowledge_file(tmp_path, demonstration("ana", 1.0, end=4))
    graph.start("watchdog", {"learn": False})
    graph.start(
        "policy_executor", {"learn": False, "knowledge": knowledge, "topics.scan": f"scan,{rear_topic}"}
    )
    robot, node = HallwayRobot(graph, odom=False), graph.node
    static = node.create_publisher(TFMessage, "/tf_static", STATIC)
    static.publish(
        TFMessage(transforms=[link("base_link", "front", 0.1), link("base_link", "rear", -0.1, yaw=math.pi)])
    )
    tf, rear = (
        node.create_publisher(TFMessage, "/tf", 10),
        node.create_publisher(LaserScan, rear_topic, qos_profile_sensor_data),
    )

    def in_segments(last):
        pose = link("odom", "base_link", robot.x, robot.y, robot.yaw)
        pose.header.stamp = last.header.stamp
        tf.publish(TFMessage(transforms=[pose]))
        for frame, ahead, yaw, publisher in (("rear", -0.1, math.pi, rear), ("front", 0.1, 0.0, robot.lidar)):
            view = view_from(robot.x + ahead, robot.y, robot.yaw + yaw)
            for first in (90, 150, 210):
                last.header.frame_id, last.angle_min = frame, (first - 180) * BIN
                last.ranges = array("f", view[first : first + 60].tobytes())
                if (frame, first) != ("front", 210):  # the robot sends that one itself
                    publisher.publish(last)

    robot.edit = in_segments
    graph.wait_for(lambda: rear.get_subscription_count() and static.get_subscription_count(), "the executor")
    robot.ask(goal=[1.5, 0.0])
    assert (robot.result().ending, robot.result().reason) == ("goal", "reached the given goal")
    assert robot.x == pytest.approx(1.5, abs=0.4)


def test_driving_by_a_remote_that_bypasses_cmd_vel_is_recorded(graph, tmp_path):
    parameters = {"knowledge": knowledge_file(tmp_path)}
    graph.start("knowledge_base", parameters)
    graph.start("demo_recorder", parameters)
    robot = HallwayRobot(graph)
    graph.wait_for(
        lambda: robot.lidar.get_subscription_count() and graph.node.count_subscribers("odom"), "the recorder"
    )
    assert graph.call(StartDemo, "ddl/start_demo", StartDemo.Request(teacher="ben")).success
    robot.commands.append(command(0.4))
    robot.wait(20)
    answer = graph.call(StopDemo, "ddl/stop_demo", StopDemo.Request())
    assert answer.success and answer.pairs >= 10 and "taken from odometry" in answer.message
