import os
import subprocess
import sys

import pytest
from discovery_server import WAYS, DiscoveryServer
from geometry_msgs.msg import Twist

from ddl_ros.bringup.domain_isolation import spare_domain
from ddl_ros.bringup.plan import plan
from ddl_ros.errors import Refusal

TELEOP = """
import sys, rclpy
from geometry_msgs.msg import Twist

rclpy.init()
node, command = rclpy.create_node("teleop"), Twist()
command.linear.x = float(sys.argv[1])
publisher = node.create_publisher(Twist, "cmd_vel", 10)
node.create_timer(0.1, lambda: publisher.publish(command))
rclpy.spin(node)
"""


def export_line(**arguments):
    lines = plan("teach", {"sim": "builtin", **arguments}).advice.splitlines()
    return next(line for line in lines if "export " in line)


def test_after_the_export_line_a_teleop_drives_the_simulation_and_no_base_on_a_discovery_server(
    graph, tmp_path
):
    heard, line = graph.listen(Twist, "cmd_vel"), export_line(domain=str(graph.domain))
    with spare_domain() as robots_domain, pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_DOMAIN_ID", str(robots_domain))
        server = DiscoveryServer(graph, tmp_path)
        for speed, way in enumerate(WAYS, 1):
            teleop = [sys.executable, "-c", TELEOP, str(speed)]
            graph.spawn(["sh", "-c", f'{line}; exec "$@"', "sh", *teleop], **server.terminal(way))
        graph.spawn([sys.executable, "-c", TELEOP, "-1"], **server.terminal("profile"))
        graph.wait_for(
            lambda: len({each.linear.x for each in heard}) == len(WAYS), "every teleop", timeout=30
        )
        graph.wait_for(lambda: server.base.output.count("got -1.0") > 5, "the robot's own teleop")
    assert {line for line in server.base.output.splitlines() if line.startswith("got")} == {"got -1.0"}


def test_the_export_line_undoes_what_only_the_other_terminal_has_set():
    theirs = {"RMW_IMPLEMENTATION": "rmw_zenoh_cpp", "ROS2_EASY_MODE": "127.0.0.1", "ROS_STATIC_PEERS": "::1"}
    show = f'{export_line()}; echo "$RMW_IMPLEMENTATION,$ROS2_EASY_MODE,$ROS_STATIC_PEERS"'
    assert subprocess.check_output(["sh", "-c", show], env=theirs, text=True) == "rmw_fastrtps_cpp,,\n"


@pytest.mark.parametrize("middleware", ["rmw_zenoh_cpp", "rmw_cyclonedds_cpp"])
def test_a_simulation_exchanges_other_middleware_for_fast_dds_or_is_refused(monkeypatch, middleware):
    monkeypatch.setenv("RMW_IMPLEMENTATION", middleware)
    assert plan("teach", {"sim": "builtin"}).environment["RMW_IMPLEMENTATION"] == "rmw_fastrtps_cpp"
    for name in ("LD_LIBRARY_PATH", "AMENT_PREFIX_PATH"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(Refusal, match=f"cannot be kept apart from real robots on {middleware}"):
        plan("teach", {"sim": "builtin"})
    assert plan("teach", {}).environment == {}


def test_a_simulation_is_refused_the_domain_of_the_terminals_robot(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("ROS_DOMAIN", "ROS_LOCAL", "ROS_AUTO"))]:
        monkeypatch.delenv(name)
    with pytest.raises(Refusal, match="cannot be kept apart in domain 0"):
        plan("teach", {"sim": "builtin", "domain": "0"})
