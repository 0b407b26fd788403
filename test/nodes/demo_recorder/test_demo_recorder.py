import signal

import pytest
from geometry_msgs.msg import Twist, TwistStamped
from hallway_robot import PATIENT, HallwayRobot, command, knowledge_file, stored

from ddl_ros.data.entries import Critique, Demonstration, Enrolment, Run
from ddl_ros.msg import RecorderState
from ddl_ros.ros.qos import LATCHED
from ddl_ros.srv import StartDemo, StopDemo


class Classroom:
    """knowledge_base and demo_recorder beside a hallway robot, and a teleop."""

    def __init__(self, graph, path, parameters=(), kind=Twist, topic="cmd_vel", script=None, **robot):
        self.graph, self.path, self.kind = graph, path, kind
        self.parameters = {**PATIENT, "knowledge": path, **dict(parameters)}
        self.knowledge_base = graph.start("knowledge_base", self.parameters)
        self.recorder = graph.start("demo_recorder", self.parameters, script=script)
        self.robot = HallwayRobot(graph, base=kind, **robot)
        self.states = graph.listen(RecorderState, "ddl/recording", LATCHED)
        self.teleop = graph.publisher(kind, topic, subscribers=1 + (topic == "cmd_vel"))
        graph.wait_for(lambda: graph.node.count_publishers("ddl/status"), "knowledge_base")

    def start(self, teacher, **more):
        return self.graph.call(StartDemo, "ddl/start_demo", StartDemo.Request(teacher=teacher, **more))

    def stop(self, **request):
        return self.graph.call(StopDemo, "ddl/stop_demo", StopDemo.Request(**request))

    def press(self, forward, scans):
        """One message, as a keyboard sends it."""
        self.teleop.publish(command(forward, kind=self.kind))
        self.robot.wait(scans)

    def wait_for(self, kind, count=1):
        self.graph.wait_for(lambda: len(stored(self.path, kind)) >= count, f"{count} of {kind.__name__}")
        return stored(self.path, kind)[-1]


@pytest.fixture
def empty(tmp_path):
    return knowledge_file(tmp_path, Enrolment(teacher="cy"))


@pytest.mark.parametrize("kind", [Twist, TwistStamped])
def test_key_presses_on_cmd_vel_become_a_trimmed_demonstration(graph, empty, kind):
    room = Classroom(graph, empty, kind=kind)
    assert room.start(" Ana", from_place="Dock", one_way=True).success
    room.press(0, 8)
    room.press(0.5, 15)
    room.press(0, 8)
    assert "name is needed" in room.stop(to_place=" ").message
    answer = room.stop(to_place="Lab")

    kept = room.wait_for(Demonstration)
    assert (kept.from_place, kept.to_place, kept.one_way) == ("dock", "lab", True)
    assert graph.latched(RecorderState, "ddl/recording").to_place == "lab"
    assert (answer.success, answer.id, answer.teacher, answer.pairs) == (True, kept.id, "ana", len(kept))
    assert f"{len(kept)} pairs" in answer.message and "idle at the start or end" in answer.message
    assert 12 <= len(kept) <= 18 and (kept.commands == [0.5, 0, 0]).all()
    assert kept.ends_at_goal and kept.velocities[-1, 0] == 0.5


def test_one_teacher_records_at_a_time_and_nothing_is_kept_that_should_not_be(graph, empty):
    room = Classroom(graph, empty)
    assert room.stop().message == "nobody is recording"
    assert "name is needed" in room.start("").message
    assert room.start("ana").success
    assert room.start("ben").message == "ana is recording, and one teacher records at a time"
    assert room.stop(teacher="ben").message == "it is ana who is recording"
    room.robot.wait(3)
    assert "no command arrived (/cmd_vel has a publisher" in room.stop().message

    assert room.start("ben").success
    room.press(0.5, 5)
    answer = room.stop(discard=True)
    assert answer.success and answer.pairs == 0
    room.robot.scanning = False
    graph.pause(0.5)
    assert "/scan has a publisher, but nothing has come" in room.start("ben").message
    assert stored(empty, Demonstration) == []


def test_scans_that_a_stop_has_overtaken_are_still_recorded(graph, empty):
    slow = """if True:
        import time
        from ddl_ros.nodes.demo_recorder.node import RecordingLog, main
        add = RecordingLog.add_scan
        RecordingLog.add_scan = lambda *scan: time.sleep(0.2) or add(*scan)
        main()"""
    room = Classroom(graph, empty, {"use_sim_time": True}, script=slow, sim_time=True)
    assert room.start("ana").success
    room.press(0.5, 20)
    assert 16 <= room.stop().pairs < 60  # and not those that came while it caught up


def test_a_flood_of_commands_behind_a_mux_gives_one_pair_a_scan_and_cmd_vel_is_not_recorded(graph, empty):
    room = Classroom(graph, empty, {"topics.teleop": "key_vel"}, topic="key_vel", odom=False, scan_qos=10)
    other = graph.publisher(Twist, "cmd_vel")
    graph.node.create_timer(0.002, lambda: room.teleop.publish(command(0.25)))
    graph.node.create_timer(0.02, lambda: other.publish(command(0.125)))
    scans = room.robot.scans
    assert room.start("ana").success
    room.robot.wait(15)
    assert 10 <= room.stop().pairs <= room.robot.scans - scans + 2
    assert (room.wait_for(Demonstration).commands == [0.25, 0, 0]).all()


def test_a_clock_that_jumps_back_or_pauses_closes_the_recording_and_keeps_it(graph, empty):
    room = Classroom(graph, empty, {"use_sim_time": True, "timeouts.clock": 2.0}, sim_time=True)
    assert room.start("ana").success
    room.press(0.5, 10)
    room.robot.time -= 50
    assert not room.wait_for(Demonstration).ends_at_goal
    assert "the clock jumped back" in room.stop().message

    assert room.start("ben").success
    room.press(0.25, 10)
    room.robot.ticking = False
    assert len(room.wait_for(Demonstration, 2)) >= 7
    assert "the clock is paused. Kept ben's demonstration" in room.stop().message


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_recording_outlives_the_end_of_both_nodes_and_is_stored_once(graph, empty, how):
    room = Classroom(graph, empty)
    assert room.start("ana").success
    room.press(0.5, 25)
    room.knowledge_base.end(how)
    room.recorder.end(how)
    assert "Traceback" not in room.recorder.output and stored(empty, Demonstration) == []

    graph.start("knowledge_base", room.parameters)
    graph.start("demo_recorder", room.parameters)
    kept = room.wait_for(Demonstration)
    assert len(kept) >= 15 and not kept.ends_at_goal
    assert len(stored(empty, Demonstration)) == 1


def test_a_named_teachers_takeover_is_kept_as_a_correction_and_a_critique(graph, tmp_path):
    room = Classroom(graph, knowledge_file(tmp_path), {"timeouts.link": 10.0})
    graph.start("policy_executor", room.parameters)
    robot = room.robot
    graph.wait_for(lambda: room.teleop.get_subscription_count() == 3, "the executor")
    assert room.start("ben").success
    robot.ask()
    assert robot.result().reason == "ben is recording a demonstration; stop that first"
    room.stop(discard=True)

    robot.drive(1.0, teacher="Ana")
    assert room.start("ben").message == "a run is under way; stop it first"
    room.press(0.125, 10)
    room.press(0, 1)
    result, correction = robot.result(), room.wait_for(Demonstration, 2)
    critique = room.wait_for(Critique)
    assert (result.ending, result.number, room.wait_for(Run).id) == ("takeover", 1, result.id)
    assert (correction.teacher, correction.corrects, correction.ends_at_goal) == ("ana", result.id, False)
    assert len(correction) >= 6 and (correction.commands == [0.125, 0, 0]).all()
    assert (critique.teacher, critique.run, critique.score) == ("ana", result.id, -1)
    assert critique.moment == result.duration

    for nobodys in ({}, {"teacher": "ana", "evaluation": True}):
        robot.drive(1.0, **nobodys)
        room.press(0.125, 5)
        assert robot.result().ending == "takeover" and not room.states[-1].recording
    assert (room.wait_for(Run, 3).evaluation, len(stored(room.path, Critique))) == (True, 1)
