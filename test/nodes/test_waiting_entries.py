"""Teaching that cannot be recorded at once reaches its own knowledge file later, whole, and no other."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from geometry_msgs.msg import Twist
from hallway import demonstration, drive, taught
from hallway_robot import HallwayRobot, command, knowledge_file, stored
from std_srvs.srv import Trigger

from ddl_ros import msg
from ddl_ros.data.entries import Critique, Demonstration, Run
from ddl_ros.ros.qos import LATCHED
from ddl_ros.runtime.processes.node_command import NodeProcess
from ddl_ros.srv import StartDemo, StopDemo, SubmitCritique
from ddl_ros.ui.cli import main


class SmallDisk:
    """A tmpfs that only the programs started with `enter` see at `path`. The test sees it at `outside`."""

    def __init__(self, path, holder):
        self.path, self.outside = path, Path(f"/proc/{holder}/root{path}")
        self.enter = ["nsenter", "--target", str(holder), "--user", "--mount", "--preserve-credentials"]

    def fill(self):
        with contextlib.suppress(OSError), (self.outside / "filling").open("ab", buffering=0) as file:
            while True:
                file.write(bytes(4096))

    def make_room(self):
        (self.outside / "filling").unlink()


@pytest.fixture
def disk(tmp_path):
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        pytest.skip("needs unshare and nsenter")
    (path := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=4m tmpfs "$0" && echo mounted && exec cat'
    words = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, path]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("needs a mount namespace of its own")
        yield SmallDisk(path, holder.pid)


def demonstrate(graph, robot, teacher):
    teleop = graph.publisher(Twist, "cmd_vel", subscribers=2)
    start = StartDemo.Request(teacher=teacher)
    graph.wait_for(lambda: graph.call(StartDemo, "ddl/start_demo", start).success, "the recording")
    for forward, scans in ((0.5, 12), (0, 1)):
        teleop.publish(command(forward))
        robot.wait(scans)
    return graph.call(StopDemo, "ddl/stop_demo", StopDemo.Request())


def criticise(graph, teacher="ana"):
    request = SubmitCritique.Request(critique=msg.Critique(teacher=teacher, score=-1.0))
    return graph.call(SubmitCritique, "ddl/submit_critique", request).answer


def test_what_a_full_disk_cannot_take_is_held_not_called_kept_and_stored_whole_later(graph, disk, tmp_path):
    shutil.copy(knowledge_file(tmp_path), disk.outside)
    homes = ["env", f"ROS_HOME={disk.path}", f"ROS_LOG_DIR={tmp_path}"]
    _, _, server, recorder, executor = (
        graph.spawn(
            [*disk.enter, *homes, *NodeProcess(name, {"knowledge": f"{disk.path}/hall.ddl"}).command()]
        )
        for name in ("knowledge_base", "watchdog", "critique_server", "demo_recorder", "policy_executor")
    )
    robot, answers = HallwayRobot(graph), graph.listen(msg.CritiqueAnswer, "ddl/answers")
    statuses = graph.listen(msg.Status, "ddl/status", LATCHED)
    graph.wait_for_output(executor, "Ready to drive")
    graph.wait_for_output(server, "Ready for critiques")
    disk.fill()

    robot.drive(1.0)
    graph.call(Trigger, "ddl/stop", Trigger.Request())
    result, held, stopped = robot.result(), criticise(graph), demonstrate(graph, robot, "ben")
    assert "Kept" not in recorder.output
    assert not stopped.success and "only in memory" in stopped.message
    assert held.pending and not held.accepted and "not recorded yet" in held.text
    assert not result.number and "not recorded yet" in executor.output

    disk.make_room()
    graph.wait_for(
        lambda: (statuses[-1].demonstrations, statuses[-1].runs, statuses[-1].critiques) == (2, 1, 1),
        "all three",
    )
    graph.wait_for_output(recorder, "Kept ben's demonstration")
    graph.wait_for(lambda: answers[-1].id == held.id and answers[-1].pairs, "the critique's last answer")
    path = shutil.copy(disk.outside / "hall.ddl", tmp_path / "after.ddl")
    assert len(stored(path, Demonstration)[-1]) == stopped.pairs >= 8
    assert stored(path, Run)[0].duration == result.duration


def test_what_waits_on_a_robot_follows_a_moved_file_and_does_not_bring_back_the_forgotten(
    graph, tmp_path, monkeypatch
):
    shown = demonstration("ana", 1.0)
    history = (shown, drive(taught(shown))[0], demonstration("zelda", 2.0))
    path, moved = knowledge_file(tmp_path, *history), tmp_path / "moved.ddl"
    base = graph.start("knowledge_base", {"knowledge": path})
    server, recorder = (graph.start(name) for name in ("critique_server", "demo_recorder"))
    robot, robot_home = HallwayRobot(graph), Path(os.environ["ROS_HOME"], "ddl")
    topic = graph.publisher(msg.Critique, "ddl/critique")
    graph.wait_for(lambda: graph.node.count_publishers("ddl/recording"), "the recorder")
    assert demonstrate(graph, robot, "cy").success
    base.end()
    topic.publish(msg.Critique(teacher="ana", score=-1.0, comment="unlike Zelda's"))
    assert demonstrate(graph, robot, "zelda").success

    with monkeypatch.context() as laptop:
        laptop.setenv("ROS_HOME", str(tmp_path / "laptop"))
        assert main(["forget", "zelda", "--yes", "--knowledge", path]) == 0
    Path(path).rename(moved)
    base = graph.start("knowledge_base", {"knowledge": knowledge_file(tmp_path, *history[:2])})
    for node in (server, recorder):
        graph.wait_for(
            lambda node=node: (
                "another" in node.output or "not yet in" in node.output or stored(path, Critique)
            ),
            "the senders to find another file",
        )
    base.end()
    assert (len(stored(path, Demonstration)), stored(path, Critique)) == (1, [])

    graph.start("knowledge_base", {"knowledge": str(moved)})
    [critique] = graph.wait_for(lambda: stored(moved, Critique), "the critique")
    graph.wait_for_output(recorder, "has been forgotten")
    assert critique.comment == "unlike (forgotten)'s"
    assert [each.teacher for each in stored(moved, Demonstration)] == ["ana", "cy"]
    assert not any(b"zelda" in file.read_bytes() for file in robot_home.rglob("*") if file.is_file())
