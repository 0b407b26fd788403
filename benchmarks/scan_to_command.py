"""Scan published to `cmd_vel` received: the executor, guard on, beside a bare rclpy node.

    python benchmarks/scan_to_command.py [--pairs N] [--scans N]

Both get the same 1080-beam scans at 40 Hz, in turns of 2.5 s, over the same transport. The bare node answers
each with an empty Twist. The executor also gets odometry, and keeps up its heartbeat to the watchdog.
"""

import argparse
import os
import sys

import numpy as np
from quiet_graph import quiet_graph  # puts test/ on the path

# isort: split
from large_files import large_file
from replayed_robot import PERIOD, UNHEEDED, ReplayedRobot, begin_run

from ddl_ros.ros.blocking_client import Client

TURN, WARM_UP = 100, 10
BARE_NODE = """
import rclpy, rclpy.qos, geometry_msgs.msg as g, sensor_msgs.msg as s
rclpy.init()
node = rclpy.create_node("bare", namespace="bare")
commands = node.create_publisher(g.Twist, "cmd_vel", 10)
answer = lambda scan: commands.publish(g.Twist())
node.create_subscription(s.LaserScan, "scan", answer, rclpy.qos.qos_profile_sensor_data)
rclpy.spin(node)
"""


def measure(graph, probe, pairs, scans):
    """Milliseconds for each scan. The probe is a small node, since its own delay counts on both sides."""
    # The executor's lidar is silent while it is the bare node's turn.
    parameters = {"learn": False, "timeouts.scan": 60.0, "timeouts.executor": 5.0}
    parameters |= {"knowledge": large_file(graph.folder, pairs), **UNHEEDED}
    for name in ("policy_executor", "watchdog"):
        graph.start(name, parameters)
    graph.spawn([sys.executable, "-c", BARE_NODE])
    robots = {"executor": ReplayedRobot(probe), "bare": ReplayedRobot(probe, "bare/")}
    robots["bare"].stand_until(lambda: robots["bare"].answers, "the bare node")
    result = begin_run(graph, robots["executor"])

    latencies = {name: [] for name in robots}
    for _ in range(0, scans, TURN):
        for name, robot in robots.items():
            latencies[name] += [1000 * (robot.scan() or PERIOD) for _ in range(TURN)][WARM_UP:]
    graph.pause(0.2)
    assert not result.done(), f"the run ended early: {result.result().result.reason}"
    return latencies


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--pairs", type=int, default=100_000)
    parser.add_argument("--scans", type=int, default=1200, help="for each node, up to 1200")
    arguments = parser.parse_args()
    with quiet_graph() as graph, Client(patience=60) as probe:
        latencies = measure(graph, probe, arguments.pairs, arguments.scans)
    print("| Scan to `cmd_vel` | Executor, ms | Bare node, ms | Ratio |\n|---|---|---|---|")
    for share in (50, 99):
        ours, bare = (np.percentile(latencies[name], share) for name in ("executor", "bare"))
        print(f"| p{share} | {ours:.2f} | {bare:.2f} | {ours / bare:.2f} |")
    print(f"\n{arguments.pairs} pairs. Load average: {os.getloadavg()[0]:.1f}.")


if __name__ == "__main__":
    main()
