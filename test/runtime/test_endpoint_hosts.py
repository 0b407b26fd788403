import os
import subprocess
import sys

from ddl_ros.ros.base_host import Whereabouts
from ddl_ros.runtime.delivery.writer_address import DISCOVERY
from ddl_ros.runtime.endpoint_hosts import FAST_DDS, is_here
from ddl_ros.runtime.settings.topic_settings import Topics
from ddl_ros.runtime.topic_matching import TWIST, Endpoint, bases_among


def end(node, host=b"ab", pid=0, vendor=FAST_DDS):
    return Endpoint(node, TWIST, gid=(vendor + host + (pid & 0xFFFF).to_bytes(2, "little")).ljust(16, b"\0"))


OWN = end("watchdog").gid


def test_a_base_that_started_before_the_wifi_is_known_by_its_process(graph):
    assert is_here(end("base"), OWN)
    assert is_here(end("base", b"\x7f\x01", os.getpid()), OWN)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as namesake:
        assert not is_here(end("base", b"xy", namesake.pid), OWN)


def test_under_other_middleware_a_base_is_known_by_its_command_line(monkeypatch):
    for name in DISCOVERY:
        monkeypatch.delenv(name, raising=False)
    base = end("wheels_7", vendor=b"\x01\x10")
    assert not is_here(base, base.gid)
    command = [sys.executable, "-c", "print(flush=True); input()", "__node:=wheels_7"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as driver:
        driver.stdout.readline()
        assert is_here(base, base.gid)
        driver.communicate(b"\n")


def test_whoever_only_looks_at_cmd_vel_is_not_taken_for_the_base():
    base, plotter, bag = end("base", pid=1), end("plotter", pid=2), end("rosbag2_recorder", pid=3)
    assert bases_among([base, plotter, bag], [end("odometer", pid=1)]) == [base]
    assert bases_among([base, plotter, bag], []) == [base, plotter]
    assert bases_among([bag], []) == [bag]


MUX = """
import rclpy
from geometry_msgs.msg import Twist
rclpy.init()
node = rclpy.create_node({!r})
node.create_subscription(Twist, {!r}, print, 1)
node.create_publisher(Twist, {!r}, 1)
rclpy.spin(node)
"""


def test_a_multiplexer_here_does_not_hide_a_base_elsewhere(graph, monkeypatch):
    monkeypatch.setattr("ddl_ros.ros.base_host.is_here", lambda end, _: end.node == "mux")
    for names in (("mux", "ddl_vel", "cmd_vel"), ("base", "cmd_vel", "cmd_vel_out")):
        graph.spawn([sys.executable, "-c", MUX.format(*names)])
    whereabouts = Whereabouts(graph.node, Topics(cmd_vel="ddl_vel"))
    graph.wait_for(lambda: whereabouts.remote_bases() == ["base"], "the base behind the multiplexer")
