import signal

from hallway_robot import PATIENT, HallwayRobot, knowledge_file, stored
from std_srvs.srv import Trigger

from ddl_ros.data.entries import Run
from ddl_ros.msg import Critique, CritiqueAnswer, Presence, RecorderState
from ddl_ros.nodes.policy_executor.write_ahead_log import DIED
from ddl_ros.ros.qos import LATCHED
from ddl_ros.srv import SubmitCritique


def test_runs_that_never_moved_or_whose_executor_died_keep_their_numbers(graph, tmp_path):
    parameters = {**PATIENT, "knowledge": (path := knowledge_file(tmp_path)), "timeouts.link": 60.0}
    graph.start("knowledge_base", parameters)
    executor, robot = graph.start("policy_executor", parameters), HallwayRobot(graph)
    # A teachers' machine that never answers, so that no run gets to its first command.
    graph.node.create_publisher(RecorderState, "ddl/recording", LATCHED).publish(RecorderState())
    graph.node.create_publisher(Presence, "ddl/presence", 10)
    graph.wait_for_output(executor, "Ready to drive")

    robot.ask()
    graph.wait_for(lambda: robot.states[-1].running, "the first run")
    graph.call(Trigger, "ddl/stop", Trigger.Request())
    first = robot.result()
    robot.ask()
    graph.wait_for(lambda: robot.states[-1].running and robot.states[-1].number == 2, "the second run")
    second = robot.states[-1]
    executor.end(signal.SIGKILL)
    graph.start("policy_executor", parameters)
    graph.wait_for(lambda: len(stored(path, Run)) == 2, "both reports")

    assert first.number == 1 and not any(robot.speeds)
    assert [(run.id, len(run), run.reason) for run in stored(path, Run)] == [
        (first.id, 0, "a stop was asked for"),
        (second.id, 0, DIED),
    ]


def test_a_late_report_waits_for_the_file_whose_pairs_drove_the_run(graph, tmp_path):
    """The robot is not told of the laptop's file, and the laptop goes on to another task in between."""
    taught, other = (knowledge_file(tmp_path / task) for task in ("taught", "other"))
    base, executor = (
        graph.start("knowledge_base", {"knowledge": taught}),
        graph.start("policy_executor", PATIENT),
    )
    robot = HallwayRobot(graph)
    graph.wait_for_output(executor, "Ready to drive")
    robot.drive()
    base.end()
    graph.call(Trigger, "ddl/stop", Trigger.Request())
    base = graph.start("knowledge_base", {"knowledge": other})
    graph.wait_for_output(executor, f"it belongs in another knowledge file than {other}")
    base.end(), executor.end()
    graph.start("knowledge_base", {"knowledge": taught}), graph.start("policy_executor", PATIENT)
    [run] = graph.wait_for(lambda: stored(taught, Run), "the report")
    assert (run.id, stored(other, Run)) == (robot.result().id, [])


def test_a_killed_executors_run_keeps_its_scans_and_its_critiques_teach(graph, tmp_path):
    parameters = {"knowledge": (path := knowledge_file(tmp_path))}
    nodes = ("knowledge_base", "critique_server", "demo_recorder", "watchdog", "policy_executor")
    *_, executor = (graph.start(name, parameters) for name in nodes)
    robot, answers = HallwayRobot(graph), graph.listen(CritiqueAnswer, "ddl/answers")
    graph.wait_for_output(executor, "Ready to drive")
    graph.wait_for_output(graph.processes[1], "Ready for critiques")
    robot.drive(2.0)
    request = SubmitCritique.Request(critique=Critique(teacher="ana", score=-1.0, now=True))
    assert graph.call(SubmitCritique, "ddl/submit_critique", request).answer.accepted
    driven = robot.states[-1].elapsed
    executor.end(signal.SIGKILL)
    graph.start("policy_executor", parameters)

    [run] = graph.wait_for(lambda: stored(path, Run), "the report")
    assert run.ending == "fault" and run.duration > driven - 1 and len(run.views) >= 10
    [last] = graph.wait_for(lambda: [each for each in answers if not each.pending], "the second answer")
    assert last.pairs
