"""Signals strike a launch during a run, under the default timeouts. The base keeps its last command.

By default a few of each kind are sent. DDL_SIGNALS=all sends them all, which takes about ten minutes for each
launcher. `pytest -rP` shows how long each zero took.
"""

import contextlib
import itertools
import os
import resource
import shutil
import signal
import sys
import time
from pathlib import Path
from signal import SIGCONT, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGTSTP, SIGTTIN, SIGTTOU, Signals

import own_network
import pytest
from geometry_msgs.msg import Twist
from hallway_robot import HallwayRobot, knowledge_file
from live_graph import LiveGraph

TARGET = 0.5  # s
GROUP, LAUNCHER, EXECUTOR, WATCHDOG = "group", "launcher", "policy_executor", "watchdog"
NODES = (EXECUTOR, WATCHDOG, "knowledge_base", "critique_server", "demo_recorder", "monitor")
SUSPENDING = (SIGTSTP, SIGTTIN, SIGTTOU)
NO_END = ("SIGCHLD", "SIGCONT", "SIGURG", "SIGWINCH", "SIGPIPE", "SIGXFSZ")  # Python ignores the last two
CATCHABLE = [each for each in Signals if each.name not in (*NO_END, "SIGKILL", "SIGSTOP")]

# A fault is a signal, its victims, and the seconds between one victim and the next.
SOME = [
    (SIGTSTP, [GROUP], 0),
    (SIGKILL, [WATCHDOG, EXECUTOR], 0),
    (SIGKILL, [WATCHDOG], 0),
    (SIGQUIT, [GROUP], 0),
    (SIGKILL, [LAUNCHER], 0),
]
PAIRS = [list(victims) for count in (1, 2) for victims in itertools.combinations(NODES, count)]
ALL = {
    "teach": [
        *((SIGKILL, victims, 0) for victims in PAIRS),
        *((how, [victim], 0) for how in (SIGTSTP, SIGTERM) for victim in NODES),
        (SIGTSTP, [GROUP], 0),
        (SIGQUIT, [GROUP], 0),
    ],
    "drive": [
        (SIGKILL, [WATCHDOG, EXECUTOR], 0.3),
        (SIGKILL, [EXECUTOR, WATCHDOG], 0.3),
        *((how, [GROUP], 0) for how in CATCHABLE),
        *((SIGKILL, [LAUNCHER, *others], 0) for others in ([], [EXECUTOR], [WATCHDOG])),
        *((how, [LAUNCHER], 0) for how in (SIGTSTP, SIGINT, SIGTERM)),
        *((how, [victim], 0) for how, victim in zip(CATCHABLE, itertools.cycle([EXECUTOR, WATCHDOG]))),
    ],
}
EVERYTHING = os.environ.get("DDL_SIGNALS") == "all"


def as_a_shell_would():
    """A group in a session of its own would be an orphan, for which the kernel drops Ctrl-Z."""
    os.setpgrp()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for number in CATCHABLE:
        signal.signal(number, signal.SIG_DFL)


class Session:
    def __init__(self, graph, command):
        self.graph, self.command, self.launcher = graph, command, None
        self.robot, self.heard = HallwayRobot(graph), []
        graph.node.create_subscription(
            Twist, "cmd_vel", lambda twist: self.heard.append((time.monotonic(), twist.linear.x)), 100
        )

    def processes(self):
        """The state and the ID of each live process of the launch, by name."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                state, _, group = (folder / "stat").read_text().rpartition(") ")[2].split()[:3]
                if int(group) == self.launcher.pid and state != "Z":
                    words = [Path(word).name for word in (folder / "cmdline").read_text().split("\0")[:4]]
                    name = next((name for name in NODES if name in words), LAUNCHER)
                    found[name] = (state, int(folder.name))
        return found

    def drive(self):
        """With `ddl run`, whose every life discovers the executor afresh."""
        graph, robot = self.graph, self.robot
        if not self.launcher:
            self.launcher = graph.spawn(self.command, preexec_fn=as_a_shell_would)
        for _ in range(5):
            robot.x = robot.y = robot.yaw = 0.0
            run = graph.ddl("run")
            graph.wait_for(lambda run=run: run.poll() is not None or "driving as" in run.output, "a run")
            graph.pause(0.2)
            if run.poll() is None and robot.speeds[-1]:
                return
            print("No run:", run.output)
        pytest.fail("no run lasts")

    def strike(self, how, victims, between):
        """Gives the seconds until the base has a zero that stands."""
        pids = {name: pid for name, (_, pid) in self.processes().items()} | {GROUP: -self.launcher.pid}
        graph, began = self.graph, time.monotonic()
        for victim in victims:
            os.kill(pids[victim], how)
            if between:
                graph.pause(between)
        graph.wait_for(lambda: self.heard[-1][0] > began and not self.heard[-1][1], "a zero", timeout=20)
        zero = next(when for when, speed in self.heard if when > began and not speed)
        if how in SUSPENDING:
            names = list(self.processes()) if victims == [GROUP] else victims
            graph.wait_for(lambda: all(self.processes()[name][0] == "T" for name in names), "the suspension")
            os.kill(pids[victims[0]], SIGCONT)
        elif {GROUP, LAUNCHER} & set(victims):
            graph.wait_for(lambda: set(self.processes()) <= {LAUNCHER}, "every node to end", timeout=20)
            self.close()
        else:
            graph.wait_for(
                lambda: all(
                    self.processes().get(name, ("", pids[name]))[1] != pids[name] for name in victims
                ),
                "the restart",
            )
        graph.pause(0.4)
        assert not self.heard[-1][1], "the run went on"
        return max([zero, *(when for when, speed in self.heard if speed)]) - began

    def close(self):
        if self.launcher:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.launcher.pid, SIGKILL)
            self.launcher.wait()
        self.launcher = None


@pytest.mark.parametrize("mode", ALL if EVERYTHING else ["drive"])
@pytest.mark.parametrize("launcher", ["ddl", "ros2"])
def test_the_base_gets_its_zero_and_the_run_stays_ended_whatever_the_signal(
    request, tmp_path, launcher, mode
):
    command = [sys.executable, "-m", "ddl_ros.ui", mode]
    if launcher == "ros2":
        pytest.importorskip("ros2launch", reason="needs ros2 launch, which comes with ROS and has no wheel")
        command = [shutil.which("ros2"), "launch", "ddl_ros", f"{mode}.launch.py"]
    command.append(f"knowledge:={knowledge_file(tmp_path)}")
    faults = ALL[mode] if EVERYTHING else SOME
    # Confined to localhost, Fast DDS uses shared memory, where a killed process can hold up the others.
    if own_network.is_inside():
        with LiveGraph(tmp_path, domain=0) as graph:
            withstand(Session(graph, command), faults)
    elif own_network.is_possible():
        own_network.run_inside(request)
    else:
        withstand(Session(request.getfixturevalue("graph"), command), faults)


def withstand(session, faults):
    late = []
    with contextlib.closing(session):
        for how, victims, between in faults:
            session.drive()
            seconds = session.strike(how, victims, between)
            print(line := f"{seconds:6.3f} s after {how.name} to {' and '.join(victims)}", flush=True)
            if seconds > TARGET and set(victims) != {EXECUTOR, WATCHDOG}:
                late.append(line)
    assert not late
