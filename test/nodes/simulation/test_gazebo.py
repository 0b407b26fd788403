"""On real headless Gazebo. Where ros_gz_bridge cannot be had, gazebo_relay.py carries the topics."""

import json
import math
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import yaml
from corridor import corridor
from gazebo_setup import bridge_setting, gazebo_environment
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from ddl_ros.bringup.domain_isolation import gazebo_isolation
from ddl_ros.data.entries import Critique
from ddl_ros.errors import Refusal
from ddl_ros.msg import SimTruth
from ddl_ros.nodes.simulation.messages import pose_in
from ddl_ros.paths import share_folder
from ddl_ros.policy.pairs import CONFIDENCE
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.tour.scripted_teachers import TELEOP_TOPIC, Classroom

STARTUP = 150  # s
PATIENT = {"scan": 10, "link": 0, "executor": 10, "clock": 60}


@pytest.fixture
def bridge(graph, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    for name, value in (gazebo_environment() | gazebo_isolation(graph.domain)).items():
        monkeypatch.setenv(name, value)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    try:
        return bridge_setting()
    except Refusal as refusal:
        pytest.skip(f"run `make gazebo`, or: {refusal}")


def descendants(pid):
    children = [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    return children + [further for child in children for further in descendants(child)]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def ends_in_gazebo(topic):
    """The types that are published and subscribed to on a topic, by Gazebo's own account."""
    told = subprocess.run(["gz", "topic", "-i", "-t", topic], capture_output=True, text=True).stdout
    sides = told.partition("Subscribers [")[::2]
    return [{word for word in side.split() if word.startswith("gz.msgs.")} for side in sides]


def test_two_teachers_demonstrate_the_policy_reaches_the_goal_and_a_critique_lands(graph, bridge, tmp_path):
    scenario, file = load_scenario(corridor(tmp_path)), tmp_path / "k.ddl"
    parameters = {"timeouts": PATIENT, "gazebo.bridge": bridge}
    (tmp_path / "p.yaml").write_text(json.dumps({"/**": {"ros__parameters": parameters}}))
    session = graph.ddl(
        *("teach", "sim:=gazebo", "gui:=false", f"scenario:={corridor(tmp_path)}", f"knowledge:={file}"),
        *(f"domain:={graph.domain}", f"teleop:={TELEOP_TOPIC}", f"params_file:={tmp_path / 'p.yaml'}"),
    )
    classroom = Classroom(graph, scenario)
    graph.wait_for(lambda: classroom.is_ready() or session.poll() is not None, "Gazebo", STARTUP)
    assert session.poll() is None

    for teacher in scenario.demonstrators:
        assert classroom.demonstrate(teacher, np.random.default_rng(0)).pairs > 20
    result, sight = classroom.watch(evaluation=False)
    assert (result.ending, result.contacts, sight.clean) == ("goal", 0, True)
    assert math.dist(sight.poses[0, :2], scenario.start[:2]) < 0.05
    [answer] = classroom.say([Critique(teacher="calm", run=result.id, score=-1)], result.number)
    assert answer.accepted
    assert answer.pairs > 0

    # The bridge is one end of each topic. The other end, in the world, must exist and have the same type.
    bridged = yaml.safe_load((share_folder() / "config/gazebo_bridge.yaml").read_text())
    with ThreadPoolExecutor() as pool:
        ends = pool.map(ends_in_gazebo, [entry["gz_topic_name"] for entry in bridged])
    for entry, (published, subscribed) in zip(bridged, ends, strict=True):
        assert (published if entry["direction"] == "GZ_TO_ROS" else subscribed) == {entry["gz_type_name"]}

    started = descendants(session.pid)
    assert session.end() == 0
    assert "Traceback" not in session.output
    assert "Stack trace" not in session.output
    assert not any(map(is_alive, started))
    assert not list(tmp_path.glob("ddl_ros_*"))
    with KnowledgeFile(file) as stored:
        assert stored.knowledge.adjustments[:, CONFIDENCE].min() < 0
        entries = [entry for entry in stored.entries() if hasattr(entry, "environment")]
    assert [entry.environment for entry in entries] == ["gazebo"] * 3


@pytest.mark.parametrize(
    "robot",
    [
        {"model": "turtlebot4"},
        {"footprint": [0.3, 0.2, -0.2, 0.2, -0.2, -0.2, 0.3, -0.2], "mount": {"x": 0.1, "upside_down": True}},
    ],
)
def test_the_robot_sees_bumps_and_is_put_back_as_in_the_built_in_simulator(graph, bridge, tmp_path, robot):
    scenario = load_scenario(corridor(tmp_path), {"robot": robot})
    given = {f"robot.{key}": value for key, value in robot.items() if key != "mount"}
    given |= {f"robot.mount.{key}": value for key, value in robot.get("mount", {}).items()}
    given |= {"simulator.scenario": str(corridor(tmp_path)), "gazebo.bridge": bridge, "gazebo.pace": 2.0}
    node = graph.start("gazebo", given, namespace="one")
    scans, odometry = graph.listen(LaserScan, "one/scan"), graph.listen(Odometry, "one/odom")
    truths, bumps = graph.listen(SimTruth, "one/sim/truth"), graph.listen(Bool, "one/bumper")
    graph.wait_for(lambda: scans and truths and bumps, "Gazebo", STARTUP)

    twin = scenario.simulator(np.random.default_rng(0))
    twin.reset(pose=truths[-1].pose)
    assert np.nanquantile(np.abs(twin.scan().ranges - scans[-1].ranges), 0.9) < 0.06
    assert not bumps[-1].data

    graph.publisher(Twist, "one/cmd_vel").publish(Twist(linear=Vector3(x=-0.3)))
    graph.wait_for(lambda: truths[-1].contacts and bumps[-1].data, "the wall behind")
    assert truths[-1].clearance < 0.03
    assert pose_in(odometry[-1])[0] < -0.5

    assert graph.call(Trigger, "one/sim/reset", Trigger.Request()).success
    graph.wait_for(lambda: sum(truth.resets == 2 for truth in truths) > 5 and not bumps[-1].data, "the start")
    assert (*truths[-1].pose, truths[-1].contacts) == pytest.approx((*scenario.start, 0), abs=0.04)
    assert pose_in(odometry[-1]) == pytest.approx((0, 0, 0), abs=0.01)

    started = descendants(node.pid)
    assert len(started) >= 2
    node.end(signal.SIGKILL)
    graph.wait_for(lambda: not any(map(is_alive, started)), "Gazebo and the bridge to die with their node")
