"""A session with nothing but ROS's own tools. Needs a sourced ROS and this package built by colcon."""

import os
import pty
import signal

import pytest
from corridor import corridor

pytest.importorskip(
    "launch_ros", reason="needs launch and launch_ros, which come with ROS and have no wheels"
)
pytest.importorskip("ros2launch", reason="needs the ros2 command, which comes with ROS and has no wheel")
pytest.importorskip("teleop_twist_keyboard", reason="needs teleop_twist_keyboard, which has no wheel")

from ddl_ros.msg import Critique, SimTruth
from ddl_ros.policy.pairs import CONFIDENCE
from ddl_ros.store.knowledge_file import KnowledgeFile


def test_launch_teleop_action_and_a_one_line_critique_teach_the_robot(graph, tmp_path, patient):
    def ros2(*words):
        process = graph.finish(graph.spawn(["ros2", *words]))
        assert process.returncode == 0, process.output
        return process.output

    file = tmp_path / "k.ddl"
    arguments = [
        "sim:=builtin",
        f"scenario:={corridor(tmp_path)}",
        f"knowledge:={file}",
        f"domain:={graph.domain}",
    ]
    command = ["ros2", "launch", "ddl_ros", "teach.launch.py", *arguments, patient]
    launch = graph.spawn(command, start_new_session=True)
    truths = graph.listen(SimTruth, "sim/truth")
    graph.wait_for(lambda: truths, "the simulator")
    assert f"export ROS_DOMAIN_ID={graph.domain} " in launch.output

    keyboard, terminal = pty.openpty()
    teleop = graph.spawn(["ros2", "run", "teleop_twist_keyboard", "teleop_twist_keyboard"], stdin=terminal)
    assert "success=True" in ros2(
        "service", "call", "/ddl/start_demo", "ddl_ros/srv/StartDemo", "{teacher: ana}"
    )
    graph.wait_for(lambda: os.write(keyboard, b"i") and truths[-1].pose[0] > 3, "the key to drive the robot")
    graph.wait_for(lambda: os.write(keyboard, b"k") and truths[-1].pose[0] == truths[-3].pose[0], "a stop")
    assert "Kept ana's demonstration" in ros2(
        "service", "call", "/ddl/stop_demo", "ddl_ros/srv/StopDemo", "{}"
    )
    graph.wait_for(lambda: os.write(keyboard, b"\x03") and teleop.poll() is not None, "teleop to leave")

    assert "SUCCEEDED" in ros2("action", "send_goal", "/ddl/execute", "ddl_ros/action/Execute", "{}")
    graph.listen(Critique, "ddl/critique")  # with a second subscriber, --once may leave too soon
    ros2("topic", "pub", "--times", "6", "/ddl/critique", "ddl_ros/msg/Critique", "{teacher: ana, score: 1}")
    graph.wait_for_output(launch, "critique 1 by ana is about run 1")
    request = "{critique: {teacher: ana, score: -1}}"
    answer = ros2("service", "call", "/ddl/submit_critique", "ddl_ros/srv/SubmitCritique", request)
    assert "critique 2 by ana is about run 1" in answer

    os.killpg(launch.pid, signal.SIGINT)  # as Ctrl-C does
    assert graph.finish(launch).returncode == 0
    assert "Traceback" not in launch.output
    assert launch.output.count("process has finished cleanly") == launch.output.count("process started")
    with KnowledgeFile(file) as stored:
        assert stored.knowledge.adjustments[:, CONFIDENCE].min() < 0
