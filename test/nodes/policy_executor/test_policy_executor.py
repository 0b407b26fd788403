import math
import signal
from array import array

import pytest
from action_msgs.msg import GoalStatus, GoalStatusArray
from geometry_msgs.msg import TransformStamped, Twist, TwistStamped
from hallway import demonstration
from hallway_robot import PATIENT, HallwayRobot, command, knowledge_file
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool, Empty
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from ddl_ros.ros.qos import LATCHED


@pytest.fixture
def executor(graph, tmp_path):
    """Starts the executor alone, as `drive` does."""

    def start(parameters=(), entries=(), **options):
        knowledge = {"learn": False, "knowledge": knowledge_file(tmp_path, *entries)}
        return graph.start("policy_executor", {**PATIENT, **knowledge, **dict(parameters)}, **options)

    return start


def test_a_run_answers_each_scan_once_reaches_the_goal_and_is_silent_before_and_after(graph, executor):
    executor({"use_sim_time": True}, [demonstration("ana", 1.0, end=4)])
    robot = HallwayRobot(graph, sim_time=True)
    graph.wait_for(robot.lidar.get_subscription_count, "the executor")
    robot.wait(5)
    assert robot.commands == []

    robot.drive()
    freeze(robot)
    before, elapsed = len(robot.commands), robot.states[-1].elapsed
    while robot.speeds[-1]:
        answered = len(robot.commands)
        robot.step()
        graph.wait_for(lambda answered=answered: len(robot.commands) > answered, "an answer")
    result, sent = robot.result(), len(robot.commands)
    robot.timer.reset()
    robot.wait(5)

    assert (result.ending, result.reached_goal, result.contacts) == ("goal", True, 0)
    assert robot.handle.status == GoalStatus.STATUS_SUCCEEDED
    assert 3.7 < robot.x < 4.3
    assert len(robot.commands) == sent == before + round((result.duration - elapsed) / 0.1)
    assert robot.feedback[-1].driven_by == "ana" and robot.feedback[-1].progress > 0
    assert robot.states[-1].pose[0] == pytest.approx(robot.x, abs=0.3)


def freeze(robot):
    """Stop simulated time, and wait until the executor has dealt with all that it was sent."""
    robot.timer.cancel()
    beats = len(robot.states) + 10
    robot.graph.wait_for(lambda: len(robot.states) > beats, "ten heartbeats")


def test_cancel_the_stop_service_and_the_time_limit_each_end_a_run_with_zero(graph, executor):
    executor()
    robot = HallwayRobot(graph, scan_qos=10, odom=False)
    robot.drive()
    robot.handle.cancel_goal_async()
    assert (robot.result().ending, robot.result().reason) == ("stopped", "the run was cancelled")
    robot.wait_for_zero()

    robot.drive()
    assert graph.call(Trigger, "ddl/stop", Trigger.Request()).message == "Stopped the run."
    assert robot.result().ending == "stopped"
    robot.wait_for_zero()

    robot.ask(time_limit=0.5)
    assert robot.result().ending == "timeout"
    robot.wait_for_zero()
    sent = len(robot.commands)
    assert graph.call(Trigger, "ddl/stop", Trigger.Request()).message == "No run is under way."
    graph.wait_for(lambda: robot.speeds[sent:] == [0], "a zero all the same")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_base_that_keeps_its_last_command_gets_zero_when_the_executor_is_ended(graph, executor, how):
    process = executor()
    robot = HallwayRobot(graph)
    robot.drive()
    assert process.end(how) == 0
    robot.wait_for_zero()
    assert robot.result().reason == "the executor was shut down"
    assert "Traceback" not in process.output


def test_an_exception_while_driving_sends_zero_and_leaves_no_traceback(graph, executor):
    faulty = """if True:
        from ddl_ros.control.run_loop import RunLoop
        from ddl_ros.nodes.policy_executor.node import main
        step = RunLoop.step
        RunLoop.step = lambda self, *scan: step(self, *scan) if self.elapsed < 1 else 1 / 0
        main()"""
    process = executor(script=faulty)
    robot = HallwayRobot(graph)
    robot.ask()
    assert graph.finish(process).returncode > 0
    robot.wait_for_zero()
    assert any(robot.speeds)
    assert "ZeroDivisionError" in process.output and "Traceback" not in process.output


def test_old_goals_are_forgotten_and_a_run_that_outlasts_their_time_still_gets_its_result(graph, executor):
    forgetful = """if True:
        from ddl_ros.nodes.policy_executor import action_server
        from ddl_ros.nodes.policy_executor import node as policy_executor
        action_server.RESULT_KEPT = 1
        policy_executor.main()"""
    executor(script=forgetful)
    robot, lists = HallwayRobot(graph), graph.listen(GoalStatusArray, "ddl/execute/_action/status", LATCHED)
    for _ in range(2):
        robot.ask(time_limit=1.5)
        assert robot.result().ending == "timeout"
        graph.pause(1.5)
    robot.drive()
    assert [goal.goal_info.goal_id for goal in lists[-1].status_list] == [robot.handle.goal_id]


def test_a_stamped_base_that_comes_up_later_in_a_namespace_gets_stamped_commands(graph, executor):
    executor({"use_sim_time": True}, namespace="tb4")
    graph.wait_for(lambda: graph.node.count_publishers("tb4/cmd_vel"), "the executor")
    robot = HallwayRobot(graph, base=TwistStamped, sim_time=True, prefix="tb4/")
    graph.wait_for(lambda: published_types(graph, "tb4/cmd_vel") == ["TwistStamped"], "the change of type")
    robot.drive()
    assert 100 <= robot.commands[-1].header.stamp.sec <= robot.time


def test_a_parameter_overrides_the_type_in_the_graph(graph, executor):
    graph.listen(Twist, "cmd_vel")
    executor({"topics.cmd_vel_type": "stamped"})
    graph.call(Trigger, "ddl/stop", Trigger.Request())
    assert graph.wait_for(lambda: published_types(graph, "cmd_vel"), "a publisher") == ["TwistStamped"]


def published_types(graph, topic):
    return [info.topic_type.split("/")[-1] for info in graph.node.get_publishers_info_by_topic(topic)]


def test_a_cut_lidar_gives_zero_within_three_periods_and_then_ends_the_run_for_good(graph, executor):
    executor({"use_sim_time": True, "timeouts.scan": 1.0})
    robot = HallwayRobot(graph, sim_time=True)
    robot.drive(0.5)
    freeze(robot)
    robot.scanning = False
    for _ in range(3):
        robot.step()
    robot.wait_for_zero()  # with the clock held at three periods after the last scan
    assert robot.states[-1].running

    robot.timer.reset()
    assert robot.result().ending == "fault"
    assert "the scan is stale" in robot.result().reason
    robot.scanning, sent = True, len(robot.commands)
    robot.wait(5)
    assert not any(robot.speeds[sent - 1 :])


def test_malformed_scans_end_the_run_but_not_the_executor(graph, executor):
    executor({"timeouts.scan": 1.5})
    robot = HallwayRobot(graph)
    robot.drive()
    robot.edit = lambda scan: setattr(scan, "angle_increment", math.nan)
    assert "angle_increment nan" in robot.result().reason
    robot.wait_for_zero()
    robot.edit = lambda scan: None
    robot.drive()


def test_stamps_months_behind_are_no_hindrance(graph, executor):
    executor(entries=[demonstration("ana", 1.0, end=1.5)])
    robot = HallwayRobot(graph)
    robot.edit = lambda scan: setattr(scan.header.stamp, "sec", scan.header.stamp.sec - 10**7)
    robot.ask()
    assert robot.result().ending == "goal"


def test_a_clock_that_jumps_back_or_pauses_ends_the_run(graph, executor):
    executor({"use_sim_time": True, "timeouts.clock": 2.0})
    robot = HallwayRobot(graph, sim_time=True)
    robot.drive()
    robot.time -= 50
    assert "the clock jumped back" in robot.result().reason
    robot.wait_for_zero()

    robot.drive()
    robot.ticking = False
    assert robot.result().reason == "the clock is paused"
    robot.wait_for_zero()


def test_runs_that_cannot_begin_are_refused_with_the_reason_and_nothing_moves(graph, executor):
    executor()
    robot = HallwayRobot(graph)

    def refusal(**goal):
        robot.ask(**goal)
        assert robot.result().ending == "refused"
        return robot.result().reason

    assert "both x and y" in refusal(goal=[1.0])
    assert "time limit nan" in refusal(time_limit=math.nan)
    assert "name" in refusal(teacher=" ")
    robot.edit = lambda scan: setattr(scan, "ranges", scan.ranges[:180])
    robot.wait(3)
    assert "the knowledge also needs" in refusal()
    assert robot.commands == []

    robot.edit = lambda scan: None
    robot.wait(3)
    robot.drive()
    assert refusal() == "a run is already under way"
    assert robot.states[-1].running


def test_a_silent_scan_topic_is_named_with_the_similar_ones(graph, executor):
    executor({"topics.scan": "laser"})
    robot = HallwayRobot(graph)
    robot.ask()
    assert (
        "nobody publishes on /laser; similar topics: /scan (choose one with scan:=/scan)"
        in robot.result().reason
    )


def test_a_lidar_turned_round_is_known_from_a_namespaced_tf_static(graph, executor):
    turned = TransformStamped(child_frame_id="laser")
    turned.header.frame_id, turned.transform.rotation.z, turned.transform.rotation.w = "base_link", 1.0, 0.0
    graph.node.create_publisher(TFMessage, "neato/tf_static", LATCHED).publish(TFMessage(transforms=[turned]))
    executor(entries=[demonstration("ana", 1.0, end=2)], namespace="neato")
    robot = HallwayRobot(graph, prefix="neato/")
    robot.edit = lambda scan: setattr(scan, "ranges", array("f", scan.ranges[180:] + scan.ranges[:180]))
    robot.ask()
    assert robot.result().ending == "goal"
    assert 1.7 < robot.x < 2.6


def test_a_bumper_and_an_observers_mark_count_as_contacts_and_a_goal_can_be_given(graph, executor):
    executor()
    robot = HallwayRobot(graph)
    bumper, observer = graph.publisher(Bool, "bumper"), graph.publisher(Empty, "ddl/contact")
    robot.drive(goal=[2.5, 0.0])
    bumper.publish(Bool(data=True))
    bumper.publish(Bool(data=False))
    graph.wait_for(lambda: robot.states[-1].elapsed > 2.5, "the robot to drive on")
    observer.publish(Empty())
    assert (robot.result().reason, robot.result().contacts) == ("reached the given goal", 2)


def test_one_key_press_on_a_shared_topic_takes_over_and_has_the_last_word(graph, executor):
    executor()
    robot = HallwayRobot(graph)
    teleop = graph.publisher(Twist, "cmd_vel", subscribers=2)
    key = command(-0.0625)
    key.linear.z = key.angular.x = key.angular.y = -0.0
    robot.drive(0.5)
    teleop.publish(key)
    assert robot.result().ending == "takeover"
    robot.wait(5)
    after = robot.speeds[robot.speeds.index(-0.0625) :]
    assert after[-1] == -0.0625 and 0 not in after
    assert len([speed for speed in after if speed > 0]) <= 1  # one may have been on its way


def test_a_stamped_best_effort_teleop_behind_a_mux_takes_over_and_cmd_vel_gets_zero(graph, executor):
    teleop = graph.node.create_publisher(TwistStamped, "joy_vel", qos_profile_sensor_data)
    executor({"topics.teleop": "joy_vel"})
    robot = HallwayRobot(graph)
    graph.wait_for(teleop.get_subscription_count, "the executor to listen")
    robot.drive()
    teleop.publish(command(0.0, kind=TwistStamped))
    assert robot.result().reason == "a teacher took over on /joy_vel"
    robot.wait_for_zero()
