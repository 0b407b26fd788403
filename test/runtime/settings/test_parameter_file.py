"""What the launchers give a node from a parameter file, against what ROS itself gives it."""

import sys

import pytest
import rclpy

from ddl_ros.bringup.plan import plan
from ddl_ros.errors import Refusal
from ddl_ros.ros.parameters import declare_settings

HEADINGS = (
    *("/**", "**", "/*", "*", "/*/*", "/**/*", "/r1/*", "r1/**", "/r1/watchdog/**", "/r/**", "/r11/**"),
    *("watchdog", "/watchdog", "/*/watchdog", "**/watchdog", "/**/r1/watchdog", "/a/*/watchdog"),
)
FILES = (
    *(f"'{heading}': RADIUS 1" for heading in HEADINGS),
    "watchdog: RADIUS 1\n/**: RADIUS 2",
    "/**: RADIUS 1\n/r1/watchdog: RADIUS 2\n/*/*: RADIUS 3",
    "/r1/watchdog: RADIUS 1\n/**: RADIUS 2\n/r1:\n  watchdog: RADIUS 3",
    "/r1/watchdog: RADIUS 1\n/**: RADIUS 2\nr1:\n  watchdog: RADIUS 3",
    "/**:\n  watchdog: RADIUS 1\na:\n  r1:\n    '*': RADIUS 2",
    "/:\n  watchdog: RADIUS 1\n/r1/:\n  watchdog: RADIUS 2",
)


@pytest.fixture
def make_node(graph, monkeypatch):
    """Makes a watchdog's namesake, as if its process had these arguments."""

    def make(*words, **options):
        arguments = ["--ros-args", *map(str, words)]
        monkeypatch.setattr(sys, "argv", ["watchdog", *arguments])
        quiet = {"start_parameter_services": False, "enable_rosout": False}
        return rclpy.create_node("watchdog", context=graph.context, cli_args=arguments, **quiet, **options)

    return make


@pytest.mark.parametrize("namespace", ["", "r1", "a/r1"])
def test_sections_match_and_prevail_as_they_do_in_ros(make_node, tmp_path, namespace):
    file, ours, theirs = tmp_path / "p.yaml", {}, {}
    for text in FILES:
        lines = (line.replace("RADIUS ", "{ros__parameters: {robot.radius: 0.") for line in text.splitlines())
        file.write_text("\n".join(line + "}}" * ("{" in line) for line in lines))
        node = make_node("--params-file", file, namespace=namespace)
        theirs[text] = node.declare_parameter("robot.radius", 0.0).value
        node.destroy_node()
        planned = plan("teach", {"params_file": str(file), "namespace": namespace, "nodes": "watchdog"})
        ours[text] = planned.nodes[0].parameters.get("robot.radius", 0.0)
    assert ours == theirs
    assert len(set(theirs.values())) >= 3


def test_a_node_that_is_started_by_itself_checks_what_ros_gives_it_and_nothing_else(make_node, tmp_path):
    file = tmp_path / "p.yaml"
    file.write_text(
        "/**:\n  ros__parameters:\n    robot: {max_speed: 0.7}\n    use_sim_time: false\n"
        "camera:\n  ros__parameters:\n    size: !!python/tuple [640, 480]\n"
        "/**:\n  ros__parameters:\n    topics.scan: front\n"
    )
    words = ["--params-file", file, "-p", "watchdog:robot.radius:=0.3", "-p", "camera:gain:=2"]
    settings = declare_settings(make_node(*words), "topics")
    assert (settings.robot.max_speed, settings.robot.radius, settings.topics.scan) == (0.7, 0.3, "front")
    file.write_text("watchdog:\n  ros__parameters:\n    robot: {radus: 0.7}\n")
    with pytest.raises(Refusal, match="did you mean 'radius'"):
        declare_settings(make_node("--params-file", file), "topics")
