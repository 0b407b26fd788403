import signal

import pytest

pytest.importorskip("ddl_ros.msg", reason="the messages are not built; run `make setup`")

from hallway_robot import PATIENT, HallwayRobot, knowledge_file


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
