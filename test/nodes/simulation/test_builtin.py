import itertools
import math

import pytest
from corridor import corridor
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from ddl_ros.msg import RunState, SimTruth
from ddl_ros.perception.lidar_mount import Frames
from ddl_ros.ros.clock import seconds
from ddl_ros.ros.qos import LATCHED

BACK = Twist(linear=Vector3(x=-0.3))


def start(graph, folder, parameters):
    graph.start("simulator", {"simulator.scenario": str(corridor(folder)), **parameters})
    truths = graph.listen(SimTruth, "sim/truth")
    return graph.wait_for(lambda: truths, "the simulator")


def test_it_sends_what_the_named_robot_sends(graph, tmp_path):
    scans, odometry = graph.listen(LaserScan, "scan"), graph.listen(Odometry, "odom")
    clocks = graph.listen(Clock, "/clock")
    start(graph, tmp_path, {"robot.model": "turtlebot4", "topics.cmd_vel_type": "stamped"})
    graph.publisher(TwistStamped, "cmd_vel").publish(TwistStamped(twist=Twist(linear=Vector3(x=5.0))))
    graph.wait_for(lambda: len(scans) > 2 and odometry and odometry[-1].pose.pose.position.x > 0.2, "driving")
    assert odometry[-1].twist.twist.linear.x == pytest.approx(0.31, rel=0.1)  # as drifting odometry has it
    assert seconds(scans[-1].header.stamp) - seconds(scans[-2].header.stamp) == pytest.approx(1 / 7.5)
    graph.wait_for(
        lambda: clocks and 0 < seconds(clocks[-1].clock) - seconds(scans[-1].header.stamp) < 0.2,
        "a scan whose stamp is its age behind /clock",
    )

    frames = Frames()
    frames.add(graph.latched(TFMessage, "tf_static").transforms)
    mount = frames.mount(scans[0].header.frame_id)
    assert (len(scans[0].ranges), mount.x, mount.yaw) == pytest.approx((720, -0.04, math.pi / 2))
    assert scans[0].ranges[0] == pytest.approx(1.1, abs=0.1)  # turned left, its first beam points right


def test_in_lock_step_each_command_is_one_step_and_a_wall_presses_the_bumper(graph, tmp_path):
    bumps = graph.listen(Bool, "bumper")
    truths, commands = start(graph, tmp_path, {"simulator.lockstep": True}), graph.publisher(Twist, "cmd_vel")
    for _ in range(50):
        count = len(truths)
        commands.publish(BACK)
        graph.wait_for(lambda count=count: len(truths) > count, "a step")
    assert {round(later.time - earlier.time, 6) for earlier, later in itertools.pairwise(truths)} == {0.1}
    assert truths[-1].contacts == 1
    graph.wait_for(lambda: bumps[-1].data, "the bumper")
    assert not bumps[0].data


def test_the_robot_is_put_back_after_a_run_unless_it_was_taken_over_stopped_or_on_an_errand(graph, tmp_path):
    truths, states = start(graph, tmp_path, {}), graph.publisher(RunState, "ddl/run", LATCHED)

    def begin():
        states.publish(RunState(running=True))
        graph.wait_for(
            lambda: not graph.call(Trigger, "sim/reset", Trigger.Request()).success, "a refused reset"
        )

    def settle():
        count = len(truths)
        graph.wait_for(lambda: len(truths) > count + 5, "some steps")

    begin()
    graph.publisher(Twist, "cmd_vel").publish(BACK)
    graph.wait_for(lambda: truths[-1].pose[0] < 0.8, "driving")
    resets = truths[-1].resets
    for end in (RunState(ending="takeover"), RunState(ending="stopped"), RunState(on_errand=True)):
        states.publish(end)
        settle()
        assert truths[-1].resets == resets
        states.publish(RunState(running=True))
        settle()
    settle()
    resets = truths[-1].resets
    states.publish(RunState(ending="goal"))
    graph.wait_for(lambda: truths[-1].resets > resets, "the reset")
    settle()
    assert truths[-1].pose[0] == pytest.approx(1, abs=0.04)
