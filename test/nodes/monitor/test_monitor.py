import itertools
import math

import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from hallway import demonstration
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from visualization_msgs.msg import Marker, MarkerArray

from ddl_ros.colours import PALETTE
from ddl_ros.data.settings import Settings
from ddl_ros.msg import RunState
from ddl_ros.paths import share_folder
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.ros.qos import LATCHED
from ddl_ros.store.knowledge_file import KnowledgeFile

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


@pytest.fixture
def taught(tmp_path):
    with KnowledgeFile(tmp_path / "k.ddl", Settings(), write=True) as file:
        for teacher in ("ben", "ana"):
            file.append(demonstration(teacher, 0.3, to_place="lab"))
    return str(file.path)


def hex_of(colour):
    return "#" + "".join(f"{round(255 * part):02x}" for part in (colour.r, colour.g, colour.b))


def test_diagnostics_follow_the_lidar_the_knowledge_and_the_run(graph, taught):
    graph.start("monitor")
    reports = graph.listen(DiagnosticArray, "/diagnostics")

    def said(part, level, words=""):
        def latest():
            found = [each for report in reports[-1:] for each in report.status if each.name.endswith(part)]
            return found and found[0].level == level and words in found[0].message and found[0]

        return {each.key: each.value for each in graph.wait_for(latest, f"{part}: {words}").values}

    said("lidar", ERROR, "nobody publishes on /scan")
    said("odometry", WARN)
    said("knowledge", ERROR, "knowledge_base is not running")
    said("run", ERROR, "policy_executor is not running")

    graph.start("knowledge_base", {"knowledge": taught})
    scans, runs = graph.publisher(LaserScan, "scan"), graph.publisher(RunState, "ddl/run", LATCHED)
    lidar = graph.node.create_timer(0.1, lambda: scans.publish(LaserScan()))
    runs.publish(RunState(ending="stuck", reason="no headway"))
    assert said("knowledge", OK)["demonstrations"] == "2"
    graph.wait_for(lambda: 5 < float(said("lidar", OK)["rate (Hz)"]) < 15, "the lidar's rate")
    said("run", WARN, "no headway")
    lidar.cancel()
    assert float(said("lidar", ERROR, "silent for")["silence (s)"]) > 1


@pytest.mark.parametrize("learn", [True, False])
def test_markers_colour_the_path_by_teacher_and_show_contacts_footprint_and_label(graph, taught, learn):
    if learn:
        graph.start("knowledge_base", {"knowledge": taught})
    graph.start("monitor", {"knowledge": taught, "learn": learn, "robot.radius": 0.3})
    displays = yaml.safe_load((share_folder() / "config/ddl_ros.rviz").read_text())["Visualization Manager"]
    [topic] = [each["Topic"]["Value"] for each in displays["Displays"] if "MarkerArray" in each["Class"]]
    arrays = graph.listen(MarkerArray, topic)
    runs, bumper = graph.publisher(RunState, "ddl/run", LATCHED), graph.publisher(Bool, "bumper")
    odometry = graph.publisher(Odometry, "odom")

    def drawn(name):
        return next((each for array in arrays[-1:] for each in array.markers if each.ns == name), Marker())

    def drive(x, teacher, until):
        state = RunState(running=True, id="a", number=3, driven_by=teacher, pose=[x, 0.5, 0.0])

        def report():
            runs.publish(state)
            odometry.publish(Odometry(child_frame_id="base_footprint"))

        timer = graph.node.create_timer(0.05, report)
        graph.wait_for(until, f"the markers at {x}")
        timer.cancel()

    drive(0.0, "ana", lambda: hex_of(drawn("footprint").color) == PALETTE[1])
    assert (drawn("label").text, drawn("path").action) == ("Run 3: ana", Marker.DELETE)
    drive(1.0, "ben", lambda: len(drawn("path").points) == 2)
    bumper.publish(Bool(data=True))
    drive(1.0, "ben", lambda: drawn("contacts").points and drawn("label").header.frame_id == "base_footprint")
    assert [hex_of(colour) for colour in drawn("path").colors] == [PALETTE[1], PALETTE[0]]
    assert [(point.x, point.y) for point in drawn("contacts").points] == [(1, 0.5)]
    assert max(point.x for point in drawn("footprint").points) == pytest.approx(0.3)

    runs.publish(RunState(id="b", number=4, ending="stopped"))
    graph.wait_for(lambda: drawn("label").text == "Run 4: stopped", "the next run")
    assert drawn("path").action == drawn("contacts").action == Marker.DELETE


@pytest.mark.parametrize("learn", [True, False])
def test_the_network_is_drawn_with_its_names_and_lined_up_with_the_robot_once_that_drives(
    graph, taught, learn
):
    if learn:
        graph.start("knowledge_base", {"knowledge": taught})
    graph.start("monitor", {"knowledge": taught, "learn": learn})
    arrays, runs = graph.listen(MarkerArray, "ddl/markers"), graph.publisher(RunState, "ddl/run", LATCHED)

    def drawn():
        return {(each.ns, each.id): each for array in list(arrays) for each in array.markers}

    graph.wait_for(lambda: ("network note", 0) in drawn(), "the network")
    assert [drawn()["names", number].text for number in (0, 1)] == ["place 1", "lab"]
    pairs = itertools.cycle(range(200, 100, -5))  # back toward the start, which odometry has at (3, 1)

    def report():
        pair = next(pairs)
        runs.publish(RunState(running=True, id="a", pair=pair, pose=[3.0, 1 + 0.03 * pair, 0.0]))

    graph.node.create_timer(0.05, report)
    graph.wait_for(lambda: drawn()["network note", 0].action == Marker.DELETE, "it to be lined up")
    places = drawn()["places", 0]
    at, turn = places.pose.position, places.pose.orientation
    frame = Pose2D(at.x, at.y, 2 * math.atan2(turn.z, turn.w))
    assert places.header.frame_id == "odom"
    assert [frame.outward(complex(each.x, each.y)) for each in places.points] == pytest.approx(
        [3 + 1j, 3 + 11j], abs=0.2
    )


def test_it_listens_to_the_robot_only_while_someone_listens_to_it(graph):
    graph.start("monitor")
    graph.wait_for(lambda: graph.node.count_publishers("/diagnostics"), "the monitor")

    def listeners():
        return [graph.node.count_subscribers(topic) for topic in ("scan", "odom", "ddl/run")]

    assert listeners() == [0, 0, 0]
    for _ in range(2):
        viewer = graph.node.create_subscription(DiagnosticArray, "/diagnostics", lambda _: None, 1)
        graph.wait_for(lambda: listeners() == [1, 1, 1], "it to listen")
        graph.node.destroy_subscription(viewer)
        graph.wait_for(lambda: listeners() == [0, 0, 0], "it to stop listening")
