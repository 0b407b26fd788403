"""How long the robot takes to stop, measured at a base's end of `cmd_vel`, with default settings.

    python benchmarks/stopping.py [--trials N] [--json]

The nodes are real processes on a loopback domain, beside a 10 Hz robot that keeps its last command. Each
fault strikes at a random moment of a teaching run. A run that ends before its fault is a false stop.
"""

import argparse
import contextlib
import json
import os
import random
import signal
import statistics
import sys
import time

from quiet_graph import quiet_graph  # puts test/ on the path

# isort: split
from geometry_msgs.msg import Twist
from hallway_robot import PERIOD, HallwayRobot, command, knowledge_file

KEY = -0.0625  # m/s; nothing that the policy would send


class Stand:
    """A teaching session, and a method for each fault that gives the seconds that it took to stop."""

    def __init__(self, graph):
        self.graph, self.false_stops, self.heard = graph, [], []
        self.parameters = {"knowledge": knowledge_file(graph.folder)}
        names = ("knowledge_base", "demo_recorder", "policy_executor", "watchdog")
        self.nodes = {name: graph.start(name, self.parameters) for name in names}
        self.robot = HallwayRobot(graph)
        self.robot.edit = lambda _: setattr(self, "scanned", time.monotonic())
        graph.node.create_subscription(Twist, "cmd_vel", self.hear, 100)
        self.teleop = graph.publisher(Twist, "cmd_vel", subscribers=4)

    def hear(self, message):
        self.heard.append((time.monotonic(), message.linear.x))

    def start_run(self, rng):
        robot = self.robot
        for _ in range(10):
            robot.commands.clear()
            robot.x = robot.y = robot.yaw = 0.0
            robot.scanning = True
            self.graph.pause(0.5)
            with contextlib.suppress(AssertionError):
                robot.drive(1.0)
                time.sleep(rng.uniform(0, PERIOD / 2))
                return
            if robot.result().ending != "refused":
                self.false_stops.append(robot.result().reason)
        sys.exit(f"no run lasts a second here: {robot.result().reason}")

    def until_zero(self, since):
        def zero():
            return next((when for when, speed in self.heard if when > since and not speed), None)

        return self.graph.wait_for(zero, "a zero command") - since

    def signalled(self, name, how):
        since = time.monotonic()
        self.nodes[name].send_signal(how)
        seconds = self.until_zero(since)
        if how == signal.SIGSTOP:
            self.nodes[name].send_signal(signal.SIGCONT)
            self.robot.result()
        else:
            self.nodes[name].wait()
            self.nodes[name] = self.graph.start(name, self.parameters)
            self.graph.wait_for_output(self.nodes[name], "Ready to drive")
            self.graph.pause(4)
        return seconds

    def lidar_cut(self):
        self.robot.scanning = False
        seconds = self.until_zero(self.scanned)
        self.robot.result()
        return seconds

    def takeover(self):
        """Until the teacher's command is the base's last for good."""
        since = time.monotonic()
        self.teleop.publish(command(KEY))
        self.robot.result()
        self.graph.pause(0.5)
        last_other = max(index for index, (_, speed) in enumerate(self.heard) if speed != KEY)
        return self.heard[last_other + 1][0] - since


FAULTS = {
    "lidar cut": (3 * PERIOD, Stand.lidar_cut),
    "takeover": (PERIOD, Stand.takeover),
    "link lost": (0.5, lambda stand: stand.signalled("demo_recorder", signal.SIGSTOP)),
    "executor hangs": (0.5, lambda stand: stand.signalled("policy_executor", signal.SIGSTOP)),
    "executor gets SIGTERM": (0.5, lambda stand: stand.signalled("policy_executor", signal.SIGTERM)),
    "executor gets kill -9": (0.5, lambda stand: stand.signalled("policy_executor", signal.SIGKILL)),
}


def measure(trials):
    rng, faults = random.Random(0), {}
    with quiet_graph() as graph:
        stand = Stand(graph)
        for name, (target, strike) in FAULTS.items():
            seconds = []
            for _ in range(trials):
                stand.start_run(rng)
                seconds.append(strike(stand))
            faults[name] = {"median": statistics.median(seconds), "worst": max(seconds), "target": target}
    return {"trials": trials, "faults": faults, "false_stops": stand.false_stops, "load": os.getloadavg()[0]}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--trials", type=int, default=10, help="for each fault")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    figures = measure(arguments.trials)
    if arguments.json:
        print(json.dumps(figures))
        return
    print(f"{'milliseconds':24}{'median':>8}{'worst':>8}{'target':>8}")
    for name, row in figures["faults"].items():
        print(f"{name:24}" + "".join(f"{1000 * seconds:8.0f}" for seconds in row.values()))
    print(f"False stops: {figures['false_stops'] or 'none'}. Load average: {figures['load']:.1f}.")


if __name__ == "__main__":
    main()
