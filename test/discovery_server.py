"""A real Fast DDS discovery server on loopback, with a base on it, and the ways to point ROS at it."""

import json
import os
import socket
import sys
from importlib.metadata import version

BEFORE_KILTED = int(version("rclpy").partition(".")[0]) < 9
FAST_DDS = "FASTRTPS" if BEFORE_KILTED else "FASTDDS"
WAYS = ("variable", "profile", "older profile", "working folder", "environment file")
PREFIX = "44.53.00.5f.45.50.52.4f.53.49.4d.41"  # of server 0
PROFILE = """<?xml version="1.0" encoding="UTF-8" ?>
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="robot" is_default_profile="true"><rtps>{}</rtps></participant>
</profiles>
"""
SERVER = "import rclpy; rclpy.init(); rclpy.spin(rclpy.create_node('server'))"
BASE = """
import rclpy
from geometry_msgs.msg import Twist
from std_msgs.msg import Bool

rclpy.init()
node = rclpy.create_node("base")
node.create_subscription(Twist, "cmd_vel", lambda command: print("got", command.linear.x, flush=True), 10)
node.create_publisher(Bool, "bumper", 10)
rclpy.spin(node)
"""


class DiscoveryServer:
    def __init__(self, graph, folder):
        self._graph, self._folder = graph, folder
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", 0))
            self._port = probe.getsockname()[1]
        locator = f"<locator><udpv4><address>127.0.0.1</address><port>{self._port}</port></udpv4></locator>"
        self._locators = f"<metatrafficUnicastLocatorList>{locator}</metatrafficUnicastLocatorList>"
        self._servers = (
            f'<RemoteServer prefix="{PREFIX}">{self._locators}</RemoteServer>' if BEFORE_KILTED else locator
        )
        config = "<discovery_config><discoveryProtocol>SERVER</discoveryProtocol></discovery_config>"
        file = folder / "server.xml"
        file.write_text(
            PROFILE.format(f"<prefix>{PREFIX}</prefix><builtin>{config}{self._locators}</builtin>")
        )
        server = self._unconfined() | {f"{FAST_DDS}_DEFAULT_PROFILES_FILE": str(file)}
        graph.spawn([sys.executable, "-c", SERVER], env=server)
        self.base = graph.spawn([sys.executable, "-c", BASE], **self.terminal("variable"))

    def terminal(self, way):
        """Popen's options for a process that is a plain client, in one of the `WAYS`."""
        folder, address = self._folder / way, f"127.0.0.1:{self._port}"
        folder.mkdir(exist_ok=True)
        file = folder / (f"DEFAULT_{FAST_DDS}_PROFILES.xml" if way == "working folder" else "settings")
        config = (
            "<discoveryProtocol>CLIENT</discoveryProtocol>"
            f"<discoveryServersList>{self._servers}</discoveryServersList>"
        )
        profile = PROFILE.format(f"<builtin><discovery_config>{config}</discovery_config></builtin>")
        file.write_text(
            json.dumps({"ROS_DISCOVERY_SERVER": address}) if way == "environment file" else profile
        )
        variables = {
            "variable": {"ROS_DISCOVERY_SERVER": address, "ROS_SUPER_CLIENT": "False"},
            "profile": {f"{FAST_DDS}_DEFAULT_PROFILES_FILE": str(file)},
            "older profile": {"FASTRTPS_DEFAULT_PROFILES_FILE": str(file)},
            "working folder": {},
            "environment file": {"FASTDDS_ENVIRONMENT_FILE": str(file)},
        }
        return {"env": self._unconfined() | variables[way], "cwd": folder}

    def _unconfined(self):
        """A server's clients send no multicast, so their traffic stays on this machine."""
        ours = ("ROS_AUTOMATIC_", "ROS_LOCALHOST_", "ROS_SUPER_", "FASTDDS_", "FASTRTPS_", "SKIP_DEFAULT_")
        return {name: value for name, value in os.environ.items() if not name.startswith(ours)}
