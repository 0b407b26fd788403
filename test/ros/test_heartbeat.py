import signal

from hallway_robot import PATIENT, HallwayRobot, knowledge_file
from rclpy.qos import qos_profile_sensor_data

from ddl_ros.msg import Presence, RunState
from ddl_ros.ros.heartbeat import ECHOES, Supervisor


def test_one_heartbeat_is_answered_a_few_times_and_then_no_more(graph):
    Supervisor(graph.node, "a test", run="ours")
    answers = graph.listen(Presence, "ddl/presence", qos_profile_sensor_data)
    heartbeats = graph.publisher(RunState, "ddl/run")
    for run in ("another's", "ours"):
        heartbeats.publish(RunState(running=True, id=run))
    graph.wait_for(lambda: len(answers) > ECHOES, "the echoes")
    graph.pause(0.3)
    assert [answer.run for answer in answers] == ["ours"] * (1 + ECHOES)


def test_a_teaching_run_needs_and_keeps_needing_those_who_can_stop_it(graph, tmp_path):
    parameters = {**PATIENT, "timeouts.link": 1.5, "knowledge": knowledge_file(tmp_path)}
    graph.start("knowledge_base", parameters)
    graph.wait_for_output(graph.start("policy_executor", parameters), "Ready to drive")
    robot = HallwayRobot(graph)
    robot.ask()
    assert "needs demo_recorder" in robot.result().reason
    assert robot.commands == []

    recorder = graph.start("demo_recorder", parameters)
    graph.wait_for(lambda: graph.node.count_publishers("ddl/recording"), "the recorder")
    robot.drive(2.0)
    recorder.send_signal(signal.SIGSTOP)
    assert robot.result().reason.startswith("lost the link to demo_recorder")
    robot.wait_for_zero()

    recorder.send_signal(signal.SIGCONT)
    terminal = graph.ddl("run")
    graph.wait_for(lambda: terminal.output.count("driving as ana") > 1, "the second run")
    terminal.end(signal.SIGKILL)
    robot.wait_for_zero()
    graph.wait_for(lambda: "lost the link to ddl run" in robot.states[-1].reason, "the reason")
