"""Scan published to `cmd_vel` received: the executor, guard on, beside a bare rclpy node.

    python benchmarks/scan_to_command.py [--pairs N] [--scans N] [--json]

Both get the same 1080-beam scans of a hallway at 40 Hz, in turns of five seconds. The hallway's pairs are all
much alike.
"""

import argparse
import dataclasses
import json
import math
import os
import sys
import time
from array import array

import numpy as np
from quiet_graph import quiet_graph  # puts test/ on the path

# isort: split
from geometry_msgs.msg import Twist
from hallway import demonstration, view_from
from hallway_robot import HallwayRobot, knowledge_file
from sensor_msgs.msg import LaserScan

from ddl_ros.learning.record import new_id
from ddl_ros.perception.view import BIN

PERIOD, SPEED, TURN = 0.025, 0.1, 200
BARE_NODE = """
import rclpy, rclpy.qos, geometry_msgs.msg as g, sensor_msgs.msg as s
rclpy.init()
node = rclpy.create_node("bare", namespace="bare")
commands = node.create_publisher(g.Twist, "cmd_vel", 10)
answer = lambda scan: commands.publish(g.Twist())
node.create_subscription(s.LaserScan, "scan", answer, rclpy.qos.qos_profile_sensor_data)
rclpy.spin(node)
"""


def measure(graph, pairs, scans):
    rng, taught = np.random.default_rng(0), demonstration("ana", SPEED)
    noisy = (
        taught.views + rng.normal(0, 0.01, taught.views.shape) for _ in range(max(1, pairs // len(taught)))
    )
    path = knowledge_file(graph.folder, *(dataclasses.replace(taught, id=new_id(), views=v) for v in noisy))
    # The executor's lidar is silent while it is the bare node's turn.
    parameters = {"knowledge": path, "learn": False, "timeouts.scan": 60.0, "timeouts.executor": 5.0}
    for name in ("policy_executor", "watchdog"):
        graph.start(name, {**parameters, "run.stuck_after": 600.0})
    graph.spawn([sys.executable, "-c", BARE_NODE])
    robot = HallwayRobot(graph, odom=False)
    lidars = {"executor": robot.lidar, "bare": graph.publisher(LaserScan, "bare/scan")}
    answers = []
    for topic in ("cmd_vel", "bare/cmd_vel"):
        graph.node.create_subscription(Twist, topic, lambda _: answers.append(time.perf_counter()), 10)
    robot.drive(1.0)
    robot.timer.cancel()

    latencies = {name: [] for name in lidars}
    for first in range(0, scans, TURN):
        for name, lidar in lidars.items():
            for tick in range(first, first + TURN):
                scan = LaserScan(angle_min=-math.pi, angle_increment=BIN / 3, range_min=0.05, range_max=100.0)
                ranges = view_from(robot.x + SPEED * PERIOD * tick).repeat(3) + rng.normal(0, 0.01, 1080)
                scan.ranges = array("f", ranges.astype(np.float32).tobytes())
                scan.header.stamp = graph.node.get_clock().now().to_msg()
                answers.clear()
                sent = time.perf_counter()
                lidar.publish(scan)
                graph.wait_for(lambda: answers, f"an answer from the {name} node")
                if tick - first >= 20:
                    latencies[name].append(1000 * (answers[0] - sent))
                while (left := sent + PERIOD - time.perf_counter()) > 0:
                    graph.executor.spin_once(timeout_sec=left)
    return {name: {f"p{q}": np.percentile(ms, q) for q in (50, 99)} for name, ms in latencies.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--pairs", type=int, default=100_000)
    parser.add_argument("--scans", type=int, default=1000, help="for each node, up to 3000")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    with quiet_graph() as graph:
        figures = measure(graph, arguments.pairs, arguments.scans)
    if arguments.json:
        print(json.dumps(figures))
        return
    for q, ours in figures["executor"].items():
        bare = figures["bare"][q]
        print(f"{q}: executor {ours:.2f} ms, bare node {bare:.2f} ms, ratio {ours / bare:.2f} (target 1.3)")
    print(f"Load average: {os.getloadavg()[0]:.1f}.")


if __name__ == "__main__":
    main()
