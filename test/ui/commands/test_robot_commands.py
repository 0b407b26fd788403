import signal
import sys

from geometry_msgs.msg import Twist, TwistStamped
from hallway import demonstration
from hallway_robot import PATIENT, HallwayRobot, command, knowledge_file

TWIST_TELEOP = """
import rclpy, geometry_msgs.msg
rclpy.init()
node = rclpy.create_node("keyboard")
node.create_publisher(geometry_msgs.msg.Twist, "keys", 10)
rclpy.spin(node)
"""


def test_a_demonstration_is_recorded_from_the_command_line_in_a_namespace(graph, tmp_path):
    for name in ("knowledge_base", "demo_recorder", "policy_executor"):
        graph.start(name, {**PATIENT, "knowledge": str(tmp_path / "new.ddl")}, namespace="r1")
    robot = HallwayRobot(graph, prefix="r1/")
    teleop = graph.publisher(Twist, "r1/cmd_vel", subscribers=3)

    def ddl(*words):
        return graph.ddl(*words, "--namespace", "r1")

    assert "no demonstration to drive by" in graph.finish(ddl("run")).output
    assert "Recording ana's" in graph.finish(ddl("demo", "start", "Ana")).output
    teleop.publish(command(0.1))
    robot.wait(10)
    teleop.publish(command(0))
    assert "Kept ana's demonstration" in graph.finish(ddl("demo", "stop")).output
    again = graph.finish(ddl("demo", "stop", "--discard"))
    assert again.returncode == 1 and "nobody is recording" in again.output


def test_ctrl_c_and_ddl_stop_each_stop_the_robot(graph, tmp_path):
    path = knowledge_file(tmp_path, demonstration("ana", 0.1))
    graph.start("policy_executor", {**PATIENT, "learn": False, "knowledge": path})
    robot = HallwayRobot(graph)
    run = graph.ddl("run")
    graph.wait_for_output(run, "driving as ana")
    run.send_signal(signal.SIGINT)
    assert "(stopped): the run was cancelled" in graph.finish(run).output
    assert run.returncode == 1 and "Traceback" not in run.output
    robot.wait_for_zero()

    run = graph.ddl("run")
    graph.wait_for_output(run, "driving as ana")
    said, ending = graph.finish(graph.ddl("stop")).output, graph.finish(run).output
    if said == "Stopped the run.\n":
        assert "a stop was asked for" in ending
    else:  # it does not wait long to discover the executor, and then its zero ends the run
        assert said.endswith("Sent a zero on /cmd_vel.\n") and run.returncode == 1
    robot.wait_for_zero()


def test_the_doctor_takes_the_running_executors_settings_and_names_what_to_fix(graph, tmp_path):
    parameters = {"learn": False, "knowledge": knowledge_file(tmp_path), "robot.model": "turtlebot4"}
    executor = graph.start("policy_executor", {**parameters, "topics.teleop": "keys"})
    graph.listen(TwistStamped, "keys")
    graph.spawn([sys.executable, "-c", TWIST_TELEOP])
    robot = HallwayRobot(graph, base=TwistStamped)
    graph.wait_for_output(executor, "holds")
    graph.wait_for(lambda: graph.node.count_publishers("keys"), "the teleop")
    doctor = graph.finish(graph.ddl("doctor", "--seconds", 2))
    report = " ".join(doctor.output.split())
    for finding in (
        "ok scan /scan, best effort",
        "ok robot turtlebot4",
        "TwistStamped, heard by",
        "FIX teleop",
        "ok network",
    ):
        assert finding in report
    assert doctor.returncode == 1 and robot.commands == []
